/* The matrices of the animated models that a frame shows. Each instance has a palette: one for every node, one for
 * every joint of every skin, and then its morph weights, twelve in the room of each. Instances at rest share one. */
#pragma once

#include "render/proxies.h"

/* All zeroes is ready for use. */
typedef struct lum_palettes {
    lum_vector pose;     /* scratch */
    lum_vector matrices; /* of lum_affine */
} lum_palettes;

/* After culling, and before the instances are uploaded, since it tells them where their palettes are. */
lum_status lum_palettes_fill(lum_palettes *palettes, const lum_proxies *models);
void lum_palettes_free(lum_palettes *palettes);

/* Tells a surface which of a palette's matrices and weights are its node's. */
void lum_palette_select(const lum_draw_batch *batch, uint32_t node, const lum_mesh_data *mesh,
                        lum_gpu_surface *surface);
