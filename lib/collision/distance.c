/* Measures two convex shapes: by formula where there is one, and otherwise by the driver's GJK and EPA. */
#include "collision/distance.h"

#include "collision/polygon.h"
#include "collision/prism.h"

static const float box_rounding = 0.005f;

/* The driver's axis is replaced by a triangle's normal if that is better by this much. */
static const float axis_tolerance = 1e-4f;

/* The driver works relative to `origin`, where floats are finest. */
typedef struct shifted_core {
    const lum_convex *convex;
    lum_vec3a origin;
} shifted_core;

const lum_collision_driver *lum_collision_driver_load(void)
{
    static lum_driver bullet = LUM_DRIVER("bullet", lum_collision_driver, LUM_COLLISION_DRIVER_VERSION);
    return lum_driver_load(&bullet);
}

static lum_vec3a clamp_to(lum_vec3a point, lum_vec3a half)
{
    return lum_floats_max(lum_floats_min(point, half), -half);
}

/* `b` is a sphere, a capsule or a box. */
static lum_proximity measure_sphere(const lum_convex *sphere, const lum_convex *b)
{
    const lum_vec3a center = lum_mat34_unrotate(&b->pose, sphere->pose.origin - b->pose.origin);
    lum_vec3a normal = center - clamp_to(center, b->half);
    float distance = lum_length(normal);
    if (distance > 1e-9f) {
        normal /= distance;
    } else {
        const lum_vec3a heights = lum_floats_abs(center) - b->half;
        const int axis = b->kind == LUM_CONVEX_SPHERE ? 1 : lum_largest_axis(heights);
        normal = (lum_vec3a){ 0 };
        normal[axis] = copysignf(1, center[axis]);
        distance = heights[axis];
    }
    normal = lum_mat34_vector(&b->pose, normal);
    distance -= b->radius;
    return (lum_proximity){ sphere->pose.origin - normal * distance, normal, distance - sphere->radius };
}

/* If the nearest point of `a` is over a face of `b`, and `a` is outside or only shallowly in, that face has the answer.
 */
static bool measure_over_face(const lum_convex *a, const lum_convex *b, lum_proximity *result)
{
    lum_vec3a outward = a->pose.origin - b->corners[0];
    if (b->kind == LUM_CONVEX_BOX) {
        const lum_vec3a center = lum_mat34_unrotate(&b->pose, a->pose.origin - b->pose.origin);
        const int axis = lum_largest_axis(lum_floats_abs(center) - b->half);
        outward = b->pose.axes[axis] * copysignf(1, center[axis]);
    } else if (b->kind == LUM_CONVEX_PRISM) {
        outward = lum_prism_normal_toward(b, a->pose.origin);
    }
    lum_face face;
    lum_convex_face(b, outward, &face);
    const lum_vec3a nearest = lum_convex_support(a, -face.normal);
    const float height = lum_dot(nearest - face.vertices[0], face.normal);
    for (uint32_t i = 0, last = face.count - 1; i < face.count; last = i++)
        if (lum_dot(lum_cross(face.vertices[i] - face.vertices[last], nearest - face.vertices[last]), face.normal) < 0)
            return false;
    *result =
        (lum_proximity){ nearest - face.normal * (height - b->radius), face.normal, height - a->radius - b->radius };
    return height >= 0;
}

static lum_convex rounded(const lum_convex *convex)
{
    lum_convex result = *convex;
    if (convex->kind == LUM_CONVEX_BOX) {
        const float rounding = lum_min(box_rounding, lum_convex_inner_radius(convex) / 10);
        result.half -= rounding;
        result.radius += rounding;
    }
    return result;
}

/* The part of another shape that can be nearest to this one is within this of the point that is nearest to its centre.
 */
static float crop_reach(const lum_convex *convex)
{
    const lum_vec3a half = convex->kind == LUM_CONVEX_PRISM ? lum_aabb_half(lum_prism_bounds(convex)) : convex->half;
    return 2 * (lum_length(half) + convex->radius) + 0.5f;
}

/* Floats cannot give a good normal against a floor of 100 metres, so a box is first cut down to the part that can be
 * nearest. */
static lum_convex cropped(const lum_convex *box, const lum_convex *other)
{
    lum_convex result = *box;
    if (box->kind != LUM_CONVEX_BOX)
        return result;
    const float reach = crop_reach(other);
    const lum_vec3a nearest =
        clamp_to(lum_mat34_unrotate(&box->pose, other->pose.origin - box->pose.origin), box->half);
    const lum_aabb part = { clamp_to(nearest - reach, box->half), clamp_to(nearest + reach, box->half) };
    result.pose.origin = lum_mat34_point(&box->pose, lum_aabb_center(part));
    result.half = lum_aabb_half(part);
    return result;
}

static lum_vec3 support_of(const void *data, lum_vec3 direction)
{
    const shifted_core *core = data;
    return lum_vec3_from(lum_convex_support(core->convex, lum_vec3a_from(direction)) - core->origin);
}

