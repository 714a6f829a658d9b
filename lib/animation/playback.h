/* Which clips a layer shows, at what times and with what weights. Any thread. */
#pragma once

#include "animation/pose_inputs.h"

typedef struct lum_clip_moment {
    const lum_animation_data *clip; /* NULL leaves what is beneath the layer */
    float time;
    float advance; /* in the last tick, by which it may have gone round */
} lum_clip_moment;

/* One clip, or two in step. */
typedef struct lum_blend_moment {
    lum_clip_moment clips[2];
    float share; /* of the second */
} lum_blend_moment;

typedef struct lum_playback {
    lum_blend_moment current, fading;
    float fading_weight;
    float weight;           /* of the layer */
    const char (*mask)[64]; /* LUM_MAX_MASK_BONES names, or NULL */
} lum_playback;

/* Fills one for the base layer and for each that shows over it, and returns how many. */
uint32_t lum_playbacks_of(const lum_pose_inputs *inputs, const lum_model_data *model,
                          lum_playback playbacks[1 + LUM_MAX_LAYERS]);

/* Whether the layer moves a node; and the same for every node. */
bool lum_playback_moves(const lum_playback *playback, const lum_model_data *model, uint32_t node);
void lum_playback_mask(const lum_playback *playback, const lum_model_data *model, bool *moves);
