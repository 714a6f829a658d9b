/* From the cameras and the lights to what the shaders need. */
#pragma once

#include "render/cull.h"

/* All zeroes is ready for use. */
typedef struct lum_view {
    lum_gpu_view gpu;
    lum_frustum frustum, sun_frustum;
    lum_vec3 place, forward;
    lum_sphere framed; /* by the default camera, which keeps still while the scene only stirs */
} lum_view;

void lum_view_set(lum_view *view, const lum_packet *packet, lum_sphere scene);

lum_projection lum_projection_for_sprites(const lum_packet *packet);
lum_projection lum_projection_for_pixels(const lum_packet *packet);
