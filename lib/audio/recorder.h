/* The output to a WAV file, which the main thread drives in step with the ticks. */
#pragma once

#include "audio/relay.h"

typedef struct lum_recorder lum_recorder;

/* `path` must last. Returns NULL after lum_fail. */
lum_recorder *lum_recorder_open(lum_relay *relay, const char *path);

/* Writes the sound up to `time` on the game's clock, but for the few frames that the next tick may yet add to. */
lum_status lum_recorder_advance(lum_recorder *recorder, double time);

/* Writes those too, finishes the file, and frees the recorder whatever happens. Accepts NULL. */
lum_status lum_recorder_close(lum_recorder *recorder);
