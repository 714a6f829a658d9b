/* Turns a text into sprites from the glyph atlas. For the render queue. */
#pragma once

#include "render/frame_plan.h"
#include "render/glyph_atlas.h"
#include "text/layout_cache.h"

/* All zeroes is ready for use, once it has its layouts. */
typedef struct lum_text_renderer {
    lum_layout_cache *layouts;
    lum_glyph_atlas atlas;
    lum_vector tints; /* of uint32_t: one for each byte of a text that has spans */
    bool has_warned;
} lum_text_renderer;

/* Where a text or a picture goes, in pixels. */
typedef struct lum_placement {
    lum_vec2 at; /* of its anchor */
    float scale; /* for a point */
    lum_gpu_rectangle scissor;
} lum_placement;

/* Appends lum_gpu_sprite. A text that cannot be laid out is a warning. Returns false after lum_fail. */
bool lum_text_renderer_add(lum_text_renderer *renderer, const lum_frame_plan *plan, const lum_overlay_item *note,
                           const lum_placement *place, lum_vector *sprites);

void lum_text_renderer_free(lum_text_renderer *renderer, const lum_gpu_resources *library);
