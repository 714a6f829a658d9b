/* The sprites, the tile maps and the 2D particles of a frame. */
#pragma once

#include "render/sprite_order.h"
#include "render/tile_overviews.h"
#include "render/tile_sprites.h"

/* All zeroes is empty. */
typedef struct lum_sprite_scene {
    lum_proxies proxies;
    lum_sprite_order order;
    lum_gpu_span instances; /* of this frame */
    lum_vector draws;       /* of lum_gpu_draw: for each item of the order that is a batch, in the view being drawn */
    lum_tile_sprites tiles;
    lum_tile_overviews overviews;
} lum_sprite_scene;

/* Writes all sprites for the GPU, once for all views. */
void lum_sprite_scene_prepare(lum_sprite_scene *scene, lum_frame_plan *plan, const lum_particle_scene *particles);

/* The draws go to the pass that was added last. The background includes a letterbox's bars. */
void lum_sprite_scene_draw(lum_sprite_scene *scene, lum_frame_plan *plan, const lum_view *view, bool has_background);
void lum_sprite_scene_free(lum_sprite_scene *scene, const lum_gpu_resources *library, lum_block_pool *pool);
