/* Computes the matrices of a model's nodes.
 *
 * A node comes after its parent, so one pass places them all. */
#include "scene/node_transforms.h"

void lum_nodes_place(const lum_model_data *model, const lum_transform *locals, lum_affine *places)
{
    for (uint32_t i = 0; i < model->node_count; i++) {
        const lum_affine local = lum_affine_from(locals ? &locals[i] : &model->nodes[i].transform);
        const uint32_t parent = model->nodes[i].parent;
        places[i] = parent == LUM_NO_INDEX ? local : lum_affine_combine(&places[parent], &local);
    }
}

lum_affine lum_joint_unbind(const lum_joint_data *joint)
{
    const float *m = joint->inverse_bind;
    return (lum_affine){ { { m[0], m[4], m[8], m[12] }, { m[1], m[5], m[9], m[13] }, { m[2], m[6], m[10], m[14] } } };
}

lum_affine lum_joint_matrix(const lum_joint_data *joint, const lum_affine *places)
{
    const lum_affine unbind = lum_joint_unbind(joint);
    return lum_affine_combine(&places[joint->node], &unbind);
}

lum_affine lum_node_mesh_place(const lum_model_data *model, const lum_affine *places, uint32_t node)
{
    const uint32_t skin = model->nodes[node].skin;
    return skin == LUM_NO_INDEX || !model->skins[skin].joint_count
               ? places[node]
               : lum_joint_matrix(model->skins[skin].joints, places);
}
