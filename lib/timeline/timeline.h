/* The timeline: what has been kept of a run's past, live or replayed. timeline.c keeps it within its budget as the
 * game runs, and playback.h moves about in it. All of this is for the main thread, between two ticks.
 *
 * A position is the simulation's count of ticks. Users see the world's tick instead, which a load makes jump. */
#pragma once

#include "timeline/input_log.h"
#include "timeline/keyframes.h"

enum {
    LUM_RECENT_SECONDS = 30 /* that keep their place in the budget before anything older */
};

/* From here on, until the next, the world's tick goes with the position. */
typedef struct lum_tick_origin {
    uint64_t position, tick;
} lum_tick_origin;

typedef struct lum_loop {
    bool is_on;
    uint64_t from, to;
    lum_keyframe start; /* its own, so that every pass has the same; without a state until the seek there has ended */
} lum_loop;

typedef struct lum_timeline {
    lum_engine *engine;
    size_t budget;  /* in bytes; 0 if nothing is kept */
    lum_error loss; /* why nothing is kept any more */
    lum_keyframes keyframes;
    uint64_t interval; /* between two new keyframes, in ticks */
    lum_input_log log; /* unless it is a replay, whose file is read again */
    lum_vector origins;
    uint64_t end;           /* the furthest position that has been reached */
    uint64_t replay_length; /* once somebody has asked */

    uint32_t build;       /* counts the reloads, of the module or of an asset that the ticks had */
    uint32_t state_build; /* of the keyframe that the present state descends from */
    uint64_t asset_edits; /* that have been counted */
    bool is_loaded;       /* a snapshot has replaced the state, which has yet to be noted */

    /* playback.c's. */
    bool is_engaged; /* the user is looking about, so a replay pauses at its end */
    bool is_seeking;
    uint64_t target;      /* a position */
    uint64_t target_tick; /* past `end` it stops at this tick, wherever a load has put it; or UINT64_MAX */
    bool has_diverged;    /* the state is no longer the one that the recording and the peers know */
    lum_loop loop;
} lum_timeline;

/* For a stepper that rewinds by itself: drops the past and keeps no more, and starts afresh at the present. */
void lum_timeline_suspend(lum_timeline *timeline, const char *reason);
lum_status lum_timeline_begin(lum_timeline *timeline);

/* For a stepper, around a tick that has not been run before. */
void lum_timeline_begin_tick(lum_timeline *timeline, const void *record, size_t size);
void lum_timeline_end_tick(lum_timeline *timeline);

/* Notes a load or an edit of an asset, if there has been one since the last call. */
void lum_timeline_catch_up(lum_timeline *timeline);

/* The present as a keyframe. Its state is NULL after lum_fail, and is otherwise the caller's. */
lum_keyframe lum_timeline_capture(lum_timeline *timeline);

/* Each keeps the present, the second only if no keyframe is near. After a failure it is logged, and nothing is kept
 * any more. */
void lum_timeline_add_keyframe(lum_timeline *timeline);
void lum_timeline_offer_keyframe(lum_timeline *timeline);

/* Makes the present the end, and gives up what came after it. Not for a replay. */
void lum_timeline_branch(lum_timeline *timeline);

void lum_timeline_end_loop(lum_timeline *timeline);

/* The positions that can be sought. A replay's last may not have been reached yet. */
uint64_t lum_timeline_first(const lum_timeline *timeline);
uint64_t lum_timeline_last(lum_timeline *timeline);

/* If several positions have that tick, the one since the same load as the present, or else the latest. It fails if
 * none has, unless a replay may come to it. */
lum_status lum_timeline_position_of(const lum_timeline *timeline, uint64_t tick, uint64_t *position);
uint64_t lum_timeline_tick_at(const lum_timeline *timeline, uint64_t position);

/* Rounded, and at least 1. */
uint64_t lum_timeline_ticks_in(const lum_timeline *timeline, double seconds);

/* The memory that counts toward the budget. */
size_t lum_timeline_size(const lum_timeline *timeline);

static inline uint64_t lum_timeline_position(const lum_timeline *timeline)
{
    return timeline->engine->simulation->tick;
}

extern const lum_subsystem lum_timeline_subsystem;

static inline lum_timeline *lum_timeline_of(const lum_engine *engine)
{
    return lum_subsystem_state(engine, &lum_timeline_subsystem);
}
