/* How much a camera sees, which the renderer and the pointer have to agree on. */
#pragma once

#include "render/render_math.h"

#include <lumina/scene.h>

/* Of an orthographic camera; zero for any other. */
static inline float lum_camera_half_height(const lum_camera *camera)
{
    return lum_positive_or(camera->height, 0) / 2;
}

/* How far the top of the view rises for each unit ahead. */
static inline float lum_camera_slope(const lum_camera *camera)
{
    return lum_tan(lum_min(lum_positive_or(camera->field_of_view, LUM_PI / 3), 3.1f) / 2);
}

/* The points that a unit takes, in a viewport that has those points. */
float lum_camera_2d_zoom(const lum_camera_2d *camera, lum_vec2 points);

/* Its left, top, right and bottom, in shares of its target. */
static inline lum_vec4 lum_viewport_edges(const lum_viewport *viewport)
{
    const float left = lum_min(lum_positive_or(viewport->x, 0), 1), top = lum_min(lum_positive_or(viewport->y, 0), 1);
    return (lum_vec4){ left, top, lum_min(left + lum_positive_or(viewport->width, 1), 1),
                       lum_min(top + lum_positive_or(viewport->height, 1), 1) };
}
