/* A right prism whose ends are parallelograms, or hexagons with parallel opposite sides: the shapes of a map's cells.
 *
 * It is all that is within its centre plus or minus each of `half_edges` and `half_axis`. The half edges are in order
 * around an end, no two are parallel, and the third may be zero. Unlike a hull it needs no memory of its own, so one of
 * any size can be made for a single query. */
#pragma once

#include "collision/convex.h"

enum {
    LUM_PRISM_SLABS = 4
};

/* The space between two opposite faces. */
typedef struct lum_slab {
    lum_vec3a normal;
    float half; /* of its thickness */
} lum_slab;

/* Returns how many it has. That between its ends is the first. */
int lum_prism_slabs(const lum_convex *prism, lum_slab slabs[LUM_PRISM_SLABS]);

/* The normal of the face that a point is farthest in front of. */
lum_vec3a lum_prism_normal_toward(const lum_convex *prism, lum_vec3a point);

/* These are as in convex.h. */
lum_aabb lum_prism_bounds(const lum_convex *prism);
lum_vec3a lum_prism_support(const lum_convex *prism, lum_vec3a direction);
lum_vec3a lum_prism_face_normal(const lum_convex *prism, lum_vec3a direction);
void lum_prism_face(const lum_convex *prism, lum_vec3a direction, lum_face *face);
