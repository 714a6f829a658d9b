/* The longest time from one frame to the next, at 60 a second, while 1 GiB of sounds is read and decoded; against as
 * many frames with nothing to load. Each frame has a parallel loop of about a millisecond, which needs the workers. */
#include "contestant.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace bench
{
namespace
{

constexpr uint32_t file_count = 128, file_samples = 2 << 20; /* any longer, and they would stream */
constexpr uint64_t least_frames = 60;

Folder folder = { "lumina-bench-sounds" };

std::vector<lum_asset> sounds;
bool loading;
lum_time last_frame, worst;

std::string path_of(uint32_t index)
{
    return folder.name + "/" + std::to_string(index) + ".wav";
}

void prepare()
{
    constexpr uint32_t size = file_samples * sizeof(float), floats_in_mono = 0x10003, four_bytes_each = 0x200004;
    const uint32_t header[] = { 0x46464952, size + 36, 0x45564157,      0x20746d66, 16,  floats_in_mono,
                                48000,      192000,    four_bytes_each, 0x61746164, size };
    folder.in_round = true;
    std::filesystem::create_directory(folder.name);
    for (uint32_t i = 0; i < file_count; i++) {
        if (std::filesystem::exists(path_of(i)))
            continue;
        const std::vector<float> samples(file_samples, static_cast<float>(i) / file_count);
        std::ofstream file(path_of(i));
        file.write(reinterpret_cast<const char *>(header), sizeof header);
        if (!file.write(reinterpret_cast<const char *>(samples.data()), size).flush())
            throw std::runtime_error("cannot write " + path_of(i));
    }
}

lum_status spin(void *, size_t begin, size_t end)
{
    const lum_time until = lum_clock_now() + LUM_MICROSECONDS(10) * static_cast<lum_time>(end - begin);
    while (lum_clock_now() < until)
        continue;
    return LUM_OK;
}

lum_status run_frame(lum_batch *batch)
{
    lum_engine *engine = batch->engine;
    const lum_time now = lum_clock_now();
    worst = std::max(worst, last_frame ? now - last_frame : 0);
    last_frame = now;
    while (loading && sounds.size() < file_count)
        sounds.push_back(lum_asset_load(engine, path_of(static_cast<uint32_t>(sounds.size())).c_str()));

    lum_asset_progress progress = { sizeof progress };
    require_ok(lum_asset_group_progress(engine, sounds.data(), sounds.size(), &progress));
    require_equal("the failures", progress.failed, 0);
    if (!progress.loading && lum_engine_frame(engine) >= least_frames) {
        for (size_t i = 0; i < sounds.size(); i++) {
            const float last = lum_asset_sound(engine, sounds[i])->samples[file_samples - 1];
            require_equal("a sample", static_cast<uint64_t>(last * file_count), i);
        }
        lum_engine_quit(engine, 0);
    }
    return lum_parallel_for(lum_engine_scheduler(engine), LUM_FOR(.count = 100, .run = spin));
}

lum_status declare(lum_engine *engine)
{
    return lum_system_add(
        lum_engine_world(engine),
        LUM_SYSTEM(.name = "frame", .run = run_frame, .stage = LUM_STAGE_RENDER, .flags = LUM_SYSTEM_MAIN_THREAD));
}

double measure(bool load)
{
    prepare();
    loading = load;
    run_engine({ sizeof(lum_module), LUM_ABI_VERSION, "assets_frame", declare },
               { "--assets=.", "--workers=" + std::to_string(thread_count() - 1) });
    return static_cast<double>(worst) / 1e6;
}

const Workload workload("assets_frame", "ms", { "baseline", 1.5 },
                        {
                            { "lumina", [] { return measure(true); } },
                            { "baseline", [] { return measure(false); } },
                        });

} // namespace
} // namespace bench
