/* Checks a map, and places its grid in its entity. */
#include "physics/tile_shape.h"

#include "base/hash.h"
#include "base/memory.h"
#include "physics/validate.h"
#include "tile/tile_view.h"
#include "world/raw_access.h"

#include <stdlib.h>

/* Deep enough that what is stuck in a wall leaves it within the plane. */
static const float default_depth = 100;

const lum_tile_map *lum_tile_shape_check(const lum_world *world, lum_entity entity, const lum_shape *shape,
                                         lum_vec3 scale)
{
    const lum_tile_map *map = lum_world_value(world, entity, LUM_TILE_MAP.id);
    if (!map)
        lum_fail(LUM_ERROR_INVALID, "its shape is LUM_SHAPE_TILES, and it has no LUM_TILE_MAP");
    return map && lum_check_shape(shape, scale) && lum_tile_view_open(&(lum_tile_view){ 0 }, world, map) == LUM_OK &&
                   lum_check_tile_map(map, scale)
               ? map
               : NULL;
}

uint64_t lum_tile_shape_key(lum_entity entity, const lum_tile_map *map, const lum_shape *shape, lum_vec3 scale)
{
    lum_hasher key = { 0 };
    lum_hasher_add(&key, &entity, sizeof entity);
    lum_hasher_add(&key, &scale, sizeof scale);
    lum_hasher_add(&key, shape, offsetof(lum_shape, reserved));
    lum_hasher_add(&key, (const char *)map + offsetof(lum_tile_map, width),
                   offsetof(lum_tile_map, tint) - offsetof(lum_tile_map, width));
    return lum_hasher_result(&key);
}

lum_tile_shape *lum_tile_shape_create(const lum_tile_map *map, const lum_shape *shape, lum_vec3 scale,
                                      lum_tile_shape *old)
{
    lum_tile_shape *tiles = lum_allocate(1, sizeof *tiles, "a collider's shape");
    if (!tiles)
        return NULL;
    if (old) {
        tiles->solid = old->solid;
        old->solid = (lum_solid_tiles){ 0 };
    }
    tiles->grid = (lum_solid_grid){
        &tiles->solid.cells,
        *map,
        lum_mat34_make(lum_vec3a_from(lum_vec3_multiply(shape->position, scale)), lum_quat_normalize(shape->rotation)),
        lum_vec3a_from(scale),
        .half_depth = (shape->size.z == 0 ? default_depth : shape->size.z * fabsf(scale.z)) / 2,
    };
    lum_solid_grid_finish(&tiles->grid);
    return tiles;
}

void lum_tile_shape_destroy(lum_tile_shape *tiles)
{
    if (tiles)
        lum_solid_tiles_free(&tiles->solid);
    free(tiles);
}
