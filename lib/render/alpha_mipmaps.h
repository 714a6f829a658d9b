/* Mipmaps for an image whose alpha is an opacity, and is not premultiplied.
 *
 * Colours are averaged by their alpha, and a clear texel takes the colour of what is beside it, so that filtering never
 * brings a dark fringe out of it. For an alpha test, each level's alpha is then scaled so that as much passes as of the
 * image itself; plain averages make leaves and fences vanish with distance. */
#pragma once

#include "render/render_jobs.h"

#include <lumina/media.h>

enum {
    LUM_MAX_MIP_LEVELS = 15,
    LUM_LINEAR_STEPS = 8192,
};

typedef struct lum_mip_level {
    uint32_t width, height;
    uint8_t *texels;
} lum_mip_level;

/* `cutoff` is 0 without an alpha test. The texels of the first level are for free(), and hold all the others. */
lum_status lum_alpha_mipmaps_build(const lum_render_jobs *jobs, const lum_image_data *image, uint8_t cutoff,
                                   lum_mip_level *levels, uint32_t level_count);

typedef struct lum_srgb_table {
    float linear[UINT8_MAX + 1];
    uint8_t srgb[LUM_LINEAR_STEPS + 1];
} lum_srgb_table;

/* Any thread. */
const lum_srgb_table *lum_srgb_tables(void);

/* `linear` is from 0 to 1. */
static inline uint8_t lum_srgb_encode(const lum_srgb_table *tables, float linear)
{
    return tables->srgb[(size_t)(linear * 2 * LUM_LINEAR_STEPS + 1) / 2];
}
