/* 500 awake boxes in stacks and 5,000 other moving entities, taken back 8 ticks and run again, against one tick with no
 * checkpoint; see rollback.c. */
#include "contestant.h"

namespace bench
{
namespace
{

double run(const char *what)
{
    return figure_of_program("rollback", { what, "--no-black-box", "--workers=" + std::to_string(thread_count() - 1) });
}

const Workload rollback("rollback", "ms", { "baseline", 8.3 },
                        {
                            { "lumina", [] { return run("back"); } },
                            { "baseline", [] { return run("tick"); } },
                        });

} // namespace
} // namespace bench
