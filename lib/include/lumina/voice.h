/* Playing sounds. See lumina-audio(7) and lum_sound_play(3).
 *
 * A voice is an entity with LUM_VOICE, so it is saved and replayed with the world, and goes by the ticks whatever the
 * output does. These calls may be made wherever lum_entity_set may, and are deferred as it is. None parks. A voice that
 * has ended is no error. */
#ifndef LUMINA_VOICE_H
#define LUMINA_VOICE_H

#include <lumina/bus.h>
#include <lumina/component.h>
#include <lumina/zeros.h>

LUM_BEGIN_DECLS

#define LUM_VOICE LUM_HANDLE_(lum_component, 32)       /* lum_voice; read only */
#define LUM_VOICE_ENDED LUM_HANDLE_(lum_component, 33) /* the event lum_voice_ended */
#define LUM_EMITTER LUM_HANDLE_(lum_component, 34)     /* lum_emitter */
#define LUM_LISTENER LUM_HANDLE_(lum_component, 35)    /* lum_listener */

typedef enum lum_voice_flags {
    LUM_VOICE_LOOPING = 1 << 0,
    LUM_VOICE_PAUSED = 1 << 1,
    LUM_VOICE_FREEZES = 1 << 2,      /* it waits while the world's time scale is zero */
    LUM_VOICE_LINEAR = 1 << 3,       /* the cheap resampler; the default, except for music */
    LUM_VOICE_BAND_LIMITED = 1 << 4, /* the clean one */
} lum_voice_flags;

typedef struct lum_play_desc {
    size_t size;
    lum_asset sound;                  /* the voice waits for it to load */
    lum_bus bus;                      /* default LUM_BUS_EFFECTS */
    lum_entity emitter;               /* the sound follows this entity's transform */
    const lum_vec3 *position;         /* or comes from here; with neither it has no place */
    double delay;                     /* seconds from the beginning of this tick, exact to the sample */
    double offset;                    /* seconds into the sound */
    float gain;                       /* up to 16; default 1 */
    float pitch;                      /* from 1/16 to 16; default 1 */
    float pan;                        /* from -1, left, to 1 */
    float fade_in;                    /* seconds */
    int32_t priority;                 /* a voice gives way to those of a higher one */
    uint32_t flags;                   /* lum_voice_flags */
    float min_distance, max_distance; /* from .position, as an emitter has them */
    uint64_t zeros;                   /* with LUM_ZEROS_LITERAL, a gain of zero is silence */
} lum_play_desc;

#define LUM_PLAY(...) LUM_DESC(lum_play_desc, __VA_ARGS__)

/* Returns the voice, or the zero handle on failure. */
LUM_API lum_entity lum_sound_play(lum_engine *engine, const lum_play_desc *desc);

/* A fade is in seconds. With zero, as with every other change, the mixer takes just long enough not to click. */
LUM_API lum_status lum_voice_stop(lum_engine *engine, lum_entity voice, float fade);
LUM_API lum_status lum_voice_set_gain(lum_engine *engine, lum_entity voice, float gain, float fade);
LUM_API lum_status lum_voice_set_pitch(lum_engine *engine, lum_entity voice, float pitch);
LUM_API lum_status lum_voice_set_pan(lum_engine *engine, lum_entity voice, float pan);
LUM_API lum_status lum_voice_set_paused(lum_engine *engine, lum_entity voice, bool paused);
LUM_API lum_status lum_voice_set_looping(lum_engine *engine, lum_entity voice, bool looping);
LUM_API lum_status lum_voice_seek(lum_engine *engine, lum_entity voice, double seconds);

typedef struct lum_voice {
    lum_asset sound;
    lum_bus bus;
    lum_entity emitter;
    uint64_t tick;   /* in which it was played */
    double position; /* seconds into the sound, as of the end of the last AUDIO stage's tick */
    double delay;    /* seconds until it starts */
    float gain, target_gain;
    float fade; /* seconds from the one to the other */
    float pitch, pan;
    int32_t priority;
    uint32_t flags; /* lum_voice_flags */
    bool is_stopping, is_placed;
    bool is_tracked; /* `place` is where its emitter was in the last tick */
    uint8_t unused;
    lum_vec3 place;
    float min_distance, max_distance, rolloff; /* its emitter's, kept for when that has gone */
    uint32_t zeros;                            /* LUM_ZEROS_LITERAL */
    uint32_t reserved[5];
} lum_voice;

typedef enum lum_voice_ending {
    LUM_VOICE_FINISHED = 0,
    LUM_VOICE_STOPPED = 1,
    LUM_VOICE_FAILED = 2, /* its asset has failed, or is no sound */
} lum_voice_ending;

typedef struct lum_voice_ended {
    lum_entity voice;
    lum_asset sound;
    lum_voice_ending ending;
    uint32_t reserved[3];
} lum_voice_ended;

typedef enum lum_emitter_flags {
    LUM_EMITTER_NO_DOPPLER = 1 << 0,
} lum_emitter_flags;

/* How an entity's voices carry. One that lacks it has the defaults. */
typedef struct lum_emitter {
    float min_distance; /* within which it is at full gain; zero is 1 */
    float max_distance; /* from which it is silent; zero is none */
    float rolloff;      /* default 1, which halves the gain at twice the distance */
    uint32_t flags;     /* lum_emitter_flags */
    uint32_t zeros;     /* LUM_ZEROS_LITERAL, or 0; it is for `rolloff` */
    uint32_t reserved[3];
} lum_emitter;

/* With LUM_TRANSFORM: the ears, which face -Z. Without one they are at the origin. */
typedef struct lum_listener {
    float speed_of_sound;  /* in units a second; zero is 343 */
    lum_vec3 place, right; /* the library's: how it stood in the last tick */
    uint32_t reserved;
} lum_listener;

LUM_END_DECLS

#endif
