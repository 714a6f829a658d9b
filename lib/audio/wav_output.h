/* The output to a WAV file, which the main thread drives in step with the ticks. */
#pragma once

#include "audio/voice_sync.h"

typedef struct lum_wav_output lum_wav_output;

/* `path` must last. Returns NULL after lum_fail. */
lum_wav_output *lum_wav_output_open(lum_voice_sync *voice_sync, const char *path);

/* Writes the sound up to `time` on the game's clock, but for the few frames that the next tick may yet add to. */
lum_status lum_wav_output_advance(lum_wav_output *recorder, double time);

/* Writes those too, finishes the file, and frees the recorder whatever happens. Accepts NULL. */
lum_status lum_wav_output_close(lum_wav_output *recorder);
