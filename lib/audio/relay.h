/* Keeps the mixer's players in step with the world's voices. All calls are for the main thread.
 *
 * The relay remembers what the mixer has been told, and sends only the difference from each tick's cues. A command that
 * finds the queue full leaves that difference standing, and is tried again: so none is lost, and nothing piles up. A
 * voice that is paused, has given way or has no output simply has no player, and gets one where the world has got to.
 * The same goes for a seek, a restored save and a reloaded file, which all show as a cue that does not follow on. */
#pragma once

#include "audio/cue.h"
#include "audio/mixer/mixer.h"

typedef struct lum_relay lum_relay;

/* It owns a mixer. Returns NULL after lum_fail. */
lum_relay *lum_relay_create(lum_scheduler *scheduler);

/* Only once no output uses the mixer. The first lets go of every sound, and may park. The second accepts NULL. */
void lum_relay_empty(lum_relay *relay);
void lum_relay_destroy(lum_relay *relay);

lum_mixer *lum_relay_mixer(const lum_relay *relay);

/* `time` is that of the tick's beginning. Unless `exact`, a voice with no delay starts as soon as it can. */
void lum_relay_follow(lum_relay *relay, lum_cue *cues, size_t count, double time, bool exact);

/* Stops every player, even one whose voice has ended. */
void lum_relay_silence(lum_relay *relay);

/* Frees what the mixer has finished with, and sends the stops that have found the queue full. */
void lum_relay_tidy(lum_relay *relay);

/* With `patient` it waits until they have been filled. */
void lum_relay_feed_streams(lum_relay *relay, bool patient);
