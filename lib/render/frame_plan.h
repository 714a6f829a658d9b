/* What every part of the renderer works with while a frame is planned. For the render queue, between the driver's
 * `begin` and `submit`. A failure is the pass list's to keep. */
#pragma once

#include "render/custom_shaders.h"

#include <lumina/render.h>

/* The vectors keep their memory from frame to frame. */
typedef struct lum_frame_plan {
    lum_packet *packet;
    lum_gpu_resources *library;
    lum_pass_list *passes;
    lum_pipelines *pipelines;
    lum_custom_shaders *shaders;
    lum_render_statistics *statistics;

    lum_gpu_span buffers[LUM_VIEW_BUFFERS]; /* every view's bindings get these at the end */
    lum_vector parameters, view_bindings;   /* of uint32_t: words, and indices */
    uint32_t no_material;                   /* bindings */
    uint32_t warnings;                      /* a bit for each lum_plan_warning that has been given */
} lum_frame_plan;

void lum_plan_begin(lum_frame_plan *plan);
void lum_plan_finish(lum_frame_plan *plan);
void lum_plan_free(lum_frame_plan *plan);

typedef enum lum_plan_warning {
    LUM_TOO_MANY_VIEWS,
    LUM_TOO_MANY_SUNS,
    LUM_TOO_MANY_LAMPS,
    LUM_TOO_MANY_SHADOWS,
    LUM_TOO_MANY_BONES,
    LUM_TOO_MANY_PARTICLES,
    LUM_TOO_MANY_PARAMETERS,
    LUM_TOO_MANY_EFFECTS,
    LUM_OPAQUE_READS_SCENE,
    LUM_DISPLAY_READS_DEPTH,
    LUM_HDR_EFFECT_IN_2D,
} lum_plan_warning;

/* Each is logged once. */
void lum_plan_warn(lum_frame_plan *plan, lum_plan_warning warning);

/* Returns `size` new bytes at the end of a vector, or NULL after a failure. `size` is not 0. */
void *lum_plan_push(lum_frame_plan *plan, lum_vector *vector, size_t size);

/* Returns the index of its bindings. `images` goes by lum_view_texture, and it or any of them may be NULL. */
uint32_t lum_plan_bind_view(lum_frame_plan *plan, const lum_gpu_view *view, lum_gpu_image *const *images);

/* Returns the index of the first, or where there is no room, of zeroes. With NULL, the caller fills them in. */
uint32_t lum_plan_add_parameters(lum_frame_plan *plan, const uint32_t *words, size_t count);

/* How something that has a material is to be drawn. */
typedef struct lum_shading {
    const lum_made_material *material; /* or NULL */
    lum_shader_state state;            /* it is ready if it has no shader */
    lum_program *program;              /* NULL for the built-in one */
    lum_shader_traits traits;
} lum_shading;

lum_shading lum_plan_find_shading(lum_frame_plan *plan, uint64_t material, lum_shader_kind kind);
void lum_plan_bind_shader_maps(lum_frame_plan *plan, const lum_shading *shading, lum_gpu_bindings *bindings);

/* Adds an entity's own parameters from among those sections, or else the material's. */
uint32_t lum_plan_choose_parameters(lum_frame_plan *plan, const lum_shading *shading, const char *sections,
                                    size_t size);

/* An image that several passes draw into, the first of which clears it. */
typedef struct lum_frame_target {
    lum_gpu_image *image;
    lum_vec4 background;
    bool has_begun;
} lum_frame_target;

/* Adds a pass. `opaque_area` is what its draws are sure to cover. */
void lum_plan_draw_into(lum_frame_plan *plan, lum_frame_target *target, lum_render_pass timer,
                        lum_gpu_rectangle opaque_area);

/* Draws a triangle that covers the area, in the last pass. */
void lum_plan_fill(lum_frame_plan *plan, const lum_gpu_pipeline *pipeline, lum_gpu_rectangle area, uint32_t view,
                   uint32_t material, uint32_t parameters);

static inline const lum_gpu_pipeline *lum_plan_pipeline(const lum_frame_plan *plan, lum_program *program,
                                                        lum_technique technique)
{
    return lum_pipelines_find(plan->pipelines, program, (lum_pipeline_key){ .technique = technique });
}
