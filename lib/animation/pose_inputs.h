/* All that a pose follows from, but for the model. */
#pragma once

#include <lumina/bone.h>

enum {
    LUM_POSE_INPUT_COUNT = 7
};

typedef struct lum_pose_inputs {
    /* Each is NULL if the entity lacks it. */
    union {
        struct {
            const lum_animator *animator;
            const lum_blends *blends;
            const lum_layers *layers;
            const lum_root_motion *root_motion;
            const lum_bone_overrides *overrides;
            const lum_ragdoll *ragdoll;
            const lum_morphs *morphs;
        };
        const void *values[LUM_POSE_INPUT_COUNT];
    };
    lum_transform place; /* the entity's, in the world */
    float back,
        seconds; /* clips are to be `back` of the way from after the last tick, which took `seconds`, to before it */
} lum_pose_inputs;

typedef struct lum_pose_input_type {
    lum_component component;

    /* Takes a value `back` of the way to what it was a tick before. NULL for one that does not need its past. */
    void (*interpolate)(void *value, const void *before, float back);
} lum_pose_input_type;

/* In the order of `values`. */
extern const lum_pose_input_type lum_pose_input_types[LUM_POSE_INPUT_COUNT];

/* An entity's components as they are now. `place` is left as the identity. */
lum_pose_inputs lum_pose_inputs_of(const lum_world *world, lum_entity entity);

/* An entity's transform in the world as it is now. It reads the transforms of its ancestors. */
lum_transform lum_entity_place(const lum_world *world, lum_entity entity);

/* Whether bodies pose the model, and playback waits. */
static inline bool lum_ragdoll_is_simulated(const lum_ragdoll *ragdoll)
{
    return ragdoll && !(ragdoll->fade > 0);
}

static inline uint32_t lum_ragdoll_bone_count(const lum_ragdoll *ragdoll)
{
    return ragdoll->bone_count < LUM_MAX_RAGDOLL_BONES ? ragdoll->bone_count : LUM_MAX_RAGDOLL_BONES;
}

static inline uint32_t lum_override_count(const lum_bone_overrides *all)
{
    uint32_t count = 0;
    while (count < LUM_MAX_OVERRIDES && *all->overrides[count].bone)
        count++;
    return count;
}

static inline uint32_t lum_morph_count(const lum_morphs *morphs)
{
    uint32_t count = 0;
    while (count < LUM_MAX_MORPHS && *morphs->names[count])
        count++;
    return count;
}
