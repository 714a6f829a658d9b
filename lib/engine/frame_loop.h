/* The frame loop. For the main thread, once the game has begun. */
#pragma once

#include "base/log_throttle.h"
#include "engine/fixed_timestep.h"
#include "match/match.h"

typedef struct lum_frame_loop {
    lum_engine *engine;
    lum_pacer pacer;
    uint64_t ticks_left;
    lum_time last_frame;
    lum_throttle lateness;
    uint64_t skipped;
    lum_match_pace match; /* as of the last frame; all zeroes unless that was one of a session */
    bool never_sleeps;    /* even in a pause */
} lum_frame_loop;

void lum_frame_loop_init(lum_frame_loop *frames, lum_engine *engine);

/* Whether the engine is to stop, or has run the ticks that it was to. */
bool lum_frame_loop_is_over(const lum_frame_loop *frames);

/* Runs one frame, and waits until the next is due. */
void lum_frame_loop_run_frame(lum_frame_loop *frames);

/* Runs the last frame or tick, if one is owed. */
void lum_frame_loop_finish(lum_frame_loop *frames);
