/* Moves about in the timeline: seeks, plays its ticks again, and loops over a stretch of them.
 *
 * A request only sets a goal, since it may come in the middle of a frame, and may take longer than a frame should. The
 * frame loop works toward it. All of this is for the main thread. */
#pragma once

#include "timeline/timeline.h"

/* Fails with the reason if the game cannot be taken back now. */
lum_status lum_playback_check(const lum_timeline *timeline);

/* Each pauses the game, ends any loop, and begins a seek. A position outside the timeline stands for its nearer end. */
lum_status lum_playback_seek(lum_timeline *timeline, uint64_t position);
lum_status lum_playback_seek_tick(lum_timeline *timeline, uint64_t tick);

/* Plays the ticks after `from`, up to `to`, over and over. A reload begins a new pass. */
lum_status lum_playback_loop(lum_timeline *timeline, uint64_t from, uint64_t to);

/* Gives up any seek, and any steps. A live game that goes on from its past gives up its future, unless it loops. */
void lum_playback_set_paused(lum_timeline *timeline, bool paused);

/* Notes that the user is looking about: a replay no longer ends the run, by a crash, a quit or its end. */
void lum_playback_engage(lum_timeline *timeline);

/* For the frame loop. The first takes one step of a seek, and the second plays one tick. Each returns false if the next
 * tick is a new one, and so is for a stepper to run. A failure ends the game. */
bool lum_playback_approach(lum_timeline *timeline);
bool lum_playback_play(lum_timeline *timeline);

/* After each step of a seek, whoever has taken it. */
void lum_playback_end_step(lum_timeline *timeline);

/* Runs the ticks from that keyframe up to the present again, under an observer, and leaves all as it was. */
lum_status lum_playback_review(lum_timeline *timeline, const lum_keyframe *from, lum_observer *observer);

/* For a live game that stops while it shows its past: what is saved is all that has been played. */
void lum_playback_return_to_end(lum_timeline *timeline);
