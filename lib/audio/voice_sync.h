/* Keeps the mixer's players in step with the world's voices. All calls are for the main thread.
 *
 * The voice sync remembers what the mixer has been told, and sends only the difference from each tick's voice requests.
 * A command that finds the queue full leaves that difference standing, and is tried again: so none is lost, and nothing
 * piles up. A voice that is paused, has given way or has no output simply has no player, and gets one where the world
 * has got to. The same goes for a seek, a restored save and a reloaded file, which all show as a voice request that
 * does not follow on. */
#pragma once

#include "audio/mixer/mixer.h"
#include "audio/voice_priority.h"

typedef struct lum_voice_sync lum_voice_sync;

/* It owns a mixer. Returns NULL after lum_fail. */
lum_voice_sync *lum_voice_sync_create(lum_scheduler *scheduler);

/* Only once no output uses the mixer. The first lets go of every sound, and may park. The second accepts NULL. */
void lum_voice_sync_empty(lum_voice_sync *voice_sync);
void lum_voice_sync_destroy(lum_voice_sync *voice_sync);

lum_mixer *lum_voice_sync_mixer(const lum_voice_sync *voice_sync);

/* `time` is that of the tick's beginning. Unless `exact`, a voice with no delay starts as soon as it can. */
void lum_voice_sync_follow(lum_voice_sync *voice_sync, lum_voice_request *requests, size_t count, double time,
                           bool exact);

/* Stops every player, even one whose voice has ended. */
void lum_voice_sync_silence(lum_voice_sync *voice_sync);

/* Frees what the mixer has finished with, and sends the stops that have found the queue full. */
void lum_voice_sync_tidy(lum_voice_sync *voice_sync);

/* With `waits` it waits until they have been filled. */
void lum_voice_sync_feed_streams(lum_voice_sync *voice_sync, bool waits);
