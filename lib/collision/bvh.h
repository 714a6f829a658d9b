/* A static bounding volume hierarchy, over the triangles of a mesh or the parts of a compound. The same items always
 * give the same hierarchy, and so the same order of visits. */
#pragma once

#include "base/vector.h"
#include "collision/aabb.h"

#include <lumina/status.h>

/* All zeroes is empty. */
typedef struct lum_bvh {
    lum_vector nodes;
    uint32_t *items; /* in the order of the leaves */
    lum_aabb bounds;
} lum_bvh;

typedef lum_aabb lum_bvh_bounds(const void *data, uint32_t item);
typedef void lum_bvh_visitor(void *data, uint32_t item);

/* There is at least one item. Free it even after a failure. */
lum_status lum_bvh_build(lum_bvh *bvh, uint32_t count, lum_bvh_bounds *bounds_of, const void *data);
void lum_bvh_free(lum_bvh *bvh);

/* Visits at least the items that the cast enters by the time `*limit`, which the visitor may lower. */
void lum_bvh_cast(const lum_bvh *bvh, const lum_aabb_cast *cast, const float *limit, lum_bvh_visitor *visit,
                  void *data);
