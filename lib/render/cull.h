/* Which models the camera and the sun see. */
#pragma once

#include "render/proxies.h"

typedef struct lum_frustum {
    lum_vec4 planes[6]; /* each gives the distance inward */
} lum_frustum;

lum_frustum lum_frustum_of(const lum_projection *to_clip);

/* The least distance of the point from a plane, which is negative outside. */
float lum_frustum_depth(const lum_frustum *frustum, lum_vec3 point);

/* Finds each batch's source, brings the blocks' spheres up to date, and returns one around them all. */
lum_sphere lum_models_measure(lum_proxies *models, lum_gpu_resources *library);

/* Fills each batch's `seen`, and unless `sun` is NULL its `casting`. */
lum_status lum_models_cull(lum_proxies *models, const lum_frustum *camera, const lum_frustum *sun);
