/* One draw of sprites, particles, lines or the debug UI: whatever goes through sprite.frag. */
#pragma once

#include "render/frame_plan.h"

typedef struct lum_sprite_draw {
    lum_technique technique;
    const lum_shading *shading; /* or NULL */
    lum_gpu_image *image;       /* premultiplied; NULL is white */
    uint32_t view;              /* bindings */
    lum_gpu_rectangle area;
    lum_gpu_rectangle scissor;      /* with no width, the area */
    lum_gpu_constants constants;    /* but for the sizes */
    lum_gpu_span vertices, indices; /* the second of 16 bits, for the debug UI */
    uint32_t count;                 /* of instances, of vertices or of indices */
    bool interlocks;                /* its sprites meet at edges that their alphas give them, as hexagons do */
} lum_sprite_draw;

/* It goes to the pass that was added last. */
void lum_sprite_draw_add(lum_frame_plan *plan, const lum_sprite_draw *draw);

/* The same in two steps, for several draws of sprites that differ only in their instances. The first ignores `count`,
 * and returns false if its shader is not ready. */
bool lum_sprite_draw_prepare(lum_frame_plan *plan, const lum_sprite_draw *draw, lum_gpu_draw *prepared);
void lum_sprite_draw_instances(lum_frame_plan *plan, lum_gpu_draw *prepared, uint32_t first, uint32_t count);

/* Returns false if what has that id is not to be drawn yet. Without an id it is white. */
bool lum_sprite_image_find(const lum_frame_plan *plan, uint64_t id, lum_gpu_image **image);
