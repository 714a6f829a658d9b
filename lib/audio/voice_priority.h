/* What a voice asks of the mixer in one tick, and which voices are heard when there are too many. */
#pragma once

#include "asset/version.h"
#include "audio/mixer/command.h"

enum {
    LUM_MAX_VOICES = 256, /* that are heard at once */
    LUM_MAX_STREAMS = 32, /* of those */
};

typedef struct lum_voice_request {
    lum_entity voice;
    uint64_t key; /* the same for one voice after a rewind, which may give it another handle */
    lum_asset_version *version;
    lum_voice_controls controls; /* as the tick begins */
    double position, delay;
    double next_position; /* with `next_gain`, what its next voice request will have unless the game interferes */
    float next_gain;
    int64_t repetitions; /* that end in this tick */
    int32_t priority;
    uint64_t tick;
    uint16_t player; /* for the voice sync */
    uint8_t bus;
    bool is_music, band_limited, placed;
    bool is_last; /* the sound ends in this tick */
} lum_voice_request;

/* Moves those that are to be heard to the front, and returns how many they are. */
size_t lum_voice_requests_choose(lum_voice_request *requests, size_t count);
