/* A whole tick of the flock example, in a real engine, against the same with no workers; and a long run of it, against
 * the same without the black box. */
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
    run_engine(module, { "--fast", "--workers=" + std::to_string(workers), "--ticks=" + std::to_string(warm_up + ticks),
                         std::to_string(birds) });
    require_equal("the population, to the nearest thousand", (population + 500) / 1000 * 1000, birds);
    return static_cast<double>(last_tick - first_tick) / ticks / 1e6;
}

const Workload workload("flock", "ms", { "baseline", 0.56 },
                        {
                            { "lumina", [] { return measure(thread_count() - 1); } },
                            { "baseline", [] { return measure(0); } },
                        });

double run_long(std::vector<std::string> options)
{
    lum_module module = lum_module_entry;
    module.stop = nullptr;
    options.insert(options.end(), { "--fast", "--workers=" + std::to_string(thread_count() - 1), "--ticks=5000" });
    return seconds_of([&] { run_engine(module, options); });
}

const Workload black_box("black_box", "s", { "baseline", 1.02 },
                         {
                             { "lumina", [] { return run_long({}); } },
                             { "baseline", [] { return run_long({ "--no-black-box" }); } },
                         });

} // namespace
} // namespace bench
