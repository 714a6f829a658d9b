/* A batch of models as a frame draws it: each of its meshes with its material, ready to be bound. */
#pragma once

#include "render/cull.h"

typedef struct lum_mesh_part {
    const lum_uploaded_mesh *mesh;
    uint32_t triangle_count;
    uint32_t bindings;
    lum_program *program;
    lum_shader_traits traits;
    lum_alpha_mode alpha_mode; /* points and lines are always blended */
    uint32_t features;         /* of its own, and not the scene's */
    lum_vec3 middle;           /* within the model */
    bool is_double_sided, is_mirrored;
} lum_mesh_part;

/* All zeroes is ready for use. */
typedef struct lum_mesh_parts {
    lum_vector all;    /* of lum_mesh_part, which a batch has a range of */
    lum_vector listed; /* of bool: the nodes that a batch's filter lists */
} lum_mesh_parts;

/* After the palettes. Gives every batch in a set its parts, and its entries their parameters, and uploads those. */
void lum_mesh_parts_build(lum_mesh_parts *parts, lum_frame_plan *plan, const lum_model_scene *scene,
                          const lum_visibility *visibility);
void lum_mesh_parts_free(lum_mesh_parts *parts);

static inline const lum_mesh_part *lum_mesh_parts_at(const lum_mesh_parts *parts, size_t index)
{
    return &LUM_ITEMS(&parts->all, lum_mesh_part)[index];
}
