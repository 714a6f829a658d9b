/* Load balance: a parallel loop whose items cost more and more. */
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
    constexpr int warm_up = 1;
    skew_kernel(0, skew_items);
    const uint64_t serial_sum = take_tally();
    const double seconds = seconds_each(warm_up, skew_loops, [&] { loop(skew_items, skew_grain, skew_kernel); });
    require_equal("the sum of all items", take_tally(), serial_sum * (warm_up + skew_loops));
    return seconds * 1e3;
}

template <typename Partitioner> double with_tbb()
{
    return on_tbb([] { return measure(TbbLoop<Partitioner>()); });
}

double with_openmp()
{
    return measure(openmp_dynamic_loop);
}

double with_lumina()
{
    return on_lumina([] { return measure(lumina_loop); });
}

const Workload workload("pfor_skew", "ms", { "tbb", 1.05 },
                        {
                            { "lumina", with_lumina },
                            { "tbb", with_tbb<tbb::auto_partitioner>, "auto" },
                            { "tbb", with_tbb<tbb::simple_partitioner>, "simple" },
                            { "tbb", with_tbb<tbb::affinity_partitioner>, "affinity" },
                            { "openmp", with_openmp, "", openmp_spinning },
                        });

} // namespace
} // namespace bench
