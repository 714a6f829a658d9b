/* What a nearly idle game burns: a few tiny jobs each frame, as a share of one core. */
#include "contestant.h"
#include "peers/openmp.h"
#include "peers/tbb.h"

#include <thread>

namespace bench
{
namespace
{

/* `wave` submits idle_frame_jobs empty jobs and waits for them. */
template <typename Wave> double measure(Wave wave)
{
    constexpr int warm_up = 3;
    auto next_frame = std::chrono::steady_clock::now();
    const auto frame = [&] {
        wave();
        next_frame += std::chrono::microseconds(idle_frame_microseconds);
        std::this_thread::sleep_until(next_frame);
    };
    for (int i = 0; i < warm_up; i++)
        frame();
    const double before = cpu_seconds();
    const double seconds = seconds_each(0, idle_frames, frame) * idle_frames;
    const double used = cpu_seconds() - before;
    require_equal("the number of jobs run", take_tally(), uint64_t{ warm_up + idle_frames } * idle_frame_jobs);
    return used / seconds * 100;
}

double with_tbb()
{
    return on_tbb([] {
        tbb::task_group group;
        return measure([&] { tbb_wave(group, idle_frame_jobs); });
    });
}

double with_openmp()
{
    return on_openmp([] { return measure([] { openmp_wave(idle_frame_jobs); }); });
}

double with_lumina()
{
    return on_lumina([] { return measure([] { lumina_wave(idle_frame_jobs); }); });
}

const Workload workload("idle", "%cpu", { "tbb", 0.55 },
                        {
                            { "lumina", with_lumina },
                            { "tbb", with_tbb },
                            { "openmp", with_openmp, "", openmp_sleeping },
                        });

} // namespace
} // namespace bench
