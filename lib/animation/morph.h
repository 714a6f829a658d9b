/* The morph weights that a game sets. */
#pragma once

#include "animation/pose_inputs.h"

/* Puts them among the model's `weights`. Any thread. */
void lum_morphs_apply(const lum_morphs *morphs, const lum_model_data *model, float *weights);
