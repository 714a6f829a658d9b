/* Converts a glTF's materials, and lists the images that they use as the model's textures. */
#include "drivers/model/gltf.h"

enum {
    GL_NEAREST = 9728,
    GL_CLAMP_TO_EDGE = 33071,
    GL_MIRRORED_REPEAT = 33648,
};

static bool decode_image(lum_gltf *gltf, const json_t *image, lum_texture_data *texture)
{
    lum_model_decoder *decoder = gltf->decoder;
    const uint32_t view = lum_json_index(image, "bufferView");
    const char *uri = lum_json_text(image, "uri");
    lum_slice bytes = { "", 0 };
    const bool is_found =
        view != LUM_NO_INDEX ? lum_gltf_view(gltf, view, &bytes) : !*uri || lum_gltf_decode_data_uri(gltf, uri, &bytes);
    if (!is_found && !lum_decoder_forgive(decoder))
        return false;
    texture->image = decoder->task->decode_image(decoder->task, bytes.bytes, bytes.size);
    return texture->image || lum_decoder_succeeds(decoder, decoder->host->failure());
}

static bool read_image(lum_gltf *gltf, uint32_t index, uint32_t *texture_index)
{
    const json_t *image = lum_gltf_require(gltf, "images", index);
    if (!image)
        return false;
    if (!gltf->images[index]) {
        const char *uri = lum_json_text(image, "uri");
        const bool is_file = *uri && !lum_gltf_is_data_uri(uri);
        lum_texture_data *texture = &gltf->model_textures[gltf->decoder->model->texture_count++];
        gltf->images[index] = texture;
        if (is_file ? !(texture->path = lum_json_keep(gltf->decoder, json_object_get(image, "uri")))
                    : !decode_image(gltf, image, texture))
            return false;
    }
    *texture_index = (uint32_t)(gltf->images[index] - gltf->model_textures);
    return true;
}

static lum_wrap wrap_of(const json_t *sampler, const char *key)
{
    const uint64_t mode = lum_json_size(sampler, key);
    return mode == GL_CLAMP_TO_EDGE ? LUM_WRAP_CLAMP : mode == GL_MIRRORED_REPEAT ? LUM_WRAP_MIRROR : LUM_WRAP_REPEAT;
}

/* A texture whose only image is in an extension that is unknown here leaves the map empty. */
static bool read_texture(lum_gltf *gltf, const json_t *texture, lum_material_map *map)
{
    const json_t *sampler = lum_gltf_item(gltf, "samplers", lum_json_index(texture, "sampler"));
    const uint32_t webp = lum_json_index(lum_json_extension(texture, "EXT_texture_webp"), "source");
    const void *webp_driver = NULL;
    if (webp != LUM_NO_INDEX && !lum_gltf_load_driver(gltf, LUM_CODEC_WEBP, &webp_driver))
        return false;
    const uint32_t image = webp_driver ? webp : lum_json_index(texture, "source");
    map->wrap_u = wrap_of(sampler, "wrapS");
    map->wrap_v = wrap_of(sampler, "wrapT");
    map->filter = lum_json_size(sampler, "magFilter") == GL_NEAREST ? LUM_FILTER_NEAREST : LUM_FILTER_LINEAR;
    return image == LUM_NO_INDEX || read_image(gltf, image, &map->texture);
}

/* The map's `uv_set` is still the file's. */
static bool read_map(lum_gltf *gltf, const json_t *owner, const char *key, lum_material_map *map)
{
    const json_t *info = json_object_get(owner, key), *transform = lum_json_extension(info, "KHR_texture_transform");
    const uint32_t index = lum_json_index(info, "index");
    if (index == LUM_NO_INDEX)
        return true;
    float offset[2] = { 0, 0 }, scale[2] = { 1, 1 };
    lum_json_floats(transform, "offset", offset, 2);
    lum_json_floats(transform, "scale", scale, 2);
    map->offset = (lum_vec2){ offset[0], offset[1] };
    map->scale = (lum_vec2){ scale[0], scale[1] };
    map->rotation = lum_json_float(transform, "rotation", 0);
    map->uv_set = (uint32_t)lum_json_size(json_object_get(transform, "texCoord") ? transform : info, "texCoord");
    const json_t *texture = lum_gltf_require(gltf, "textures", index);
    return texture && read_texture(gltf, texture, map);
}

static lum_vec4 color_of(const json_t *object, const char *key)
{
    float color[4] = { 1, 1, 1, 1 };
    lum_json_floats(object, key, color, 4);
    return (lum_vec4){ color[0], color[1], color[2], color[3] };
}

static bool read_metallic_roughness(lum_gltf *gltf, const json_t *json, lum_material_data *material)
{
    const json_t *core = json_object_get(json, "pbrMetallicRoughness");
    const json_t *transmission = lum_json_extension(json, "KHR_materials_transmission");
    material->base_color = color_of(core, "baseColorFactor");
    material->metallic = lum_json_float(core, "metallicFactor", 1);
    material->roughness = lum_json_float(core, "roughnessFactor", 1);
    material->transmission = lum_clamp(lum_json_float(transmission, "transmissionFactor", 0), 0, 1);
    return read_map(gltf, core, "baseColorTexture", &material->base_color_map) &&
           read_map(gltf, core, "metallicRoughnessTexture", &material->metallic_roughness_map) &&
           read_map(gltf, transmission, "transmissionTexture", &material->extension_map);
}

