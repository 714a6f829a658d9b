/* Decoding an image within its limits. */
#include "asset/codec.h"

#include "base/compiler.h"
#include "base/memory.h"
#include "base/sized_struct.h"

#include <stdlib.h>
#include <string.h>

static lum_driver png = LUM_DRIVER("png", lum_image_driver, LUM_CODEC_VERSION);
static lum_driver jpeg = LUM_DRIVER("jpeg", lum_image_driver, LUM_CODEC_VERSION);
static lum_driver webp = LUM_DRIVER("webp", lum_image_driver, LUM_CODEC_VERSION);

typedef struct image_block {
    lum_image_data image;
    _Alignas(16) uint8_t pixels[];
} image_block;

typedef struct decoding {
    lum_image_task task;
    uint64_t pixels_left;
    lum_pixel_format format;
    image_block *block;
    uint32_t width, height; /* for lum_image_measure */
} decoding;

static lum_status check_size(lum_image_task *task, uint32_t width, uint32_t height)
{
    const uint64_t count = (uint64_t)width * height;
    if (width > LUM_MAX_IMAGE_SIDE || height > LUM_MAX_IMAGE_SIDE || count > LUM_MAX_PIXELS)
        return lum_fail(LUM_ERROR_LIMIT, "the image is %u x %u, past the limit of %d pixels a side and %d in all",
                        width, height, LUM_MAX_IMAGE_SIDE, LUM_MAX_PIXELS);
    if (count > LUM_CONTAINER_OF(task, decoding, task)->pixels_left)
        return lum_fail(LUM_ERROR_LIMIT, "the images inside the model pass the limit of %d pixels in all",
                        LUM_MAX_MODEL_PIXELS);
    return LUM_OK;
}

static uint8_t *make_pixels(lum_image_task *task, uint32_t width, uint32_t height)
{
    image_block *block = lum_allocate(1, sizeof *block + (size_t)width * height * 4, "an image");
    if (!block)
        return NULL;
    decoding *work = LUM_CONTAINER_OF(task, decoding, task);
    block->image = *LUM_IMAGE_DATA(width, height, block->pixels, work->format);
    work->block = block;
    return block->pixels;
}

const lum_image_driver *lum_image_driver_load(lum_format format)
{
    return lum_driver_load(format == LUM_FORMAT_PNG ? &png : format == LUM_FORMAT_JPEG ? &jpeg : &webp);
}

static lum_status run(decoding *work)
{
    const lum_format format = lum_format_require(work->task.bytes, work->task.size, LUM_MEDIA_IMAGE);
    work->format = format == LUM_FORMAT_RADIANCE ? LUM_PIXEL_RGBE8 : LUM_PIXEL_RGBA8;
    if (format == LUM_FORMAT_RADIANCE)
        return lum_radiance_decode(&work->task);
    const lum_image_driver *driver = format ? lum_image_driver_load(format) : NULL;
    return driver ? driver->decode(&work->task) : lum_error_status();
}

lum_image_data *lum_image_decode_within(const void *bytes, size_t size, uint64_t *pixels_left)
{
    decoding work = { { bytes, size, check_size, make_pixels, lum_decode_proceed }, .pixels_left = *pixels_left };
    const lum_status status = run(&work);
    if (work.block)
        *pixels_left -= (uint64_t)work.block->image.width * work.block->image.height;
    if (status == LUM_OK)
        return &work.block->image;
    free(work.block);
    return NULL;
}

lum_image_data *lum_image_decode(const void *bytes, size_t size)
{
    return lum_image_decode_within(bytes, size, &(uint64_t){ LUM_MAX_PIXELS });
}

/* A JPEG that is to be shown turned has its final size only here. */
static uint8_t *stop_at_size(lum_image_task *task, uint32_t width, uint32_t height)
{
    decoding *work = LUM_CONTAINER_OF(task, decoding, task);
    work->width = width;
    work->height = height;
    lum_fail(LUM_ERROR_CANCELLED, "only its size is needed");
    return NULL;
}

lum_status lum_image_measure(const void *bytes, size_t size, uint32_t *width, uint32_t *height)
{
    decoding work = { { bytes, size, check_size, stop_at_size, lum_decode_proceed }, .pixels_left = LUM_MAX_PIXELS };
    const lum_status status = run(&work);
    if (!work.width)
        return status;
    *width = work.width;
    *height = work.height;
    return LUM_OK;
}

lum_image_data *lum_image_copy(const lum_image_data *given)
{
    lum_image_data image;
    decoding work = { .pixels_left = LUM_MAX_PIXELS };
    if (lum_descriptor_read(&image, sizeof image, given, "its image") != LUM_OK)
        return NULL;
    if (!image.width || !image.height || !image.pixels || (unsigned)image.format > LUM_PIXEL_RGBE8) {
        lum_fail(LUM_ERROR_INVALID, "an image needs a width, a height, and pixels in a known format");
        return NULL;
    }
    work.format = image.format;
    if (check_size(&work.task, image.width, image.height) != LUM_OK ||
        !make_pixels(&work.task, image.width, image.height))
        return NULL;
    memcpy(work.block->pixels, image.pixels, (size_t)image.width * image.height * 4);
    return &work.block->image;
}

lum_status lum_image_encode(const lum_image_data *image, lum_bytes *file)
{
    const lum_image_driver *driver = lum_driver_load(&png);
    return driver ? driver->encode(image, file) : lum_error_status();
}

const lum_image_data *lum_image_placeholder(void)
{
    static const uint8_t pixels[] = { 255, 0, 255, 255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 0, 255, 255 };
    static const lum_image_data checks = { .size = sizeof checks, .width = 2, .height = 2, .pixels = pixels };
    return &checks;
}
