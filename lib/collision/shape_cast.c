/* Casts by conservative advancement: the closest points give a plane that separates the two shapes, so the probe can
 * safely go as far as that plane, where it measures again. Rays against boxes, triangles and prisms have
 * formulas.
 *
 * All of it is worked out relative to where the probe starts, since floats are finest near zero. */
#include "collision/shape_cast.h"

#include "collision/prism.h"

enum {
    MAX_ADVANCES = 32
};

static const float tolerance = 1e-4f;

typedef struct cast_search {
    lum_shape_cast cast;
    lum_shape_hit first;
    bool has_hit;
    const lum_solid_grid *grid; /* only for a ray that starts in one of its solid cells */
    const lum_mat34 *pose;
} cast_search;

typedef struct overlap_search {
    lum_convex probe;
    lum_proximity deepest;
} overlap_search;

static bool is_ray(const lum_shape_cast *cast)
{
    return cast->probe.kind == LUM_CONVEX_SPHERE && cast->probe.radius == 0;
}

/* What only grazes is no hit, or nothing could slide along a floor. */
static bool advance(const lum_shape_cast *cast, const lum_convex *piece, lum_shape_hit *hit)
{
    const float least_start = is_ray(cast) ? -tolerance : -INFINITY;
    lum_convex probe = cast->probe;
    float fraction = 0;
    for (int round = 0; fraction <= 1; round++) {
        lum_proximity closest;
        probe.pose.origin = cast->way * fraction;
        if (!lum_convex_distance(&probe, piece, &closest))
            return false;
        const float closing = -lum_dot(cast->way, closest.normal), left = closest.distance - cast->gap;
        if (!round && (closing <= 1e-6f || closest.distance < least_start))
            return false;
        if (left < tolerance || round == MAX_ADVANCES) {
            const float overshoot = round && closing > 0 ? lum_min(left, 0) / closing : 0;
            *hit = (lum_shape_hit){ closest.point, closest.normal, lum_max(fraction + overshoot, 0) };
            return closing > 1e-3f * lum_length(cast->way) || closest.distance < cast->gap / 2;
        }
        if (closing <= 0)
            return false;
        fraction += left / closing;
    }
    return false;
}

static bool pierce_box(lum_vec3a way, const lum_convex *box, lum_shape_hit *hit)
{
    const lum_vec3a from = lum_mat34_unrotate(&box->pose, -box->pose.origin);
    const lum_vec3a along = lum_mat34_unrotate(&box->pose, way);
    const lum_vec3a steps = lum_floats_max(lum_floats_abs(along), lum_floats_all(1e-20f));
    const lum_vec3a ahead = -from * lum_copy_signs(lum_floats_all(1), along);
    const int axis = lum_largest_axis((ahead - box->half - tolerance) / steps);
    const float height = ahead[axis] - box->half[axis], fraction = lum_max(height / steps[axis], 0);
    const lum_vec3a outside = lum_floats_abs(from + along * fraction) - box->half;
    *hit = (lum_shape_hit){ way * fraction, box->pose.axes[axis] * -copysignf(1, along[axis]), fraction };
    return height > -tolerance && lum_max(outside[(axis + 1) % 3], outside[(axis + 2) % 3]) < tolerance;
}

/* Its edges are widened a little, so that no ray passes between two triangles. */
static bool pierce_triangle(lum_vec3a way, const lum_convex *triangle, lum_shape_hit *hit)
{
    const lum_vec3a *corners = triangle->corners;
    const float closing = lum_dot(way, triangle->normal), fraction = lum_dot(corners[0], triangle->normal) / closing;
    if (!(fraction > 0 && fraction <= 1))
        return false;
    *hit = (lum_shape_hit){ way * fraction, closing < 0 ? triangle->normal : -triangle->normal, fraction };
    for (int i = 0, last = 2; i < 3; last = i++) {
        const lum_vec3a edge = corners[i] - corners[last];
        if (lum_dot(lum_cross(edge, hit->point - corners[last]), triangle->normal) < -tolerance * lum_length(edge))
            return false;
    }
    return true;
}

