/* The renderer's copy of a buffer of tile types. Like a chunk, it is shared and never changes. */
#pragma once

#include "tile/tile_grid.h"

#include <stdatomic.h>

enum {
    LUM_MAX_TILE_REACH = 256 /* in cells */
};

#define LUM_NO_TILE_IMAGE UINT32_MAX

typedef struct lum_tile_look {
    uint32_t image; /* an index into the set's, or LUM_NO_TILE_IMAGE */
    lum_rectangle region;
    lum_vec2 size, offset; /* which are finite; a side of zero is the cell's */
    uint32_t first_frame, frame_count;
    float duration;
} lum_tile_look;

typedef struct lum_tileset {
    atomic_uint references;
    uint64_t serial; /* which no other has, once it has been given one */
    uint32_t count, image_count;
    uint32_t broken_animation; /* 1 + the index of the first type whose frames are past the end, or 0 */
    uint64_t *images;          /* the ids of assets and textures */
    float longest_side;
    bool has_cell_side; /* some type leaves one to the map */
    lum_tile_box offsets;
    lum_tile_look looks[];
} lum_tileset;

/* It has one reference. Returns NULL after lum_fail. */
lum_tileset *lum_tileset_create(const lum_tile_type *types, uint32_t count);

/* Any thread, as are the rest. Accepts NULL. */
void lum_tileset_release(lum_tileset *set);

/* How far any tile can reach out of its cell's bounding box, however it is flipped or turned: `min` to the left and
 * down, and `max` to the right and up. None is negative, or more than LUM_MAX_TILE_REACH cells. */
lum_tile_box lum_tileset_reach(const lum_tileset *set, const lum_tile_map *map);

/* What a tile shows at that time. NULL if that is nothing. */
const lum_tile_look *lum_tileset_look(const lum_tileset *set, uint32_t index, double time);

static inline lum_vec2 lum_tile_look_size(const lum_tile_look *look, lum_vec2 cell_size)
{
    return (lum_vec2){ look->size.x > 0 ? look->size.x : cell_size.x, look->size.y > 0 ? look->size.y : cell_size.y };
}
