/* A map in each orientation, with each stagger axis and index. */
#pragma once

#include "support/test.h"
#include "tile/tile_grid.h"

#include <stdlib.h>

enum {
    LAYOUT_COUNT = 10
};

/* The types of a test's maps. The last is past the others by 64, as a cache might confuse them. */
enum {
    GRASS = 1,
    ROCK,
    MUD,
    ROAD,
    GATE = ROCK + 64,
};

/* Without buffers. */
static inline lum_tile_map map_with_layout(int layout, uint32_t width, uint32_t height)
{
    lum_tile_map map = { .width = width, .height = height, .tile_size = { 1.5f, 1 }, .hex_side = 0.375f };
    map.orientation = layout < 2 ? layout : layout < 6 ? LUM_TILES_STAGGERED : LUM_TILES_HEXAGONAL;
    map.layout = layout < 2 ? 0 : (layout - 2) % 4;
    return map;
}

static inline lum_tile_type *edit_type(lum_world *own, const lum_tile_map *map, size_t index)
{
    return lum_buffer_write_range(own, map->types, LUM_TILE_TYPES, index, 1);
}

/* An empty one, in which only ROCK is solid. */
static inline lum_entity create_map(lum_world *own, lum_tile_map *map)
{
    const lum_entity entity = lum_tile_map_create(
        own,
        LUM_TILE_MAP_DESC(.width = map->width, map->height, LUM_TILE_ATLAS(.columns = GATE),
                          .tile_size = map->tile_size, map->orientation, map->layout, map->hex_side),
        map);
    REQUIRE_OK(STATUS_OF(entity.id));
    edit_type(own, map, ROCK)->flags = LUM_TILE_SOLID;
    edit_type(own, map, MUD)->cost = 3.5f;
    return entity;
}

static inline bool same_cell(lum_cell a, lum_cell b)
{
    return a.x == b.x && a.y == b.y;
}
