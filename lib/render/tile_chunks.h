/* The renderer's copies of what is seen of tile maps.
 *
 * The main thread makes them, and never changes one that a packet has had. They are shared by counting references, so a
 * frame in which a tile has changed copies one chunk, and the render queue keeps nothing of its own. */
#pragma once

#include "tile/tile_grid.h"
#include "world/entity_store.h"

enum {
    LUM_TILE_CHUNK_SIDE = 32
};

typedef struct lum_tile_chunk {
    atomic_uint references;
    uint32_t highest_index;
    lum_tile tiles[LUM_TILE_CHUNK_SIDE][LUM_TILE_CHUNK_SIDE]; /* zeroes outside the map */
} lum_tile_chunk;

/* The chunks of a part of a map. They have every cell at level 0, every other row and column at level 1, and so on. */
typedef struct lum_chunk_grid {
    atomic_uint references;
    uint64_t serial; /* which no other has, once it has been given one */
    uint32_t level;
    lum_cell_range range; /* in chunks */
    uint32_t highest_index;
    lum_tile_chunk *chunks[]; /* row by row */
} lum_chunk_grid;

/* A buffer of LUM_TILES, and how a map divides it. It has at least as many tiles as the map has cells. */
typedef struct lum_tile_source {
    const lum_buffer_body *body;
    size_t chunk_length; /* of its versions */
    uint32_t width, height;
} lum_tile_source;

typedef struct lum_chunk_request {
    lum_tile_source source;
    uint32_t level;
    lum_cell_range cells;   /* not empty */
    lum_chunk_grid *before; /* of the same source and level, or NULL */
    uint64_t since;         /* the version that it is of */
} lum_chunk_request;

/* Returns a reference to a grid that has those cells, or NULL after lum_fail. It adds the number of tiles that it has
 * read to `*copied`. The main thread, while no system runs. */
lum_chunk_grid *lum_chunk_grid_update(const lum_chunk_request *request, uint64_t *copied);

/* Any thread. Accepts NULL. */
void lum_chunk_grid_release(lum_chunk_grid *grid);

static inline size_t lum_chunk_grid_index(const lum_chunk_grid *grid, int32_t x, int32_t y)
{
    const lum_cell_range range = grid->range;
    return (size_t)(y - range.first.y) * (size_t)(range.end.x - range.first.x) + (size_t)(x - range.first.x);
}

/* Of a grid at level 0 that has the cell. */
static inline lum_tile lum_chunk_grid_tile(const lum_chunk_grid *grid, lum_cell cell)
{
    const uint32_t x = (uint32_t)cell.x, y = (uint32_t)cell.y, side = LUM_TILE_CHUNK_SIDE;
    return grid->chunks[lum_chunk_grid_index(grid, (int32_t)(x / side), (int32_t)(y / side))]
        ->tiles[y % side][x % side];
}
