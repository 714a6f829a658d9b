/* Rewinds to keyframes, and runs recorded ticks again.
 *
 * A seek shows the past as it was. It starts from the last keyframe before its target, so that it runs the target's own
 * tick, and what that draws is shown; and it takes up each keyframe that it comes to. What an older build has run
 * cannot be run again, so there it ends at a keyframe. Ticks that are played instead take up none, and under a new
 * build they replace the old one's future. */
#include "timeline/playback.h"

#include "asset/reload.h"
#include "console/console.h"
#include "input/input_record.h"
#include "module/frame_memory.h"
#include "module/main_queue.h"
#include "net/net.h"
#include "replay/replay.h"
#include "world/observer.h"

#include <lumina/engine.h>
#include <lumina/trace.h>
#include <lumina/watchdog.h>

static uint64_t peer_count(const lum_engine *engine)
{
    return atomic_load(&lum_engine_net(engine, __func__)->peers);
}

lum_status lum_playback_check(const lum_timeline *timeline)
{
    const lum_engine *engine = timeline->engine;
    if (peer_count(engine))
        return lum_fail(LUM_ERROR_WRONG_PLACE, "a game with clients or a server connected cannot be rewound");
    if (timeline->loss.status != LUM_OK)
        return lum_error_raise(&timeline->loss);
    if (!timeline->budget)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "this game keeps no history; start it with --timeline MIB, such as 256");
    lum_replay *replay = lum_replay_of(engine);
    return engine->is_replay ? lum_replay_seek(replay, lum_replay_tell(replay)) : LUM_OK; /* a pipe cannot */
}

void lum_playback_engage(lum_timeline *timeline)
{
    if (!timeline->is_engaged && !timeline->build)
        lum_replay_of(timeline->engine)->halts_at_fault = true;
    timeline->is_engaged = true;
}

void lum_playback_set_paused(lum_timeline *timeline, bool paused)
{
    if (timeline->loop.is_on && !timeline->loop.start.state)
        lum_timeline_end_loop(timeline);
    timeline->is_seeking = false;
    timeline->engine->steps = 0;
    atomic_store(&timeline->engine->paused, paused);
}

lum_status lum_playback_seek(lum_timeline *timeline, uint64_t position)
{
    const bool is_replay = timeline->engine->is_replay;
    if ((!is_replay || position < lum_timeline_position(timeline)) && lum_playback_check(timeline) != LUM_OK)
        return lum_error_status();
    lum_timeline_end_loop(timeline);
    lum_playback_set_paused(timeline, true);
    timeline->is_seeking = true;
    timeline->target = LUM_MAX(is_replay ? position : LUM_MIN(position, timeline->end), lum_timeline_first(timeline));
    timeline->target_tick = UINT64_MAX;
    return LUM_OK;
}

lum_status lum_playback_seek_tick(lum_timeline *timeline, uint64_t tick)
{
    uint64_t position;
    if ((!timeline->engine->is_replay && lum_playback_check(timeline) != LUM_OK) ||
        lum_timeline_position_of(timeline, tick, &position) != LUM_OK ||
        lum_playback_seek(timeline, position > timeline->end ? UINT64_MAX : position) != LUM_OK)
        return lum_error_status();
    if (position > timeline->end)
        timeline->target_tick = tick;
    return LUM_OK;
}

/* The latest at or before that position, which is within the timeline. */
static const lum_keyframe *keyframe_for(const lum_timeline *timeline, uint64_t position)
{
    return lum_keyframe_at(&timeline->keyframes, lum_keyframes_up_to(&timeline->keyframes, position) - 1);
}

static void adjust_target(lum_timeline *timeline)
{
    uint64_t target = LUM_MAX(timeline->target, lum_timeline_first(timeline));
    if (!timeline->engine->is_replay)
        target = LUM_MIN(target, timeline->end);
    if (timeline->budget && target <= timeline->end && keyframe_for(timeline, target)->build != timeline->build)
        target = keyframe_for(timeline, target)->position;
    timeline->target = target;
}

lum_status lum_playback_loop(lum_timeline *timeline, uint64_t from, uint64_t to)
{
    if (lum_playback_check(timeline) != LUM_OK)
        return lum_error_status();
    from = LUM_MAX(from, lum_timeline_first(timeline));
    to = LUM_MIN(to, lum_timeline_last(timeline));
    if (from >= to)
        return lum_fail(LUM_ERROR_INVALID, "a loop needs at least one tick, and must end after it begins");
    if (lum_console_of(timeline->engine)->posted)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "a command is waiting for the next tick; step once, and then loop");
    if (lum_playback_seek(timeline, from) != LUM_OK)
        return lum_error_status();
    adjust_target(timeline);
    timeline->loop = (lum_loop){ true, timeline->target, to, { 0 } };
    lum_console_of(timeline->engine)->refusal = "a loop repeats its input, and cannot be changed; \"loop off\" ends it";
    return LUM_OK;
}

