/* The one reverb that all buses send to. */
#pragma once

#include "audio/mixer/command.h"
#include "audio/mixer/context.h"
#include "audio/mixer/ramp.h"

enum {
    LUM_REVERB_LINES = 8,
    LUM_REVERB_DIFFUSERS = 4,
    LUM_LONGEST_DELAY = 1 << 14, /* frames: enough at 192 kHz */
};

typedef struct lum_delay {
    uint32_t length, at;
    float samples[LUM_LONGEST_DELAY];
} lum_delay;

typedef struct lum_reverb {
    lum_stereo input;
    bool fed;     /* otherwise `input` is all zeroes */
    bool ringing; /* otherwise it costs nothing */
    uint32_t quiet_frames;
    lum_ramp decay, damping;
    float dulled[LUM_REVERB_LINES];
    lum_delay lines[LUM_REVERB_LINES], diffusers[LUM_REVERB_DIFFUSERS];
} lum_reverb;

/* Before the first sound, and when the rate changes. */
void lum_reverb_tune(lum_reverb *reverb, uint32_t rate);

void lum_reverb_set(lum_reverb *reverb, lum_room room, uint32_t rate);

/* Takes a quantum of input, and adds one of output to `out`. Returns false if it had nothing to add. */
bool lum_reverb_play(lum_reverb *reverb, const lum_mix_context *mix_context, lum_stereo *out);
