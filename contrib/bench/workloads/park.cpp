/* The cost of a job that waits: many park on one event, and are released once all have arrived. */
#include "contestant.h"
#include "peers/boost.h"

namespace bench
{
namespace
{

/* `wave` starts park_jobs jobs, releases them when all wait, and waits for them. Once released, each calls
 * empty_job. The first waves fill the stack pools. */
template <typename Wave> double measure(Wave wave)
{
    constexpr int warm_up = 2;
    const double seconds = seconds_each(warm_up, park_waves, wave);
    require_equal("the number of jobs released", take_tally(), uint64_t{ warm_up + park_waves } * park_jobs);
    return seconds / park_jobs * 1e9;
}

void boost_wave(boost::fibers::launch policy)
{
    BoostEvent all_arrived;
    BoostEvent released;
    std::atomic<int> arrived = 0;
    std::vector<boost::fibers::fiber> fibers(park_jobs);
    for (auto &fiber : fibers)
        fiber = boost_fiber(policy, [&] {
            if (++arrived == park_jobs)
                all_arrived.set();
            released.wait();
            empty_job();
        });
    all_arrived.wait();
    released.set();
    for (auto &fiber : fibers)
        fiber.join();
}

template <boost::fibers::launch policy> double with_boost()
{
    return on_boost([] { return measure([] { boost_wave(policy); }); });
}

void lumina_park_wave()
{
    lum_event *all_arrived = lum_event_create("all arrived");
    lum_event *released = lum_event_create("released");
    std::atomic<int> arrived = 0;
    auto job = [&] {
        if (++arrived == park_jobs)
            lum_event_set(all_arrived);
        require_ok(lum_event_wait(released));
        empty_job();
    };
    lum_counter done = {};
    for (int i = 0; i < park_jobs; i++)
        lumina_submit(done, job);
    require_ok(lum_event_wait(all_arrived));
    lum_event_set(released);
    require_ok(lum_counter_wait(&done));
    lum_event_destroy(all_arrived);
    lum_event_destroy(released);
}

double with_lumina()
{
    return on_lumina([] { return measure(lumina_park_wave); });
}

const Workload workload("park", "ns", { "boost", 0.2 },
                        {
                            { "lumina", with_lumina },
                            { "boost", with_boost<boost::fibers::launch::post>, "post" },
                            { "boost", with_boost<boost::fibers::launch::dispatch>, "dispatch" },
                        });

} // namespace
} // namespace bench
