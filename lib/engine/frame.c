/* The frame loop.
 *
 *     heartbeat; recycle the frame's memory and retired assets; reload, serve the console, save or load; pump events
 *     FRAME_START     posted commands, coroutines, systems
 *     each due tick   see tick.c
 *     RENDER          systems, and then what has changed is copied for the renderer
 *     FRAME_END       systems, and then the mixer, the network and the render queue get the frame
 *     wait for the display or the next tick, running jobs meanwhile if there are no workers */
#include "base/throttle.h"
#include "engine/engine.h"
#include "engine/main_queue.h"
#include "engine/pacer.h"
#include "job/scheduler.h"
#include "world/event.h"
#include "world/stage.h"

#include <lumina/log.h>
#include <lumina/trace.h>
#include <lumina/watchdog.h>

static const lum_time longest_wait = LUM_MILLISECONDS(100); /* bounds how late a quit or a command is noticed */
static const lum_time assist_budget = LUM_MILLISECONDS(2);

typedef struct loop {
    lum_engine *engine;
    lum_pacer pacer;
    uint64_t ticks_left;
    lum_time last_frame;
    lum_throttle lateness;
    uint64_t skipped;
} loop;

static bool is_over(const loop *frames)
{
    return !frames->ticks_left || atomic_load(&frames->engine->quitting);
}

static bool is_halted(const lum_engine *engine)
{
    return lum_engine_paused(engine) && !engine->steps;
}

/* An operator's steps do not wait for the clock either. */
static bool is_hurried(const lum_engine *engine)
{
    return lum_engine_paused(engine) ? engine->steps > 0 : engine->options.fast;
}

static uint64_t ticks_due(loop *frames, lum_time now)
{
    const lum_engine *engine = frames->engine;
    const double rate = engine->world->store.game_time.tick_rate;
    if (frames->pacer.rate != rate || engine->steps)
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

static void start_frame(lum_engine *engine, float dt)
{
    const uint64_t frame = atomic_fetch_add(&engine->frame, 1) + 1;
    lum_arenas_recycle(&engine->arenas[(frame - 1) % LUM_FRAME_ARENAS]);
    lum_assets_begin_frame(engine->assets);
    lum_engine_serve_boundary(engine);
    atomic_store(&engine->activity, "pumping the window's events");
    lum_window_pump(&engine->render->window);
    if (engine->render->window.state.is_closing)
        lum_engine_quit(engine, 0);
    lum_ui_begin_frame(engine->ui, dt);
    atomic_store(&engine->activity, "stage FRAME_START, a posted command");
    lum_main_queue_run(engine);
    atomic_store(&engine->activity, "stage FRAME_START, a coroutine");
    lum_coroutines_run(&engine->coroutines, frame);
    atomic_store(&engine->activity, NULL);
    if (engine->world->visit) {
        lum_fail(LUM_ERROR_WRONG_PLACE, "a coroutine waits inside lum_system_run, so the world cannot go on");
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    } else {
        lum_stage_run(engine->world, LUM_STAGE_FRAME_START, dt);
    }
}

/* How far the picture is to be from before the last tick to after it. */
static float share_of_tick(const loop *frames, lum_time now)
{
    if (frames->engine->options.fast || lum_engine_paused(frames->engine) || is_over(frames))
        return 1;
    return (float)fmin(fmax(1 - (double)(lum_pacer_next_due(&frames->pacer) - now) * 1e-9 * frames->pacer.rate, 0), 1);
}

static void end_frame(lum_engine *engine, float dt, bool has_ticked)
{
    lum_stage_run(engine->world, LUM_STAGE_FRAME_END, dt);
    lum_audio_end_frame(engine->audio, lum_engine_paused(engine));
    lum_net_end_frame(engine->net, has_ticked);
    lum_ui_end_frame(engine->ui);
    atomic_store(&engine->activity, "waiting for the render drain");
    lum_engine_check_output(engine, lum_render_end_frame(engine->render));
    atomic_store(&engine->activity, NULL);
    lum_events_drop_delivered(engine->world);
}

static void run_frame(loop *frames)
{
    lum_engine *engine = frames->engine;
    const lum_time now = lum_clock_now();
    const float dt = (float)(now - frames->last_frame) * 1e-9f;
    const uint64_t ticks_left = frames->ticks_left;
    frames->last_frame = now;
    lum_metrics_note_frame(engine, now);
    lum_notifier_feed(&engine->service.notifier, now);

    start_frame(engine, dt);
    if (engine->world->visit)
        return;
    for (uint64_t due = ticks_due(frames, now); due && !is_over(frames) && !is_halted(engine); due--) {
        if (due == 1 && !engine->options.fast)
            lum_engine_check_output(engine, lum_render_remember(engine->render));
        frames->ticks_left -= lum_engine_run_tick(engine, frames->ticks_left == 1);
        engine->steps -= engine->steps > 0;
    }
    lum_stage_run(engine->world, LUM_STAGE_RENDER, dt);
    lum_engine_check_output(engine, lum_render_gather(engine->render, share_of_tick(frames, now)));
    end_frame(engine, dt, frames->ticks_left != ticks_left);
}

/* Without workers, jobs that nobody waits for get their turn here, even when the frame has left no time for them. */
static void wait_for_next_frame(const loop *frames)
{
    lum_engine *engine = frames->engine;
    if (!engine->scheduler->worker_count) {
        const lum_time until = lum_deadline_after(assist_budget);
        atomic_store(&engine->activity, "a job between two frames");
        while (lum_scheduler_assist(engine->scheduler) == LUM_OK && lum_clock_now() < until)
            continue;
    }
    if (!is_hurried(engine) && !lum_render_keep_pace(engine->render)) {
        const lum_time longest = LUM_MIN(longest_wait, lum_diagnostics_hang_limit(&engine->options) / 4);
        const lum_time left = lum_pacer_next_due(&frames->pacer) - lum_clock_now();
        if (left > 0)
            lum_sleep(LUM_MIN(left, longest));
    }
}

void lum_engine_run_frames(lum_engine *engine)
{
    loop frames = { .engine = engine,
                    .ticks_left = engine->options.ticks.given ? engine->options.ticks.value : UINT64_MAX,
                    .last_frame = lum_clock_now() };

    /* A screenshot needs a frame, even of no ticks. */
    while (!is_over(&frames) || (engine->options.screenshot && !engine->frame && !atomic_load(&engine->quitting))) {
        lum_watchdog_beat();
        lum_trace_frame_begin();
        run_frame(&frames);
        lum_trace_frame_end();
        if (!is_over(&frames))
            wait_for_next_frame(&frames);
    }

    /* What an operator has set during a pause waits for a tick, and must be in the last save. */
    if (engine->console.posted && frames.ticks_left && !atomic_load(&engine->status))
        lum_engine_run_tick(engine, true);
}
