/* The cost of a job: empty ones, submitted one at a time from main, in waves. */
#include "contestant.h"
#include "peers/boost.h"
#include "peers/openmp.h"
#include "peers/tbb.h"

namespace bench
{
namespace
{

/* `wave` submits spawn_wave_jobs empty jobs and waits for them. */
template <typename Wave> double measure(Wave wave)
{
    constexpr int warm_up = 50;
    const double seconds = seconds_each(warm_up, spawn_waves, wave);
    require_equal("the number of jobs run", take_tally(), uint64_t{ warm_up + spawn_waves } * spawn_wave_jobs);
    return seconds / spawn_wave_jobs * 1e9;
}

double with_tbb()
{
    return on_tbb([] {
        tbb::task_group group;
        return measure([&] { tbb_wave(group, spawn_wave_jobs); });
    });
}

double with_openmp()
{
    return on_openmp([] { return measure([] { openmp_wave(spawn_wave_jobs); }); });
}

double with_boost()
{
    return on_boost([] {
        std::vector<boost::fibers::fiber> fibers(spawn_wave_jobs);
        return measure([&] {
            for (auto &fiber : fibers)
                fiber = boost_fiber(boost::fibers::launch::post, [] { empty_job(); });
            for (auto &fiber : fibers)
                fiber.join();
        });
    });
}

double with_lumina()
{
    return on_lumina([] { return measure([] { lumina_wave(spawn_wave_jobs); }); });
}

const Workload workload("spawn", "ns", { "tbb", 0.4 },
                        {
                            { "lumina", with_lumina },
                            { "tbb", with_tbb },
                            { "openmp", with_openmp, "", openmp_spinning },
                            { "boost", with_boost },
                        });

} // namespace
} // namespace bench
