/* Bounds, tangents, and the decomposition of a matrix. */
#include "drivers/model/geometry.h"

typedef struct texture_axes {
    lum_vec3 right, top;
} texture_axes;

lum_bounds lum_bounds_of_points(const lum_vec3 *points, size_t count)
{
    lum_bounds box = { points[0], points[0] };
    for (size_t i = 1; i < count; i++)
        box = lum_bounds_with(box, points[i]);
    return box;
}

lum_vec4 lum_tangent_from(lum_vec3 normal, lum_vec3 right, float handedness)
{
    const lum_vec3 t =
        lum_unit_or(lum_vec3_add_scaled(right, normal, -lum_vec3_dot(normal, right)), (lum_vec3){ 1, 0, 0 });
    return (lum_vec4){ t.x, t.y, t.z, handedness < 0 ? -1 : 1 };
}

/* Adds to each corner the directions in which the image's right and top lie. */
static void add_axes(const lum_vec3 *positions, const lum_vec2 *uvs, const uint32_t v[3], texture_axes *axes)
{
    const lum_vec3 a = lum_vec3_subtract(positions[v[1]], positions[v[0]]);
    const lum_vec3 b = lum_vec3_subtract(positions[v[2]], positions[v[0]]);
    const float au = uvs[v[1]].x - uvs[v[0]].x, av = uvs[v[0]].y - uvs[v[1]].y;
    const float bu = uvs[v[2]].x - uvs[v[0]].x, bv = uvs[v[0]].y - uvs[v[2]].y;
    const float sign = au * bv < bu * av ? -1 : 1;
    const lum_vec3 right = lum_vec3_subtract(lum_vec3_scale(a, bv * sign), lum_vec3_scale(b, av * sign));
    const lum_vec3 top = lum_vec3_subtract(lum_vec3_scale(b, au * sign), lum_vec3_scale(a, bu * sign));
    for (int k = 0; k < 3; k++)
        axes[v[k]] = (texture_axes){ lum_vec3_add(axes[v[k]].right, right), lum_vec3_add(axes[v[k]].top, top) };
}

bool lum_mesh_generate_tangents(lum_model_decoder *decoder, lum_mesh_data *mesh, const lum_vec2 *uvs)
{
    lum_vec4 *tangents = lum_decoder_keep(decoder, mesh->vertex_count, sizeof *tangents);
    texture_axes *axes = tangents ? lum_decoder_allocate(decoder, mesh->vertex_count, sizeof *axes) : NULL;
    bool going = axes;
    for (size_t i = 0; going && i < mesh->triangle_count; going = lum_decoder_proceeds_at(decoder, i++))
        add_axes(mesh->positions, uvs, mesh->indices + 3 * i, axes);
    for (size_t i = 0; going && i < mesh->vertex_count; going = lum_decoder_proceeds_at(decoder, i++)) {
        const lum_vec3 normal = mesh->normals[i];
        tangents[i] =
            lum_tangent_from(normal, axes[i].right, lum_vec3_dot(lum_vec3_cross(normal, axes[i].right), axes[i].top));
    }
    decoder->host->release(axes);
    mesh->tangents = tangents;
    return going;
}

/* Shepperd's method, which takes the quaternion's largest component first. The axes are the matrix's columns. */
static lum_quat rotation_of(lum_vec3 x, lum_vec3 y, lum_vec3 z)
{
    if (x.x + y.y + z.z > 0)
        return (lum_quat){ y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z };
    if (x.x > y.y && x.x > z.z)
        return (lum_quat){ 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y };
    if (y.y > z.z)
        return (lum_quat){ x.y + y.x, 1 + y.y - x.x - z.z, y.z + z.y, z.x - x.z };
    return (lum_quat){ z.x + x.z, y.z + z.y, 1 + z.z - x.x - y.y, x.y - y.x };
}

/* A matrix that mirrors gets three negative scales. An axis that is scaled to nothing follows from the other two. */
lum_transform lum_matrix_decompose(const float matrix[16])
{
    lum_vec3 axes[3];
    float scales[3];
    for (size_t i = 0; i < 3; i++)
        axes[i] = lum_vec3_make(matrix[4 * i], matrix[4 * i + 1], matrix[4 * i + 2]);
    const float sign = lum_vec3_dot(axes[0], lum_vec3_cross(axes[1], axes[2])) < 0 ? -1 : 1;
    for (int i = 0; i < 3; i++) {
        scales[i] = sign * lum_finite(lum_vec3_length(axes[i]), 0);
        axes[i] = lum_vec3_scale(lum_unit_or(axes[i], (lum_vec3){ 0, 0, 0 }), sign);
    }
    for (int i = 0; i < 3; i++)
        if (scales[i] == 0)
            axes[i] = lum_vec3_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]);
    return (lum_transform){ .position = { matrix[12], matrix[13], matrix[14] },
                            .rotation = lum_unit_quat(rotation_of(axes[0], axes[1], axes[2])),
                            .scale = { scales[0], scales[1], scales[2] } };
}
