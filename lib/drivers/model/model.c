/* The driver for glTF, GLB and OBJ models. */
#include "drivers/model/decoder.h"

#include <jansson.h>

static const lum_driver_host *host;

static lum_status decode(lum_model_task *task)
{
    lum_model_decoder decoder = { .host = host, .task = task, .model = task->model };
    const bool is_read = (task->format == LUM_FORMAT_OBJ ? lum_obj_read : lum_gltf_read)(&decoder);
    const lum_status status = is_read && lum_model_measure(&decoder) ? LUM_OK : decoder.status;
    lum_decoder_release_scratch(&decoder);
    return status;
}

static lum_status start(const lum_driver_host *given)
{
    host = given;
    json_object_seed(0); /* or the first two decoders would race to */
    return LUM_OK;
}

LUM_DRIVER_EXPORT const lum_model_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_model_driver, LUM_CODEC_VERSION, start),
    .decode = decode,
};
