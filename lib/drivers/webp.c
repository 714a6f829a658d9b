/* WebP images, lossy or lossless, through libwebp. Colour profiles and Exif data are ignored, as glTF asks. */
#include "asset/codec.h"

#include <webp/decode.h>

static const lum_driver_host *host;

static lum_status refuse(VP8StatusCode code)
{
    if (code == VP8_STATUS_OUT_OF_MEMORY)
        return host->fail(LUM_ERROR_NO_MEMORY, "out of memory for the WebP decoder");
    return host->fail(LUM_ERROR_INVALID, "the WebP file is %s",
                      code == VP8_STATUS_NOT_ENOUGH_DATA ? "truncated" : "damaged");
}

static lum_status decode(lum_image_task *task)
{
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config))
        return host->fail(LUM_ERROR_INVALID, "libwebp is of another version than its driver; build Lumina again");
    VP8StatusCode code = WebPGetFeatures(task->bytes, task->size, &config.input);
    if (code != VP8_STATUS_OK)
        return refuse(code);
    if (config.input.has_animation)
        return host->fail(LUM_ERROR_INVALID, "the WebP file is an animation; save one frame of it");

    const uint32_t width = (uint32_t)config.input.width, height = (uint32_t)config.input.height;
    uint8_t *pixels = task->check_size(task, width, height) == LUM_OK ? task->make_pixels(task, width, height) : NULL;
    if (!pixels)
        return host->failure();
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = (WebPRGBABuffer){ pixels, 4 * config.input.width, (size_t)4 * width * height };
    code = WebPDecode(task->bytes, task->size, &config);
    return code == VP8_STATUS_OK ? LUM_OK : refuse(code);
}

static lum_status start(const lum_driver_host *given)
{
    host = given;
    return LUM_OK;
}

LUM_DRIVER_EXPORT const lum_image_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_image_driver, LUM_CODEC_VERSION, start),
    .decode = decode,
};
