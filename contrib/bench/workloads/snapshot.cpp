/* What a save by slot adds to its tick, for a million entities; against a memcpy of as many bytes, into warm pages. */
#include "contestant.h"

#include <algorithm>
#include <cstring>

namespace bench
{
namespace
{

struct Motion {
    lum_vec3 position, velocity;
};

constexpr size_t entity_count = 1000000, saves = 6, state_size = entity_count * (sizeof(lum_entity) + sizeof(Motion));

Folder folder = { "lumina-bench-saves" };
lum_time tick_end;
std::vector<double> pauses;

/* The first has to touch its pages. */
double median_pause()
{
    std::sort(pauses.begin() + 1, pauses.end());
    return pauses[1 + (saves - 1) / 2];
}

lum_status start(lum_engine *engine)
{
    const auto save = [](lum_batch *batch) {
        tick_end = lum_clock_now();
        return lum_engine_save(batch->engine, "bench");
    };
    const auto note_pause = [](lum_batch *) {
        pauses.push_back(static_cast<double>(lum_clock_now() - tick_end) / 1e6);
        return LUM_OK;
    };
    lum_world *world = lum_engine_world(engine);
    const std::vector<Motion> motions(entity_count, { { 1, 2, 3 }, { 4, 5, 6 } });
    const lum_part part = { LUM_COMPONENT(world, Motion, LUM_FIELD(Motion, position), LUM_FIELD(Motion, velocity)),
                            motions.data() };
    require_ok(lum_system_add(world, LUM_SYSTEM(.name = "save", .run = save, .stage = LUM_STAGE_LIFECYCLE)));
    require_ok(lum_system_add(world, LUM_SYSTEM(.name = "stopwatch", .run = note_pause, .stage = LUM_STAGE_RENDER)));
    return lum_entity_create_many(world, &part, 1, nullptr, entity_count);
}

double pause_of_a_save()
{
    folder.in_round = true;
    setenv("XDG_DATA_HOME", std::filesystem::absolute(folder.name).c_str(), true);
    run_engine({ sizeof(lum_module), LUM_ABI_VERSION, "snapshot", nullptr, start },
               { "--fast", "--workers=" + std::to_string(thread_count() - 1), "--ticks=" + std::to_string(saves) });
    require_equal("the file's size, in MB",
                  std::filesystem::file_size(folder.name + "/lumina/saves/snapshot/bench.sav") / 1000000,
                  state_size / 1000000);
    return median_pause();
}

/* It rests between copies, as the game does while each is written. */
double pause_of_a_copy()
{
    folder.in_round = true;
    const std::vector<char> from(state_size, 1);
    std::vector<char> to(state_size);
    for (size_t i = 0; i < saves; i++) {
        pauses.push_back(seconds_of([&] { std::memcpy(to.data(), from.data(), state_size); }) * 1e3);
        require_equal("a byte", to[i * 4096], 1);
        lum_sleep(LUM_MILLISECONDS(50));
    }
    return median_pause();
}

const Workload workload("snapshot", "ms", { "baseline", 1.5 },
                        {
                            { "lumina", pause_of_a_save },
                            { "baseline", pause_of_a_copy },
                        });

} // namespace
} // namespace bench
