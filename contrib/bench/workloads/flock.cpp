/* A whole tick of the flock example, in a real engine, against the same with no workers. */
#include "contestant.h"

extern "C" const lum_module lum_module_entry;

namespace bench
{
namespace
{

constexpr uint64_t birds = 100000;
constexpr uint64_t warm_up = 4, ticks = 12;

lum_time first_tick, last_tick;
size_t population;

/* Each frame runs one tick. */
lum_status note_end_of_frame(lum_batch *batch)
{
    (batch->tick <= warm_up ? first_tick : last_tick) = lum_clock_now();
    population = lum_entity_count(batch->world);
    return LUM_OK;
}

lum_status declare(lum_engine *engine)
{
    require_ok(lum_module_entry.declare(engine));
    return lum_system_add(lum_engine_world(engine),
                          LUM_SYSTEM(.name = "stopwatch", .run = note_end_of_frame, .stage = LUM_STAGE_FRAME_END));
}

double measure(int workers)
{
    lum_module module = lum_module_entry;
    module.declare = declare;
    module.stop = nullptr;
    std::string words[] = { "flock",
                            "--headless",
                            "--fast",
                            "--workers=" + std::to_string(workers),
                            "--ticks=" + std::to_string(warm_up + ticks),
                            std::to_string(birds) };
    std::vector<char *> arguments;
    for (std::string &word : words)
        arguments.push_back(word.data());

    lum_engine *engine = lum_engine_create(
        LUM_ENGINE(.argc = static_cast<int>(arguments.size()), .argv = arguments.data(), .module = &module));
    require_ok(engine ? LUM_OK : LUM_ERROR_FAILED);
    require_equal("the exit status", lum_engine_run(engine), 0);
    lum_engine_destroy(engine);
    require_equal("the population, to the nearest thousand", (population + 500) / 1000 * 1000, birds);
    return static_cast<double>(last_tick - first_tick) / ticks / 1e6;
}

const Workload workload("flock", "ms", { "baseline", 0.56 },
                        {
                            { "lumina", [] { return measure(thread_count() - 1); } },
                            { "baseline", [] { return measure(0); } },
                        });

} // namespace
} // namespace bench
