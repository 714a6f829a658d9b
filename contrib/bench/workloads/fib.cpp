/* Nested fork and join: Fibonacci with one child spawned and one inline, and no cutoff. */
#include "contestant.h"
#include "peers/openmp.h"
#include "peers/tbb.h"

namespace bench
{
namespace
{

double measure(uint64_t (*fib)(int))
{
    fib(fib_argument - 8);
    uint64_t answer = 0;
    const double seconds = seconds_of([&] { answer = fib(fib_argument); });
    require_equal("the Fibonacci number", answer, fib_answer);
    return seconds * 1e3;
}

uint64_t tbb_fib(int n)
{
    if (n < 2)
        return n;
    uint64_t first = 0;
    tbb::task_group group;
    group.run([&] { first = tbb_fib(n - 1); });
    const uint64_t second = tbb_fib(n - 2);
    group.wait();
    return first + second;
}

uint64_t openmp_fib(int n)
{
    if (n < 2)
        return n;
    uint64_t first = 0;
#pragma omp task shared(first)
    first = openmp_fib(n - 1);
    const uint64_t second = openmp_fib(n - 2);
#pragma omp taskwait
    return first + second;
}

double with_tbb()
{
    return on_tbb([] { return measure(tbb_fib); });
}

double with_openmp()
{
    return on_openmp([] { return measure(openmp_fib); });
}

uint64_t lumina_fib(int n)
{
    if (n < 2)
        return n;
    uint64_t first = 0;
    auto child = [&] { first = lumina_fib(n - 1); };
    lum_counter done = {};
    lumina_submit(done, child);
    const uint64_t second = lumina_fib(n - 2);
    require_ok(lum_counter_wait(&done));
    return first + second;
}

double with_lumina()
{
    return on_lumina([] { return measure(lumina_fib); });
}

/* Boost.Fiber runs the oldest fiber first, so it would hold a stack for most of the tree at once. */
const Workload workload("fib", "ms", { "tbb", 0.4, 16 },
                        {
                            { "lumina", with_lumina },
                            { "tbb", with_tbb },
                            { "openmp", with_openmp, "", openmp_spinning },
                        });

} // namespace
} // namespace bench
