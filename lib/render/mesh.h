/* Meshes that come from a game or are built in. Each becomes a model of one node, in one block for free(). */
#pragma once

#include <lumina/resource.h>

/* They return NULL after lum_fail. The first checks its descriptor, and gives only the cause. */
lum_model_data *lum_mesh_build(const lum_mesh_desc *desc);
lum_model_data *lum_shape_build(lum_mesh which);

/* White, and not shiny. */
lum_material_data lum_material_plain(void);
