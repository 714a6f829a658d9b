/* The draws of models, for a view or a shadow map. Each goes to the pass that was added last. */
#pragma once

#include "render/mesh_parts.h"
#include "render/particles.h"

/* One set, as it is to be drawn. */
typedef struct lum_model_draws {
    lum_frame_plan *plan;
    const lum_model_scene *scene;
    const lum_mesh_parts *parts;
    const lum_visible_set *set;
    uint32_t bindings, state; /* the first is a view's */
    uint32_t features;        /* the scene's */
} lum_model_draws;

void lum_draw_shadow_casters(const lum_model_draws *draws);
void lum_draw_opaque_models(const lum_model_draws *draws);

/* Replaces `order` with the transparent meshes and the emitters that a view sees, from the back. Returns what their
 * shaders have between them. */
lum_shader_traits lum_sort_transparent(const lum_model_draws *draws, const lum_view *view,
                                       const lum_particle_scene *particles, lum_vector *order);
void lum_draw_transparent(const lum_model_draws *draws, const lum_view *view, const lum_vector *order);
