/* Draws a collider's geometry as lines. */
#pragma once

#include "collision/geometry.h"

typedef void lum_wireframe_line(void *data, lum_vec3 from, lum_vec3 to);
void lum_wireframe_draw(const lum_geometry *geometry, const lum_mat34 *pose, lum_wireframe_line *draw, void *data);
