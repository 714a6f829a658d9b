/* Finds a contact's axis, clips its faces, and reduces the result to four points. */
#include "collision/manifold.h"

#include "base/compiler.h"
#include "collision/distance.h"
#include "collision/polygon.h"

/* A face's normal is preferred to an axis that is better by less than this, so that a contact does not flicker. */
static const float face_bias = 0.001f;

/* The closest point is added if clipping has found none that is within this of its depth. */
static const float missed_depth = 0.005f;

/* The separating axis test, in the space of `b`. Each line works on three axes at once. */
static lum_contact_axis find_box_axis(const lum_convex *a, const lum_convex *b)
{
    lum_mat34 relative = { .origin = lum_mat34_unrotate(&b->pose, a->pose.origin - b->pose.origin) };
    for (int i = 0; i < 3; i++)
        relative.axes[i] = lum_mat34_unrotate(&b->pose, a->pose.axes[i]);
    const lum_vec3a offset = relative.origin;
    const lum_vec3a faces = lum_floats_abs(offset) - b->half - lum_mat34_extent(&relative, a->half);
    const int face = lum_largest_axis(faces);
    lum_contact_axis best = { b->pose.axes[face], .separation = faces[face], .is_face = true };
    for (int i = 0; i < 3; i++) {
        const float gap =
            fabsf(lum_dot(offset, relative.axes[i])) - a->half[i] - lum_dot(lum_floats_abs(relative.axes[i]), b->half);
        if (gap > best.separation + (best.is_face ? face_bias : 0))
            best = (lum_contact_axis){ a->pose.axes[i], .separation = gap };
    }
    float to_beat = best.separation + face_bias;
    for (int i = 0; i < 3 && to_beat < LUM_CONTACT_MARGIN; i++) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        const lum_vec3a u = lum_yzx(lum_floats_abs(relative.axes[i])), v = lum_zxy(lum_floats_abs(relative.axes[i]));
        const lum_vec3a lengths = lum_floats_sqrt(u * u + v * v);
        const lum_vec3a gaps = lum_floats_abs(lum_cross(offset, relative.axes[i])) - lum_yzx(b->half) * v -
                               lum_zxy(b->half) * u - lum_floats_abs(relative.axes[k]) * a->half[j] -
                               lum_floats_abs(relative.axes[j]) * a->half[k];
        for (int edge = 0; edge < 3; edge++) {
            if (lengths[edge] > 0.01f && gaps[edge] > to_beat * lengths[edge]) {
                to_beat = gaps[edge] / lengths[edge];
                best = (lum_contact_axis){ lum_cross(a->pose.axes[i], b->pose.axes[edge]) / lengths[edge],
                                           .separation = to_beat };
            }
        }
    }
    best.normal *= copysignf(1, lum_dot(best.normal, a->pose.origin - b->pose.origin));
    return best;
}

/* Takes a face's normal if that is as good. Anything round has a true normal that turns smoothly, and gets no bias. */
static bool snap_to_face(const lum_convex *a, const lum_convex *b, lum_vec3a normal, lum_contact_axis *axis)
{
    const bool is_same = lum_dot(normal, axis->normal) > 0.99999f;
    if (!is_same && !(lum_convex_has_faces(a) && lum_convex_has_faces(b)))
        return false;
    const float separation = lum_convex_separation(a, b, normal);
    if (!is_same && separation < lum_convex_separation(a, b, axis->normal) - face_bias)
        return false;
    axis->normal = normal;
    axis->separation = separation;
    return true;
}

bool lum_contact_axis_find(const lum_convex *a, const lum_convex *b, lum_contact_axis *axis)
{
    if (a->kind == LUM_CONVEX_BOX && b->kind == LUM_CONVEX_BOX) {
        *axis = find_box_axis(a, b);
        return axis->separation < LUM_CONTACT_MARGIN;
    }
    if (b->kind == LUM_CONVEX_TRIANGLE &&
        lum_convex_separation(a, b, lum_convex_face_normal(b, a->pose.origin - b->corners[0])) > LUM_CONTACT_MARGIN)
        return false;
    lum_proximity closest;
    if (!lum_convex_distance(a, b, &closest) || closest.distance >= LUM_CONTACT_MARGIN)
        return false;
    *axis = (lum_contact_axis){ closest.normal, closest.point + closest.normal * closest.distance, closest.distance,
                                .has_point = true };
    axis->is_face = lum_convex_has_faces(b) && snap_to_face(a, b, lum_convex_face_normal(b, axis->normal), axis);
    if (!axis->is_face && lum_convex_has_faces(a))
        snap_to_face(a, b, -lum_convex_face_normal(a, -axis->normal), axis);
    return true;
}

/* Keeps what lies over the reference face, as seen along `outward`. */
static void clip_by_face(lum_polygon *shape, const lum_face *reference, lum_vec3a outward)
{
    const lum_vec3a *corners = reference->vertices;
    for (uint32_t i = 0, last = reference->count - 1; i < reference->count; last = i++) {
        const lum_vec3a edge = corners[i] - corners[last];
        lum_polygon_clip(shape, corners[last], reference->count == 2 ? edge : lum_cross(outward, edge));
    }
}

