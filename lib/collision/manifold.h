/* The contact manifold of two convex shapes, whole in one call and with no memory of the last step.
 *
 * It takes two parts. The first finds the axis along which the shapes are farthest apart, or overlap least. The second
 * clips one's supporting face against the other's. In between, internal_edges.h may choose another axis. */
#pragma once

#include "collision/convex.h"

/* Shapes that are this close have a speculative contact, which lets them close the gap and no more. */
#define LUM_CONTACT_MARGIN 0.02f

enum {
    LUM_MANIFOLD_POINTS = 4
};

typedef struct lum_contact_axis {
    lum_vec3a normal; /* from the second shape toward the first */
    lum_vec3a point;  /* the first's closest, if `has_point` */
    float separation;
    bool has_point;
    bool is_face; /* the normal is that of a face of the second */
} lum_contact_axis;

typedef struct lum_manifold_point {
    lum_vec3a position; /* on the first shape */
    float separation;
} lum_manifold_point;

typedef struct lum_manifold {
    lum_vec3a normal;
    uint32_t count;
    lum_manifold_point points[LUM_MANIFOLD_POINTS];
} lum_manifold;

/* Returns false if they are farther apart than the margin. `a` is not a triangle. */
bool lum_contact_axis_find(const lum_convex *a, const lum_convex *b, lum_contact_axis *axis);

/* It may have no points. */
void lum_manifold_clip(const lum_convex *a, const lum_convex *b, const lum_contact_axis *axis, lum_manifold *manifold);

/* Adds the points of one with nearly the same normal, and keeps those that span the most. */
void lum_manifold_merge(lum_manifold *manifold, const lum_manifold *other);

/* It has at least one point. */
const lum_manifold_point *lum_manifold_deepest(const lum_manifold *manifold);
