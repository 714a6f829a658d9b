/* The 3D half of a frame: from the models' proxies to lists of draws. */
#pragma once

#include "render/skin_palette.h"
#include "render/view_uniforms.h"

#include <lumina/render.h>

/* All zeroes is ready for use. Its vectors keep their memory from frame to frame. */
typedef struct lum_model_pass {
    lum_view view;
    lum_palettes palettes;
    size_t room; /* for instances, on the GPU */
    lum_vector parts, visible, shadows, solid, clear, unsorted;
    lum_vector listed; /* of bool: the nodes that a batch's filter lists */
} lum_model_pass;

/* Between the driver's `begin` and `draw`. It leaves `frame` alone if there is no 3D scene. */
lum_status lum_model_pass_plan(lum_model_pass *pass, lum_proxies *models, lum_gpu_resources *library,
                               const lum_packet *packet, lum_gpu_frame *frame, lum_render_statistics *statistics);
void lum_model_pass_free(lum_model_pass *pass);
