/* Lists the edges of each kind of convex piece. */
#include "collision/wireframe.h"

#include "collision/prism.h"

enum {
    ARC_SEGMENTS = 12 /* in half a circle */
};

typedef struct pen {
    lum_wireframe_line *draw_line;
    void *data;
} pen;

static void draw_line(const pen *with, lum_vec3a from, lum_vec3a to)
{
    with->draw_line(with->data, lum_vec3_from(from), lum_vec3_from(to));
}

/* From `center + u`, through `center + v`, to `center - u`. */
static void draw_arc(const pen *with, lum_vec3a center, lum_vec3a u, lum_vec3a v)
{
    lum_vec3a last = center + u;
    for (int i = 1; i <= ARC_SEGMENTS; i++) {
        const float angle = LUM_PI * (float)i / ARC_SEGMENTS;
        const lum_vec3a next = center + u * lum_cos(angle) + v * lum_sin(angle);
        draw_line(with, last, next);
        last = next;
    }
}

static void draw_capsule(const pen *with, const lum_convex *capsule)
{
    const lum_vec3a *axes = capsule->pose.axes, shaft = axes[1] * capsule->half[1];
    const lum_vec3a x = axes[0] * capsule->radius, y = axes[1] * capsule->radius, z = axes[2] * capsule->radius;
    for (int i = 0; i < 2; i++) {
        const float side = i ? 1 : -1;
        const lum_vec3a end = capsule->pose.origin + shaft * side;
        draw_arc(with, end, x, y * side);
        draw_arc(with, end, z, y * side);
        draw_arc(with, end, x, z * side);
        if (capsule->kind == LUM_CONVEX_SPHERE)
            continue;
        draw_arc(with, end, x, z * -side);
        draw_line(with, end + x * side, end + (x - 2 * shaft) * side);
        draw_line(with, end + z * side, end + (z - 2 * shaft) * side);
    }
}

static void draw_box(const pen *with, const lum_convex *box)
{
    for (int edge = 0; edge < 12; edge++) {
        const int axis = edge / 4;
        lum_vec3a corner = box->half;
        corner[(axis + 1) % 3] *= edge & 1 ? 1 : -1;
        corner[(axis + 2) % 3] *= edge & 2 ? 1 : -1;
        const lum_vec3a from = lum_mat34_point(&box->pose, corner);
        draw_line(with, from, from - box->pose.axes[axis] * (2 * box->half[axis]));
    }
}

/* Each edge is in two faces, once each way round. */
static void draw_hull(const pen *with, const lum_convex *convex)
{
    const lum_hull *hull = convex->hull;
    for (const lum_hull_face *face = hull->faces; face < hull->faces + hull->face_count; face++) {
        const uint32_t *corners = hull->corners + face->first;
        for (uint32_t i = 0, last = face->count - 1; i < face->count; last = i++)
            if (corners[last] < corners[i])
                draw_line(with, lum_mat34_point(&convex->pose, hull->vertices[corners[last]]),
                          lum_mat34_point(&convex->pose, hull->vertices[corners[i]]));
    }
}

static void draw_prism(const pen *with, const lum_convex *prism)
{
    const lum_vec3a way = -2 * prism->half_axis;
    lum_face end;
    lum_prism_face(prism, prism->half_axis, &end);
    for (uint32_t i = 0, last = end.count - 1; i < end.count; last = i++) {
        draw_line(with, end.vertices[last], end.vertices[i]);
        draw_line(with, end.vertices[last] + way, end.vertices[i] + way);
        draw_line(with, end.vertices[i], end.vertices[i] + way);
    }
}

static void draw_piece(void *with, const lum_convex *piece)
{
    switch (piece->kind) {
    case LUM_CONVEX_BOX:
        draw_box(with, piece);
        break;
    case LUM_CONVEX_HULL:
        draw_hull(with, piece);
        break;
    case LUM_CONVEX_TRIANGLE:
        for (int i = 0, last = 2; i < 3; last = i++)
            draw_line(with, piece->corners[last], piece->corners[i]);
        break;
    case LUM_CONVEX_PRISM:
        draw_prism(with, piece);
        break;
    default:
        draw_capsule(with, piece);
    }
}

void lum_wireframe_draw(const lum_geometry *geometry, const lum_mat34 *pose, lum_wireframe_line *draw, void *data)
{
    const lum_aabb_cast all = lum_aabb_cast_at_rest(lum_geometry_bounds(geometry, pose));
    lum_geometry_visit(geometry, pose, &all, &(float){ 1 }, draw_piece, &(pen){ draw, data });
}
