/* Splits a bone's movement in a clip into the motion of the model and what stays in the pose. Any thread. */
#pragma once

#include "animation/playback.h"

typedef struct lum_root_bone {
    const lum_model_data *model;
    uint32_t node;        /* LUM_NO_INDEX without root motion, or if the model has no such bone */
    uint32_t flags;       /* lum_root_motion_flags */
    lum_transform parent; /* at rest, relative to the model */
} lum_root_bone;

/* In the model's axes as they were before it. */
typedef struct lum_motion {
    lum_vec3 translation;
    float turn; /* about Y */
} lum_motion;

/* `settings` may be NULL. */
lum_root_bone lum_root_bone_of(const lum_model_data *model, const lum_root_motion *settings);

/* Takes the motion so far out of a pose that has been sampled at that moment. */
void lum_root_bone_hold(const lum_root_bone *root, lum_clip_moment moment, lum_transform *locals);

/* The motion of the last tick, from every layer. The bone exists. */
lum_motion lum_root_bone_motion(const lum_root_bone *root, const lum_pose_inputs *inputs);
