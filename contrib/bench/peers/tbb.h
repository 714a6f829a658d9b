/* oneTBB as a contestant. */
#pragma once

#include "bench.h"
#include "kernels.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

namespace bench
{

/* Runs a round on thread_count() threads. */
template <typename Round> double on_tbb(Round round)
{
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, thread_count());
    return tbb::task_arena(thread_count()).execute(round);
}

/* Submits empty jobs one at a time, and waits for them all. */
inline void tbb_wave(tbb::task_group &group, int jobs)
{
    for (int i = 0; i < jobs; i++)
        group.run([] { empty_job(); });
    group.wait();
}

/* The partitioner and the context last from loop to loop, which spares each loop their set-up. */
template <typename Partitioner> class TbbLoop
{
  public:
    void operator()(size_t items, size_t grain, Kernel *kernel)
    {
        using Range = tbb::blocked_range<size_t>;
        const auto body = [kernel](const Range &range) { kernel(range.begin(), range.end()); };
        tbb::parallel_for(Range(0, items, grain), body, partitioner, context);
    }

  private:
    Partitioner partitioner;
    tbb::task_group_context context;
};

} // namespace bench
