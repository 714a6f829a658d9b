/* Combines and undoes the transforms of nodes. */
#include "animation/skeleton.h"

void lum_skeleton_to_model(const lum_model_data *model, lum_transform *locals)
{
    for (uint32_t i = 0; i < model->node_count; i++)
        if (model->nodes[i].parent != LUM_NO_INDEX)
            locals[i] = lum_transform_combine(&locals[model->nodes[i].parent], &locals[i]);
}

lum_transform lum_skeleton_place(const lum_model_data *model, const lum_transform *locals, uint32_t node)
{
    lum_transform place = LUM_TRANSFORM_IDENTITY;
    for (; node != LUM_NO_INDEX; node = model->nodes[node].parent)
        place = lum_transform_combine(locals ? &locals[node] : &model->nodes[node].transform, &place);
    return place;
}

lum_quat lum_quat_between(lum_vec3 from, lum_vec3 to)
{
    from = lum_vec3_normalize(from);
    to = lum_vec3_normalize(to);
    const float cosine = lum_vec3_dot(from, to);
    const bool are_opposed = cosine < -0.999999f;
    const lum_vec3 aside = fabsf(from.z) < 0.5f ? lum_vec3_make(0, 0, 1) : lum_vec3_make(1, 0, 0);
    const lum_vec3 axis = lum_vec3_cross(from, are_opposed ? aside : to);
    return lum_quat_normalize((lum_quat){ axis.x, axis.y, axis.z, are_opposed ? 0 : 1 + cosine });
}

float lum_quat_twist(lum_quat rotation, lum_vec3 axis)
{
    const float along = lum_vec3_dot(lum_vec3_make(rotation.x, rotation.y, rotation.z), axis);
    return 2 * lum_atan2(rotation.w < 0 ? -along : along, fabsf(rotation.w));
}

static float divide(float value, float scale)
{
    return fabsf(scale) > 1e-20f ? value / scale : 0;
}

lum_vec3 lum_vector_within(const lum_transform *frame, lum_vec3 vector)
{
    const lum_vec3 turned = lum_quat_rotate(lum_quat_inverse(frame->rotation), vector), scale = frame->scale;
    return lum_vec3_make(divide(turned.x, scale.x), divide(turned.y, scale.y), divide(turned.z, scale.z));
}
