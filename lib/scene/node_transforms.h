/* Where a model's nodes and meshes are, within the model. */
#pragma once

#include "scene/affine.h"

#include <lumina/media.h>

/* Fills a matrix for each node, from its transform in `locals`, or with NULL from that at rest. */
void lum_nodes_place(const lum_model_data *model, const lum_transform *locals, lum_affine *places);

/* The first takes a vertex into a joint's own axes, and the second on from there to where the joint puts it. */
lum_affine lum_joint_unbind(const lum_joint_data *joint);
lum_affine lum_joint_matrix(const lum_joint_data *joint, const lum_affine *places);

/* Where a node's meshes are at rest. Every joint of a skin then moves its vertices alike, so the first can stand for
 * the node. */
lum_affine lum_node_mesh_place(const lum_model_data *model, const lum_affine *places, uint32_t node);
