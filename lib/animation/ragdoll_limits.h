/* The joints of a ragdoll. Any thread. */
#pragma once

#include "animation/ragdoll_plan.h"

#include <lumina/joint.h>

/* The joint, already bound, between a limb and its parent, whose bodies are at `pose` and `parent_pose`. Its limits
 * admit that pose. The caller fills in the two entities. */
lum_joint lum_ragdoll_joint(const lum_model_data *model, const lum_ragdoll_plan *plan, const lum_limb *limb,
                            const lum_transform *pose, const lum_transform *parent_pose);