static uint32_t best_of(const float *scores, uint32_t count)
{
    uint32_t best = 0;
    for (uint32_t i = 1; i < count; i++)
        best = scores[i] > scores[best] ? i : best;
    return best;
}

/* Keeps the deepest point, the one farthest from it, and the farthest on each side of the line between them. Among
 * points of nearly one depth, the first is that farthest in a fixed direction, so that the choice holds still. */
static void reduce(lum_manifold *manifold, const lum_manifold_point *points, uint32_t count)
{
    manifold->count = LUM_MIN(count, LUM_MANIFOLD_POINTS);
    if (count <= LUM_MANIFOLD_POINTS) {
        memcpy(manifold->points, points, count * sizeof *points);
        return;
    }
    float scores[LUM_POLYGON_VERTICES + 1];
    for (uint32_t i = 0; i < count; i++)
        scores[i] = lum_dot(points[i].position, (lum_vec3a){ 0.011f, 0.007f, 0.013f }) - points[i].separation;
    const lum_manifold_point first = points[best_of(scores, count)];
    for (uint32_t i = 0; i < count; i++)
        scores[i] = lum_dot(points[i].position - first.position, points[i].position - first.position);
    const lum_manifold_point opposite = points[best_of(scores, count)];
    const lum_vec3a across = lum_cross(opposite.position - first.position, manifold->normal);
    manifold->points[0] = first;
    manifold->points[1] = opposite;
    manifold->count = 2;
    for (int side = -1; side <= 1; side += 2) {
        for (uint32_t i = 0; i < count; i++)
            scores[i] = (float)side * lum_dot(points[i].position - first.position, across);
        const uint32_t best = best_of(scores, count);
        if (scores[best] > 1e-3f * lum_dot(across, across))
            manifold->points[manifold->count++] = points[best];
    }
}

/* How well a face can serve as the reference. A segment can only if the other is parallel to it. */
static float fitness(const lum_face *face, const lum_face *other, lum_vec3a outward)
{
    if (face->count > 2)
        return lum_dot(face->normal, outward);
    if (face->count == 1 || other->count != 2)
        return 0;
    return fabsf(lum_dot(lum_normalize(face->vertices[1] - face->vertices[0]),
                         lum_normalize(other->vertices[1] - other->vertices[0]))) > 0.999f;
}

/* Returns how many points are within the margin. */
static uint32_t clip_faces(const lum_convex *a, const lum_convex *b, lum_vec3a normal, lum_manifold_point *points)
{
    lum_face face_a, face_b;
    lum_convex_face(a, -normal, &face_a);
    lum_convex_face(b, normal, &face_b);
    const float fit_a = fitness(&face_a, &face_b, -normal), fit_b = fitness(&face_b, &face_a, normal);
    if (lum_max(fit_a, fit_b) < 0.2f)
        return 0;
    const bool is_flipped = fit_a > fit_b + 1e-4f;
    const lum_face *reference = is_flipped ? &face_a : &face_b, *incident = is_flipped ? &face_b : &face_a;
    const lum_vec3a outward = is_flipped ? -normal : normal;
    lum_polygon clipped;
    clipped.count = incident->count;
    memcpy(clipped.vertices, incident->vertices, incident->count * sizeof *incident->vertices);
    clip_by_face(&clipped, reference, outward);

    const lum_vec3a gradient = reference->normal / lum_dot(reference->normal, outward);
    uint32_t count = 0;
    for (uint32_t i = 0; i < clipped.count; i++) {
        const float height = lum_dot(clipped.vertices[i] - reference->vertices[0], gradient);
        points[count] = (lum_manifold_point){ clipped.vertices[i] + normal * ((is_flipped ? height : 0) - a->radius),
                                              height - a->radius - b->radius };
        count += points[count].separation < LUM_CONTACT_MARGIN;
    }
    return count;
}

void lum_manifold_clip(const lum_convex *a, const lum_convex *b, const lum_contact_axis *axis, lum_manifold *manifold)
{
    lum_manifold_point points[LUM_POLYGON_VERTICES + 1];
    const bool is_one_point = axis->has_point && (a->kind == LUM_CONVEX_SPHERE || b->kind == LUM_CONVEX_SPHERE);
    uint32_t count = is_one_point ? 0 : clip_faces(a, b, axis->normal, points);
    float deepest = INFINITY;
    for (uint32_t i = 0; i < count; i++)
        deepest = lum_min(deepest, points[i].separation);
    if (axis->has_point && (!count || (!axis->is_face && deepest > axis->separation + missed_depth)))
        points[count++] = (lum_manifold_point){ axis->point, axis->separation };
    manifold->normal = axis->normal;
    reduce(manifold, points, count);
}

void lum_manifold_merge(lum_manifold *manifold, const lum_manifold *other)
{
    lum_manifold_point points[2 * LUM_MANIFOLD_POINTS];
    memcpy(points, manifold->points, manifold->count * sizeof *points);
    memcpy(points + manifold->count, other->points, other->count * sizeof *points);
    reduce(manifold, points, manifold->count + other->count);
}

const lum_manifold_point *lum_manifold_deepest(const lum_manifold *manifold)
{
    const lum_manifold_point *deepest = manifold->points;
    for (uint32_t i = 1; i < manifold->count; i++)
        deepest = manifold->points[i].separation < deepest->separation ? &manifold->points[i] : deepest;
    return deepest;
}
