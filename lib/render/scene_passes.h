/* The 3D half of a frame. For each view: its shadow maps, what is opaque, the sky, what is transparent, the same for
 * its overlays, and then post-processing. */
#pragma once

#include "render/batch_3d.h"
#include "render/lamps.h"
#include "render/sky_map.h"

/* All zeroes is ready for use. The vectors keep their memory from frame to frame. */
typedef struct lum_scene_passes {
    lum_model_scene models;
    lum_visibility visibility;
    lum_mesh_parts parts;
    lum_lamps lamps;
    lum_vector scratch;

    /* Of this frame. */
    lum_sky_map sky;
    lum_gpu_image *lamp_shadows, *no_shadows;
} lum_scene_passes;

/* What all views share: lights, culling, poses, materials and the lamps' shadows. `bounds` is around all models. */
void lum_scene_passes_prepare(lum_scene_passes *scene, lum_frame_plan *plan, lum_views *views, lum_sphere bounds);

/* For a 3D view that is no overlay. */
void lum_scene_passes_add(lum_scene_passes *scene, lum_frame_plan *plan, const lum_views *views, const lum_view *view,
                          const lum_particle_scene *particles, lum_frame_target *target);
void lum_scene_passes_free(lum_scene_passes *scene, const lum_gpu_resources *library, lum_block_pool *pool);
