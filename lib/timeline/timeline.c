/* Takes keyframes as the game runs, and thins them out to fit the budget.
 *
 * A replay keeps its first keyframe and reads its input from the file, so all of it stays within reach. A live game
 * forgets its oldest ticks instead of leaving gaps that would take long to cross. */
#include "timeline/timeline.h"

#include "console/console.h"
#include "replay/replay.h"
#include "world/checkpoint.h"
#include "world/raw_access.h"

#include <lumina/log.h>
#include <lumina/trace.h>

#include <inttypes.h>
#include <math.h>

enum {
    DEFAULT_BUDGET_MIB = 256,
    LONGEST_SECONDS = 300, /* of a live game, whose keyframes also keep its assets and its old builds loaded */
    LEAST_KEYFRAMES = 3,   /* with fewer, the first could never move up */
    LEAST_INTERVAL = 16,
    LONGEST_GAP = 600,          /* in ticks, unless the recent past needs longer ones to fit */
    BYTES_FOR_A_TICK = 16 << 10 /* a world that changes more is copied less often, so that copying costs little */
};

uint64_t lum_timeline_ticks_in(const lum_timeline *timeline, double seconds)
{
    return (uint64_t)fmin(fmax(round(seconds * lum_world_tick_rate(timeline->engine->world)), 1), 0x1p62);
}

size_t lum_timeline_size(const lum_timeline *timeline)
{
    return lum_world_checkpoint_bytes() + lum_input_log_size(&timeline->log);
}

static size_t origin_count(const lum_timeline *timeline)
{
    return LUM_ITEM_COUNT(&timeline->origins, lum_tick_origin);
}

static const lum_tick_origin *origin_of(const lum_timeline *timeline, uint64_t position)
{
    const lum_tick_origin *origins = LUM_ITEMS(&timeline->origins, lum_tick_origin);
    size_t index = origin_count(timeline) - 1;
    while (index && origins[index].position > position)
        index--;
    return &origins[index];
}

uint64_t lum_timeline_tick_at(const lum_timeline *timeline, uint64_t position)
{
    const lum_tick_origin *origin = origin_of(timeline, position);
    return origin->tick + (position - origin->position);
}

uint64_t lum_timeline_first(const lum_timeline *timeline)
{
    return timeline->budget ? lum_keyframe_at(&timeline->keyframes, 0)->position : lum_timeline_position(timeline);
}

uint64_t lum_timeline_last(lum_timeline *timeline)
{
    const lum_replay *replay = lum_replay_of(timeline->engine);
    if (!timeline->engine->is_replay || !timeline->budget || replay->has_ended)
        return timeline->end;
    if (!timeline->replay_length)
        timeline->replay_length =
            lum_replay_file_count_ticks(&replay->file, lum_keyframe_at(&timeline->keyframes, 0)->offset);
    return LUM_MAX(timeline->replay_length, timeline->end);
}

static bool is_reachable_from(const lum_timeline *timeline, const lum_tick_origin *origin, uint64_t tick)
{
    const uint64_t position = origin->position + (tick - origin->tick);
    return tick >= origin->tick && position >= LUM_MAX(lum_timeline_first(timeline), origin->position) &&
           (position <= timeline->end || timeline->engine->is_replay) && origin_of(timeline, position) == origin;
}

lum_status lum_timeline_position_of(const lum_timeline *timeline, uint64_t tick, uint64_t *position)
{
    const lum_tick_origin *origin = origin_of(timeline, lum_timeline_position(timeline));
    for (size_t untried = origin_count(timeline); !is_reachable_from(timeline, origin, tick); untried--) {
        if (!untried)
            return lum_fail(LUM_ERROR_NOT_FOUND,
                            "tick %" PRIu64 " is not in the timeline, which has ticks %" PRIu64 " to %" PRIu64, tick,
                            lum_timeline_tick_at(timeline, lum_timeline_first(timeline)),
                            lum_timeline_tick_at(timeline, timeline->end));
        origin = &LUM_ITEMS(&timeline->origins, lum_tick_origin)[untried - 1];
    }
    *position = origin->position + (tick - origin->tick);
    return LUM_OK;
}

void lum_timeline_end_loop(lum_timeline *timeline)
{
    if (timeline->loop.is_on)
        lum_console_of(timeline->engine)->refusal = NULL;
    lum_checkpoint_destroy(timeline->loop.start.state);
    timeline->loop = (lum_loop){ 0 };
}

static void forget_all(lum_timeline *timeline)
{
    lum_timeline_end_loop(timeline);
    lum_keyframes_free(&timeline->keyframes);
    lum_vector_free(&timeline->log.bytes);
    timeline->log = (lum_input_log){ 0 };
    timeline->budget = 0;
}

static void forget_future(lum_timeline *timeline)
{
    const uint64_t position = timeline->end = lum_timeline_position(timeline);
    const lum_tick_origin *origins = LUM_ITEMS(&timeline->origins, lum_tick_origin);
    timeline->origins.length = (size_t)(origin_of(timeline, position) - origins + 1) * sizeof *origins;
    lum_keyframes_remove_after(&timeline->keyframes, position, false);
}

