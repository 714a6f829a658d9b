/* The table of the collision driver, which has the two hard algorithms: the convex hull of a set of points, and the
 * distance between two convex shapes. It keeps no state, and any number of threads may call it at once. */
#pragma once

#include "base/driver.h"

#include <lumina/math.h>

enum {
    LUM_COLLISION_DRIVER_VERSION = 3
};

typedef struct lum_half_edge {
    uint32_t vertex; /* at which it begins */
    uint32_t next;   /* around its face; all faces run the same way round */
    uint32_t twin;
} lum_half_edge;

typedef struct lum_half_edge_mesh {
    lum_vec3 *vertices;
    lum_half_edge *edges;
    uint32_t vertex_count, edge_count;
} lum_half_edge_mesh;

/* All that is within `margin` of a convex core. */
typedef struct lum_support_shape {
    lum_vec3 (*support)(const void *core, lum_vec3 direction); /* its farthest point that way */
    const void *core;
    float margin;
} lum_support_shape;

typedef struct lum_closest_points {
    lum_vec3 point, normal; /* on the second shape, and out of it */
    float distance;         /* negative where they overlap */
} lum_closest_points;

typedef struct lum_collision_driver {
    lum_driver_header header;
    uint32_t library_version; /* another may give other results */

    /* `hull` begins as all zeroes. The caller frees its two arrays, even after a failure. */
    lum_status (*convex_hull)(const lum_vec3 *points, uint32_t count, lum_half_edge_mesh *hull);

    /* Returns false if rounding has left it without an answer. It allocates nothing. */
    bool (*closest_points)(const lum_support_shape *a, const lum_support_shape *b, lum_closest_points *result);
} lum_collision_driver;
