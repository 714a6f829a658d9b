/* The steps of reading a glTF, and its version and extensions. */
#include "drivers/model/gltf.h"

static const char *const plain_extensions[] = {
    "EXT_mesh_gpu_instancing",    "KHR_lights_punctual",   "KHR_materials_emissive_strength",
    "KHR_materials_transmission", "KHR_materials_unlit",   "KHR_materials_pbrSpecularGlossiness",
    "KHR_mesh_quantization",      "KHR_texture_transform",
};

/* A later 2.x is read as 2.0, unless its "minVersion" forbids that. */
static bool check_version(const lum_gltf *gltf)
{
    const json_t *asset = json_object_get(gltf->root, "asset");
    const char *least = lum_json_text(asset, "minVersion");
    if (*lum_json_text(asset, "version") != '2')
        return LUM_REFUSE(gltf->decoder, LUM_ERROR_INVALID, "it is JSON, but not glTF 2.0");
    return strcmp(least, "2.0.0") <= 0 ||
           LUM_REFUSE(gltf->decoder, LUM_ERROR_INVALID, "it requires glTF %.16s; export it as glTF 2.0", least);
}

static bool is_among(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* Khronos's other material extensions only add to the core material, so a model is still usable without them. */
static bool check_extension(const lum_gltf *gltf, const char *name)
{
    static const char material_prefix[] = "KHR_materials_";
    if (is_among(name, plain_extensions, LUM_COUNT_OF(plain_extensions)) ||
        is_among(name, lum_gltf_codec_extensions, LUM_CODEC_COUNT))
        return true;
    if (strncmp(name, material_prefix, strlen(material_prefix)) == 0)
        return LUM_WARN(gltf->decoder, "it requires the extension %s, which is ignored", name);
    return LUM_REFUSE(gltf->decoder, LUM_ERROR_INVALID, "it requires the extension %s; export it without that", name);
}

static bool check_extensions(const lum_gltf *gltf)
{
    const json_t *required = json_object_get(gltf->root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++)
        if (!check_extension(gltf, lum_json_as_text(json_array_get(required, i))))
            return false;
    return true;
}

static void *make_table(const lum_gltf *gltf, const char *list, size_t item_size)
{
    return lum_decoder_scratch(gltf->decoder, lum_gltf_count(gltf, list) + 1, item_size);
}

static bool make_tables(lum_gltf *gltf)
{
    const size_t pointer = sizeof(void *);
    return (gltf->buffers = make_table(gltf, "buffers", sizeof *gltf->buffers)) &&
           (gltf->views = make_table(gltf, "bufferViews", sizeof *gltf->views)) &&
           (gltf->accessors = make_table(gltf, "accessors", pointer)) &&
           (gltf->meshes = make_table(gltf, "meshes", sizeof *gltf->meshes)) &&
           (gltf->materials = make_table(gltf, "materials", sizeof *gltf->materials)) &&
           (gltf->images = make_table(gltf, "images", pointer)) && (gltf->skins = make_table(gltf, "skins", pointer)) &&
           (gltf->cameras = make_table(gltf, "cameras", pointer)) &&
           (gltf->nodes = make_table(gltf, "nodes", sizeof *gltf->nodes)) &&
           (gltf->lights = lum_decoder_scratch(gltf->decoder, json_array_size(lum_gltf_light_list(gltf)), pointer));
}

/* Each has room for all that the file could use. A material may be needed both lit and unlit. */
static bool make_model_arrays(lum_gltf *gltf)
{
    lum_model_decoder *decoder = gltf->decoder;
    lum_model_data *model = decoder->model;
    const size_t materials = 2 * (lum_gltf_count(gltf, "materials") + 1);
    return (model->meshes = gltf->model_meshes =
                lum_decoder_keep(decoder, lum_gltf_primitive_count(gltf), sizeof *model->meshes)) &&
           (model->materials = gltf->model_materials =
                lum_decoder_keep(decoder, materials, sizeof *model->materials)) &&
           (model->textures = gltf->model_textures =
                lum_decoder_keep(decoder, lum_gltf_count(gltf, "images"), sizeof *model->textures)) &&
           (model->skins = gltf->model_skins =
                lum_decoder_keep(decoder, lum_gltf_count(gltf, "skins"), sizeof *model->skins));
}

bool lum_gltf_read(lum_model_decoder *decoder)
{
    lum_gltf gltf = { .decoder = decoder };
    lum_slice binary = { "", 0 };
    const bool is_read = lum_gltf_parse(&gltf, &binary) && check_version(&gltf) && lum_gltf_check_limits(&gltf) &&
                         check_extensions(&gltf) && make_tables(&gltf) && make_model_arrays(&gltf) &&
                         lum_gltf_read_buffers(&gltf, binary) && lum_gltf_read_scene(&gltf) &&
                         lum_gltf_read_animations(&gltf);
    json_decref(gltf.root);
    return is_read;
}
