/* Draws a tile map whose cells are too small and too many for a sprite each, as one image with a texel for each. */
#pragma once

#include "render/sprite_draws.h"

/* All zeroes is empty. */
typedef struct lum_tile_overviews {
    lum_vector all; /* in the order in which a frame draws them, which the next one mostly keeps */
    size_t used;    /* by this frame */
} lum_tile_overviews;

/* Before a frame's draws. It frees the images that the last frame has not used. */
void lum_tile_overviews_begin(lum_tile_overviews *overviews, const lum_gpu_resources *library);

/* As lum_tile_sprites_draw. */
void lum_tile_overview_draw(lum_tile_overviews *overviews, lum_frame_plan *plan, const lum_seen_map *seen,
                            lum_sprite_draw draw);
void lum_tile_overviews_free(lum_tile_overviews *overviews, const lum_gpu_resources *library);
