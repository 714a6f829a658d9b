/* How soon other threads join in: a parallel loop of a few microseconds. */
#include "contestant.h"
#include "peers/openmp.h"
#include "peers/tbb.h"

namespace bench
{
namespace
{

/* `loop(items, grain, kernel)` is one parallel loop. */
template <typename Loop> double measure(Loop &&loop)
{
    constexpr int warm_up = 500;
    medium_kernel(0, medium_items);
    const uint64_t serial_sum = take_tally();
    const double seconds =
        seconds_each(warm_up, medium_loops, [&] { loop(medium_items, medium_grain, medium_kernel); });
    require_equal("the sum of all items", take_tally(), serial_sum * (warm_up + medium_loops));
    return seconds * 1e6;
}

template <typename Partitioner> double with_tbb()
{
    return on_tbb([] { return measure(TbbLoop<Partitioner>()); });
}

double with_openmp()
{
    return measure(openmp_static_loop);
}

double with_lumina()
{
    return on_lumina([] { return measure(lumina_loop); });
}

const Workload workload("pfor_medium", "us", { "tbb", 1 },
                        {
                            { "lumina", with_lumina },
                            { "tbb", with_tbb<tbb::auto_partitioner>, "auto" },
                            { "tbb", with_tbb<tbb::simple_partitioner>, "simple" },
                            { "tbb", with_tbb<tbb::affinity_partitioner>, "affinity" },
                            { "tbb", with_tbb<tbb::static_partitioner>, "static" },
                            { "openmp", with_openmp, "", openmp_spinning },
                        });

} // namespace
} // namespace bench
