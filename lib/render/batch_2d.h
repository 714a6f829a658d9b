/* The 2D half of a frame. From the bottom up: sprites, lines, texts and pictures, and the debug UI. */
#pragma once

#include "render/proxies.h"
#include "render/text.h"

#include <lumina/render.h>

/* All zeroes is ready for use. Its vectors keep their memory from frame to frame. */
typedef struct lum_draw_2d_pass {
    lum_typesetter typesetter;
    lum_vector draws_2d, batches, note_sprites, note_batches;
} lum_draw_2d_pass;

/* After the 3D half has filled its part of `frame`. It sorts the packet's notes. */
lum_status lum_draw_2d_pass_plan(lum_draw_2d_pass *pass, lum_proxies *sprites, lum_gpu_resources *library,
                                 lum_packet *packet, lum_gpu_frame *frame, lum_render_statistics *statistics);
void lum_draw_2d_pass_free(lum_draw_2d_pass *pass, const lum_gpu_resources *library);
