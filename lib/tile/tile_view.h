/* A map's tiles and types in place, checked against each other. It lasts until either buffer is resized. */
#pragma once

#include "tile/tile_grid.h"

typedef struct lum_tile_view {
    const lum_tile_map *map;
    const lum_tile *tiles;
    const lum_tile_type *types;
    size_t type_count; /* at least 1 */
} lum_tile_view;

/* Fails with LUM_ERROR_INVALID and a message that goes on from a name, as in "its map's ...". It does not ask who is
 * calling. */
lum_status lum_tile_view_open(lum_tile_view *view, const lum_world *world, const lum_tile_map *map);

/* The same for the public call `function`, whose caller must be allowed to read both types of buffer. */
lum_status lum_tile_view_open_for(lum_tile_view *view, lum_world *world, const lum_tile_map *map, const char *function);

/* A tile whose index is past the types is an empty cell. */
static inline size_t lum_tile_type_index(lum_tile tile, size_t type_count)
{
    return (tile & LUM_TILE_INDEX) < type_count ? tile & LUM_TILE_INDEX : 0;
}

/* Of a cell of the map. */
static inline const lum_tile_type *lum_tile_view_type(const lum_tile_view *view, lum_cell cell)
{
    return &view->types[lum_tile_type_index(view->tiles[lum_tile_index(view->map, cell)], view->type_count)];
}
