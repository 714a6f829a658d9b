/* A cache of which cells of a map are solid, with a bit for each. It follows the buffers by their versions, so an
 * update costs the chunks of tiles that have been written, and those that may hold a type whose solidity has changed.
 */
#pragma once

#include "base/bitset.h"

#include <lumina/tile_map.h>

/* All zeroes is empty. */
typedef struct lum_solid_tiles {
    lum_bitset cells;         /* by index in the buffer */
    lum_vector type_is_solid; /* of bool */
    lum_vector chunk_types;   /* of uint64_t: a bit for each type's index, modulo 64, that is in a chunk */
    size_t cell_count;
    lum_buffer tiles, types;
} lum_solid_tiles;

/* For a cell that has become solid, or has ceased to be. Returns false to hear of no more. */
typedef bool lum_cell_visitor(void *data, lum_cell cell);

/* `since` is the world's version at the last update, or earlier. If the number of cells has changed, none of them was
 * solid before. */
lum_status lum_solid_tiles_update(lum_solid_tiles *solid, const lum_world *world, const lum_tile_map *map,
                                  uint64_t since, lum_cell_visitor *visit, void *data);

/* Leaves it empty. */
void lum_solid_tiles_free(lum_solid_tiles *solid);
