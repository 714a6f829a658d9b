/* Playing a model's clips, and a sprite's frames. See lum_animation_play(3) and lum_morph_set_weight(3).
 *
 * The components hold only where playback has got to, which the ANIMATION stage moves on by scaled time. Poses are
 * worked out from that when they are needed. In every field of a new value zero is the default. Once it is in the
 * world, a speed, a rate or a scale of zero is just that; see <lumina/zeros.h>. */
#ifndef LUMINA_ANIMATION_H
#define LUMINA_ANIMATION_H

#include <lumina/media.h>
#include <lumina/scene.h>

LUM_BEGIN_DECLS

#define LUM_ANIMATOR LUM_HANDLE_(lum_component, 112)        /* lum_animator; it plays the clips of LUM_MODEL */
#define LUM_FLIPBOOK LUM_HANDLE_(lum_component, 113)        /* lum_flipbook; it sets the region of LUM_SPRITE */
#define LUM_ATTACHMENT LUM_HANDLE_(lum_component, 114)      /* lum_attachment; it sets LUM_TRANSFORM */
#define LUM_ANIMATION_EVENT LUM_HANDLE_(lum_component, 115) /* the event lum_animation_event */
#define LUM_BLENDS LUM_HANDLE_(lum_component, 109)          /* lum_blends; lum_animation_play gives it, and the next */
#define LUM_LAYERS LUM_HANDLE_(lum_component, 110)          /* lum_layers */
#define LUM_ROOT_MOTION LUM_HANDLE_(lum_component, 111)     /* lum_root_motion */
#define LUM_MORPHS LUM_HANDLE_(lum_component, 118)          /* lum_morphs */

enum {
    LUM_MAX_MARKS = 8
};

enum {
    LUM_MAX_LAYERS = 4,     /* over the base layer */
    LUM_MAX_MASK_BONES = 4, /* each with all that is beneath it */
    LUM_MAX_MORPHS = 64,    /* whose weights a game sets on one entity */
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
    uint32_t index;    /* among the model's animations, or LUM_NO_INDEX; the library sets it if there is a name */
    uint32_t is_blend; /* it stands for the two clips of a lum_blend, and its times are fractions of their cycle */
    lum_playhead playhead;
} lum_clip;

typedef struct lum_animator {
    lum_clip clip;
    lum_clip fading;       /* the one before, which goes on without events for as long as it shows */
    float fade, fade_left; /* in seconds */
    uint32_t hold;         /* the library's: not zero if the game has just asked for `clip`, and that does not loop */
    uint32_t reserved[1];
} lum_animator;

/* A clip, and the value of the parameter at which it shows alone. */
typedef struct lum_blend_point {
    const char *name;
    float position;
} lum_blend_point;

/* The two points between which the parameter is. */
typedef struct lum_blend {
    char names[2][64];
    uint32_t indices[2]; /* the library's */
    float share;         /* of the second */
    uint32_t reserved;
} lum_blend;

/* For those of an animator's two clips that are blends. */
typedef struct lum_blends {
    lum_blend clip, fading;
} lum_blends;

typedef struct lum_layer {
    lum_animator animator;
    lum_blends blends;
    char mask[LUM_MAX_MASK_BONES][64]; /* with no name, every node */
    float weight;                      /* from 0 to 1; here zero is zero */
    bool is_active;
    uint8_t unused[3];
    uint32_t reserved[6];
} lum_layer;

/* Each is laid over LUM_ANIMATOR and those before it. */
typedef struct lum_layers {
    lum_layer layers[LUM_MAX_LAYERS]; /* the first is layer 1 */
} lum_layers;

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
    uint64_t zeros; /* with LUM_ZEROS_LITERAL, a speed or a weight of zero is just that */

    const lum_blend_point *blend; /* in the place of one clip, several that play in step; by rising position */
    size_t blend_count;
    float parameter; /* where among them it is */

    uint32_t layer;          /* from 0, the base, to LUM_MAX_LAYERS */
    const char *const *mask; /* the bones that a higher layer moves, each with all that is beneath it; default all */
    size_t mask_count;
    float weight; /* of a higher layer, from 0 to 1; default 1 */

    uint32_t restart; /* if true, a clip that is under way starts again */
} lum_animation_desc;

#define LUM_ANIMATION(...) LUM_DESC(lum_animation_desc, __VA_ARGS__)

/* Gives an entity LUM_ANIMATOR if need be, and starts a clip. If that clip is under way, or was asked for in the tick
 * before, its time is kept, so this can be called in every tick. It may be called wherever lum_entity_set may, and is
 * deferred as that is. Never parks. */
LUM_API lum_status lum_animation_play(lum_engine *engine, lum_entity entity, const lum_animation_desc *desc);

/* Fades a layer out, to what is beneath it, which for the base is the rest pose. Called as the last is. */
LUM_API lum_status lum_animation_stop(lum_engine *engine, lum_entity entity, uint32_t layer, float fade);

typedef enum lum_root_motion_flags {
    LUM_ROOT_MOTION_VERTICAL = 1 << 0, /* it takes the bone's movement along Y too */
    LUM_ROOT_MOTION_TURN = 1 << 1,     /* and its rotation about Y */
    LUM_ROOT_MOTION_MANUAL = 1 << 2,   /* it moves nothing, and leaves that to the game */
} lum_root_motion_flags;

/* Takes a bone's horizontal movement out of the clips, and moves the entity by it; or its parent, if that is a
 * character. A character's `walk` is added to it. */
typedef struct lum_root_motion {
    char bone[64];  /* default the root of the model's first skin, or else the topmost node that its first clip moves */
    uint32_t flags; /* lum_root_motion_flags */

    /* The motion of the last tick, in the model's axes as they were before it. */
    lum_vec3 translation;
    float turn; /* anticlockwise about Y */

    lum_vec3 walk; /* the library's: the character's own, while that moves */
    uint32_t reserved[8];
} lum_root_motion;

/* The weights of morph targets that the game has set, in the place of the model's own and of any clip's. */
typedef struct lum_morphs {
    char names[LUM_MAX_MORPHS][48]; /* the list ends at the first that is empty */
    float weights[LUM_MAX_MORPHS];
} lum_morphs;

/* The first sets the weight of every morph target of that name, or of that index if the name is a number. The second
 * undoes that, or with NULL every such call. They are called as lum_animation_play is. */
LUM_API lum_status lum_morph_set_weight(lum_engine *engine, lum_entity entity, const char *name, float weight);
LUM_API lum_status lum_morph_clear_weight(lum_engine *engine, lum_entity entity, const char *name);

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
    uint32_t layer;
    uint32_t reserved[2];
} lum_animation_event;

LUM_END_DECLS

#endif
