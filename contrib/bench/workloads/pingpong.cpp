/* The cost of a hand-off: two fibers take turns, and each parks until the other wakes it. */
#include "contestant.h"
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

int lumina_rally(int handoffs)
{
    lum_semaphore *turns[2] = { lum_semaphore_create("ping", 1), lum_semaphore_create("pong", 0) };
    int ball = 0;
    const auto play = [&](int side) {
        for (int i = 0; i < handoffs / 2; i++) {
            require_ok(lum_semaphore_wait(turns[side]));
            ball++;
            require_ok(lum_semaphore_post(turns[1 - side], 1));
        }
    };
    auto ping = [&] { play(0); };
    auto pong = [&] { play(1); };
    lum_counter done = {};
    lumina_submit(done, ping);
    lumina_submit(done, pong);
    require_ok(lum_counter_wait(&done));
    lum_semaphore_destroy(turns[0]);
    lum_semaphore_destroy(turns[1]);
    return ball;
}

double with_lumina()
{
    return on_lumina([] { return measure(lumina_rally); });
}

const Workload workload("pingpong", "ns", { "boost", 0.15 },
                        {
                            { "lumina", with_lumina },
                            { "boost", with_boost<boost_condition_rally>, "condition variable" },
                            { "boost", with_boost<boost_channel_rally>, "channels" },
                        });

} // namespace
} // namespace bench
