/* The cost of a hand-off: two fibers take turns, and each parks until the other wakes it. */
#include "bench.h"
#include "kernels.h"
#include "peers/boost.h"

#include <boost/fiber/buffered_channel.hpp>

namespace bench
{
namespace
{

/* `rally(handoffs)` returns a ball that began at zero and grew by one at each hand-off. */
template <typename Rally> double measure(Rally rally)
{
    rally(pingpong_handoffs / 10);
    int ball = 0;
    const double seconds = seconds_of([&] { ball = rally(pingpong_handoffs); });
    require_equal("the number of hand-offs", ball, pingpong_handoffs);
    return seconds / pingpong_handoffs * 1e9;
}

template <typename Player> void boost_pair(Player player)
{
    auto first = boost_fiber(boost::fibers::launch::post, [&] { player(0); });
    auto second = boost_fiber(boost::fibers::launch::post, [&] { player(1); });
    first.join();
    second.join();
}

int boost_condition_rally(int handoffs)
{
    boost::fibers::mutex mutex;
    boost::fibers::condition_variable moved;
    int ball = 0;
    boost_pair([&](int side) {
        std::unique_lock lock(mutex);
        for (int i = 0; i < handoffs / 2; i++) {
            moved.wait(lock, [&] { return ball % 2 == side; });
            ball++;
            moved.notify_one();
        }
    });
    return ball;
}

int boost_channel_rally(int handoffs)
{
    using Channel = boost::fibers::buffered_channel<int>;
    Channel towards[2] = { Channel(2), Channel(2) };
    towards[0].push(0);
    boost_pair([&](int side) {
        for (int i = 0; i < handoffs / 2; i++)
            towards[1 - side].push(towards[side].value_pop() + 1);
    });
    return towards[0].value_pop();
}

template <int (*rally)(int)> double with_boost()
{
    return on_boost([] { return measure(rally); });
}

const Workload workload("pingpong", "ns", { "boost", 0.15 },
                        {
                            { "boost", with_boost<boost_condition_rally>, "condition variable" },
                            { "boost", with_boost<boost_channel_rally>, "channels" },
                        });

} // namespace
} // namespace bench
