/* 1,000 paths across a level of 100 m with 300 walls; see paths.c. A whole tick whose system asks for them on two
 * threads, against bare Detour on one, with the same mesh and queries. */
#include "bench.h"

namespace bench
{
namespace
{

double run_paths(const std::string &contestant, int workers)
{
    return figure_of_program("paths", { contestant, "--seed=1", "--workers=" + std::to_string(workers) });
}

const Workload paths("paths", "ms", { "detour", 0.6 },
                     {
                         { "lumina", [] { return run_paths("lumina", 1); } },
                         { "detour", [] { return run_paths("detour", 0); } },
                     });

} // namespace
} // namespace bench
