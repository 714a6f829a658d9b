/* The overhead of a parallel loop: a saxpy that is hardly worth sharing. */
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
    constexpr int warm_up = 2000;
    for (size_t i = 0; i < small_items; i++)
        saxpy_x[i] = static_cast<float>(i % 7 + 1); /* small enough for every sum to be exact */
    const double seconds = seconds_each(warm_up, small_loops, [&] { loop(small_items, small_grain, small_kernel); });
    for (size_t i = 0; i < small_items; i++)
        require_equal("an element", static_cast<uint64_t>(saxpy_y[i]), (i % 7 + 1) * 2 * (warm_up + small_loops));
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

const Workload workload("pfor_small", "us", { "tbb", 0.7 },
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
