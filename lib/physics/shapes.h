/* The geometry of colliders, shared among those that are alike. */
#pragma once

#include "asset/assets.h"
#include "base/id_map.h"
#include "base/list.h"
#include "collision/geometry.h"
#include "physics/tile_shape.h"

#include <lumina/body.h>

typedef struct lum_shared_shape {
    lum_geometry geometry;
    uint64_t key;
    lum_asset_version *model; /* whose mesh it borrows, pinned; or NULL */
    lum_tile_shape *tiles;    /* or NULL; with them it has one user */
    uint64_t verified_in;     /* the number of the last sync that has found its model unchanged, or read its tiles */
    size_t users;
    lum_link idle_link; /* while it has no user */
} lum_shared_shape;

typedef struct lum_shapes {
    const lum_world *world;
    lum_assets *assets;
    lum_id_map index;
    lum_list idle; /* the oldest first */
    size_t idle_count;
} lum_shapes;

/* Has each model get its triangle mesh as it loads. */
void lum_shapes_init(lum_shapes *shapes, const lum_world *world, lum_assets *assets);

/* Those that are in use too. */
void lum_shapes_free(lum_shapes *shapes);

/* Gives NULL while a model is loading. LUM_ERROR_INVALID is a flaw of the shape, as in validate.h. */
lum_status lum_shapes_take(lum_shapes *shapes, const lum_shape *shape, lum_vec3 scale, lum_shared_shape **taken);

/* The same for LUM_SHAPE_TILES. A new shape takes over the solid cells of `old`, which may be NULL. The caller brings
 * those up to date. */
lum_status lum_shapes_take_tiles(lum_shapes *shapes, lum_entity entity, const lum_shape *shape, lum_vec3 scale,
                                 lum_shared_shape *old, lum_shared_shape **taken);

/* Accepts NULL. The last few to have lost their users are kept, since a rewind may want them back. */
void lum_shapes_give_back(lum_shapes *shapes, lum_shared_shape *shape);

/* A box, a sphere or a capsule that has passed lum_check_shape, as it is under `outer`. */
lum_convex lum_shape_to_convex(const lum_shape *shape, const lum_transform *outer);
