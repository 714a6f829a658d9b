/* An engine's sound. It has three sides, each of which knows only the next:
 *
 *     the world      voice.c changes voices, and playback.c moves them on in each tick, making a voice request for each
 *     the voice sync      turns the difference between two ticks' voice requests into commands
 *     the mixer      obeys them, driven by device_output.c or wav_output.c
 *
 * Nothing flows back to the first, which runs the same when there is no output and the other two do not exist. */
#pragma once

#include "asset/assets.h"
#include "audio/buses.h"
#include "audio/device_output.h"
#include "audio/spatialization.h"
#include "audio/wav_output.h"

#define LUM_MAX_GAIN 16.0f
#define LUM_MAX_PITCH 16.0f
#define LUM_MAX_WAIT 86400.0f /* seconds of a delay or a fade */
#define LUM_MAX_POSITION 1e12

typedef enum lum_audio_output {
    LUM_AUDIO_NOWHERE,
    LUM_AUDIO_DEVICE_IF_NEEDED, /* opened for the first voice */
    LUM_AUDIO_DEVICE,
    LUM_AUDIO_FILE,
} lum_audio_output;

typedef struct lum_audio {
    lum_world *world;
    lum_assets *assets;
    lum_buses buses;

    /* Of the tick that is running. Only the two systems touch these, one batch at a time, and then the main thread. */
    lum_listener_pose ears;
    lum_vector voice_requests;
    lum_throttle complaints;

    /* The main thread's. */
    lum_audio_output output;
    const char *name;
    _Atomic(lum_voice_sync *) voice_sync;
    lum_device *device;
    lum_wav_output *recorder;
    double time, tick_time; /* the game's clock, in seconds of ticks since the output began; and before the last tick */
    bool ticked;            /* in this frame */
    atomic_bool listening;
    _Atomic uint32_t silenced;
} lum_audio;

/* Up to lum_engine_audio, these are for the main thread. This returns NULL after lum_fail. */
lum_audio *lum_audio_create(lum_world *world, lum_assets *assets);

/* `name` is the game's or the file's, and must last. */
lum_status lum_audio_open(lum_audio *audio, lum_audio_output output, const char *name);

/* After it no hook runs, and no job or asset is in use. May park. */
lum_status lum_audio_close(lum_audio *audio);

/* After lum_audio_close, if it was opened. Accepts NULL. */
void lum_audio_destroy(lum_audio *audio);

/* It fails only if the file cannot be written. */
lum_status lum_audio_end_tick(lum_audio *audio);

/* Hands the frame's commands to the mixer. */
void lum_audio_end_frame(lum_audio *audio, bool paused);

/* Hands the bus table to the mixer now, and waits until no hook that it has replaced is running. */
void lum_audio_change_hooks(lum_audio *audio);

/* The engine implements this, for the public calls. It returns NULL after lum_fail. */
lum_audio *lum_engine_audio(const lum_engine *engine, const char *function);

/* playback.c: the built-in types and systems. */
lum_status lum_playback_declare(lum_audio *audio);

/* Whether a number is in its range, and so is not NaN. If not, it has called lum_fail. */
bool lum_within(double value, double least, double most, const char *what, const char *function);
#define LUM_WITHIN(value, least, most) lum_within(value, least, most, #value, __func__)
