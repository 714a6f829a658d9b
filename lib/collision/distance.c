/* Measures two convex shapes: by formula where there is one, and otherwise by the driver's GJK and EPA. */
#include "collision/distance.h"

static const float box_rounding = 0.005f;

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

/* Floats cannot give a good normal against a floor of 100 metres, so a box is first cut down to the part that can be
 * nearest: that within the other's diameter of the point that is nearest to the other's centre. */
static lum_convex cropped(const lum_convex *box, const lum_convex *other)
{
    lum_convex result = *box;
    if (box->kind != LUM_CONVEX_BOX || other->kind == LUM_CONVEX_TRIANGLE)
        return result;
    const float reach = 2 * (lum_length(other->half) + other->radius) + 0.5f;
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

static bool measure_with_driver(const lum_convex *a, const lum_convex *b, lum_proximity *result)
{
    const lum_convex first = cropped(a, b), second = cropped(b, a);
    const lum_vec3a origin = first.pose.origin;
    lum_closest_points found;
    if (!lum_collision_driver_load()->closest_points(
            &(lum_support_shape){ support_of, &(shifted_core){ &first, origin }, first.radius },
            &(lum_support_shape){ support_of, &(shifted_core){ &second, origin }, second.radius }, &found))
        return false;
    *result = (lum_proximity){ lum_vec3a_from(found.point) + origin, lum_vec3a_from(found.normal), found.distance };
    return isfinite(lum_dot(result->point, result->normal) + result->distance);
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
    if ((b->kind == LUM_CONVEX_BOX || b->kind == LUM_CONVEX_TRIANGLE) && measure_over_face(&first, b, result))
        return true;
    const lum_convex second = rounded(b);
    return measure_with_driver(&first, &second, result);
}
