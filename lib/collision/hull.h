/* A convex polyhedron with its faces, about its centroid. */
#pragma once

#include "collision/aabb.h"
#include "collision/collision_driver.h"

enum {
    LUM_MAX_FACE_VERTICES = 32 /* a face with more keeps this many, evenly spread */
};

typedef struct lum_hull_face {
    lum_vec3a normal;
    float distance;        /* from the centroid */
    uint32_t first, count; /* of its corners, anticlockwise from outside */
} lum_hull_face;

typedef struct lum_hull {
    lum_vec3a centroid;       /* among the points that it was made from */
    lum_vec3a half;           /* of a box about the centroid that holds it */
    lum_vec3a second_moments; /* the means of x * x, y * y and z * z over its volume */
    float volume, inner_radius;
    uint32_t vertex_count, face_count;
    lum_vec3a *vertices;
    lum_hull_face *faces;
    uint32_t *corners;
} lum_hull;

/* Returns NULL after lum_fail, with LUM_ERROR_INVALID if the points are in one plane. */
lum_hull *lum_hull_create(const lum_collision_driver *driver, const lum_vec3 *points, uint32_t count);

/* Accepts NULL. */
void lum_hull_destroy(lum_hull *hull);
