/* The driver's shapes, shared among the colliders that are alike, and kept when the simulation is built again. */
#pragma once

#include "asset/assets.h"
#include "base/id_map.h"
#include "base/list.h"
#include "physics/physics_driver.h"

typedef struct lum_shared_shape {
    uint64_t key;
    lum_sim_shape *made;
    lum_vec3 center; /* of mass */
    size_t users;
    bool is_idle;
    lum_link idle_link;
} lum_shared_shape;

typedef struct lum_shapes {
    const lum_world *world;
    lum_assets *assets;
    const lum_simulator *driver; /* NULL until it is needed */
    lum_id_map index;
    lum_list idle; /* those that have been without a user */
} lum_shapes;

/* Gives NULL while a model is loading. LUM_ERROR_INVALID is a flaw of the shape, as in validate.h. */
lum_status lum_shapes_take(lum_shapes *shapes, const lum_shape *shape, lum_vec3 scale, lum_shared_shape **taken);

/* Accepts NULL. The shape lasts until the next sweep, which needs every body that has had it to be gone. */
void lum_shapes_give_back(lum_shapes *shapes, lum_shared_shape *shape);
void lum_shapes_sweep(lum_shapes *shapes);

/* A box, a sphere or a capsule that has passed lum_check_shape, as it is under `outer`. */
lum_sim_part lum_shape_part(const lum_shape *shape, const lum_transform *outer);
