/* The full-screen passes: resolving, a game's effects, bloom and tone mapping. */
#pragma once

#include "render/views.h"

enum {
    LUM_MAX_EFFECTS = 32
};

/* The effects of one stage that can be run, in their order. */
typedef struct lum_effect_chain {
    struct lum_ready_effect {
        const lum_placed_effect *placed;
        lum_shading shading;
        const lum_gpu_pipeline *pipeline;
    } effects[LUM_MAX_EFFECTS];
    size_t count;
    bool reads_scene_depth;
} lum_effect_chain;

void lum_effect_chain_find(lum_effect_chain *chain, lum_frame_plan *plan, lum_effect_stage stage, uint32_t layers);

/* Gives `image` back to the pass list, and returns the result, which is the caller's. `depth` may be NULL. */
lum_gpu_image *lum_effect_chain_run(const lum_effect_chain *chain, lum_frame_plan *plan, const lum_gpu_view *view,
                                    lum_gpu_image *image, lum_gpu_image *depth);

/* From a multisampled target, of light or of depth, to one that a shader can read, which is the caller's. */
lum_gpu_image *lum_resolve(lum_frame_plan *plan, const lum_view *view, lum_gpu_image *samples, lum_render_pass timer);

/* Takes a view's multisampled light through all the steps, into its area of the target. `depth` may be NULL. */
void lum_post_process(lum_frame_plan *plan, const lum_view *view, const lum_effect_chain *effects,
                      lum_gpu_image *samples, lum_gpu_image *depth, lum_frame_target *target);
