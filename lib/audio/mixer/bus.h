/* One bus, as the mixer has it: the game's hook, a low-pass filter, a fader, a meter and a send to the reverb. */
#pragma once

#include "audio/mixer/command.h"
#include "audio/mixer/context.h"
#include "audio/mixer/ramp.h"

/* Any thread may read it. Its accesses are relaxed, since they order nothing. */
typedef struct lum_gauge {
    _Atomic float peak, power;
} lum_gauge;

typedef struct lum_mixer_bus {
    lum_stereo sound;
    bool sounding; /* otherwise `sound` is all zeroes */
    lum_mixer_bus_settings settings;
    lum_ramp gain, send;
    lum_ramp octaves;  /* of the filter's cutoff, above 1 Hz */
    lum_ramp filtered; /* the filter's share of the sound */
    float memory[2][2];
    float reach; /* the gain from its input to the master's */
    float sent;  /* the gain from its input to the reverb's, as the last quantum ended */
    lum_gauge gauge;
} lum_mixer_bus;

/* With `at_once`, for a mixer that has made no sound yet, nothing is ramped. */
void lum_mixer_bus_set(lum_mixer_bus *strip, const lum_mixer_bus_settings *settings, uint32_t rate, bool at_once);

/* Runs the hook and the filter over `sound`, and returns its level. */
lum_level lum_mixer_bus_shape(lum_mixer_bus *strip, const lum_mix_context *mix_context);

void lum_gauge_update(lum_gauge *gauge, lum_level level, uint32_t rate);
