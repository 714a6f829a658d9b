/* A convex shape at a pose: all that is within `radius` of a core, which is a point, a segment, a box, a hull, a
 * triangle or a prism. The first two are boxes with some half extents of zero. */
#pragma once

#include "collision/hull.h"

typedef enum lum_convex_kind {
    LUM_CONVEX_SPHERE,
    LUM_CONVEX_CAPSULE, /* along Y */
    LUM_CONVEX_BOX,
    LUM_CONVEX_HULL,
    LUM_CONVEX_TRIANGLE, /* both of its sides are solid */
    LUM_CONVEX_PRISM,    /* see prism.h */
} lum_convex_kind;

typedef struct lum_convex {
    union {
        lum_mat34 pose;
        struct {
            lum_vec3a corners[3], normal; /* of a triangle */
        };
        struct {
            lum_vec3a half_edges[3], center; /* of a prism */
        };
    };
    union {
        lum_vec3a half;
        lum_vec3a half_axis; /* of a prism */
    };
    const lum_hull *hull;
    lum_convex_kind kind;
    float radius;
} lum_convex;

/* A face of a core, anticlockwise about its normal. That of a sphere is a point, and that of a capsule a segment. */
typedef struct lum_face {
    lum_vec3a normal;
    uint32_t count;
    lum_vec3a vertices[LUM_MAX_FACE_VERTICES];
} lum_face;

typedef void lum_piece_visitor(void *data, const lum_convex *piece);

static inline bool lum_convex_has_faces(const lum_convex *convex)
{
    return convex->kind >= LUM_CONVEX_BOX;
}

/* Not for a triangle or a prism. */
static inline lum_convex lum_convex_transform(const lum_convex *convex, const lum_mat34 *pose)
{
    lum_convex placed = *convex;
    placed.pose = lum_mat34_combine(pose, &convex->pose);
    return placed;
}

lum_aabb lum_convex_bounds(const lum_convex *convex);

/* The radius of the largest ball about its centre that it holds. Not for a triangle or a prism. */
float lum_convex_inner_radius(const lum_convex *convex);

/* There is at least one. */
lum_vec3a lum_farthest_of(const lum_vec3a *points, uint32_t count, lum_vec3a direction);

/* The point of its core that is farthest in a direction. */
lum_vec3a lum_convex_support(const lum_convex *convex, lum_vec3a direction);

/* The gap between the two along an axis of length 1 that points from `b` toward `a`; negative for an overlap. */
float lum_convex_separation(const lum_convex *a, const lum_convex *b, lum_vec3a axis);

/* The supporting face: of those at the support point, the one that faces most nearly in that direction. The second
 * gives only its normal, and needs a shape that has faces. */
void lum_convex_face(const lum_convex *convex, lum_vec3a direction, lum_face *face);
lum_vec3a lum_convex_face_normal(const lum_convex *convex, lum_vec3a direction);
