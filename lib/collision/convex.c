/* Support points and supporting faces. */
#include "collision/convex.h"

#include "collision/prism.h"

static const float face_tolerance = 0.001f;

lum_aabb lum_convex_bounds(const lum_convex *convex)
{
    if (convex->kind == LUM_CONVEX_PRISM)
        return lum_prism_bounds(convex);
    if (convex->kind != LUM_CONVEX_TRIANGLE)
        return lum_aabb_around(convex->pose.origin, lum_mat34_extent(&convex->pose, convex->half) + convex->radius);
    const lum_vec3a *corners = convex->corners;
    return lum_aabb_with_point(lum_aabb_with_point((lum_aabb){ corners[0], corners[0] }, corners[1]), corners[2]);
}

float lum_convex_inner_radius(const lum_convex *convex)
{
    const lum_vec3a half = convex->half;
    return convex->radius + (convex->hull ? convex->hull->inner_radius : lum_min(half[0], lum_min(half[1], half[2])));
}

lum_vec3a lum_farthest_of(const lum_vec3a *points, uint32_t count, lum_vec3a direction)
{
    uint32_t best = 0;
    float most = lum_dot(points[0], direction);
    for (uint32_t i = 1; i < count; i++) {
        const float distance = lum_dot(points[i], direction);
        best = distance > most ? i : best;
        most = lum_max(distance, most);
    }
    return points[best];
}

lum_vec3a lum_convex_support(const lum_convex *convex, lum_vec3a direction)
{
    if (convex->kind == LUM_CONVEX_TRIANGLE)
        return lum_farthest_of(convex->corners, 3, direction);
    if (convex->kind == LUM_CONVEX_PRISM)
        return lum_prism_support(convex, direction);
    const lum_vec3a local = lum_mat34_unrotate(&convex->pose, direction);
    return lum_mat34_point(&convex->pose,
                           convex->hull ? lum_farthest_of(convex->hull->vertices, convex->hull->vertex_count, local)
                                        : lum_copy_signs(convex->half, local));
}

float lum_convex_separation(const lum_convex *a, const lum_convex *b, lum_vec3a axis)
{
    return lum_dot(lum_convex_support(a, -axis) - lum_convex_support(b, axis), axis) - a->radius - b->radius;
}

/* A face that misses the support point is taken only if all do. */
static const lum_hull_face *face_of_hull(const lum_convex *convex, lum_vec3a direction)
{
    const lum_hull *hull = convex->hull;
    const lum_vec3a local = lum_mat34_unrotate(&convex->pose, direction);
    const lum_vec3a support = lum_farthest_of(hull->vertices, hull->vertex_count, local);
    const lum_hull_face *best = hull->faces;
    float most = -INFINITY;
    for (const lum_hull_face *face = hull->faces; face < hull->faces + hull->face_count; face++) {
        const bool misses = lum_dot(support, face->normal) < face->distance * (1 - face_tolerance);
        const float score = lum_dot(face->normal, local) - (misses ? 2.0f : 0.0f);
        best = score > most ? face : best;
        most = lum_max(score, most);
    }
    return best;
}

/* Returns the face's axis, and gives its side as 1 or -1. */
static int face_of_box(const lum_convex *box, lum_vec3a direction, float *side)
{
    const lum_vec3a local = lum_mat34_unrotate(&box->pose, direction);
    const int axis = lum_largest_axis(lum_floats_abs(local));
    *side = copysignf(1, local[axis]);
    return axis;
}

lum_vec3a lum_convex_face_normal(const lum_convex *convex, lum_vec3a direction)
{
    if (convex->kind == LUM_CONVEX_TRIANGLE)
        return lum_dot(convex->normal, direction) < 0 ? -convex->normal : convex->normal;
    if (convex->kind == LUM_CONVEX_PRISM)
        return lum_prism_face_normal(convex, direction);
    if (convex->hull)
        return lum_mat34_vector(&convex->pose, face_of_hull(convex, direction)->normal);
    float side;
    const int axis = face_of_box(convex, direction, &side);
    return convex->pose.axes[axis] * side;
}

static void get_box_face(const lum_convex *box, lum_vec3a direction, lum_face *face)
{
    float side;
    const int axis = face_of_box(box, direction, &side), second = (axis + 1) % 3, third = (axis + 2) % 3;
    face->normal = box->pose.axes[axis] * side;
    const lum_vec3a center = box->pose.origin + face->normal * box->half[axis];
    const lum_vec3a u = box->pose.axes[second] * box->half[second], v = box->pose.axes[third] * box->half[third] * side;
    face->count = 4;
    face->vertices[0] = center + u + v;
    face->vertices[1] = center - u + v;
    face->vertices[2] = center - u - v;
    face->vertices[3] = center + u - v;
}

static void get_hull_face(const lum_convex *convex, lum_vec3a direction, lum_face *face)
{
    const lum_hull *hull = convex->hull;
    const lum_hull_face *found = face_of_hull(convex, direction);
    face->normal = lum_mat34_vector(&convex->pose, found->normal);
    face->count = found->count;
    for (uint32_t i = 0; i < found->count; i++)
        face->vertices[i] = lum_mat34_point(&convex->pose, hull->vertices[hull->corners[found->first + i]]);
}

static void get_triangle_face(const lum_convex *triangle, lum_vec3a direction, lum_face *face)
{
    const bool is_back = lum_dot(triangle->normal, direction) < 0;
    face->normal = is_back ? -triangle->normal : triangle->normal;
    face->count = 3;
    for (int i = 0; i < 3; i++)
        face->vertices[i] = triangle->corners[is_back ? 2 - i : i];
}

void lum_convex_face(const lum_convex *convex, lum_vec3a direction, lum_face *face)
{
    switch (convex->kind) {
    case LUM_CONVEX_BOX:
        get_box_face(convex, direction, face);
        break;
    case LUM_CONVEX_HULL:
        get_hull_face(convex, direction, face);
        break;
    case LUM_CONVEX_TRIANGLE:
        get_triangle_face(convex, direction, face);
        break;
    case LUM_CONVEX_PRISM:
        lum_prism_face(convex, direction, face);
        break;
    default:
        face->normal = direction;
        face->count = convex->kind == LUM_CONVEX_CAPSULE ? 2 : 1;
        face->vertices[0] = convex->pose.origin + convex->pose.axes[1] * convex->half[1];
        face->vertices[1] = convex->pose.origin - convex->pose.axes[1] * convex->half[1];
    }
}
