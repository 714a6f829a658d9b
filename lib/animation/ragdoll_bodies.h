/* Making the entities of a ragdoll. */
#pragma once

#include "animation/pose_inputs.h"

/* A lum_ragdoll_desc that has been checked, with its defaults. */
typedef struct lum_ragdoll_request {
    char bones[LUM_MAX_RAGDOLL_BONES][64];
    uint32_t bone_count;
    float mass;
    lum_vec3 velocity;
    uint32_t layers, mask;
} lum_ragdoll_request;

/* Spawns the bodies and the joints, and fills the bones, their count and the root of `ragdoll`. The world's thread,
 * where changes are not deferred. It fails with a message that goes on from the entity's name, and then what it has
 * spawned is in `ragdoll` for the caller to destroy. */
lum_status lum_ragdoll_spawn(lum_world *world, lum_entity entity, const lum_ragdoll_request *request,
                             lum_ragdoll *ragdoll);

/* How far a box or a capsule reaches from its centre, along a direction in the world of length 1. */
float lum_shape_extent(const lum_shape *shape, lum_quat rotation, lum_vec3 direction);
