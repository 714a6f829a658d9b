/* Where a model's vertices are at rest, after its default morph weights and its skins. */
#pragma once

#include "scene/node_transforms.h"

/* If not, the node's own matrix places its meshes. */
bool lum_node_is_deformed(const lum_model_data *model, const lum_node_data *node);

/* Within the model, for one of the node's meshes. `places` is from lum_nodes_place. */
lum_vec3 lum_vertex_at_rest(const lum_model_data *model, const lum_affine *places, uint32_t node,
                            const lum_mesh_data *mesh, uint32_t vertex);
