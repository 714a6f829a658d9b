/* Builds the levels from the largest down, fills in their clear texels from the smallest up, and fits their alpha. */
#include "render/alpha_mipmaps.h"

#include "base/memory.h"
#include "render/render_math.h"

#include <lumina/random.h>

#include <stdlib.h>

enum {
    ROWS_A_BATCH = 64,
    SAMPLE_COUNT = 4096,
};

static lum_srgb_table tables;

static void fill_tables(void)
{
    for (int i = 0; i <= UINT8_MAX; i++)
        tables.linear[i] = lum_linear_from((float)i / UINT8_MAX);
    for (int i = 0; i <= LUM_LINEAR_STEPS; i++)
        tables.srgb[i] = lum_srgb_byte_from((float)i / LUM_LINEAR_STEPS);
}

const lum_srgb_table *lum_srgb_tables(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
    return &tables;
}

static uint8_t *texel_at(const lum_mip_level *level, uint32_t x, uint32_t y)
{
    return level->texels + 4 * ((size_t)y * level->width + x);
}

/* Sets the colour of `to` to the mean of those in an area, and returns the sum of their alphas. It reads no colour that
 * is clear, and sets none if all are. */
static uint32_t average(const lum_mip_level *level, lum_gpu_rectangle area, uint8_t *to)
{
    lum_lanes sum = { 0 };
    for (uint32_t y = area.y; y < area.y + area.height; y++) {
        for (uint32_t x = area.x; x < area.x + area.width; x++) {
            const uint8_t *texel = texel_at(level, x, y);
            if (texel[3])
                sum += (lum_lanes){ tables.linear[texel[0]], tables.linear[texel[1]], tables.linear[texel[2]], 1 } *
                       (float)texel[3];
        }
    }
    for (int i = 0; sum[3] > 0 && i < 3; i++)
        to[i] = lum_srgb_encode(&tables, fminf(sum[i] / sum[3], 1));
    return (uint32_t)sum[3];
}

/* `data` is the level to fill, which follows the larger one. */
static lum_status halve(void *data, size_t begin, size_t end)
{
    const lum_mip_level *level = data, *larger = level - 1;
    for (uint32_t y = (uint32_t)begin; y < end; y++) {
        const uint32_t rows = y + 1 == level->height ? larger->height - 2 * y : 2;
        for (uint32_t x = 0; x < level->width; x++) {
            const uint32_t columns = x + 1 == level->width ? larger->width - 2 * x : 2, count = rows * columns;
            uint8_t *texel = texel_at(level, x, y);
            texel[3] =
                (uint8_t)((average(larger, (lum_gpu_rectangle){ 2 * x, 2 * y, columns, rows }, texel) + count / 2) /
                          count);
        }
    }
    return LUM_OK;
}

/* `data` is the level to fill, which the smaller one follows. That has the colour for a texel with no neighbour. */
static lum_status fill_clear_texels(void *data, size_t begin, size_t end)
{
    const lum_mip_level *level = data, *smaller = level + 1;
    for (uint32_t y = (uint32_t)begin; y < end; y++) {
        const uint32_t top = y - (y > 0), rows = LUM_MIN(y + 2, level->height) - top;
        for (uint32_t x = 0; x < level->width; x++) {
            const uint32_t left = x - (x > 0), columns = LUM_MIN(x + 2, level->width) - left;
            uint8_t *texel = texel_at(level, x, y);
            if (!texel[3] && !average(level, (lum_gpu_rectangle){ left, top, columns, rows }, texel))
                memcpy(texel,
                       texel_at(smaller, LUM_MIN(x / 2, smaller->width - 1), LUM_MIN(y / 2, smaller->height - 1)), 3);
        }
    }
    return LUM_OK;
}

/* With bilinear filtering, in an image that repeats. */
static float alpha_at(const lum_mip_level *level, lum_vec2 uv)
{
    const float x = (uv.x + 1) * (float)level->width - 0.5f, y = (uv.y + 1) * (float)level->height - 0.5f;
    const uint32_t left = (uint32_t)x, top = (uint32_t)y;
    float rows[2];
    for (uint32_t i = 0; i < 2; i++)
        rows[i] = lum_lerp(texel_at(level, left % level->width, (top + i) % level->height)[3],
                           texel_at(level, (left + 1) % level->width, (top + i) % level->height)[3], x - (float)left);
    return lum_lerp(rows[0], rows[1], y - (float)top);
}

static lum_vec2 random_uv(lum_random *random)
{
    const float u = lum_random_float(random);
    return (lum_vec2){ u, lum_random_float(random) };
}

static size_t count_passing(const lum_mip_level *level, float cutoff)
{
    lum_random random = { 1 };
    size_t count = 0;
    for (size_t i = 0; i < SAMPLE_COUNT; i++)
        count += alpha_at(level, random_uv(&random)) >= cutoff;
    return count;
}

static int by_value(const void *first, const void *second)
{
    const float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

/* Each sample is filtered as the GPU would, partly from the larger level, which has been fitted already. It passes from
 * some scale on, and the one at which enough samples do is a quantile of those. */
static void fit_alpha(const lum_mip_level *level, float cutoff, size_t passing)
{
    float scales[SAMPLE_COUNT];
    lum_random random = { 1 };
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        const lum_vec2 uv = random_uv(&random);
        const float share = 0.6f * lum_random_float(&random);
        scales[i] = (cutoff - share * alpha_at(level - 1, uv)) / fmaxf((1 - share) * alpha_at(level, uv), 1e-3f);
    }
    qsort(scales, SAMPLE_COUNT, sizeof *scales, by_value);
    const float scale = lum_clamp(scales[passing], 0.25f, 16);
    for (uint8_t *texel = level->texels; texel < texel_at(level, 0, level->height); texel += 4)
        texel[3] = (uint8_t)lroundf(fminf((float)texel[3] * scale, UINT8_MAX));
}

lum_status lum_alpha_mipmaps_build(const lum_render_jobs *jobs, const lum_image_data *image, uint8_t cutoff,
                                   lum_mip_level *levels, uint32_t level_count)
{
    size_t size = 0;
    for (uint32_t i = 0; i < level_count; i++) {
        levels[i] = (lum_mip_level){ LUM_MAX(image->width >> i, 1), LUM_MAX(image->height >> i, 1), NULL };
        size += (size_t)4 * levels[i].width * levels[i].height;
    }
    if (!(levels[0].texels = lum_allocate(1, size, "a texture's mipmaps")))
        return lum_error_status();
    memcpy(levels[0].texels, image->pixels, (size_t)4 * image->width * image->height);
    lum_srgb_tables();

    lum_status status = LUM_OK;
    for (uint32_t i = 1; status == LUM_OK && i < level_count; i++) {
        levels[i].texels = texel_at(&levels[i - 1], 0, levels[i - 1].height);
        status = lum_render_for(jobs, "make mipmaps", levels[i].height, ROWS_A_BATCH, halve, &levels[i]);
    }
    for (uint32_t i = level_count - 1; status == LUM_OK && i--;)
        status = lum_render_for(jobs, "make mipmaps", levels[i].height, ROWS_A_BATCH, fill_clear_texels, &levels[i]);
    const size_t passing = cutoff ? count_passing(levels, cutoff) : 0;
    for (uint32_t i = 1; status == LUM_OK && passing > 0 && passing < SAMPLE_COUNT && i < level_count; i++)
        fit_alpha(&levels[i], cutoff, passing);
    if (status != LUM_OK)
        free(levels[0].texels);
    return status;
}
