/* The geometry of a model's nodes, as transforms. `locals` has one for each node, relative to its parent. Any thread.
 */
#pragma once

#include <lumina/media.h>

/* Makes each relative to the model. */
void lum_skeleton_to_model(const lum_model_data *model, lum_transform *locals);

/* One node relative to the model; with `locals` NULL, at rest. LUM_NO_INDEX is the model itself. */
lum_transform lum_skeleton_place(const lum_model_data *model, const lum_transform *locals, uint32_t node);

/* The shortest rotation from one direction to another, each of any length. */
lum_quat lum_quat_between(lum_vec3 from, lum_vec3 to);

/* The angle, from -pi to pi, of the part of a rotation that is about an axis of length 1. */
float lum_quat_twist(lum_quat rotation, lum_vec3 axis);

static inline float lum_vec3_angle(lum_vec3 a, lum_vec3 b)
{
    return lum_atan2(lum_vec3_length(lum_vec3_cross(a, b)), lum_vec3_dot(a, b));
}

/* `rotation` as it is within `frame`. */
static inline lum_quat lum_quat_within(lum_quat frame, lum_quat rotation)
{
    return lum_quat_multiply(lum_quat_inverse(frame), rotation);
}

/* A turn that is given in the axes of `frame`, in the axes that `frame` is itself given in. */
static inline lum_quat lum_quat_conjugate_by(lum_quat frame, lum_quat turn)
{
    return lum_quat_multiply(lum_quat_multiply(frame, turn), lum_quat_inverse(frame));
}

/* These undo a transform. Along an axis whose scale is zero they give zero. */
lum_vec3 lum_vector_within(const lum_transform *frame, lum_vec3 vector);

static inline lum_vec3 lum_point_within(const lum_transform *frame, lum_vec3 point)
{
    return lum_vector_within(frame, lum_vec3_subtract(point, frame->position));
}

/* This does not undo one: it is lum_transform_point for what has no place. */
static inline lum_vec3 lum_transform_vector(const lum_transform *frame, lum_vec3 vector)
{
    return lum_quat_rotate(frame->rotation, lum_vec3_multiply(frame->scale, vector));
}

static inline lum_vec3 lum_vec3_abs(lum_vec3 v)
{
    return lum_vec3_make(fabsf(v.x), fabsf(v.y), fabsf(v.z));
}

static inline float lum_vec3_largest(lum_vec3 v)
{
    return lum_max(lum_max(fabsf(v.x), fabsf(v.y)), fabsf(v.z));
}
