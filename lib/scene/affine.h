/* Matrices, for poses that a lum_transform cannot hold, since it cannot shear. */
#pragma once

#include "base/compiler.h"

#include <lumina/math.h>

#include <string.h>

typedef float lum_lanes __attribute__((vector_size(16)));

/* The top three rows of a matrix whose last is (0 0 0 1). */
typedef struct lum_affine {
    lum_vec4 rows[3];
} lum_affine;

static inline lum_lanes lum_lanes_load(const void *floats)
{
    lum_lanes lanes;
    memcpy(&lanes, floats, sizeof lanes);
    return lanes;
}

static inline float lum_row_apply(lum_vec4 row, lum_vec3 point)
{
    return row.x * point.x + row.y * point.y + row.z * point.z + row.w;
}

/* The rotation may have any length but zero, as one between two others has. */
static LUM_INLINE lum_affine lum_affine_from(const lum_transform *pose)
{
    const lum_quat q = pose->rotation;
    const lum_vec3 s = pose->scale, p = pose->position;
    const float k = 2 / (q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w + 1e-30f);
    const float xx = k * q.x * q.x, yy = k * q.y * q.y, zz = k * q.z * q.z;
    const float xy = k * q.x * q.y, xz = k * q.x * q.z, yz = k * q.y * q.z;
    const float wx = k * q.w * q.x, wy = k * q.w * q.y, wz = k * q.w * q.z;
    return (lum_affine){ { { (1 - yy - zz) * s.x, (xy - wz) * s.y, (xz + wy) * s.z, p.x },
                           { (xy + wz) * s.x, (1 - xx - zz) * s.y, (yz - wx) * s.z, p.y },
                           { (xz - wy) * s.x, (yz + wx) * s.y, (1 - xx - yy) * s.z, p.z } } };
}

static inline lum_vec3 lum_affine_point(const lum_affine *m, lum_vec3 point)
{
    return lum_vec3_make(lum_row_apply(m->rows[0], point), lum_row_apply(m->rows[1], point),
                         lum_row_apply(m->rows[2], point));
}

/* Applies `inner` and then `outer`. */
static inline lum_affine lum_affine_combine(const lum_affine *outer, const lum_affine *inner)
{
    lum_affine result;
    for (int i = 0; i < 3; i++) {
        const lum_vec4 row = outer->rows[i];
        const lum_lanes sum = row.x * lum_lanes_load(&inner->rows[0]) + row.y * lum_lanes_load(&inner->rows[1]) +
                              row.z * lum_lanes_load(&inner->rows[2]) + (lum_lanes){ 0, 0, 0, row.w };
        memcpy(&result.rows[i], &sum, sizeof sum);
    }
    return result;
}

static inline lum_vec3 lum_row_axes(lum_vec4 row)
{
    return lum_vec3_make(row.x, row.y, row.z);
}

static inline bool lum_affine_mirrors(const lum_affine *m)
{
    return lum_vec3_dot(lum_row_axes(m->rows[0]), lum_vec3_cross(lum_row_axes(m->rows[1]), lum_row_axes(m->rows[2]))) <
           0;
}