static bool ask_driver(const lum_convex *a, const lum_support_shape *b, lum_proximity *result)
{
    const lum_vec3a origin = a->pose.origin;
    lum_closest_points found;
    if (!lum_collision_driver_load()->closest_points(
            &(lum_support_shape){ support_of, &(shifted_core){ a, origin }, a->radius }, b, &found))
        return false;
    *result = (lum_proximity){ lum_vec3a_from(found.point) + origin, lum_vec3a_from(found.normal), found.distance };
    return isfinite(lum_dot(result->point, result->normal) + result->distance);
}

static bool measure_solids(const lum_convex *a, const lum_convex *b, lum_proximity *result)
{
    const lum_convex first = cropped(a, b), second = cropped(b, a);
    return ask_driver(&first,
                      &(lum_support_shape){ support_of, &(shifted_core){ &second, first.pose.origin }, second.radius },
                      result);
}

static lum_vec3a nearest_on_triangle(const lum_convex *triangle, lum_vec3a point)
{
    const lum_vec3a *corners = triangle->corners;
    lum_vec3a nearest = point - triangle->normal * lum_dot(point - corners[0], triangle->normal);
    float least = INFINITY;
    for (int i = 0, last = 2; i < 3; last = i++) {
        const lum_vec3a edge = corners[i] - corners[last], offset = point - corners[last];
        const lum_vec3a way = edge * lum_clamp(lum_dot(offset, edge) / lum_dot(edge, edge), 0, 1) - offset;
        if (lum_dot(lum_cross(edge, offset), triangle->normal) < 0 && lum_dot(way, way) < least) {
            least = lum_dot(way, way);
            nearest = point + way;
        }
    }
    return nearest;
}

/* The same cut as a box gets, relative to the other's centre. */
static void crop_triangle(const lum_convex *triangle, const lum_convex *other, lum_polygon *part)
{
    const lum_vec3a nearest = nearest_on_triangle(triangle, other->pose.origin) - other->pose.origin;
    const float reach = crop_reach(other);
    part->count = 3;
    for (int i = 0; i < 3; i++)
        part->vertices[i] = triangle->corners[i] - other->pose.origin;
    lum_vec3a inward = lum_perpendicular(triangle->normal);
    for (int i = 0; i < 4 && part->count; i++, inward = lum_cross(triangle->normal, inward))
        lum_polygon_clip(part, nearest - inward * reach, inward);
    if (!part->count)
        part->vertices[part->count++] = nearest;
}

static lum_vec3 support_of_polygon(const void *data, lum_vec3 direction)
{
    const lum_polygon *polygon = data;
    return lum_vec3_from(lum_farthest_of(polygon->vertices, polygon->count, lum_vec3a_from(direction)));
}

static float separation_from(const lum_convex *a, const lum_polygon *part, lum_vec3a axis)
{
    const lum_vec3a lowest = lum_convex_support(a, -axis) - a->pose.origin;
    return lum_dot(lowest - lum_farthest_of(part->vertices, part->count, axis), axis) - a->radius;
}

/* EPA often fails where a flat shape overlaps a triangle, so its axis must do as well as the triangle's own normal. */
static lum_proximity measure_triangle(const lum_convex *a, const lum_convex *triangle)
{
    lum_polygon part;
    crop_triangle(triangle, a, &part);
    const lum_vec3a normal = lum_convex_face_normal(triangle, a->pose.origin - triangle->corners[0]);
    const float height = separation_from(a, &part, normal);
    lum_proximity found;
    if (ask_driver(a, &(lum_support_shape){ support_of_polygon, &part, 0 }, &found) &&
        separation_from(a, &part, found.normal) > height - axis_tolerance && found.distance > height - axis_tolerance)
        return found;
    return (lum_proximity){ nearest_on_triangle(triangle, lum_convex_support(a, -normal)), normal, height };
}

bool lum_convex_distance(const lum_convex *a, const lum_convex *b, lum_proximity *result)
{
    if (a->kind == LUM_CONVEX_SPHERE && b->kind <= LUM_CONVEX_BOX) {
        *result = measure_sphere(a, b);
        return true;
    }
    if (b->kind == LUM_CONVEX_SPHERE && a->kind <= LUM_CONVEX_BOX) {
        const lum_proximity reverse = measure_sphere(b, a);
        *result =
            (lum_proximity){ reverse.point + reverse.normal * reverse.distance, -reverse.normal, reverse.distance };
        return true;
    }
    const lum_convex first = rounded(a);
    if (lum_convex_has_faces(b) && !b->hull && measure_over_face(&first, b, result))
        return true;
    if (b->kind == LUM_CONVEX_TRIANGLE) {
        *result = measure_triangle(&first, b);
        return true;
    }
    const lum_convex second = rounded(b);
    return measure_solids(&first, &second, result);
}
