/* A whole frame, as a list of passes. */
#pragma once

#include "render/batch_2d.h"
#include "render/hud.h"
#include "render/scene_passes.h"
#include "render/screenshots.h"

/* All that is drawn. All zeroes is empty. */
typedef struct lum_render_scene {
    lum_views views;
    lum_scene_passes in_3d;
    lum_sprite_scene sprites;
    lum_particle_scene particles;
    lum_hud hud;
    lum_screenshots screenshots;
} lum_render_scene;

/* Returns the window's image. */
lum_gpu_image *lum_frame_passes_add(lum_render_scene *scene, lum_frame_plan *plan);
