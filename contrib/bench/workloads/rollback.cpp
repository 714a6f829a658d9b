/* `rollback` is 500 awake boxes in stacks and 5,000 other moving entities, taken back 8 ticks and run again, against
 * one tick with no checkpoint; see rollback.c. `match_traffic` is that of one of four players; see traffic.c. */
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

const Workload traffic("match_traffic", "KB/s", Target::at_most(10),
                       { { "lumina", [] { return figure_of_program("traffic", {}); } } });

} // namespace
} // namespace bench
