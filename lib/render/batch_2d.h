/* The sprites and the 2D particles of a frame. */
#pragma once

#include "render/particles.h"
#include "render/proxies.h"

/* All zeroes is empty. */
typedef struct lum_sprite_scene {
    lum_proxies proxies;
    lum_vector order;       /* of batches and emitters, from the bottom up */
    lum_gpu_span instances; /* of this frame */
} lum_sprite_scene;

/* Writes all sprites for the GPU, once for all views. */
void lum_sprite_scene_prepare(lum_sprite_scene *scene, lum_frame_plan *plan, const lum_particle_scene *particles);

/* The draws go to the pass that was added last. */
void lum_sprite_scene_draw(const lum_sprite_scene *scene, lum_frame_plan *plan, const lum_view *view,
                           bool has_background);
void lum_sprite_scene_free(lum_sprite_scene *scene, lum_block_pool *pool);
