/* Finds the items of a glTF's top-level lists, and the drivers of its extensions. */
#include "drivers/model/gltf.h"

const char *const lum_gltf_codec_extensions[LUM_CODEC_COUNT] = { [LUM_CODEC_DRACO] = "KHR_draco_mesh_compression",
                                                                 [LUM_CODEC_MESHOPT] = "EXT_meshopt_compression",
                                                                 [LUM_CODEC_WEBP] = "EXT_texture_webp" };

const json_t *lum_gltf_item(const lum_gltf *gltf, const char *list, uint32_t index)
{
    const json_t *item = json_array_get(json_object_get(gltf->root, list), index);
    return json_is_object(item) ? item : NULL;
}

const json_t *lum_gltf_require(const lum_gltf *gltf, const char *list, uint32_t index)
{
    const json_t *item = lum_gltf_item(gltf, list, index);
    if (!item && index >= LUM_NO_INDEX - 1)
        (void)LUM_DAMAGED(gltf, "an index into \"%s\" is missing, or is no whole number", list);
    else if (!item)
        (void)LUM_DAMAGED(gltf, "it refers to %s[%u], which is missing", list, index);
    return item;
}

size_t lum_gltf_count(const lum_gltf *gltf, const char *list)
{
    return json_array_size(json_object_get(gltf->root, list));
}

bool lum_gltf_lists(const lum_gltf *gltf, const char *list, const char *extension)
{
    const json_t *names = json_object_get(gltf->root, list);
    for (size_t i = 0; i < json_array_size(names); i++)
        if (strcmp(lum_json_as_text(json_array_get(names, i)), extension) == 0)
            return true;
    return false;
}

bool lum_gltf_load_driver(const lum_gltf *gltf, lum_model_codec codec, const void **driver)
{
    lum_model_decoder *decoder = gltf->decoder;
    if ((*driver = decoder->task->load_codec(codec)))
        return true;
    const lum_status status = decoder->host->failure();
    return (status == LUM_ERROR_NOT_FOUND &&
            !lum_gltf_lists(gltf, "extensionsRequired", lum_gltf_codec_extensions[codec])) ||
           lum_decoder_succeeds(decoder, status);
}
