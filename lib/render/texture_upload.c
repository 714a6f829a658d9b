/* Converts an image's pixels for a use, and sends them to the GPU with their mipmaps. */
#include "render/texture_upload.h"

#include "base/memory.h"
#include "render/alpha_mipmaps.h"

#include <stdlib.h>

enum {
    PIXELS_A_BATCH = 1 << 16,
    DOT_SIDE = 64,
};

lum_lanes lum_pixel_light(const lum_image_data *image, size_t index)
{
    const uint8_t *pixel = image->pixels + 4 * index;
    const float *linear = lum_srgb_tables()->linear;
    if (image->format != LUM_PIXEL_RGBE8)
        return (lum_lanes){ linear[pixel[0]], linear[pixel[1]], linear[pixel[2]], 0 };
    const uint32_t bits = pixel[3] > 9 ? (uint32_t)(LUM_MIN(pixel[3], 192) - 9) << 23 : 0;
    float scale;
    memcpy(&scale, &bits, sizeof scale);
    return (lum_lanes){ pixel[0], pixel[1], pixel[2], 0 } * scale;
}

/* What is too bright for the format keeps its hue. */
uint32_t lum_shared_exponent_from(lum_lanes light)
{
    const float most = 65408, peak = LUM_MAX(LUM_MAX(light[0], light[1]), LUM_MAX(light[2], 0x1p-16f));
    const float rounded_up = LUM_MIN(peak, most) * (1 + 0x1p-10f);
    uint32_t bits;
    memcpy(&bits, &rounded_up, sizeof bits);
    const uint32_t exponent = (bits >> 23) - 111, scale_bits = (151 - exponent) << 23;
    float scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    const lum_lanes parts = light * (peak > most ? scale * most / peak : scale) + 0.5f;
    uint32_t texel = exponent << 27;
    for (int i = 0; i < 3; i++)
        texel |= LUM_MIN((uint32_t)parts[i], 511) << 9 * i;
    return texel;
}

typedef struct conversion {
    const lum_image_data *image;
    uint8_t *to;
    bool premultiplies;
} conversion;

/* It is light that alpha multiplies, and not the bytes. */
static void premultiply(const conversion *work, size_t begin, size_t end)
{
    const lum_srgb_table *tables = lum_srgb_tables();
    for (size_t i = begin; i < end; i++) {
        uint8_t texel[4];
        memcpy(texel, work->image->pixels + 4 * i, 4);
        for (int channel = 0; texel[3] < UINT8_MAX && channel < 3; channel++)
            texel[channel] = lum_srgb_encode(tables, tables->linear[texel[channel]] * (float)texel[3] / UINT8_MAX);
        memcpy(work->to + 4 * i, texel, 4);
    }
}

static lum_status convert(void *data, size_t begin, size_t end)
{
    const conversion *work = data;
    if (!work->image->pixels) {
        for (size_t i = begin; i < end; i++)
            memcpy(work->to + 4 * i, (const uint8_t[]){ 0, 0, 0, UINT8_MAX }, 4);
    } else if (work->image->format == LUM_PIXEL_RGBE8) {
        for (size_t i = begin; i < end; i++)
            memcpy(work->to + 4 * i, &(uint32_t){ lum_shared_exponent_from(lum_pixel_light(work->image, i)) }, 4);
    } else if (work->premultiplies) {
        premultiply(work, begin, end);
    } else {
        memcpy(work->to + 4 * begin, work->image->pixels + 4 * begin, 4 * (end - begin));
    }
    return LUM_OK;
}

static bool is_opaque(const lum_image_data *image)
{
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        if (image->pixels[4 * i + 3] < UINT8_MAX)
            return false;
    return true;
}

static bool write_own_mipmaps(const lum_gpu_driver *driver, lum_gpu *gpu, const lum_render_jobs *jobs,
                              const lum_image_data *image, uint8_t cutoff, lum_gpu_image *made)
{
    lum_mip_level levels[LUM_MAX_MIP_LEVELS];
    if (lum_alpha_mipmaps_build(jobs, image, cutoff, levels, made->levels) != LUM_OK)
        return false;
    lum_gpu_span texels = { 0 };
    for (uint32_t i = 0; i < made->levels; i++) {
        if (!(texels = driver->reserve(gpu, (size_t)4 * levels[i].width * levels[i].height)).buffer)
            break;
        memcpy(lum_gpu_span_memory(texels), levels[i].texels, texels.size);
        driver->write_image(gpu, made, i, 0, levels[i].height, texels);
    }
    free(levels[0].texels);
    return texels.buffer;
}

static bool write_first_level(const lum_gpu_driver *driver, lum_gpu *gpu, const lum_render_jobs *jobs,
                              const lum_image_data *image, bool premultiplies, lum_gpu_image *made)
{
    const size_t count = (size_t)image->width * image->height;
    const lum_gpu_span texels = driver->reserve(gpu, 4 * count);
    if (!texels.buffer || lum_render_for(jobs, "convert texture", count, PIXELS_A_BATCH, convert,
                                         &(conversion){ image, lum_gpu_span_memory(texels), premultiplies }) != LUM_OK)
        return false;
    driver->write_image(gpu, made, 0, 0, image->height, texels);
    driver->make_mipmaps(gpu, made);
    return true;
}

lum_gpu_image *lum_texture_upload(const lum_gpu_driver *driver, lum_gpu *gpu, const lum_render_jobs *jobs,
                                  const lum_image_data *image, lum_texture_use use)
{
    const bool is_hdr = image->format == LUM_PIXEL_RGBE8;
    const lum_gpu_image desc = { image->width, image->height,
                                 is_hdr ? 1 : 32 - (uint32_t)__builtin_clz(image->width | image->height),
                                 .format = !image->pixels                   ? LUM_GPU_DISPLAY
                                           : is_hdr                         ? LUM_GPU_SHARED_EXPONENT
                                           : use.kind == LUM_USE_AS_NUMBERS ? LUM_GPU_LINEAR
                                                                            : LUM_GPU_SRGB };
    lum_gpu_image *made = driver->make_image(gpu, &desc);
    if (!made || (use.kind == LUM_USE_AS_TRANSLUCENT && image->pixels && !is_hdr && !is_opaque(image)
                      ? write_own_mipmaps(driver, gpu, jobs, image, use.cutoff, made)
                      : write_first_level(driver, gpu, jobs, image, use.kind == LUM_USE_AS_SPRITE, made)))
        return made;
    driver->destroy_image(gpu, made);
    return NULL;
}

lum_image_data *lum_soft_dot_build(void)
{
    lum_image_data *image = lum_allocate(1, sizeof *image + (size_t)4 * DOT_SIDE * DOT_SIDE, "a texture");
    if (!image)
        return NULL;
    uint8_t *pixel = (uint8_t *)(image + 1);
    *image = *LUM_IMAGE_DATA(DOT_SIDE, DOT_SIDE, .pixels = pixel);
    for (int row = 0; row < DOT_SIDE; row++) {
        for (int column = 0; column < DOT_SIDE; column++, pixel += 4) {
            const float x = (float)(2 * column + 1) / DOT_SIDE - 1, y = (float)(2 * row + 1) / DOT_SIDE - 1;
            const float inside = fmaxf(1 - x * x - y * y, 0);
            memset(pixel, UINT8_MAX, 3);
            pixel[3] = (uint8_t)lroundf(UINT8_MAX * inside * inside * inside);
        }
    }
    return image;
}
