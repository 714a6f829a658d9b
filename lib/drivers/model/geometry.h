/* Computes what a file may leave out of a mesh: bounds, normals and tangents. */
#pragma once

#include "drivers/model/decoder.h"

static inline lum_vec3 lum_unit_or(lum_vec3 v, lum_vec3 otherwise)
{
    const float length = lum_vec3_length(v);
    return isnormal(length) ? lum_vec3_scale(v, 1 / length) : otherwise;
}

/* A direction of no length becomes +Y. */
static inline lum_vec3 lum_unit_normal(lum_vec3 v)
{
    return lum_unit_or(v, (lum_vec3){ 0, 1, 0 });
}

/* As long as twice the triangle's area. */
static inline lum_vec3 lum_triangle_normal(lum_vec3 a, lum_vec3 b, lum_vec3 c)
{
    return lum_vec3_cross(lum_vec3_subtract(b, a), lum_vec3_subtract(c, a));
}

static inline lum_quat lum_unit_quat(lum_quat q)
{
    const float length = sqrtf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return isnormal(length) ? (lum_quat){ q.x / length, q.y / length, q.z / length, q.w / length } : LUM_QUAT_IDENTITY;
}

static inline lum_bounds lum_bounds_with(lum_bounds box, lum_vec3 p)
{
    return (lum_bounds){ { lum_min(box.min.x, p.x), lum_min(box.min.y, p.y), lum_min(box.min.z, p.z) },
                         { lum_max(box.max.x, p.x), lum_max(box.max.y, p.y), lum_max(box.max.z, p.z) } };
}

/* There is at least one point. */
lum_bounds lum_bounds_of_points(const lum_vec3 *points, size_t count);

/* Of length 1, and at a right angle to the normal. */
lum_vec4 lum_tangent_from(lum_vec3 normal, lum_vec3 right, float handedness);

/* Sets the mesh's tangents from its triangles, its normals, and the texture coordinates of its normal map. */
bool lum_mesh_generate_tangents(lum_model_decoder *decoder, lum_mesh_data *mesh, const lum_vec2 *uvs);

/* The rotation, scale and translation of a matrix with no shear, given column after column. */
lum_transform lum_matrix_decompose(const float matrix[16]);
