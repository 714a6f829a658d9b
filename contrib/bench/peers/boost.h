/* Boost.Fiber as a contestant. */
#pragma once

#include <boost/context/stack_context.hpp>
#include <boost/fiber/condition_variable.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/mutex.hpp>

#include <mutex>

namespace bench
{

/* Runs a round on thread_count() threads that steal fibers from each other. Once in a process. */
double on_boost(double (*round)());

/* Boost's own pooled_fixedsize_stack is for one thread only, and a stolen fiber frees its stack on another. */
struct PooledStack {
    static boost::context::stack_context allocate();
    static void deallocate(boost::context::stack_context &stack);
};

template <typename Job> boost::fibers::fiber boost_fiber(boost::fibers::launch policy, Job job)
{
    return boost::fibers::fiber(policy, std::allocator_arg, PooledStack(), std::move(job));
}

/* Fibers wait until it is set. */
class BoostEvent
{
  public:
    void wait()
    {
        std::unique_lock lock(mutex);
        changed.wait(lock, [this] { return is_set; });
    }

    void set()
    {
        const std::lock_guard lock(mutex);
        is_set = true;
        changed.notify_all();
    }

  private:
    boost::fibers::mutex mutex;
    boost::fibers::condition_variable changed;
    bool is_set = false;
};

} // namespace bench