static lum_status rewind_to(lum_timeline *timeline, const lum_keyframe *keyframe)
{
    lum_engine *engine = timeline->engine;
    if ((engine->is_replay && lum_replay_seek(lum_replay_of(engine), keyframe->offset) != LUM_OK) ||
        lum_simulation_rewind(engine->simulation, keyframe->state) != LUM_OK)
        return lum_error_status();
    timeline->log.cursor = keyframe->offset;
    timeline->state_build = keyframe->build;
    if (keyframe->build != timeline->build)
        lum_assets_show_latest(lum_engine_assets(engine, __func__));
    return LUM_OK;
}

/* NULL if the present has none. */
static const lum_keyframe *keyframe_here(const lum_timeline *timeline)
{
    const uint64_t position = lum_timeline_position(timeline);
    const size_t count = lum_keyframes_up_to(&timeline->keyframes, position);
    const lum_keyframe *latest = count ? lum_keyframe_at(&timeline->keyframes, count - 1) : NULL;
    return latest && latest->position == position ? latest : NULL;
}

static lum_status read_record(lum_timeline *timeline, const void **record, size_t *size)
{
    if (!timeline->engine->is_replay) {
        *record = lum_input_log_read(&timeline->log, size);
        return LUM_OK;
    }
    if (lum_replay_begin_tick(timeline->engine, record, size) != LUM_OK)
        return lum_error_status();
    return *record ? LUM_OK
                   : lum_fail(LUM_ERROR_FAILED, "\"%s\" has changed while it is replayed",
                              lum_replay_of(timeline->engine)->name);
}

/* The end is always taken up, since new ticks and their recording go on from exactly there. */
static lum_status run_again(lum_timeline *timeline, bool is_played)
{
    lum_engine *engine = timeline->engine;
    const void *record;
    size_t size;
    lum_watchdog_beat();
    if (read_record(timeline, &record, &size) != LUM_OK ||
        lum_simulation_step(engine->simulation, record, size) != LUM_OK)
        return lum_error_status();
    timeline->is_loaded = false;
    const lum_keyframe *keyframe = keyframe_here(timeline);
    if (!keyframe || (is_played && !keyframe->is_load && keyframe->position != timeline->end))
        return LUM_OK;
    if (rewind_to(timeline, keyframe) != LUM_OK)
        return lum_error_status();
    lum_observe(engine->world, LUM_CAUSE_ENGINE,
                keyframe->is_load                                  ? "load"
                : atomic_load(&engine->world->warned_outside_tick) ? LUM_CAUSE_OUTSIDE_TICK
                                                                   : "hidden state (try --check-rollback)");
    return LUM_OK;
}

static void check(lum_timeline *timeline, lum_status status)
{
    if (status == LUM_OK)
        return;
    timeline->is_seeking = false;
    lum_engine_fail(timeline->engine, LUM_EXIT_FAILURE);
}

static void keep_end(lum_timeline *timeline)
{
    if (lum_timeline_position(timeline) == timeline->end && !keyframe_here(timeline))
        lum_timeline_add_keyframe(timeline);
}

/* From here on the ticks are the present build's, with the input that was recorded. */
static void replace_future(lum_timeline *timeline)
{
    const uint64_t position = lum_timeline_position(timeline);
    lum_replay *replay = lum_replay_of(timeline->engine);
    if (timeline->build && timeline->is_engaged) {
        replay->ignores_hashes = true;
        replay->halts_at_fault = false;
    }
    timeline->has_diverged |= position < timeline->end;
    timeline->state_build = timeline->build;
    lum_keyframes_remove_after(&timeline->keyframes, position, true);
    lum_timeline_add_keyframe(timeline);
}

/* NULL if the present is as good a start as any. */
static const lum_keyframe *start_of_seek(const lum_timeline *timeline)
{
    const uint64_t position = lum_timeline_position(timeline), target = timeline->target;
    if (!timeline->budget)
        return NULL;
    const lum_keyframe *start = keyframe_for(timeline, target);
    if (start->position == target && target > lum_timeline_first(timeline) && start[-1].build == timeline->build)
        start--;
    return target < position || start->position > position ? start : NULL;
}

bool lum_playback_approach(lum_timeline *timeline)
{
    const uint64_t position = lum_timeline_position(timeline);
    lum_timeline_catch_up(timeline);
    if (timeline->target < position)
        keep_end(timeline);
    adjust_target(timeline);
    if (timeline->target == position)
        return true;
    const lum_keyframe *start = start_of_seek(timeline);
    if (!start && timeline->state_build != timeline->build)
        replace_future(timeline);
    if (!start && position == timeline->end)
        return false;
    check(timeline, start ? rewind_to(timeline, start) : run_again(timeline, false));
    lum_timeline_offer_keyframe(timeline);
    return true;
}

