/* Runs frames, and the ticks that are due in each.
 *
 *     a part of any seek in the timeline
 *     heartbeat; reload, serve the console, save or load; the subsystems begin the frame, and pump events
 *     FRAME_START     posted commands, coroutines, systems
 *     each due tick   see tick_runner.c; or in a match, match/match.h
 *     RENDER          systems, and then what has changed is copied for the renderer
 *     FRAME_END       systems, and then the network, the mixer and the render queue get the frame
 *     wait for the display or the next tick, running jobs meanwhile if there are no workers */
#include "engine/frame_loop.h"

#include "engine/tick_runner.h"
#include "job/scheduler.h"
#include "render/render.h"
#include "save/saves.h"
#include "service/diagnostics.h"
#include "service/metrics.h"
#include "service/service.h"
#include "timeline/playback.h"
#include "timeline/replay_query.h"
#include "world/raw_access.h"
#include "world/run_stage.h"

#include <lumina/log.h>
#include <lumina/trace.h>
#include <lumina/watchdog.h>

static const lum_time longest_wait = LUM_MILLISECONDS(100);  /* bounds how late a quit or a command is noticed */
static const lum_time seek_slice = LUM_MILLISECONDS(30);     /* between two frames */
static const lum_time wait_for_peer = LUM_MICROSECONDS(200); /* of a run that does not wait for the clock */
static const lum_time assist_budget = LUM_MILLISECONDS(2);

void lum_frame_loop_init(lum_frame_loop *frames, lum_engine *engine)
{
    *frames = (lum_frame_loop){ .engine = engine,
                                .ticks_left = engine->options.ticks.given ? engine->options.ticks.value : UINT64_MAX,
                                .last_frame = lum_clock_now() };
}

bool lum_frame_loop_is_over(const lum_frame_loop *frames)
{
    return (!frames->ticks_left && !lum_replay_query_is_skipping(frames->engine)) ||
           atomic_load(&frames->engine->quitting);
}

static bool is_halted(const lum_engine *engine)
{
    return lum_timeline_of(engine)->is_seeking || (lum_engine_paused(engine) && !engine->steps);
}

/* An operator's steps do not wait for the clock either. */
static bool is_hurried(const lum_engine *engine)
{
    return lum_timeline_of(engine)->is_seeking ||
           (lum_engine_paused(engine) ? engine->steps > 0 : engine->options.fast);
}

static uint64_t ticks_due(lum_frame_loop *frames, lum_time now)
{
    const lum_engine *engine = frames->engine;
    const double rate = lum_world_tick_rate(engine->world);
    if (frames->pacer.rate != rate || engine->steps || lum_timeline_of(engine)->is_seeking)
        frames->pacer = lum_pacer_start(rate, now);
    if (is_hurried(engine))
        return 1;

    uint64_t skipped;
    const uint64_t due = lum_pacer_take(&frames->pacer, now, &skipped);
    frames->skipped += lum_engine_paused(engine) ? 0 : skipped;
    if (skipped && frames->skipped && lum_throttle_admit(&frames->lateness, &(uint64_t){ 0 })) {
        LUM_LOG_WARNING("engine", "the game cannot keep up with the clock, and has fallen %.2f s behind it",
                        (double)frames->skipped / rate);
    }
    return due;
}

static bool is_in_query(const lum_world *world)
{
    return world->visit || world->local->visit;
}

static void start_frame(lum_engine *engine, float dt)
{
    atomic_fetch_add(&engine->frame, 1);
    engine->frame_dt = dt;
    engine->frame_has_ticked = false;
    lum_service_serve(engine);
    if (!engine->shares_world)
        lum_saves_serve(engine);
    lum_saves_deliver(engine);
    LUM_NOTIFY_SUBSYSTEMS(engine, begin_frame);
    if (is_in_query(engine->world)) {
        lum_fail(LUM_ERROR_WRONG_PLACE, "a coroutine waits inside lum_system_run, so the world cannot go on");
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    } else {
        lum_stage_run(engine->world, LUM_STAGE_FRAME_START, dt);
    }
}

/* How far the picture is to be from before the last tick to after it. */
static float share_of_tick(const lum_frame_loop *frames, lum_time now)
{
    if (frames->engine->options.fast || lum_engine_paused(frames->engine) || lum_frame_loop_is_over(frames) ||
        frames->match.is_waiting)
        return 1;
    return (float)fmin(fmax(1 - (double)(lum_pacer_next_due(&frames->pacer) - now) * 1e-9 * frames->pacer.rate, 0), 1);
}

static bool run_new_tick(lum_frame_loop *frames)
{
    const bool counts = !lum_replay_query_is_skipping(frames->engine);
    const bool has_run = lum_stepper_run_tick(frames->engine, counts && frames->ticks_left == 1);
    frames->ticks_left -= has_run && counts;
    return has_run;
}

static bool run_tick(lum_frame_loop *frames)
{
    const lum_time began = lum_clock_now();
    if (!lum_playback_play(lum_timeline_of(frames->engine)))
        return run_new_tick(frames);
    lum_metrics_note_tick(frames->engine, began);
    return true;
}

