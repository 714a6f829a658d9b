/* All that the mixer is told. A command is a plain value, and its numbers have been checked. */
#pragma once

#include <lumina/bus.h>

#include <stdatomic.h>

enum {
    LUM_MAX_MIXER_PLAYERS = 1024, /* the voices that are heard, and those that are fading out */
    LUM_MAX_BUSES = 32,
};

/* The decoded part of a streamed sound: a ring that a job fills and the mixer reads. Frames are counted on through the
 * sound's repetitions, so the two need not agree on whether it loops. */
typedef struct lum_feed {
    float *planes[2];     /* left and right, which are the same for one channel */
    int64_t capacity;     /* in frames; a power of two */
    int64_t first;        /* nothing before this frame is decoded */
    _Atomic int64_t head; /* the job has written all before this */
    _Atomic int64_t tail; /* the mixer has finished with all before this */
    atomic_bool broken;   /* nothing more will come */
} lum_feed;

/* A sound, in memory or streamed. What it points to lasts until the mixer has handed its player back. */
typedef struct lum_source_clip {
    const float *samples;
    lum_feed *feed;
    int64_t length;
    uint32_t rate, channel_count, speakers;
} lum_source_clip;

/* What may change while a voice plays. */
typedef struct lum_voice_controls {
    float gain, target_gain;
    float fade;        /* seconds from the one to the other */
    float left, right; /* further gains, from its pan and its place */
    float pitch;
    bool looping;
} lum_voice_controls;

typedef struct lum_start {
    lum_source_clip clip;
    lum_voice_controls controls;
    int64_t frame;
    double time; /* on the game's clock; negative for as soon as possible */
    uint8_t bus;
    bool band_limited;
    bool folded; /* into one channel, as a sound from one place is */
} lum_start;

typedef struct lum_change_of_voice {
    lum_voice_controls controls;
    int64_t repetitions; /* that the world has seen it through since it started */
    bool gain_jumps;     /* otherwise it goes on from where the mixer has got to */
} lum_change_of_voice;

typedef struct lum_mixer_bus_settings {
    float gain;
    float cutoff; /* 0 for none */
    float send;
    uint32_t parent; /* lower than the bus's own index, unless both are the master's 0 */
    lum_audio_process *process;
    void *data;
} lum_mixer_bus_settings;

typedef struct lum_room {
    float decay, damping;
} lum_room;

typedef enum lum_mixer_verb {
    LUM_MIXER_START,
    LUM_MIXER_CHANGE,
    LUM_MIXER_STOP,
    LUM_MIXER_SET_BUS,
    LUM_MIXER_SET_ROOM,
    LUM_MIXER_SET_TIME, /* the game's clock reads this now; until it is told, the mixer takes its own frames for that */
} lum_mixer_verb;

typedef struct lum_mixer_command {
    lum_mixer_verb verb;
    uint32_t index; /* of the player or the bus */
    union {
        lum_start start;
        lum_change_of_voice change;
        lum_mixer_bus_settings bus;
        lum_room room;
        double time;
    };
} lum_mixer_command;
