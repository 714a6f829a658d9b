/* Draws what a view sees of a tile map, with a sprite for each tile. */
#pragma once

#include "render/sprite_draws.h"

/* All zeroes is ready for use. It only keeps its memory from one map to the next. */
typedef struct lum_tile_sprites {
    lum_vector types, images; /* by their indices in the tileset: what has been worked out of them for this map */
    uint64_t stamp;           /* which those have that are of this map */
    lum_vector sprites, batch_indices, batches;
} lum_tile_sprites;

/* `draw` has all but the image, the sprites and the projection. The draws go to the pass that was added last. */
void lum_tile_sprites_draw(lum_tile_sprites *scratch, lum_frame_plan *plan, const lum_seen_map *seen,
                           lum_sprite_draw draw);
void lum_tile_sprites_free(lum_tile_sprites *scratch);
