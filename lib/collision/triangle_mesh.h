/* A model's triangles at rest, in its own space, with their BVH. Colliders of every scale share one. */
#pragma once

#include "collision/bvh.h"

#include <lumina/media.h>

enum {
    LUM_MAX_COLLISION_TRIANGLES = 1 << 21
};

typedef struct lum_triangle_mesh {
    const char *flaw; /* NULL, or why it cannot be a collider, as in "has no triangle with any area" */
    lum_vec3 *points;
    uint32_t (*triangles)[3];
    uint32_t point_count, triangle_count;
    lum_bvh bvh;
} lum_triangle_mesh;

/* Any thread. Returns NULL after lum_fail, which is only for want of memory. */
lum_triangle_mesh *lum_triangle_mesh_create(const lum_model_data *model);

/* Accepts NULL. */
void lum_triangle_mesh_destroy(lum_triangle_mesh *mesh);
