/* Bounds that hold a model in any pose, so that one out of sight need not be evaluated. Any thread. */
#pragma once

#include "animation/pose_inputs.h"

typedef struct lum_model_reach {
    float radius;       /* of a sphere about the model's origin that no clip, aim or IK takes it out of */
    float morph_radius; /* by how much more a weight of 1 on every morph target can take it out */
    float scale;        /* the most that any node is enlarged */
} lum_model_reach;

lum_status lum_model_measure_reach(const lum_model_data *model, lum_model_reach *reach);

/* The radius with what the game has moved and morphed, and with a ragdoll's bodies. */
float lum_pose_radius(const lum_pose_inputs *inputs, const lum_model_reach *reach);
