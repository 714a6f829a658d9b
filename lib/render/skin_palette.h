/* The matrices of the animated models that a frame shows. Each instance has a palette: one for every node, one for
 * every joint of every skin, and then its morph weights, twelve in the room of each. Instances at rest share one. */
#pragma once

#include "render/cull.h"

/* After culling. It tells the sets' entries where their palettes are. `poses` is scratch. */
void lum_palettes_fill(lum_frame_plan *plan, const lum_model_scene *scene, const lum_visibility *visibility,
                       lum_vector *poses);

/* Tells a material which of a palette's matrices and weights are its node's. */
void lum_palette_select(const lum_draw_batch *batch, uint32_t node, const lum_mesh_data *mesh,
                        lum_gpu_material *material);
