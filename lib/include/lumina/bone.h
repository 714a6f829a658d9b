/* Reading and overriding the poses of a model's bones. See lum_bone_read(3).
 *
 * A bone is any node of the model, and is known by its name, in any case and of at most 63 bytes. */
#ifndef LUMINA_BONE_H
#define LUMINA_BONE_H

#include <lumina/animation.h>
#include <lumina/entity.h>
#include <lumina/ragdoll.h>

LUM_BEGIN_DECLS

#define LUM_BONE_OVERRIDES LUM_HANDLE_(lum_component, 119) /* lum_bone_overrides */

/* All that a pose follows from. A system that reads bones has `.reads_others = { LUM_POSE_COMPONENTS }`. */
#define LUM_POSE_COMPONENTS                                                                                        \
    LUM_ANIMATOR, LUM_BLENDS, LUM_LAYERS, LUM_ROOT_MOTION, LUM_BONE_OVERRIDES, LUM_RAGDOLL, LUM_MORPHS, LUM_MODEL, \
        LUM_TRANSFORM

enum {
    LUM_MAX_OVERRIDES = 16
};

typedef enum lum_bone_flags {
    LUM_BONE_MODEL_SPACE = 1 << 0, /* relative to the entity, and not to the world */
    LUM_BONE_LOCAL_SPACE = 1 << 1, /* relative to the bone's parent */
    LUM_BONE_ANIMATED = 1 << 2,    /* for reading: as the clips put it, before overrides and a ragdoll */
} lum_bone_flags;

/* These work out the pose from the entity's components as they are now, once for each call. `flags` are
 * lum_bone_flags. They may be called wherever lum_entity_read may, and never park. */
LUM_API lum_status lum_bone_read(lum_engine *engine, lum_entity entity, const char *bone, uint32_t flags,
                                 lum_transform *pose);
LUM_API lum_status lum_bone_read_many(lum_engine *engine, lum_entity entity, const char *const *bones, size_t count,
                                      uint32_t flags, lum_transform *poses);

/* Overrides apply to a parent before its child, and to one bone in this order. */
typedef enum lum_override_kind {
    LUM_OVERRIDE_POSITION = 0, /* puts the bone at `target` */
    LUM_OVERRIDE_IK = 1,       /* brings it to `target`, by turning its parent and its grandparent */
    LUM_OVERRIDE_ROTATION = 2, /* gives it `rotation` */
    LUM_OVERRIDE_OFFSET = 3,   /* moves it by `target`, and turns it further by `rotation` */
    LUM_OVERRIDE_AIM = 4,      /* points its `axis` at `target` */
} lum_override_kind;

typedef struct lum_override_desc {
    size_t size;
    const char *bone; /* copied */
    lum_override_kind kind;
    uint32_t flags; /* the space of `target`, `rotation` and `pole`, as lum_bone_flags; default the world */
    lum_vec3 target;
    lum_quat rotation; /* all zeroes is none */
    lum_vec3 pole;     /* of IK: a point toward which the knee or the elbow bends; zero is as it does already */
    lum_vec3 axis;     /* of an aim, within the bone; zero is whichever way is the model's front, +Z, at rest */
    float max_angle;   /* by which an aim turns the bone; zero is no limit */
    float weight;      /* from 0 to 1; default 1 */
    uint32_t zeros;    /* with LUM_ZEROS_LITERAL, a weight of zero is just that */
} lum_override_desc;

#define LUM_OVERRIDE(...) LUM_DESC(lum_override_desc, __VA_ARGS__)

/* The first gives the entity LUM_BONE_OVERRIDES if need be, and adds an override or replaces the bone's of that kind.
 * It lasts until the second takes away the bone's, or with NULL all. They may be called wherever lum_entity_set may,
 * and are deferred as that is. They never park. */
LUM_API lum_status lum_bone_set_override(lum_engine *engine, lum_entity entity, const lum_override_desc *desc);
LUM_API lum_status lum_bone_clear_overrides(lum_engine *engine, lum_entity entity, const char *bone);

/* The fields are those of the descriptor. */
typedef struct lum_override {
    char bone[64];
    lum_override_kind kind;
    uint32_t flags;
    lum_vec3 target;
    lum_quat rotation;
    lum_vec3 pole, axis;
    float max_angle, weight;
    uint32_t zeros;
    uint32_t reserved[2];
} lum_override;

typedef struct lum_bone_overrides {
    lum_override overrides[LUM_MAX_OVERRIDES]; /* the list ends at the first with no bone */
} lum_bone_overrides;

LUM_END_DECLS

#endif
