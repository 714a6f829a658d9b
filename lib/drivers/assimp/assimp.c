/* The driver for glTF, GLB and OBJ models: its table, and the steps of decoding in order. */
#include "drivers/assimp/decode_context.h"

static const lum_driver_host *host;

static void release_files(lum_model_decoder *decoder)
{
    for (size_t i = 0; i < decoder->file_count; i++)
        host->release(decoder->owned[i]);
    host->release(decoder->owned);
    host->release(decoder->files);
}

static bool convert(lum_model_decoder *decoder, const lum_import *import)
{
    const char *cause;
    if (!import)
        return lum_decoder_lacks_memory(decoder);
    decoder->scene = lum_import_scene(import, &cause);
    if (!decoder->scene)
        return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "the %s file is damaged: %s", decoder->gltf ? "glTF" : "OBJ",
                          cause);
    if (!lum_convert_materials(decoder) || !lum_convert_meshes(decoder) || !lum_convert_nodes(decoder) ||
        !lum_convert_animations(decoder))
        return false;
    return decoder->model->triangle_count || decoder->model->animation_count ||
           LUM_REFUSE(decoder, LUM_ERROR_INVALID, "the model is empty: it has no triangles and no animations");
}

static lum_status decode(lum_model_task *task)
{
    lum_model_decoder decoder = { .host = host, .task = task, .model = task->model };
    const bool is_obj = task->format == LUM_FORMAT_OBJ;
    const bool prepared = (is_obj ? lum_obj_prepare : lum_gltf_prepare)(&decoder) && lum_decoder_proceeds(&decoder);
    lum_import *import = prepared ? lum_import_run(decoder.files, decoder.file_count, is_obj) : NULL;
    release_files(&decoder);
    if (prepared)
        convert(&decoder, import);
    lum_import_destroy(import);
    json_decref(decoder.gltf);
    json_decref(decoder.node_names);
    host->release(decoder.mesh_places);
    host->release(decoder.node_places);
    return decoder.status;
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