/* Returns whether a frame is to follow. One that would show the end of a black box might crash as the game did. */
static bool seek(lum_frame_loop *frames)
{
    lum_engine *engine = frames->engine;
    lum_timeline *timeline = lum_timeline_of(engine);
    if (!timeline->is_seeking)
        return true;
    LUM_ZONE("seek");
    const lum_time until = lum_deadline_after(seek_slice);
    while (timeline->is_seeking && !atomic_load(&engine->quitting) && lum_clock_now() < until) {
        if (!lum_playback_approach(timeline) && (lum_frame_loop_is_over(frames) || !run_new_tick(frames)))
            lum_playback_set_paused(timeline, true);
        lum_playback_end_step(timeline);
    }
    frames->pacer = lum_pacer_start(lum_world_tick_rate(engine->world), lum_clock_now());
    return !lum_frame_loop_is_over(frames) || engine->options.screenshot;
}

static void run_due_ticks(lum_frame_loop *frames, lum_time now)
{
    lum_engine *engine = frames->engine;
    for (uint64_t due = ticks_due(frames, now); due && !lum_frame_loop_is_over(frames) && !is_halted(engine); due--) {
        if (due == 1 && !engine->options.fast)
            lum_engine_check_output(engine, lum_render_remember(lum_subsystem_state(engine, &lum_render_subsystem)));
        engine->frame_has_ticked |= run_tick(frames);
        engine->steps -= engine->steps > 0;
    }
}

/* It runs in a pause too, since the peers' input corrects what is shown. */
static void run_match(lum_frame_loop *frames, lum_time now)
{
    lum_engine *engine = frames->engine;
    const uint64_t taken = ticks_due(frames, now), due = is_halted(engine) ? 0 : taken;
    frames->match = lum_match_run(engine, due, &frames->ticks_left);
    lum_pacer_delay(&frames->pacer, frames->match.stretch * (double)due);
    if (!engine->frame_has_ticked)
        return;
    engine->steps -= engine->steps > 0;
    lum_metrics_note_tick(engine, now);
}

static void run_frame(lum_frame_loop *frames)
{
    lum_engine *engine = frames->engine;
    const lum_time now = lum_clock_now();
    const float dt = (float)(now - frames->last_frame) * 1e-9f;
    lum_render *render = lum_subsystem_state(engine, &lum_render_subsystem);
    frames->last_frame = now;
    lum_metrics_note_frame(engine, now);
    lum_notifier_feed(&lum_service_of(engine)->notifier, now);

    start_frame(engine, dt);
    if (is_in_query(engine->world))
        return;
    frames->match = (lum_match_pace){ 0 };
    if (lum_match_poll(engine, &frames->ticks_left))
        run_match(frames, now);
    else
        run_due_ticks(frames, now);
    render->share = share_of_tick(frames, now);
    lum_stage_run(engine->world, LUM_STAGE_RENDER, dt);
    lum_engine_check_output(engine, lum_render_gather(render));
    lum_stage_run(engine->world, LUM_STAGE_FRAME_END, dt);
    LUM_NOTIFY_SUBSYSTEMS_REVERSED(engine, end_frame);
    lum_events_drop_delivered(engine->world);
}

/* Without workers, jobs that nobody waits for get their turn here, even when the frame has left no time for them. */
static void wait_for_next_frame(const lum_frame_loop *frames)
{
    lum_engine *engine = frames->engine;
    if (!engine->scheduler->worker_count) {
        const lum_time until = lum_deadline_after(assist_budget);
        atomic_store(&engine->activity, "a job between two frames");
        while (lum_scheduler_assist(engine->scheduler) == LUM_OK && lum_clock_now() < until)
            continue;
    }
    if (frames->match.is_waiting && is_hurried(engine))
        lum_sleep(wait_for_peer);
    if (!frames->never_sleeps && !is_hurried(engine) && !frames->match.is_behind &&
        !lum_render_keep_pace(lum_subsystem_state(engine, &lum_render_subsystem), lum_pacer_next_due(&frames->pacer))) {
        const lum_time longest = LUM_MIN(longest_wait, lum_diagnostics_hang_limit(&engine->options) / 4);
        const lum_time left = lum_pacer_next_due(&frames->pacer) - lum_clock_now();
        if (left > 0)
            lum_sleep(LUM_MIN(left, longest));
    }
}

void lum_frame_loop_run_frame(lum_frame_loop *frames)
{
    lum_watchdog_beat();
    lum_trace_frame_begin();
    if (seek(frames))
        run_frame(frames);
    lum_trace_frame_end();
    if (!lum_frame_loop_is_over(frames))
        wait_for_next_frame(frames);
}

void lum_frame_loop_finish(lum_frame_loop *frames)
{
    lum_engine *engine = frames->engine;

    lum_match_finish(engine);

    /* A screenshot needs a frame, even of no ticks. */
    if (engine->options.screenshot && !engine->frame && (engine->is_replay || !atomic_load(&engine->quitting)) &&
        !atomic_load(&engine->status)) {
        frames->ticks_left = 0;
        lum_frame_loop_run_frame(frames);
    }

    /* What an operator has set during a pause waits for a tick, and must be in the last save. */
    if (lum_console_of(engine)->posted && frames->ticks_left && !atomic_load(&engine->status)) {
        frames->ticks_left = 1;
        run_tick(frames);
    }
    lum_playback_return_to_end(lum_timeline_of(engine));
}