void lum_timeline_branch(lum_timeline *timeline)
{
    lum_timeline_end_loop(timeline);
    forget_future(timeline);
    lum_effects_branch(&timeline->engine->effects, timeline->end);
    timeline->has_diverged = true;
}

/* The game matters more than its history. */
static void give_up(lum_timeline *timeline)
{
    lum_error_keep(&timeline->loss,
                   lum_fail(lum_error_status(), "the game cannot be rewound any more: %s", lum_error_message()));
    LUM_LOG_WARNING("timeline", "%s", timeline->loss.message);
    if (!timeline->engine->is_replay && lum_timeline_position(timeline) < timeline->end)
        lum_timeline_branch(timeline);
    forget_future(timeline);
    forget_all(timeline);
    lum_world_drop_base(timeline->engine->world);
}

/* Only a live game at its end can do without its start, and only if `seconds` are left. */
static bool may_forget_oldest(const lum_timeline *timeline, double seconds)
{
    const uint64_t position = lum_timeline_position(timeline);
    if (timeline->engine->is_replay || timeline->loop.is_on || position != timeline->end ||
        lum_keyframe_count(&timeline->keyframes) < 2)
        return false;
    return seconds == 0 ||
           lum_keyframe_at(&timeline->keyframes, 1)->position + lum_timeline_ticks_in(timeline, seconds) <= position;
}

static void forget_oldest(lum_timeline *timeline)
{
    lum_keyframes_remove(&timeline->keyframes, 0);
    lum_input_log_forget_before(&timeline->log, lum_keyframe_at(&timeline->keyframes, 0)->offset);
}

static bool give_up_a_keyframe(lum_timeline *timeline)
{
    lum_keyframes *keyframes = &timeline->keyframes;
    const size_t index = lum_keyframes_least_useful(keyframes, lum_timeline_position(timeline),
                                                    lum_timeline_ticks_in(timeline, LUM_RECENT_SECONDS));
    const lum_keyframe *chosen = lum_keyframe_at(keyframes, index);
    const bool is_needed = !index || chosen[1].position - chosen[-1].position > LONGEST_GAP;
    if (is_needed && may_forget_oldest(timeline, index ? LUM_RECENT_SECONDS : 0))
        forget_oldest(timeline);
    else if (index)
        lum_keyframes_remove(keyframes, index);
    else
        return false;
    return true;
}

static bool fit_budget(lum_timeline *timeline)
{
    while (may_forget_oldest(timeline, LONGEST_SECONDS))
        forget_oldest(timeline);
    for (size_t count; (count = lum_keyframe_count(&timeline->keyframes)) > LUM_MAX_KEYFRAMES ||
                       lum_timeline_size(timeline) > timeline->budget;) {
        if (count > LEAST_KEYFRAMES && give_up_a_keyframe(timeline))
            continue;
        if (count > LEAST_KEYFRAMES)
            break; /* the rest are loads, and go once the game runs on */
        lum_fail(LUM_ERROR_LIMIT, "%d checkpoints of this world do not fit in %zu MiB; raise --timeline",
                 LEAST_KEYFRAMES, timeline->budget >> 20);
        return false;
    }
    return true;
}

lum_keyframe lum_timeline_capture(lum_timeline *timeline)
{
    const lum_engine *engine = timeline->engine;
    return (lum_keyframe){ lum_simulation_checkpoint(engine->simulation), lum_timeline_position(timeline),
                           engine->is_replay ? lum_replay_tell(lum_replay_of(engine)) : timeline->log.cursor,
                           timeline->state_build, false };
}

static void add_keyframe(lum_timeline *timeline, bool is_load)
{
    if (!timeline->budget)
        return;
    LUM_ZONE("keyframe");
    const size_t before = lum_world_checkpoint_bytes();
    lum_keyframe keyframe = lum_timeline_capture(timeline);
    const size_t copied = lum_world_checkpoint_bytes() - LUM_MIN(before, lum_world_checkpoint_bytes());
    timeline->interval = LUM_MIN(LUM_MAX(copied / BYTES_FOR_A_TICK, (size_t)LEAST_INTERVAL), (size_t)LONGEST_GAP);
    keyframe.is_load = is_load;
    if (!keyframe.state || !lum_keyframes_put(&timeline->keyframes, keyframe) || !fit_budget(timeline))
        give_up(timeline);
}

void lum_timeline_add_keyframe(lum_timeline *timeline)
{
    add_keyframe(timeline, false);
}

void lum_timeline_offer_keyframe(lum_timeline *timeline)
{
    const lum_keyframes *keyframes = &timeline->keyframes;
    const uint64_t position = lum_timeline_position(timeline), reach = timeline->interval - 1;
    const size_t next = timeline->budget ? lum_keyframes_up_to(keyframes, position + reach) : 0;
    if (next && lum_keyframe_at(keyframes, next - 1)->position + reach < position)
        add_keyframe(timeline, false);
}

