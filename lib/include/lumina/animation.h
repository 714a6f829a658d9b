/* Playing a model's clips, and a sprite's frames. See lum_animation_play(3).
 *
 * The components hold only where playback has got to, which the ANIMATION stage moves on by scaled time. Poses are
 * worked out from that when they are needed. In every field of a new value zero is the default. Once it is in the
 * world, a speed, a rate or a scale of zero is just that; see <lumina/zeros.h>. */
#ifndef LUMINA_ANIMATION_H
#define LUMINA_ANIMATION_H

#include <lumina/scene.h>

LUM_BEGIN_DECLS

#define LUM_ANIMATOR LUM_HANDLE_(lum_component, 112)        /* lum_animator; it plays the clips of LUM_MODEL */
#define LUM_FLIPBOOK LUM_HANDLE_(lum_component, 113)        /* lum_flipbook; it sets the region of LUM_SPRITE */
#define LUM_ATTACHMENT LUM_HANDLE_(lum_component, 114)      /* lum_attachment; it sets LUM_TRANSFORM */
#define LUM_ANIMATION_EVENT LUM_HANDLE_(lum_component, 115) /* the event lum_animation_event */

enum {
    LUM_MAX_MARKS = 8
};

typedef enum lum_playhead_flags {
    LUM_PLAYHEAD_LOOPING = 1 << 0,
    LUM_PLAYHEAD_PAUSED = 1 << 1,
} lum_playhead_flags;

typedef struct lum_playhead {
    double time;    /* seconds into the clip */
    float speed;    /* from -1,000 to 1,000; default 1. Going backward, it starts at the end */
    uint32_t flags; /* lum_playhead_flags */
    uint32_t mark_count;
    float marks[LUM_MAX_MARKS]; /* times in the clip, each of which gives an event as it is passed */

    /* The library's. */
    float advance; /* how far the last tick has moved it */
    bool has_begun, has_ended;
    uint8_t unused[2];

    uint32_t zeros; /* LUM_ZEROS_LITERAL, or 0 */
} lum_playhead;

typedef struct lum_clip {
    char name[64];
    uint32_t index; /* among the model's animations; the library sets it if there is a name */
    uint32_t reserved;
    lum_playhead playhead;
} lum_clip;

typedef struct lum_animator {
    lum_clip clip;
    lum_clip fading;       /* the one before, which goes on without events for as long as it shows */
    float fade, fade_left; /* in seconds */
    uint32_t reserved[2];
} lum_animator;

typedef struct lum_animation_desc {
    size_t size;
    const char *name;   /* of the clip, in any case; at most 63 bytes */
    uint32_t index;     /* or else this */
    uint32_t flags;     /* lum_playhead_flags */
    float speed;        /* default 1 */
    float fade;         /* seconds over which it takes the place of the clip before */
    double time;        /* at which it starts */
    const float *marks; /* copied */
    size_t mark_count;
    uint64_t zeros; /* with LUM_ZEROS_LITERAL, a speed of zero holds the clip still */
} lum_animation_desc;

#define LUM_ANIMATION(...) LUM_DESC(lum_animation_desc, __VA_ARGS__)

/* Gives an entity LUM_ANIMATOR if need be, and starts a clip. If that clip is under way it changes only the speed, the
 * flags and the marks, so it can be called in every tick. It may be called wherever lum_entity_set may, and is deferred
 * as that is. Never parks. */
LUM_API lum_status lum_animation_play(lum_engine *engine, lum_entity entity, const lum_animation_desc *desc);

/* Frames are cells of one size, numbered from 0 in rows. */
typedef struct lum_flipbook {
    lum_rectangle cell; /* frame 0 */
    uint32_t columns;   /* zero is one row */
    uint32_t first_frame, frame_count;
    float rate; /* frames a second; default 12 */
    lum_playhead playhead;
    uint32_t zeros; /* LUM_ZEROS_LITERAL, or 0; it is for `rate`, and the playhead has its own */
    uint32_t reserved[1];
} lum_flipbook;

/* Keeps a child at a node, such as a joint, of its parent's model. */
typedef struct lum_attachment {
    char node[64];
    lum_vec3 position; /* within the node */
    lum_quat rotation; /* all zeroes is none */
    float scale;       /* default 1 */
    uint32_t zeros;    /* LUM_ZEROS_LITERAL, or 0 */
    uint32_t reserved[7];
} lum_attachment;

typedef enum lum_animation_event_kind {
    LUM_ANIMATION_MARKED = 0,
    LUM_ANIMATION_LOOPED = 1,
    LUM_ANIMATION_ENDED = 2, /* it stays at its last pose */
} lum_animation_event_kind;

typedef struct lum_animation_event {
    lum_entity entity;
    lum_animation_event_kind kind;
    uint32_t clip; /* an animator's index, or a flipbook's first frame */
    uint32_t mark; /* which one */
    uint32_t reserved[3];
} lum_animation_event;

LUM_END_DECLS

#endif
