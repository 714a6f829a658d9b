/* Finds an entity's pose in the world as it is now. LUM_GLOBAL_TRANSFORM would be a tick late. */
#pragma once

#include "world/raw_access.h"

enum {
    LUM_POSE_ANCESTORS = 16 /* those above count as of the last tick, so that a long chain costs no more */
};

/* Applies the ancestors' transforms to an entity's own. */
static inline lum_transform lum_pose_of(const lum_world *world, const lum_transform *local, const lum_family *family)
{
    lum_transform pose = *local;
    const lum_transform *chain[LUM_POSE_ANCESTORS + 1];
    size_t count = 0;
    for (; family->parent.id && count <= LUM_POSE_ANCESTORS; count++) {
        const lum_component kind = count < LUM_POSE_ANCESTORS ? LUM_TRANSFORM : LUM_GLOBAL_TRANSFORM;
        const lum_transform *above = lum_world_value(world, family->parent, kind.id);
        chain[count] = above ? above : &LUM_TRANSFORM_IDENTITY;
        family = lum_world_value(world, family->parent, LUM_FAMILY.id);
    }
    if (!count)
        return pose;

    /* From the top down, as the world does it: with uneven scales the order matters. */
    for (pose = *chain[--count]; count;)
        pose = lum_transform_combine(&pose, chain[--count]);
    return lum_transform_combine(&pose, local);
}
