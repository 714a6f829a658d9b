/* One tick, and its boundary.
 *
 *     before   a save that has been loaded, or what the recording has; the physics step, if the last was made void
 *     inputs   the record is closed, or read, and is applied and journalled
 *     stages   after the results of the step, the console's commands and the messages; before the flush for the next
 *     after    what the network is to send, hashes, the checkpoint, saves; and the next step begins */
#include "world/tick.h"
#include "engine/engine.h"

#include <lumina/log.h>
#include <lumina/watchdog.h>

static bool succeeds(lum_engine *engine, lum_status status)
{
    return status == LUM_OK || lum_engine_fail(engine, LUM_EXIT_FAILURE);
}

static bool run_physics(lum_engine *engine, lum_status (*phase)(lum_physics *physics))
{
    atomic_store(&engine->activity, "physics, between two ticks");
    const lum_status status = phase(engine->physics);
    atomic_store(&engine->activity, NULL);
    return succeeds(engine, status);
}

static bool kick(lum_engine *engine)
{
    lum_recorder_catch_up(engine);
    return run_physics(engine, lum_physics_kick);
}

/* Such a run waits for the disk, so that it is the same each time. */
static bool is_repeatable(const lum_engine *engine)
{
    return !engine->replay.name && (engine->options.fast || engine->options.audio_out);
}

void lum_engine_serve_boundary(lum_engine *engine)
{
    if (engine->options.watch && lum_module_has_changed(&engine->watch))
        lum_service_reload(engine, false, true);
    lum_service_serve(engine);
    lum_saves_serve(engine, false);
    lum_saves_deliver(engine, is_repeatable(engine));
}

/* A replay has its record already, and what is live is thrown away. */
static bool take_inputs(lum_engine *engine, const void *record, size_t size)
{
    const void *live;
    size_t live_size;
    lum_controls_follow_restore(engine->controls);
    lum_controls_expect_record(engine->controls);
    if (!succeeds(engine, lum_assets_post_load_events(engine->assets, is_repeatable(engine))) ||
        !succeeds(engine, lum_net_post(engine->net)) ||
        !succeeds(engine, lum_input_take(engine->input, &live, &live_size)))
        return false;
    if (!record) {
        record = live;
        size = live_size;
    }
    if (!succeeds(engine, lum_input_apply(engine->input, record, size)))
        return false;
    lum_assets_take_load_events(engine->assets);
    lum_controls_take_record(engine->controls);
    lum_recorder_begin_tick(engine, record, size);
    return true;
}

static void dispatch(lum_engine *engine)
{
    engine->world->outside_tick = false;
    atomic_store(&engine->activity, "a console command, as the next tick begins");
    lum_console_dispatch(&engine->console);
    atomic_store(&engine->activity, "a message's handler, as the next tick begins");
    lum_net_dispatch(engine->net);
    atomic_store(&engine->activity, NULL);
}

static void end_tick(lum_engine *engine, bool is_last)
{
    const bool is_flushed = run_physics(engine, lum_physics_flush);
    lum_engine_check_output(engine, lum_audio_end_tick(engine->audio));
    lum_net_flush(engine->net, true);
    lum_checker_look(engine, "the end of the tick");
    lum_recorder_end_tick(engine);
    if (engine->replay.name)
        succeeds(engine, lum_replay_end_tick(engine));
    lum_checker_end_tick(engine);
    if (is_flushed)
        lum_saves_serve(engine, true);
    lum_watchdog_beat();
    engine->coroutines.ticks++;
    if (!is_last && !atomic_load(&engine->quitting))
        kick(engine);
}

bool lum_engine_run_tick(lum_engine *engine, bool is_last)
{
    const void *record = NULL;
    size_t size = 0;
    const lum_time began = lum_clock_now();
    lum_saves_deliver(engine, is_repeatable(engine));
    if (engine->replay.name && (!succeeds(engine, lum_replay_begin_tick(engine, &record, &size)) || !record)) {
        lum_engine_quit(engine, 0);
        return false;
    }
    if (!kick(engine) || !take_inputs(engine, record, size) || !run_physics(engine, lum_physics_join))
        return false;
    lum_checker_look(engine, "the physics step after it");
    lum_draw_list_set_in_tick(&engine->render->draw_list, true);
    dispatch(engine);
    lum_tick_run(engine->world);
    lum_draw_list_set_in_tick(&engine->render->draw_list, false);
    end_tick(engine, is_last);
    lum_metrics_note_tick(engine, began);
    return true;
}