static bool read_specular_glossiness(lum_gltf *gltf, const json_t *extension, lum_material_data *material)
{
    material->flags |= LUM_MATERIAL_SPECULAR_GLOSSINESS;
    material->base_color = color_of(extension, "diffuseFactor");
    material->specular = lum_json_vec3(extension, "specularFactor", 1);
    material->metallic = 0;
    material->roughness = 1 - lum_json_float(extension, "glossinessFactor", 1);
    return read_map(gltf, extension, "diffuseTexture", &material->base_color_map) &&
           read_map(gltf, extension, "specularGlossinessTexture", &material->extension_map);
}

static void read_factors(const json_t *json, lum_material_data *material)
{
    static const char *const modes[] = { "OPAQUE", "MASK", "BLEND" };
    const json_t *strength = lum_json_extension(json, "KHR_materials_emissive_strength");
    const lum_vec3 glow =
        lum_vec3_scale(lum_json_vec3(json, "emissiveFactor", 0), lum_json_float(strength, "emissiveStrength", 1));
    const size_t mode = lum_json_choice(json, "alphaMode", modes, LUM_COUNT_OF(modes));
    material->emissive = (lum_vec3){ lum_finite(glow.x, 0), lum_finite(glow.y, 0), lum_finite(glow.z, 0) };
    material->normal_scale = lum_json_float(json_object_get(json, "normalTexture"), "scale", 1);
    material->occlusion_strength = lum_json_float(json_object_get(json, "occlusionTexture"), "strength", 1);
    material->alpha_mode = mode < LUM_COUNT_OF(modes) ? (lum_alpha_mode)mode : LUM_ALPHA_OPAQUE;
    material->alpha_cutoff = lum_json_float(json, "alphaCutoff", 0.5f);
    material->flags = (json_is_true(json_object_get(json, "doubleSided")) ? LUM_MATERIAL_DOUBLE_SIDED : 0) |
                      (lum_json_extension(json, "KHR_materials_unlit") ? LUM_MATERIAL_UNLIT : 0);
}

/* A mesh has two sets of texture coordinates. They are the file's first two, unless the material uses a later set in
 * place of one of those. */
static bool assign_uv_sets(const lum_gltf *gltf, lum_material_data *material, uint32_t sets[2])
{
    lum_material_map *const maps[] = { &material->base_color_map,         &material->normal_map,
                                       &material->metallic_roughness_map, &material->emissive_map,
                                       &material->occlusion_map,          &material->extension_map };
    bool is_taken[2] = { false, false }, has_lost = false;
    sets[0] = 0;
    sets[1] = 1;
    for (size_t i = 0; i < LUM_COUNT_OF(maps); i++)
        if (maps[i]->texture != LUM_NO_INDEX && maps[i]->uv_set < 2)
            is_taken[maps[i]->uv_set] = true;
    for (size_t i = 0; i < LUM_COUNT_OF(maps); i++) {
        const uint32_t set = maps[i]->texture == LUM_NO_INDEX ? sets[0] : maps[i]->uv_set;
        const int spare = !is_taken[1];
        if (set != sets[0] && set != sets[1] && !is_taken[spare]) {
            sets[spare] = set;
            is_taken[spare] = true;
        }
        has_lost |= set != sets[0] && set != sets[1];
        maps[i]->uv_set = set == sets[1];
    }
    return !has_lost ||
           LUM_WARN(gltf->decoder, "material \"%s\" uses more than two sets of texture coordinates", material->name);
}

static bool read_lit(lum_gltf *gltf, const json_t *json, lum_gltf_material *read)
{
    const json_t *specular_glossiness = lum_json_extension(json, "KHR_materials_pbrSpecularGlossiness");
    lum_material_data *material = &gltf->model_materials[gltf->decoder->model->material_count++];
    *material = lum_material_default();
    read->lit = material;
    read_factors(json, material);
    return (material->name = lum_json_keep_name(gltf->decoder, json)) &&
           (specular_glossiness ? read_specular_glossiness(gltf, specular_glossiness, material)
                                : read_metallic_roughness(gltf, json, material)) &&
           read_map(gltf, json, "emissiveTexture", &material->emissive_map) &&
           read_map(gltf, json, "normalTexture", &material->normal_map) &&
           read_map(gltf, json, "occlusionTexture", &material->occlusion_map) &&
           assign_uv_sets(gltf, material, read->uv_sets);
}

/* glTF asks for the sum of the base colour and the emissive one. */
static const lum_material_data *add_unlit(const lum_gltf *gltf, const lum_material_data *lit)
{
    if (lit->flags & LUM_MATERIAL_UNLIT)
        return lit;
    lum_material_data *unlit = &gltf->model_materials[gltf->decoder->model->material_count++];
    const lum_vec4 base = lit->base_color;
    *unlit = *lit;
    unlit->flags |= LUM_MATERIAL_UNLIT;
    unlit->base_color = (lum_vec4){ lum_finite(base.x + lit->emissive.x, 1), lum_finite(base.y + lit->emissive.y, 1),
                                    lum_finite(base.z + lit->emissive.z, 1), base.w };
    return unlit;
}

const lum_gltf_material *lum_gltf_read_material(lum_gltf *gltf, uint32_t index, bool unlit)
{
    const json_t *json = NULL;
    if (index != LUM_NO_INDEX && !(json = lum_gltf_require(gltf, "materials", index)))
        return NULL;
    lum_gltf_material *read = &gltf->materials[json ? index : lum_gltf_count(gltf, "materials")];
    if (!read->lit && !read_lit(gltf, json, read))
        return NULL;
    if (unlit && !read->unlit)
        read->unlit = add_unlit(gltf, read->lit);
    return read;
}
