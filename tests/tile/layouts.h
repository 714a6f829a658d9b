/* A map in each orientation, with each stagger axis and index. */
#pragma once

#include "support/test.h"
#include "tile/tile_grid.h"

enum {
    LAYOUT_COUNT = 10
};

/* Without buffers. */
static inline lum_tile_map map_with_layout(int layout, uint32_t width, uint32_t height)
{
    lum_tile_map map = { .width = width, .height = height, .tile_size = { 1.5f, 1 }, .hex_side = 0.375f };
    map.orientation = layout < 2 ? layout : layout < 6 ? LUM_TILES_STAGGERED : LUM_TILES_HEXAGONAL;
    map.layout = layout < 2 ? 0 : (layout - 2) % 4;
    return map;
}

static inline bool same_cell(lum_cell a, lum_cell b)
{
    return a.x == b.x && a.y == b.y;
}
