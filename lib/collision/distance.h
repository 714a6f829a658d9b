/* The closest points of two convex shapes, or the shallowest way out of their overlap. */
#pragma once

#include "collision/convex.h"

typedef struct lum_proximity {
    lum_vec3a point, normal; /* on the second shape, and out of it */
    float distance;          /* negative where they overlap */
} lum_proximity;

/* Returns NULL after lum_fail. It must have succeeded before any two shapes are measured. Any thread. */
const lum_collision_driver *lum_collision_driver_load(void);

/* `a` is not a triangle. A box's edges may be rounded by 5 mm, which keeps GJK away from the slow and imprecise case of
 * cores that touch. Returns false if rounding has left no answer. */
bool lum_convex_distance(const lum_convex *a, const lum_convex *b, lum_proximity *result);
