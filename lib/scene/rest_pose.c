/* Morphs and skins single vertices, as the vertex shader does. The model driver is built with this file too. */
#include "scene/rest_pose.h"

bool lum_node_is_deformed(const lum_model_data *model, const lum_node_data *node)
{
    for (uint32_t i = 0; i < node->weight_count; i++)
        if (model->weights[node->first_weight + i] != 0)
            return true;
    return node->skin != LUM_NO_INDEX;
}

static lum_vec3 skinned(const lum_skin_data *skin, const lum_affine *places, const lum_influence *influence,
                        lum_vec3 point)
{
    lum_vec3 sum = { 0, 0, 0 };
    for (int i = 0; i < 4; i++) {
        if (influence->weights[i] == 0)
            continue;
        const lum_affine joint = lum_joint_matrix(&skin->joints[influence->joints[i]], places);
        sum = lum_vec3_add_scaled(sum, lum_affine_point(&joint, point), influence->weights[i]);
    }
    return sum;
}

lum_vec3 lum_vertex_at_rest(const lum_model_data *model, const lum_affine *places, uint32_t node,
                            const lum_mesh_data *mesh, uint32_t vertex)
{
    const lum_node_data *own = &model->nodes[node];
    lum_vec3 point = mesh->positions[vertex];
    for (uint32_t i = 0; i < own->weight_count; i++)
        if (model->weights[own->first_weight + i] != 0)
            point =
                lum_vec3_add_scaled(point, mesh->targets[i].positions[vertex], model->weights[own->first_weight + i]);
    return own->skin == LUM_NO_INDEX ? lum_affine_point(&places[node], point)
                                     : skinned(&model->skins[own->skin], places, &mesh->influences[vertex], point);
}