static void begin_loop(lum_timeline *timeline)
{
    timeline->loop.start = lum_timeline_capture(timeline);
    check(timeline, timeline->loop.start.state ? LUM_OK : lum_error_status());
    atomic_store(&timeline->engine->paused, false);
}

/* No frame follows, so what a frame would do for a tick is done here. */
void lum_playback_end_step(lum_timeline *timeline)
{
    lum_engine *engine = timeline->engine;
    const uint64_t position = lum_timeline_position(timeline);
    lum_main_queue_run(engine);
    lum_frame_memory_recycle(engine);
    if (!timeline->is_seeking ||
        (position != timeline->target &&
         (position != timeline->end || lum_world_tick(engine->world) != timeline->target_tick)))
        return;
    timeline->is_seeking = false;
    atomic_store(&engine->paused, true);
    if (timeline->loop.is_on)
        begin_loop(timeline);
}

static lum_status begin_pass(lum_timeline *timeline)
{
    if (rewind_to(timeline, &timeline->loop.start) != LUM_OK)
        return lum_error_status();
    replace_future(timeline);
    return LUM_OK;
}

static bool is_pass_over(const lum_timeline *timeline)
{
    return timeline->loop.start.state &&
           (lum_timeline_position(timeline) >= timeline->loop.to || timeline->state_build != timeline->build);
}

/* A step repeats what was recorded, unless there is something new for the tick to take in. */
static bool wants_new_input(const lum_timeline *timeline)
{
    const lum_engine *engine = timeline->engine;
    return peer_count(engine) || lum_console_of(engine)->posted ||
           (!timeline->loop.is_on && !lum_engine_paused(engine));
}

/* The recording, the peers and the controls treat that as they do a load. */
static void announce_divergence(lum_timeline *timeline)
{
    LUM_NOTIFY_SUBSYSTEMS(timeline->engine, restored);
    timeline->has_diverged = timeline->is_loaded = false;
}

bool lum_playback_play(lum_timeline *timeline)
{
    lum_engine *engine = timeline->engine;
    lum_timeline_catch_up(timeline);
    if (!engine->is_replay && (timeline->loop.is_on || lum_timeline_position(timeline) < timeline->end) &&
        wants_new_input(timeline))
        lum_timeline_branch(timeline);
    if (is_pass_over(timeline))
        check(timeline, begin_pass(timeline));
    if (timeline->state_build != timeline->build)
        replace_future(timeline);
    if (lum_timeline_position(timeline) == timeline->end) {
        if (timeline->has_diverged)
            announce_divergence(timeline);
        return false;
    }
    if (timeline->loop.is_on || engine->is_replay) {
        lum_input_drop(engine->input);
        timeline->has_diverged = true;
    }
    engine->effects.logs_again = true;
    check(timeline, run_again(timeline, true));
    engine->effects.logs_again = false;
    LUM_NOTIFY_SUBSYSTEMS(engine, present_tick);
    lum_timeline_offer_keyframe(timeline);
    return true;
}

static lum_status run_observed(lum_timeline *timeline, const lum_keyframe *from, uint64_t to, lum_observer *observer)
{
    lum_world *world = timeline->engine->world;
    lum_status status = rewind_to(timeline, from);
    world->observer = observer;
    while (status == LUM_OK && lum_timeline_position(timeline) < to) {
        status = run_again(timeline, false);
        lum_frame_memory_recycle(timeline->engine);
    }
    world->observer = NULL;
    return status;
}

lum_status lum_playback_review(lum_timeline *timeline, const lum_keyframe *from, lum_observer *observer)
{
    LUM_ZONE("review");
    lum_world *world = timeline->engine->world;
    const lum_keyframe present = lum_timeline_capture(timeline);
    if (!present.state)
        return lum_error_status();
    lum_error outcome;
    world->keeps_local_references = true;
    lum_error_keep(&outcome, run_observed(timeline, from, present.position, observer));
    check(timeline, rewind_to(timeline, &present));
    world->keeps_local_references = false;
    lum_checkpoint_destroy(present.state);
    return lum_error_raise(&outcome);
}

void lum_playback_return_to_end(lum_timeline *timeline)
{
    if (timeline->engine->is_replay || lum_timeline_position(timeline) == timeline->end ||
        lum_playback_seek(timeline, timeline->end) != LUM_OK)
        return;
    while (timeline->is_seeking && lum_playback_approach(timeline))
        lum_playback_end_step(timeline);
}
