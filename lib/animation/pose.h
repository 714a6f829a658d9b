/* From an entity's components to the transforms of its model's nodes, and its morph weights. This is a pure function,
 * so any thread may call it, and the picture agrees with what a tick reads. */
#pragma once

#include "animation/pose_inputs.h"
#include "base/vector.h"

typedef struct lum_model_pose {
    lum_transform *locals; /* for each node, relative to its parent */
    float *weights;        /* as the model's */
} lum_model_pose;

/* The pose lies in `memory`, which may be reused from call to call, and is the caller's to free. */
lum_status lum_pose_evaluate(const lum_pose_inputs *inputs, const lum_model_data *model, lum_vector *memory,
                             lum_model_pose *pose);
