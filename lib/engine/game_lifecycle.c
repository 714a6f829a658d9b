/* Creates the simulation and fills its world; and after the last frame, takes both down in order. */
#include "engine/game_lifecycle.h"

#include "engine/startup_load.h"
#include "module/coroutine.h"
#include "module/lifecycle.h"
#include "module/main_queue.h"
#include "replay/determinism.h"
#include "save/final_save.h"
#include "save/saves.h"
#include "service/diagnostics.h"
#include "service/service.h"
#include "simulation/simulation.h"

#include <lumina/watchdog.h>

#include <inttypes.h>

static lum_status create_simulation(lum_engine *engine, const lum_preface *preface)
{
    const lum_world_desc *desc =
        LUM_WORLD(.scheduler = engine->scheduler, .seed = preface->seed, .tick_rate = preface->tick_rate,
                  .flags = engine->options.validate ? LUM_WORLD_VALIDATE : 0);
    if (lum_simulation_create(engine, desc) != LUM_OK)
        return lum_error_status();
    lum_diagnostics_follow(engine);
    return lum_module_set_arguments(engine, preface);
}

static lum_status populate(lum_engine *engine, lum_first_save *first)
{
    const bool is_saved = first->snapshot;
    LUM_FOR_EACH_SYSTEM(system, &engine->world->schedule)
        system->is_the_hosts = true;
    if (lum_module_declare(engine) != LUM_OK || LUM_CALL_SUBSYSTEMS(engine, declared) != LUM_OK ||
        (is_saved ? lum_first_save_restore(first, engine) : lum_module_start(engine)) != LUM_OK)
        return lum_error_status();
    if (is_saved && !engine->is_replay)
        lum_service_apply_presets(engine);
    engine->world->started = engine->world->outside_tick = true;
    if (engine->options.print_schedule) {
        lum_schedule_print(engine->world, stdout);
        fflush(stdout);
    }
    return LUM_OK;
}

bool lum_game_begin(lum_engine *engine)
{
    const lum_options *options = &engine->options;
    const lum_preface fresh = { .seed = options->seed.value, .tick_rate = options->tick_rate.value };
    lum_first_save first = { 0 };
    const bool begun = lum_final_save_check_paths(options) == LUM_OK && lum_saves_prepare(engine) == LUM_OK &&
                       lum_first_save_find(&first, engine) == LUM_OK &&
                       create_simulation(engine, first.snapshot ? &first.snapshot->preface : &fresh) == LUM_OK &&
                       populate(engine, &first) == LUM_OK;
    if (!begun)
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    lum_snapshot_destroy(first.snapshot);
    if (begun && LUM_CALL_SUBSYSTEMS(engine, open) != LUM_OK)
        lum_engine_fail(engine, LUM_EXIT_FAILURE); /* it has begun all the same, and so gets its `stop` */
    else if (begun)
        lum_checker_begin(engine);
    return begun;
}

/* A job may be waiting for a command or a coroutine, and the reverse, so main serves both while it waits. It does not
 * beat meanwhile: a job that never ends is a hang, and is reported as one. */
static void await_work(lum_engine *engine, bool jobs_too)
{
    atomic_store(&engine->activity, jobs_too ? "waiting for the last jobs" : "waiting for the coroutines to end");
    for (lum_time pause = LUM_MICROSECONDS(50);; pause = LUM_MIN(pause * 2, LUM_MILLISECONDS(5))) {
        bool have_ended = true;
        lum_main_queue_run(engine);
        for (lum_generation *generation = lum_coroutines_of(engine)->generation; generation;
             generation = generation->older)
            have_ended &= lum_generation_cancel(generation);
        lum_scheduler_statistics jobs = { .size = sizeof jobs };
        lum_scheduler_get_statistics(engine->scheduler, &jobs);
        if (have_ended && (!jobs_too || (!jobs.pending && !lum_queue_count(lum_main_queue_of(engine)->commands))))
            break;
        lum_sleep(pause);
    }
    atomic_store(&engine->activity, NULL);
}

static void stop_module(lum_engine *engine, bool begun)
{
    engine->world->outside_tick = false;
    lum_watchdog_beat();
    await_work(engine, false);
    if (begun && lum_module_stop(engine) != LUM_OK)
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    lum_watchdog_beat();
    LUM_NOTIFY_SUBSYSTEMS_REVERSED(engine, stop_jobs);
    await_work(engine, true);
    lum_queue_close(lum_main_queue_of(engine)->commands);
    await_work(engine, true);

    const uint64_t failures = atomic_load(&engine->world->failures);
    if (failures) {
        lum_fail(LUM_ERROR_FAILED, "%s: systems failed %" PRIu64 " time%s", engine->name, failures,
                 failures == 1 ? "" : "s");
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    }
}

void lum_game_end(lum_engine *engine, bool begun)
{
    if (!engine->world)
        return;
    if (begun)
        lum_saves_serve(engine);
    lum_saves_finish(engine);
    const lum_final_save last = begun ? lum_final_save_take(engine) : (lum_final_save){ 0 };
    LUM_NOTIFY_SUBSYSTEMS_REVERSED(engine, close);
    stop_module(engine, begun);
    lum_final_save_write(engine, &last);
    LUM_NOTIFY_SUBSYSTEMS_REVERSED(engine, finish);
    if (engine->has_lost_output)
        lum_engine_request_exit(engine, LUM_EXIT_FAILURE);
    if (last.is_hashed)
        printf("tick %" PRIu64 " hash %016" PRIx64 "\n", last.tick, last.hash);
}

void lum_game_free(lum_engine *engine)
{
    lum_diagnostics_follow(NULL);
    lum_module_copy_remove(&lum_module_of(engine)->watch.copy);
    lum_simulation_destroy(engine);
}
