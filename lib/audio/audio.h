/* An engine's sound. It has three sides, each of which knows only the next:
 *
 *     the world        voice_api.c changes voices, and voice_tick.c moves them on in each tick, making a request for
 * each the voice sync   turns the difference between two ticks' requests into commands the mixer        obeys them,
 * driven by device_output.c or wav_output.c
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
    lum_buses buses, former_buses;

    /* Of the latest tick. Only the two systems touch these, one batch at a time, and then the main thread. */
    lum_listener_pose listener_pose;
    lum_vector voice_requests;
    lum_throttle complaints;

    /* The main thread's. */
    lum_audio_output output;
    const char *name;
    _Atomic(lum_voice_sync *) voice_sync;
    lum_device *device;
    lum_wav_output *recorder;
    double time, tick_time; /* the game's clock, in seconds of ticks since the output began; and before the last tick */
    atomic_bool listening;
    _Atomic uint32_t silenced;
} lum_audio;

extern const lum_subsystem lum_audio_subsystem;

/* For the public calls. Returns NULL after lum_fail. */
static inline lum_audio *lum_engine_audio(const lum_engine *engine, const char *function)
{
    return lum_subsystem_require(engine, &lum_audio_subsystem, function);
}

/* voice_tick.c: the built-in types and systems. */
lum_status lum_playback_declare(lum_audio *audio);

/* Whether a number is in its range, and so is not NaN. If not, it has called lum_fail. */
bool lum_within(double value, double least, double most, const char *what, const char *function);
#define LUM_WITHIN(value, least, most) lum_within(value, least, most, #value, __func__)