/* As pierce_box: the ray enters by the face that it crosses last. */
static bool pierce_prism(lum_vec3a way, const lum_convex *prism, lum_shape_hit *hit)
{
    lum_slab slabs[LUM_PRISM_SLABS];
    const int count = lum_prism_slabs(prism, slabs);
    float latest = -INFINITY, height = -INFINITY;
    *hit = (lum_shape_hit){ 0 };
    for (const lum_slab *slab = slabs; slab < slabs + count; slab++) {
        const lum_vec3a normal = slab->normal * -copysignf(1, lum_dot(way, slab->normal));
        const float step = lum_max(-lum_dot(way, normal), 1e-20f), above = -lum_dot(prism->center, normal) - slab->half;
        if ((above - tolerance) / step > latest) {
            latest = (above - tolerance) / step;
            height = above;
            *hit = (lum_shape_hit){ way * lum_max(above / step, 0), normal, lum_max(above / step, 0) };
        }
    }
    for (const lum_slab *slab = slabs; slab < slabs + count; slab++)
        if (!(fabsf(lum_dot(hit->point - prism->center, slab->normal)) < slab->half + tolerance) &&
            fabsf(lum_dot(slab->normal, hit->normal)) < 0.99999f)
            return false;
    return height > -tolerance;
}

static bool find_hit(const lum_shape_cast *cast, const lum_convex *piece, lum_shape_hit *hit)
{
    if (is_ray(cast) && piece->kind == LUM_CONVEX_BOX)
        return pierce_box(cast->way, piece, hit);
    if (is_ray(cast) && piece->kind == LUM_CONVEX_TRIANGLE)
        return pierce_triangle(cast->way, piece, hit);
    if (is_ray(cast) && piece->kind == LUM_CONVEX_PRISM)
        return pierce_prism(cast->way, piece, hit);
    return advance(cast, piece, hit);
}

/* How a grid's cells have been merged must not show, so a ray hits nothing until it has left them. */
static bool is_internal(const cast_search *self, const lum_shape_hit *hit)
{
    return self->grid &&
           lum_solid_grid_contains(self->grid, self->pose,
                                   hit->point - lum_normalize(self->cast.way) * (self->grid->least_side / 100));
}

static void cast_at_piece(void *data, const lum_convex *piece)
{
    cast_search *self = data;
    lum_shape_hit hit;
    if (find_hit(&self->cast, piece, &hit) && hit.fraction <= self->first.fraction && !is_internal(self, &hit)) {
        self->first = hit;
        self->has_hit = true;
    }
}

lum_aabb_cast lum_shape_cast_bounds(const lum_shape_cast *cast)
{
    const lum_convex *probe = &cast->probe;
    return lum_aabb_cast_make(probe->pose.origin, cast->way,
                              lum_mat34_extent(&probe->pose, probe->half) + probe->radius + cast->gap);
}

bool lum_geometry_cast(const lum_geometry *geometry, const lum_mat34 *pose, const lum_shape_cast *cast,
                       lum_shape_hit *hit)
{
    lum_mat34 relative = *pose;
    relative.origin -= cast->probe.pose.origin;
    cast_search self = { *cast, { .fraction = 1 }, .pose = &relative };
    if (geometry->grid && is_ray(cast) && lum_solid_grid_contains(geometry->grid, &relative, (lum_vec3a){ 0 }))
        self.grid = geometry->grid;
    self.cast.probe.pose.origin = (lum_vec3a){ 0 };
    const lum_aabb_cast bounds = lum_shape_cast_bounds(&self.cast);
    lum_geometry_visit(geometry, &relative, &bounds, &self.first.fraction, cast_at_piece, &self);
    *hit = self.first;
    hit->point += cast->probe.pose.origin;
    return self.has_hit;
}

static void overlap_piece(void *data, const lum_convex *piece)
{
    overlap_search *self = data;
    lum_proximity closest;
    if (lum_convex_distance(&self->probe, piece, &closest) && closest.distance < self->deepest.distance)
        self->deepest = closest;
}

bool lum_geometry_overlap(const lum_geometry *geometry, const lum_mat34 *pose, const lum_convex *probe,
                          lum_proximity *deepest)
{
    overlap_search self = { .probe = *probe };
    lum_mat34 relative = *pose;
    relative.origin -= probe->pose.origin;
    self.probe.pose.origin = (lum_vec3a){ 0 };
    const lum_aabb_cast bounds = lum_aabb_cast_at_rest(lum_convex_bounds(&self.probe));
    lum_geometry_visit(geometry, &relative, &bounds, &(float){ 1 }, overlap_piece, &self);
    *deepest = self.deepest;
    deepest->point += probe->pose.origin;
    return deepest->distance < 0;
}
