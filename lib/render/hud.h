/* What lies over the window's picture. From the bottom up: lines, texts and pictures, and the debug UI. */
#pragma once

#include "render/text.h"
#include "render/views.h"

/* All zeroes is ready for use, once `text` has its layouts. Its vectors keep their memory from frame to frame. */
typedef struct lum_hud {
    lum_text_renderer text;
    lum_vector sprites, batches;
} lum_hud;

/* The draws go to the pass that was added last. It sorts the packet's texts and pictures. */
void lum_hud_draw(lum_hud *hud, lum_frame_plan *plan, const lum_views *views);
void lum_hud_free(lum_hud *hud, const lum_gpu_resources *library);
