/* The shape of a collider that is made of its entity's solid tiles. */
#pragma once

#include "collision/solid_grid.h"
#include "tile/solid_tiles.h"

#include <lumina/body.h>

typedef struct lum_tile_shape {
    lum_solid_grid grid;
    lum_solid_tiles solid; /* a copy, since the map may be written while a step is in flight */
} lum_tile_shape;

/* Returns the entity's map, or NULL after a failure that is worded as in validate.h. */
const lum_tile_map *lum_tile_shape_check(const lum_world *world, lum_entity entity, const lum_shape *shape,
                                         lum_vec3 scale);

/* A hash of all that it is made from, but for the tiles. */
uint64_t lum_tile_shape_key(lum_entity entity, const lum_tile_map *map, const lum_shape *shape, lum_vec3 scale);

/* It takes over the solid cells of `old`, which may be NULL, so that a new scale does not cost the map's size. Returns
 * NULL after lum_fail. */
lum_tile_shape *lum_tile_shape_create(const lum_tile_map *map, const lum_shape *shape, lum_vec3 scale,
                                      lum_tile_shape *old);

/* Accepts NULL. */
void lum_tile_shape_destroy(lum_tile_shape *tiles);
