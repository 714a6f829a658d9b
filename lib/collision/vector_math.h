/* Vectors and matrices that fit SIMD registers, and so take C's arithmetic operators. */
#pragma once

#include "spatial/simd.h"

#include <lumina/math.h>

/* The fourth lane has no meaning. */
typedef lum_floats lum_vec3a;

/* A linear map, as the images of the three axes, and then a translation. */
typedef struct lum_mat34 {
    lum_vec3a axes[3], origin;
} lum_mat34;

static inline lum_vec3a lum_vec3a_from(lum_vec3 v)
{
    return (lum_vec3a){ v.x, v.y, v.z };
}

static inline lum_vec3 lum_vec3_from(lum_vec3a v)
{
    return (lum_vec3){ v[0], v[1], v[2] };
}

static inline lum_vec3a lum_yzx(lum_vec3a v)
{
    return (lum_vec3a){ v[1], v[2], v[0], v[3] };
}

static inline lum_vec3a lum_zxy(lum_vec3a v)
{
    return (lum_vec3a){ v[2], v[0], v[1], v[3] };
}

static inline float lum_sum(lum_vec3a v)
{
    return v[0] + v[1] + v[2];
}

static inline int lum_largest_axis(lum_vec3a v)
{
    const int axis = v[1] > v[0];
    return v[2] > v[axis] ? 2 : axis;
}

static inline float lum_dot(lum_vec3a a, lum_vec3a b)
{
    return lum_sum(a * b);
}

static inline lum_vec3a lum_cross(lum_vec3a a, lum_vec3a b)
{
    return lum_yzx(a * lum_yzx(b) - lum_yzx(a) * b);
}

static inline float lum_length(lum_vec3a v)
{
    return lum_floats_sqrt(lum_floats_all(lum_dot(v, v)))[0];
}

/* The zero vector stays zero. */
static inline lum_vec3a lum_normalize(lum_vec3a v)
{
    const float length = lum_length(v);
    return v * (length > 0 ? 1 / length : 0);
}

/* `magnitude`, which is not negative, with the signs of `signs`. */
static inline lum_vec3a lum_copy_signs(lum_vec3a magnitude, lum_vec3a signs)
{
    return (lum_vec3a)((lum_ints)magnitude | ((lum_ints)signs & INT32_MIN));
}

/* Both have length 1. */
static inline lum_vec3a lum_perpendicular(lum_vec3a v)
{
    return lum_normalize(fabsf(v[0]) > 0.6f ? (lum_vec3a){ v[1], -v[0], 0 } : (lum_vec3a){ 0, v[2], -v[1] });
}

/* Turns about the world's axes, by an axis times an angle. For small angles it uses the series of tan(x) / x. */
static inline lum_quat lum_rotation_advance(lum_quat rotation, lum_vec3a turn)
{
    const float square = lum_dot(turn, turn) / 4;
    float scale = 0.5f + square * (1.0f / 6 + square / 15), w = 1;
    if (square > 1.0f / 16) {
        const float half_angle = sqrtf(square);
        scale = lum_sin(half_angle) / (2 * half_angle);
        w = lum_cos(half_angle);
    }
    const lum_vec3a part = turn * scale;
    return lum_quat_normalize(lum_quat_multiply((lum_quat){ part[0], part[1], part[2], w }, rotation));
}

/* The shortest turn that takes one to the other. Both have length 1. */
static inline lum_vec3a lum_rotation_between(lum_quat from, lum_quat to)
{
    const lum_quat turn = lum_quat_multiply(to, (lum_quat){ -from.x, -from.y, -from.z, from.w });
    const lum_vec3a axis = { turn.x, turn.y, turn.z };
    const float sine = lum_length(axis);
    return axis * copysignf(sine < 0.01f ? 2 : 2 * lum_atan2(sine, fabsf(turn.w)) / sine, turn.w);
}

/* The rotation has length 1. */
static inline lum_mat34 lum_mat34_make(lum_vec3a origin, lum_quat q)
{
    const float xx = 2 * q.x * q.x, yy = 2 * q.y * q.y, zz = 2 * q.z * q.z;
    const float xy = 2 * q.x * q.y, xz = 2 * q.x * q.z, yz = 2 * q.y * q.z;
    const float wx = 2 * q.w * q.x, wy = 2 * q.w * q.y, wz = 2 * q.w * q.z;
    return (lum_mat34){
        { { 1 - yy - zz, xy + wz, xz - wy }, { xy - wz, 1 - xx - zz, yz + wx }, { xz + wy, yz - wx, 1 - xx - yy } },
        origin
    };
}

static inline lum_vec3a lum_mat34_vector(const lum_mat34 *m, lum_vec3a v)
{
    return m->axes[0] * v[0] + m->axes[1] * v[1] + m->axes[2] * v[2];
}

static inline lum_vec3a lum_mat34_point(const lum_mat34 *m, lum_vec3a point)
{
    return lum_mat34_vector(m, point) + m->origin;
}

/* By the transpose, which is the inverse of a rotation. */
static inline lum_vec3a lum_mat34_unrotate(const lum_mat34 *m, lum_vec3a v)
{
    return (lum_vec3a){ lum_dot(m->axes[0], v), lum_dot(m->axes[1], v), lum_dot(m->axes[2], v) };
}

/* The half extents of the bounds of a box with half extents `half`. */
static inline lum_vec3a lum_mat34_extent(const lum_mat34 *m, lum_vec3a half)
{
    return lum_floats_abs(m->axes[0]) * half[0] + lum_floats_abs(m->axes[1]) * half[1] +
           lum_floats_abs(m->axes[2]) * half[2];
}

/* Applies `inner` and then `outer`. */
static inline lum_mat34 lum_mat34_combine(const lum_mat34 *outer, const lum_mat34 *inner)
{
    return (lum_mat34){ { lum_mat34_vector(outer, inner->axes[0]), lum_mat34_vector(outer, inner->axes[1]),
                          lum_mat34_vector(outer, inner->axes[2]) },
                        lum_mat34_point(outer, inner->origin) };
}

/* Of any matrix that is not singular. */
static inline lum_mat34 lum_mat34_inverse(const lum_mat34 *m)
{
    const lum_vec3a x = lum_cross(m->axes[1], m->axes[2]), y = lum_cross(m->axes[2], m->axes[0]),
                    z = lum_cross(m->axes[0], m->axes[1]);
    const float scale = 1 / lum_dot(m->axes[0], x);
    lum_mat34 inverse = { 0 };
    for (int i = 0; i < 3; i++)
        inverse.axes[i] = (lum_vec3a){ x[i], y[i], z[i] } * scale;
    inverse.origin = -lum_mat34_vector(&inverse, m->origin);
    return inverse;
}
