/* Casts and overlap tests of a convex probe against one collider's geometry. */
#pragma once

#include "collision/distance.h"
#include "collision/geometry.h"

typedef struct lum_shape_cast {
    lum_convex probe; /* not a triangle; a sphere of no radius makes a ray */
    lum_vec3a way;
    float gap; /* how far short of a hit it stops */
} lum_shape_cast;

typedef struct lum_shape_hit {
    lum_vec3a point, normal; /* on the geometry, and out of it */
    float fraction;          /* of the way */
} lum_shape_hit;

lum_aabb_cast lum_shape_cast_bounds(const lum_shape_cast *cast);

/* Returns false if nothing is hit. A ray does not see a piece that it starts inside. */
bool lum_geometry_cast(const lum_geometry *geometry, const lum_mat34 *pose, const lum_shape_cast *cast,
                       lum_shape_hit *hit);

/* Returns false if they do not overlap. */
bool lum_geometry_overlap(const lum_geometry *geometry, const lum_mat34 *pose, const lum_convex *probe,
                          lum_proximity *deepest);
