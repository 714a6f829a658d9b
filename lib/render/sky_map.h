/* A panorama, prefiltered for image-based lighting. For the render queue, between the driver's `begin` and `submit`. */
#pragma once

#include "render/gpu_resources.h"

/* All are equirectangular. */
typedef struct lum_sky_map {
    lum_gpu_image *background;
    lum_gpu_image *reflections; /* its levels are for a roughness of 0, 0.1, 0.2, 0.4, 0.6, 0.8 and 1 */
    lum_gpu_image *irradiance;
} lum_sky_map;

/* Returns false while the image is loading or being filtered, and if it cannot be had. */
bool lum_sky_map_find(lum_gpu_resources *library, lum_asset image, lum_sky_map *map);
