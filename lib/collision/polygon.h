/* A convex polygon in space, and its clipping by a plane. */
#pragma once

#include "collision/hull.h"

#include <string.h>

enum {
    LUM_POLYGON_VERTICES = 2 * LUM_MAX_FACE_VERTICES
};

typedef struct lum_polygon {
    uint32_t count;
    lum_vec3a vertices[LUM_POLYGON_VERTICES];
} lum_polygon;

/* One step of Sutherland-Hodgman, which also serves a segment or a point. A point that is up to a millimetre outside is
 * kept, so that equal boxes in a stack keep their corners. */
static inline void lum_polygon_clip(lum_polygon *shape, lum_vec3a origin, lum_vec3a inward)
{
    const float tolerance = 0.001f * lum_length(inward);
    float heights[LUM_POLYGON_VERTICES], lowest = 0;
    for (uint32_t i = 0; i < shape->count; i++) {
        heights[i] = lum_dot(shape->vertices[i] - origin, inward) + tolerance;
        lowest = lum_min(heights[i], lowest);
    }
    if (lowest == 0)
        return;
    lum_vec3a kept[LUM_POLYGON_VERTICES + 1];
    uint32_t count = 0;
    for (uint32_t i = 0, last = shape->count - 1; i < shape->count && count < LUM_POLYGON_VERTICES - 1; last = i++) {
        if ((heights[i] < 0) != (heights[last] < 0) && (i || shape->count > 2))
            kept[count++] = shape->vertices[last] + (shape->vertices[i] - shape->vertices[last]) *
                                                        (heights[last] / (heights[last] - heights[i]));
        if (heights[i] >= 0)
            kept[count++] = shape->vertices[i];
    }
    shape->count = count;
    memcpy(shape->vertices, kept, count * sizeof *kept);
}
