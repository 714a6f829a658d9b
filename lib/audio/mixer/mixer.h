/* The mixer. This folder is all that runs in the audio callback, and none of it locks, allocates or blocks.
 *
 * Two threads meet here. The sender queues commands, and gets back through a second queue each player that has
 * finished, after which the player's sound may be freed. The output renders. Sound is made in quanta of 128 frames,
 * whatever the size of the output's blocks, so that size never shows in the result. */
#pragma once

#include "audio/mixer/command.h"
#include "audio/mixer/kernels.h"

enum {
    LUM_MIXER_QUEUE_SIZE = 4096,
    LUM_MIXER_DELAY = LUM_QUANTUM, /* frames from a sound's time to its place in the output */
};

typedef struct lum_mixer lum_mixer;

/* Its buses are silent until they are set. Returns NULL after lum_fail. It goes back through free(). */
lum_mixer *lum_mixer_create(void);

/* For the sender. Returns false if the queue is full. The mixer sees no command before lum_mixer_flush. */
bool lum_mixer_send(lum_mixer *mixer, const lum_mixer_command *command);
void lum_mixer_flush(lum_mixer *mixer);

/* For the sender. Returns false if no further player has finished. */
bool lum_mixer_reap(lum_mixer *mixer, uint32_t *player);

/* For the output: writes interleaved stereo. The caller's floating-point mode is kept. */
void lum_mixer_render(lum_mixer *mixer, float *out, size_t frame_count, uint32_t rate);
void lum_mixer_count_underrun(lum_mixer *mixer);

/* Any thread. The first fills the fields that the mixer knows. */
void lum_mixer_read_statistics(const lum_mixer *mixer, lum_audio_statistics *statistics);
void lum_mixer_read_meter(const lum_mixer *mixer, uint32_t bus, lum_bus_meter *meter);
