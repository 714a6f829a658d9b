/* Changing a sampled pose as the game has asked. Any thread. */
#pragma once

#include "animation/pose_inputs.h"

/* Fails with a message that goes on from an entity's name. With `model` it also checks the bone. */
lum_status lum_override_check(const lum_override *override, const lum_model_data *model);

/* `place` is the model's in the world. It passes over one that would fail the check. */
void lum_overrides_apply(const lum_bone_overrides *all, const lum_transform *place, const lum_model_data *model,
                         lum_transform *locals);
