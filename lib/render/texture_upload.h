/* An image in the GPU's memory, as one use of it needs it. */
#pragma once

#include "render/render_jobs.h"
#include "render/render_math.h"

typedef struct lum_texture_use {
    enum lum_texture_use_kind {
        LUM_USE_AS_COLOR, /* whose alpha is no opacity */
        LUM_USE_AS_NUMBERS,
        LUM_USE_AS_SPRITE,      /* premultiplied, so that filtering leaves no dark fringe */
        LUM_USE_AS_TRANSLUCENT, /* see alpha_mipmaps.h */
    } kind;
    uint8_t cutoff; /* for the last, of an alpha test; or 0 */
} lum_texture_use;

/* An image with no pixels is a render texture, which starts black. For the render queue, between the driver's `begin`
 * and `submit`. Returns NULL after lum_fail. */
lum_gpu_image *lum_texture_upload(const lum_gpu_driver *driver, lum_gpu *gpu, const lum_render_jobs *jobs,
                                  const lum_image_data *image, lum_texture_use use);

/* A particle's default image, for free(). Returns NULL after lum_fail. */
lum_image_data *lum_soft_dot_build(void);

/* The light of one of an image's pixels, and that as a texel of LUM_GPU_SHARED_EXPONENT. Any thread. */
lum_lanes lum_pixel_light(const lum_image_data *image, size_t index);
uint32_t lum_shared_exponent_from(lum_lanes light);
