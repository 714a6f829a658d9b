/* The mixing desk: buses, the reverb and the meters. See lum_bus_add(3) and lum_audio_get_statistics(3).
 *
 * None of this is the game's state. It is not saved or hashed, and the simulation cannot read it. Unless it says
 * otherwise, a call here works on any thread and never parks. */
#ifndef LUMINA_BUS_H
#define LUMINA_BUS_H

#include <lumina/status.h>

LUM_BEGIN_DECLS

/* It follows from the bus's name, so it is the same in every run. */
typedef struct lum_bus {
    uint64_t id;
} lum_bus;

#define LUM_BUS_MASTER LUM_HANDLE_(lum_bus, 1)  /* "master", which the next three feed */
#define LUM_BUS_MUSIC LUM_HANDLE_(lum_bus, 2)   /* "music" */
#define LUM_BUS_EFFECTS LUM_HANDLE_(lum_bus, 3) /* "effects" */
#define LUM_BUS_VOICE LUM_HANDLE_(lum_bus, 4)   /* "voice" */

typedef struct lum_audio_block {
    size_t size;
    float *left, *right; /* to be changed in place; full scale is 1 */
    size_t frame_count;
    void *data;    /* the bus's */
    uint32_t rate; /* frames a second */
} lum_audio_block;

/* Runs in the audio callback, so it must not lock, allocate, block, or call Lumina. */
typedef void lum_audio_process(const lum_audio_block *block);

typedef struct lum_bus_desc {
    size_t size;
    const char *name;           /* copied */
    lum_bus parent;             /* default LUM_BUS_MASTER */
    lum_audio_process *process; /* may be NULL; its last call ends before the module's `stop` begins */
    void *data;
} lum_bus_desc;

#define LUM_BUS(...) LUM_DESC(lum_bus_desc, __VA_ARGS__)

/* Adding a name again, a built-in one too, replaces its description. Returns the zero handle on failure. Only in
 * `declare`. */
LUM_API lum_bus lum_bus_add(lum_engine *engine, const lum_bus_desc *desc);

LUM_API lum_status lum_bus_set_gain(lum_engine *engine, lum_bus bus, float gain); /* from 0 to 16 */
LUM_API lum_status lum_bus_set_muted(lum_engine *engine, lum_bus bus, bool muted);
LUM_API lum_status lum_bus_set_low_pass(lum_engine *engine, lum_bus bus, float hertz); /* 0 turns it off */
LUM_API lum_status lum_bus_set_reverb(lum_engine *engine, lum_bus bus, float send);    /* from 0 to 1 */

/* The reverb falls by 60 dB in `decay` seconds, and high tones sooner by `damping`, from 0 to 1. */
LUM_API lum_status lum_audio_set_room(lum_engine *engine, float decay, float damping);

/* The rest depends on the output, so `start` and the systems of a tick are refused. */
typedef struct lum_bus_meter {
    size_t size;     /* set by the caller */
    float peak, rms; /* of the last 0.3 s or so, after the bus's gain; full scale is 1 */
} lum_bus_meter;

LUM_API lum_status lum_bus_get_meter(lum_engine *engine, lum_bus bus, lum_bus_meter *meter);

typedef struct lum_audio_statistics {
    size_t size;               /* set by the caller */
    uint64_t frames;           /* that have been mixed */
    uint64_t underruns;        /* times that the device went without a block */
    uint64_t stream_underruns; /* times that a long sound was not decoded in time */
    uint32_t rate, block_size; /* of the latest block */
    uint32_t voices;           /* that are being mixed */
    uint32_t silenced_voices;  /* that have given way to those */
    float load;                /* the share of its time that the callback uses */
    bool is_playing;           /* a device or a file is taking the sound */
} lum_audio_statistics;

LUM_API lum_status lum_audio_get_statistics(lum_engine *engine, lum_audio_statistics *statistics);

LUM_END_DECLS

#endif
