/* The models, as the render queue keeps them from frame to frame: their blocks, their instances on the GPU, and their
 * bounding spheres. A block that has stayed as it is for a while settles: its spheres go into an octree. */
#pragma once

#include "render/frame_plan.h"
#include "render/proxies.h"
#include "render/still_octree.h"

/* All zeroes is empty. */
typedef struct lum_model_scene {
    lum_proxies proxies;
    lum_list unsettled;
    lum_still_octree still;
    lum_gpu_buffer *instances;
    lum_vector fresh; /* of pointers to the blocks that a frame has to measure and upload */
} lum_model_scene;

/* As lum_proxies_put. */
lum_status lum_model_scene_put(lum_model_scene *scene, uint32_t slot, lum_block *block, lum_block_pool *pool);

/* Finds each batch's source, brings the instances and the spheres up to date, and returns a sphere around them all. */
lum_sphere lum_model_scene_update(lum_model_scene *scene, lum_frame_plan *plan);
void lum_model_scene_free(lum_model_scene *scene, const lum_gpu_resources *library, lum_block_pool *pool);

static inline lum_block *lum_model_scene_block_of(const lum_model_scene *scene, uint32_t instance)
{
    return lum_proxies_block(&scene->proxies, instance / LUM_CHUNK_ROWS);
}
