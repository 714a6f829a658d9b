/* Finds and checks the buffers of a map. */
#include "tile/tile_view.h"

#include "world/access_check.h"
#include "world/buffer.h"

#include <inttypes.h>

lum_status lum_tile_view_open(lum_tile_view *view, const lum_world *world, const lum_tile_map *map)
{
    const lum_buffer_body *tiles = lum_buffer_find(world, lum_world_type(world, LUM_TILES), map->tiles);
    const lum_buffer_body *types = lum_buffer_find(world, lum_world_type(world, LUM_TILE_TYPES), map->types);
    const char *flaw = lum_tile_map_flaw(map);
    if (flaw) {
        lum_fail(LUM_ERROR_INVALID, "its map is of no use: %s", flaw);
    } else if (!tiles) {
        lum_fail(LUM_ERROR_INVALID, "its map's .tiles is not a buffer of LUM_TILES");
    } else if (!types || !types->values.length) {
        lum_fail(LUM_ERROR_INVALID, "its map's .types is empty, or is not a buffer of LUM_TILE_TYPES");
    } else if (LUM_ITEM_COUNT(&tiles->values, lum_tile) < (size_t)map->width * map->height) {
        lum_fail(LUM_ERROR_INVALID, "its map's .tiles has %zu tiles, which is too few for %" PRIu32 " x %" PRIu32,
                 LUM_ITEM_COUNT(&tiles->values, lum_tile), map->width, map->height);
    } else {
        *view = (lum_tile_view){ map, LUM_ITEMS(&tiles->values, lum_tile), LUM_ITEMS(&types->values, lum_tile_type),
                                 LUM_ITEM_COUNT(&types->values, lum_tile_type) };
        return LUM_OK;
    }
    return LUM_ERROR_INVALID;
}

lum_status lum_tile_view_open_for(lum_tile_view *view, lum_world *world, const lum_tile_map *map, const char *function)
{
    lum_caller caller;
    if (!lum_caller_open(&caller, world, function, LUM_TILES, LUM_KIND_BUFFER, LUM_ACCESS_READ) ||
        !lum_caller_open(&caller, world, function, LUM_TILE_TYPES, LUM_KIND_BUFFER, LUM_ACCESS_READ))
        return lum_error_status();
    if (lum_tile_view_open(view, world, map) != LUM_OK)
        return lum_fail(LUM_ERROR_INVALID, "%s: %s", function, lum_error_message());
    return LUM_OK;
}
