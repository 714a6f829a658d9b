/* Reads and writes the tiles of a map. */
#include "tile/tile_grid.h"

#include <lumina/buffer.h>

#include <inttypes.h>

lum_tile lum_tile_get(lum_world *world, const lum_tile_map *map, lum_cell cell)
{
    size_t count;
    const lum_tile *tiles = lum_buffer_read(world, map->tiles, LUM_TILES, &count);
    return lum_tile_map_contains(map, cell) && lum_tile_index(map, cell) < count ? tiles[lum_tile_index(map, cell)] : 0;
}

lum_status lum_tile_set(lum_world *world, const lum_tile_map *map, lum_cell cell, lum_tile tile)
{
    if (!lum_tile_map_contains(map, cell))
        return lum_fail(LUM_ERROR_INVALID,
                        "%s: cell (%" PRId32 ", %" PRId32 ") is outside a map of %" PRIu32 " x %" PRIu32, __func__,
                        cell.x, cell.y, map->width, map->height);
    lum_tile *target = lum_buffer_write_range(world, map->tiles, LUM_TILES, lum_tile_index(map, cell), 1);
    if (!target)
        return lum_error_status();
    *target = tile;
    return LUM_OK;
}
