/* The bounding spheres of the models that stand still, by their places, so that a view pays only for those near it. */
#pragma once

#include "render/projection.h"
#include "render/proxy_block.h"

/* Some spheres that a frustum may see. */
typedef struct lum_sphere_group {
    const lum_sphere_quad *quads;
    uint32_t count;
    uint32_t planes;               /* a bit for each that may cut them off */
    uint32_t first_hit, hit_count; /* the culler's */
} lum_sphere_group;

/* All zeroes is empty. */
typedef struct lum_still_octree {
    struct octree_node *root;
    lum_vector locations; /* by the instance's number */
} lum_still_octree;

/* The instance is not there yet, and its sphere is finite. Returns false after lum_fail. */
bool lum_still_octree_add(lum_still_octree *tree, uint32_t instance, uint32_t batch, lum_sphere sphere);
void lum_still_octree_remove(lum_still_octree *tree, uint32_t instance);
void lum_still_octree_free(lum_still_octree *tree);

/* Shrinks the bounds that removals have left loose, and returns those of all. */
lum_bounds lum_still_octree_refit(lum_still_octree *tree);

/* Appends lum_sphere_group. Many threads may at once. Returns false after lum_fail. */
bool lum_still_octree_collect(const lum_still_octree *tree, const lum_frustum *frustum, lum_vector *groups);

static inline lum_sphere lum_quads_sphere(const lum_sphere_quad *quads, uint32_t index)
{
    const lum_sphere_quad *quad = &quads[index / 4];
    const uint32_t lane = index % 4;
    return (lum_sphere){ { quad->x[lane], quad->y[lane], quad->z[lane] }, quad->radius[lane] };
}

static inline void lum_quads_set(lum_sphere_quad *quads, uint32_t index, lum_sphere sphere, uint32_t instance,
                                 uint32_t batch)
{
    lum_sphere_quad *quad = &quads[index / 4];
    const uint32_t lane = index % 4;
    quad->x[lane] = sphere.center.x;
    quad->y[lane] = sphere.center.y;
    quad->z[lane] = sphere.center.z;
    quad->radius[lane] = sphere.radius;
    quad->instances[lane] = instance;
    quad->batches[lane] = batch;
}
