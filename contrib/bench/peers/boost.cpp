/* Threads and stacks for Boost.Fiber. */
#include "peers/boost.h"

#include "bench.h"

#include <boost/fiber/algo/work_stealing.hpp>
#include <boost/fiber/operations.hpp>

#include <atomic>
#include <thread>

namespace bench
{
namespace
{

constexpr size_t stack_size = size_t{ 64 } * 1024;

boost::fibers::detail::spinlock pool_lock;
std::vector<char *> pool;

/* A scheduler may be robbed only once it exists, and only for as long as its thread lives. */
void meet(std::atomic<int> &arrived)
{
    arrived++;
    while (arrived < thread_count())
        std::this_thread::yield();
}

} // namespace

boost::context::stack_context PooledStack::allocate()
{
    const std::lock_guard lock(pool_lock);
    if (pool.empty())
        pool.push_back(new char[stack_size]);
    boost::context::stack_context stack;
    stack.size = stack_size;
    stack.sp = pool.back() + stack_size;
    pool.pop_back();
    return stack;
}

void PooledStack::deallocate(boost::context::stack_context &stack)
{
    const std::lock_guard lock(pool_lock);
    pool.push_back(static_cast<char *>(stack.sp) - stack_size);
}

double on_boost(double (*round)())
{
    if (thread_count() == 1)
        return round(); /* work_stealing would look for a victim for ever */

    std::atomic<int> started = 0;
    std::atomic<int> stopped = 0;
    const auto take_part = [&](auto part) {
        boost::fibers::use_scheduling_algorithm<boost::fibers::algo::work_stealing>(thread_count());
        meet(started);
        part();
        meet(stopped);
    };

    BoostEvent finished;
    std::vector<std::thread> workers;
    for (int i = 1; i < thread_count(); i++)
        workers.emplace_back([&] { take_part([&] { finished.wait(); }); });
    double cost = 0;
    take_part([&] {
        cost = round();
        finished.set();
    });
    for (std::thread &worker : workers)
        worker.join();
    return cost;
}

} // namespace bench
