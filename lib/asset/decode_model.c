/* Decoding a model or a map: what its driver needs of the library, and the memory that the result owns. */
#include "asset/map_codec.h"

#include "base/compiler.h"
#include "base/huge_pages.h"
#include "base/memory.h"
#include "base/value_parser.h"
#include "base/vector.h"

#include <lumina/log.h>

#include <stdlib.h>

static lum_driver reader = LUM_DRIVER("model", lum_model_driver, LUM_CODEC_VERSION);
static lum_driver draco = LUM_DRIVER("draco", lum_draco_driver, LUM_MESH_CODEC_VERSION);
static lum_driver meshopt = LUM_DRIVER("meshopt", lum_meshopt_driver, LUM_MESH_CODEC_VERSION);
static lum_driver tiled = LUM_DRIVER("tiled", lum_map_driver, LUM_MAP_CODEC_VERSION);

typedef struct owner {
    union {
        lum_model_data model;
        lum_map_file map;
    };
    lum_vector blocks; /* of pointers */
} owner;

typedef struct decoding {
    lum_model_task task;
    const lum_model_source *source;
    uint64_t pixels_left;
} decoding;

static void *adopt(lum_model_task *task, void *block)
{
    void **kept = block ? LUM_PUSH(&LUM_CONTAINER_OF(task->model, owner, model)->blocks, void *, "a model") : NULL;
    if (!kept)
        free(block);
    return kept ? *kept = block : NULL;
}

static void *keep(lum_model_task *task, size_t count, size_t size)
{
    void *block = lum_allocate(count, size, "a model");
    if (block)
        lum_advise_huge_pages(block, count * size);
    return adopt(task, block);
}

static lum_status read_part(lum_model_task *task, const char *reference, lum_bytes *bytes)
{
    const lum_model_source *source = LUM_CONTAINER_OF(task, decoding, task)->source;
    const lum_status status = source->read(source->data, reference, bytes);
    return status == LUM_OK ? LUM_OK : lum_fail(status, "it needs \"%s\": %s", reference, lum_error_message());
}

static lum_status forgive(lum_model_task *task)
{
    const lum_status status = lum_error_status();
    if (status == LUM_ERROR_NO_MEMORY || status == LUM_ERROR_CANCELLED)
        return status;
    LUM_LOG_WARNING("asset", "\"%s\" loads, but not whole: %s", LUM_CONTAINER_OF(task, decoding, task)->source->name,
                    lum_error_message());
    return LUM_OK;
}

static const lum_image_data *decode_image(lum_model_task *task, const void *bytes, size_t size)
{
    lum_image_data *image = lum_image_decode_within(bytes, size, &LUM_CONTAINER_OF(task, decoding, task)->pixels_left);
    if (image)
        return adopt(task, image);
    lum_fail(lum_error_status(), "an image inside it gets a placeholder: %s", lum_error_message());
    return forgive(task) == LUM_OK ? lum_image_placeholder() : NULL;
}

static const void *load_codec(lum_model_codec codec)
{
    return codec == LUM_CODEC_WEBP ? lum_image_driver_load(LUM_FORMAT_WEBP)
                                   : lum_driver_load(codec == LUM_CODEC_DRACO ? &draco : &meshopt);
}

lum_model_data *lum_model_decode(const void *bytes, size_t size, const lum_model_source *source)
{
    const lum_format format = lum_format_require(bytes, size, LUM_MEDIA_MODEL);
    const lum_model_driver *driver = format ? lum_driver_load(&reader) : NULL;
    owner *result = driver ? lum_allocate(1, sizeof *result, "a model") : NULL;
    if (!result)
        return NULL;
    result->model.size = sizeof result->model;
    decoding work = { { bytes, size, format, &result->model, keep, read_part, decode_image, forgive, lum_decode_proceed,
                        load_codec },
                      source,
                      LUM_MAX_MODEL_PIXELS };
    if (driver->decode(&work.task) == LUM_OK)
        return &result->model;
    lum_model_free(result);
    return NULL;
}

static lum_quat turn(double degrees)
{
    const double half = fmod(degrees, 360) * (M_PI / 360);
    return (lum_quat){ 0, 0, 0 - (float)lum_sin_double(half), (float)lum_cos_double(half) };
}

lum_map_file *lum_map_decode(const void *bytes, size_t size, const lum_map_source *source)
{
    const lum_map_driver *driver = lum_driver_load(&tiled);
    owner *result = driver ? lum_allocate(1, sizeof *result, "a map") : NULL;
    if (!result)
        return NULL;
    result->model.size = sizeof result->model;
    decoding work = { { bytes, size, .model = &result->model, keep, .forgive = forgive, lum_decode_proceed },
                      .source = &(lum_model_source){ .name = source->name } };
    const lum_map_task task = {
        &work.task,    source,          &result->map,          turn, lum_error_message, lum_word_whole,
        lum_word_real, lum_word_switch, .word_is = lum_word_is
    };
    if (driver->decode(&task) == LUM_OK)
        return &result->map;
    lum_model_free(result);
    return NULL;
}

void lum_model_free(void *model)
{
    owner *whole = model;
    if (!whole)
        return;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&whole->blocks, void *); i++)
        free(LUM_ITEMS(&whole->blocks, void *)[i]);
    lum_vector_free(&whole->blocks);
    free(whole);
}
