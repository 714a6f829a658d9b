/* The compiler's OpenMP as a contestant. */
#pragma once

#include "bench.h"
#include "kernels.h"

#include <algorithm>

namespace bench
{

/* Environments: threads stay on their CPUs, and either spin or sleep when they have no work. */
inline const std::vector<std::string> openmp_spinning = { "OMP_PROC_BIND=true", "OMP_WAIT_POLICY=active" };
inline const std::vector<std::string> openmp_sleeping = { "OMP_PROC_BIND=true", "OMP_WAIT_POLICY=passive" };

/* Runs a round on the main thread, while the rest of the team takes its tasks. */
template <typename Round> double on_openmp(Round round)
{
    double cost = 0;
#pragma omp parallel num_threads(thread_count())
#pragma omp master
    cost = round();
    return cost;
}

/* Submits empty jobs one at a time, and waits for them all. */
inline void openmp_wave(int jobs)
{
    for (int i = 0; i < jobs; i++) {
#pragma omp task
        empty_job();
    }
#pragma omp taskwait
}

inline void openmp_static_loop(size_t items, size_t grain, Kernel *kernel)
{
#pragma omp parallel for schedule(static) num_threads(thread_count())
    for (size_t begin = 0; begin < items; begin += grain)
        kernel(begin, std::min(begin + grain, items));
}

inline void openmp_dynamic_loop(size_t items, size_t grain, Kernel *kernel)
{
#pragma omp parallel for schedule(dynamic) num_threads(thread_count())
    for (size_t begin = 0; begin < items; begin += grain)
        kernel(begin, std::min(begin + grain, items));
}

} // namespace bench