static lum_status note_tick(lum_timeline *timeline)
{
    const lum_tick_origin now = { lum_timeline_position(timeline), lum_world_tick(timeline->engine->world) };
    if (timeline->origins.length && lum_timeline_tick_at(timeline, now.position) == now.tick)
        return LUM_OK;
    const lum_tick_origin *first = timeline->origins.length ? origin_of(timeline, lum_timeline_first(timeline)) : NULL;
    if (first) {
        timeline->origins.length -= (size_t)((const char *)first - timeline->origins.bytes);
        memmove(timeline->origins.bytes, first, timeline->origins.length);
    }
    return lum_vector_append(&timeline->origins, &now, sizeof now, "the timeline") ? LUM_OK : lum_error_status();
}

static void note_load(lum_timeline *timeline)
{
    if (lum_timeline_position(timeline) < timeline->end)
        lum_timeline_branch(timeline);
    lum_timeline_end_loop(timeline);
    timeline->state_build = timeline->build;
    if (note_tick(timeline) != LUM_OK)
        give_up(timeline);
    add_keyframe(timeline, true);
}

/* A replay finds its loads in its file. */
void lum_timeline_catch_up(lum_timeline *timeline)
{
    const uint64_t edits = lum_assets_edits(lum_engine_assets(timeline->engine, __func__));
    if (timeline->is_loaded && !timeline->engine->is_replay && !timeline->engine->shares_world)
        note_load(timeline);
    timeline->is_loaded = false;
    if (edits == timeline->asset_edits)
        return;
    add_keyframe(timeline, false);
    timeline->asset_edits = edits;
    timeline->build++;
}

void lum_timeline_begin_tick(lum_timeline *timeline, const void *record, size_t size)
{
    lum_engine *engine = timeline->engine;
    if (engine->is_replay && timeline->is_engaged)
        atomic_store(&engine->effects.ignores_exit, true);
    if (timeline->budget && !engine->is_replay && !lum_input_log_write(&timeline->log, record, size))
        give_up(timeline);
}

void lum_timeline_end_tick(lum_timeline *timeline)
{
    timeline->end = lum_timeline_position(timeline);
    if (note_tick(timeline) != LUM_OK)
        give_up(timeline);
    lum_timeline_catch_up(timeline);
    lum_timeline_offer_keyframe(timeline);
}

static lum_status create(void *state, lum_engine *engine)
{
    ((lum_timeline *)state)->engine = engine;
    return LUM_OK;
}

/* It is on where somebody can use it, but for a headless game, which may be a server among many. */
static size_t budget_for(const lum_options *options)
{
    const bool is_wanted = (!options->headless && !options->offscreen) || (options->replay && options->control);
    if (options->check_determinism || options->check_rollback || options->diff)
        return 0;
    return (options->timeline.given ? options->timeline.value : is_wanted ? DEFAULT_BUDGET_MIB : 0) << 20;
}

void lum_timeline_suspend(lum_timeline *timeline, const char *reason)
{
    if (lum_timeline_position(timeline) < timeline->end)
        lum_timeline_branch(timeline);
    forget_all(timeline);
    timeline->is_seeking = false;
    lum_error_keep(&timeline->loss, lum_fail(LUM_ERROR_WRONG_PLACE, "%s", reason));
}

lum_status lum_timeline_begin(lum_timeline *timeline)
{
    timeline->origins.length = 0;
    timeline->end = lum_timeline_position(timeline);
    timeline->state_build = timeline->build;
    timeline->loss.status = LUM_OK;
    timeline->is_loaded = false;
    if (note_tick(timeline) != LUM_OK)
        return lum_error_status();
    timeline->budget = budget_for(&timeline->engine->options);
    add_keyframe(timeline, false);
    return LUM_OK;
}

static lum_status begin(void *timeline)
{
    return lum_timeline_begin(timeline);
}

static void end(void *timeline)
{
    forget_all(timeline);
}

static void destroy(void *timeline)
{
    lum_vector_free(&((lum_timeline *)timeline)->origins);
}

static void begin_frame(void *timeline)
{
    lum_timeline_catch_up(timeline);
}

static void restored(void *timeline)
{
    ((lum_timeline *)timeline)->is_loaded = true;
}

/* The new build could not make this state again. */
static lum_status begin_reload(void *timeline)
{
    lum_timeline_catch_up(timeline);
    add_keyframe(timeline, false);
    return LUM_OK;
}

/* The state has been carried over through a snapshot, but that is no load. */
static void commit_reload(void *state)
{
    lum_timeline *timeline = state;
    timeline->is_loaded = false;
    timeline->build++;
}

const lum_subsystem lum_timeline_subsystem = {
    .name = "the timeline",
    .size = sizeof(lum_timeline),
    .create = create,
    .open = begin,
    .close = end,
    .destroy = destroy,
    .begin_frame = begin_frame,
    .restored = restored,
    .begin_reload = begin_reload,
    .commit_reload = commit_reload,
};
