/* From where playback has got to, to the transforms of a model's nodes. Any thread. */
#pragma once

#include <lumina/animation.h>
#include <lumina/media.h>

typedef struct lum_clip_moment {
    uint32_t index; /* one that the model lacks is its rest pose */
    float time;
    bool loops;
} lum_clip_moment;

typedef struct lum_model_pose {
    lum_clip_moment clip, fading;
    float fading_weight;
} lum_model_pose;

/* As it was `back` of the way from after the last tick, which took `seconds`, to before it. */
lum_model_pose lum_model_pose_of(const lum_animator *animator, float back, float seconds);

/* Sets a transform for each node, relative to its parent. `locals` has room for twice as many. */
void lum_model_pose_sample(const lum_model_pose *posture, const lum_model_data *model, lum_transform *locals);

/* The radius of a sphere about the model's origin that no clip takes it out of. Returns a negative after lum_fail. */
float lum_model_reach(const lum_model_data *model);
