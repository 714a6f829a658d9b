/* Support points and faces of a prism. */
#include "collision/prism.h"

static int edge_count(const lum_convex *prism)
{
    return lum_dot(prism->half_edges[2], prism->half_edges[2]) > 0 ? 3 : 2;
}

static lum_vec3a toward(lum_vec3a half, lum_vec3a direction)
{
    return lum_dot(half, direction) < 0 ? -half : half;
}

static lum_vec3a support_from_center(const lum_convex *prism, lum_vec3a direction)
{
    const lum_vec3a *edges = prism->half_edges;
    return toward(edges[0], direction) + toward(edges[1], direction) + toward(edges[2], direction) +
           toward(prism->half_axis, direction);
}

lum_vec3a lum_prism_support(const lum_convex *prism, lum_vec3a direction)
{
    return prism->center + support_from_center(prism, direction);
}

lum_aabb lum_prism_bounds(const lum_convex *prism)
{
    const lum_vec3a *edges = prism->half_edges;
    return lum_aabb_around(prism->center, lum_floats_abs(edges[0]) + lum_floats_abs(edges[1]) +
                                              lum_floats_abs(edges[2]) + lum_floats_abs(prism->half_axis));
}

static lum_vec3a slab_normal(const lum_convex *prism, int slab)
{
    return lum_normalize(slab ? lum_cross(prism->half_edges[slab - 1], prism->half_axis) : prism->half_axis);
}

int lum_prism_slabs(const lum_convex *prism, lum_slab slabs[LUM_PRISM_SLABS])
{
    const int count = edge_count(prism) + 1;
    for (int i = 0; i < count; i++) {
        const lum_vec3a normal = slab_normal(prism, i);
        slabs[i] = (lum_slab){ normal, lum_dot(support_from_center(prism, normal), normal) };
    }
    return count;
}

lum_vec3a lum_prism_normal_toward(const lum_convex *prism, lum_vec3a point)
{
    const lum_vec3a offset = point - prism->center;
    lum_slab slabs[LUM_PRISM_SLABS];
    const lum_slab *end = slabs + lum_prism_slabs(prism, slabs), *best = slabs;
    for (const lum_slab *slab = slabs + 1; slab < end; slab++)
        if (fabsf(lum_dot(offset, slab->normal)) - slab->half > fabsf(lum_dot(offset, best->normal)) - best->half)
            best = slab;
    return toward(best->normal, offset);
}

/* Returns the slab of the supporting face, and gives that face's normal. */
static int find_face(const lum_convex *prism, lum_vec3a direction, lum_vec3a *normal)
{
    int best = 0;
    *normal = toward(slab_normal(prism, 0), direction);
    for (int i = 1; i <= edge_count(prism); i++) {
        const lum_vec3a own = toward(slab_normal(prism, i), direction);
        if (lum_dot(own, direction) > lum_dot(*normal, direction)) {
            *normal = own;
            best = i;
        }
    }
    return best;
}

lum_vec3a lum_prism_face_normal(const lum_convex *prism, lum_vec3a direction)
{
    lum_vec3a normal;
    find_face(prism, direction, &normal);
    return normal;
}

/* Walks along each of a face's half edges twice, and then back along each. */
static void trace(lum_face *face, lum_vec3a center, const lum_vec3a *edges, int count)
{
    const bool is_clockwise = lum_dot(lum_cross(edges[0], edges[1]), face->normal) < 0;
    lum_vec3a corner = { 0 };
    for (int i = 0; i < count; i++)
        corner -= edges[i];
    face->count = 2 * (uint32_t)count;
    for (int i = 0; i < count; i++) {
        face->vertices[i] = center + corner;
        face->vertices[count + i] = center - corner;
        corner += 2 * edges[is_clockwise ? count - 1 - i : i];
    }
}

void lum_prism_face(const lum_convex *prism, lum_vec3a direction, lum_face *face)
{
    const int slab = find_face(prism, direction, &face->normal);
    if (!slab) {
        trace(face, prism->center + toward(prism->half_axis, face->normal), prism->half_edges, edge_count(prism));
        return;
    }
    const lum_vec3a center = prism->center + toward(prism->half_edges[slab % 3], face->normal) +
                             toward(prism->half_edges[(slab + 1) % 3], face->normal);
    trace(face, center, (const lum_vec3a[]){ prism->half_edges[slab - 1], prism->half_axis }, 2);
}
