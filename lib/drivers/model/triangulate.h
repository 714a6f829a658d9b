/* Splits a polygon, which may be concave, into triangles. */
#pragma once

#include "drivers/model/decoder.h"

/* Writes three of the polygon's corners for each of its `count` - 2 triangles, in the polygon's own winding. `count` is
 * from 3 to LUM_MAX_FACE_CORNERS. */
void lum_triangulate(const lum_vec3 *points, uint32_t count, uint32_t *triangles);
