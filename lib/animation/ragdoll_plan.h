/* Which of a model's bones get a ragdoll's bodies, how large those are, and which are joined. It follows from the
 * model alone. Any thread. */
#pragma once

#include <lumina/media.h>
#include <lumina/ragdoll.h>

typedef struct lum_limb {
    uint32_t node;
    uint32_t parent;        /* the limb that it is joined to; LUM_NO_INDEX for the root */
    bool is_beneath_parent; /* in the skeleton too */
    lum_transform rest;     /* relative to the model */
    lum_vec3 center, size;  /* of a box around what it moves, in its own axes */
    float volume;           /* of that, relative to the model */
} lum_limb;

typedef struct lum_ragdoll_plan {
    lum_limb limbs[LUM_MAX_RAGDOLL_BONES]; /* in the order of their nodes */
    uint32_t count, root;
} lum_ragdoll_plan;

/* With no `nodes` it chooses them. It fails with a message that goes on from an entity's name. */
lum_status lum_ragdoll_plan_make(lum_ragdoll_plan *plan, const lum_model_data *model, const uint32_t *nodes,
                                 size_t node_count);
