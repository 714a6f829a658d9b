/* One trace zone, against the least that timing a stretch of code by hand would cost. */
#include "bench.h"

#include <lumina.h>

#include <ctime>

namespace bench
{
namespace
{

/* The warm-up goes round the thread's ring more than once. */
constexpr int warm_up_zones = 200000;
constexpr int timed_zones = 2000000;

void trace_zone()
{
    LUM_ZONE("update enemies");
}

void read_clock_twice()
{
    timespec begin, end;
    clock_gettime(CLOCK_MONOTONIC, &begin);
    clock_gettime(CLOCK_MONOTONIC, &end);
}

template <void (*work)()> double with()
{
    return seconds_each(warm_up_zones, timed_zones, [] { work(); }) * 1e9;
}

const Workload workload("zone", "ns", { "baseline", 1 },
                        {
                            { "lumina", with<trace_zone> },
                            { "baseline", with<read_clock_twice> },
                        });

} // namespace
} // namespace bench
