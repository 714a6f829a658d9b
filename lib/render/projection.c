/* Builds projections from a basis, and frusta from projections. */
#include "render/projection.h"

lum_basis lum_basis_facing(lum_vec3 place, lum_vec3 back)
{
    back = lum_vec3_normalize(back);
    const lum_vec3 right = lum_vec3_normalize(
        lum_vec3_cross(fabsf(back.y) < 0.999f ? lum_vec3_make(0, 1, 0) : lum_vec3_make(0, 0, -1), back));
    return (lum_basis){ place, right, lum_vec3_cross(back, right), back };
}

lum_basis lum_basis_of(const lum_transform *pose)
{
    const lum_quat turn = lum_quat_normalize(pose->rotation);
    return (lum_basis){ pose->position, lum_quat_rotate(turn, lum_vec3_make(1, 0, 0)),
                        lum_quat_rotate(turn, lum_vec3_make(0, 1, 0)), lum_quat_rotate(turn, lum_vec3_make(0, 0, 1)) };
}

lum_vec4 lum_row_along(lum_vec3 axis, lum_vec3 origin, float scale, float bias)
{
    return lum_vec4_from(lum_vec3_scale(axis, scale), bias - lum_vec3_dot(axis, origin) * scale);
}

lum_projection lum_orthographic(const lum_basis *eye, float half_width, float half_height, float nearest,
                                float farthest)
{
    return (lum_projection){ { lum_row_along(eye->right, eye->place, 1 / half_width, 0),
                               lum_row_along(eye->up, eye->place, -1 / half_height, 0),
                               lum_row_along(eye->back, eye->place, 1 / (farthest - nearest),
                                             farthest / (farthest - nearest)),
                               { 0, 0, 0, 1 } } };
}

lum_projection lum_perspective(const lum_basis *eye, float across, float up, float nearest, float farthest)
{
    const float slope = nearest / (farthest - nearest);
    return (lum_projection){ { lum_row_along(eye->right, eye->place, 1 / across, 0),
                               lum_row_along(eye->up, eye->place, -1 / up, 0),
                               lum_row_along(eye->back, eye->place, slope, nearest * (1 + slope)),
                               lum_row_along(eye->back, eye->place, -1, 0) } };
}

lum_frustum lum_frustum_of(const lum_projection *to_clip)
{
    const lum_lanes x = lum_lanes_load(&to_clip->rows[0]), y = lum_lanes_load(&to_clip->rows[1]);
    const lum_lanes z = lum_lanes_load(&to_clip->rows[2]), w = lum_lanes_load(&to_clip->rows[3]);
    const lum_lanes sides[] = { w + x, w - x, w + y, w - y, w - z, z };
    lum_frustum frustum;
    for (size_t i = 0; i < LUM_COUNT_OF(sides); i++) {
        const float length = lum_vec3_length(lum_vec3_make(sides[i][0], sides[i][1], sides[i][2]));
        const lum_lanes plane = length > 0 ? sides[i] / length : (lum_lanes){ 0, 0, 0, INFINITY };
        memcpy(&frustum.planes[i], &plane, sizeof plane);
    }
    return frustum;
}

bool lum_frustum_touches(const lum_frustum *frustum, lum_sphere sphere)
{
    for (size_t i = 0; i < LUM_COUNT_OF(frustum->planes); i++)
        if (!(lum_row_apply(frustum->planes[i], sphere.center) >= -sphere.radius))
            return false;
    return sphere.radius >= 0;
}
