/* Converts materials, and lists the textures that they use. */
#include "drivers/assimp/decode_context.h"

#include <assimp/GltfMaterial.h>
#include <assimp/material.h>

#include <stdlib.h>
#include <string.h>

enum {
    MAPS = 5,
    GL_NEAREST = 9728,
};

typedef struct listing {
    lum_model_decoder *decoder;
    lum_texture_data *textures;
    json_t *places; /* the index of each, by its path */
} listing;

static float real(const struct aiMaterial *source, const char *key, unsigned type, unsigned index, float otherwise)
{
    float value;
    const bool found = aiGetMaterialFloatArray(source, key, type, index, &value, &(unsigned){ 1 }) == aiReturn_SUCCESS;
    return found ? lum_finite(value, otherwise) : otherwise;
}

static int whole(const struct aiMaterial *source, const char *key, unsigned type, unsigned index)
{
    int value = 0;
    aiGetMaterialIntegerArray(source, key, type, index, &value, &(unsigned){ 1 });
    return value;
}

static lum_vec4 color(const struct aiMaterial *source, const char *key, unsigned type, unsigned index, float otherwise)
{
    struct aiColor4D c = { otherwise, otherwise, otherwise, 1 };
    aiGetMaterialColor(source, key, type, index, &c);
    return (lum_vec4){ lum_finite(c.r, 0), lum_finite(c.g, 0), lum_finite(c.b, 0), lum_finite(c.a, 1) };
}

static bool add_texture(listing *list, const struct aiString *path, uint32_t *index)
{
    lum_model_decoder *decoder = list->decoder;
    const json_t *known = json_object_get(list->places, path->data);
    *index = known ? (uint32_t)json_integer_value(known) : decoder->model->texture_count;
    if (known)
        return true;
    if (json_object_set_new_nocheck(list->places, path->data, json_integer(*index)) != 0)
        return lum_decoder_lacks_memory(decoder);

    lum_texture_data *texture = &list->textures[decoder->model->texture_count++];
    const size_t inside = decoder->gltf && path->data[0] == '*' ? strtoul(path->data + 1, NULL, 10) : SIZE_MAX;
    if (inside >= decoder->scene->mNumTextures)
        return (texture->path = lum_decoder_keep_text(decoder, path->data));
    const struct aiTexture *file = decoder->scene->mTextures[inside];
    texture->image = decoder->task->decode_image(decoder->task, file->pcData, file->mWidth);
    if (!texture->image && lum_decoder_proceeds(decoder))
        decoder->status = LUM_ERROR_NO_MEMORY;
    return texture->image;
}

static lum_wrap wrap_of(int mode)
{
    return mode == aiTextureMapMode_Clamp    ? LUM_WRAP_CLAMP
           : mode == aiTextureMapMode_Mirror ? LUM_WRAP_MIRROR
                                             : LUM_WRAP_REPEAT;
}

/* assimp turns a glTF's transform into one about the centre of an image whose v runs upwards. This turns it back. */
static void take_transform(lum_material_map *map, const struct aiMaterial *source, enum aiTextureType type)
{
    float given[5];
    if (aiGetMaterialFloatArray(source, _AI_MATKEY_UVTRANSFORM_BASE, type, 0, given, &(unsigned){ 5 }) !=
        aiReturn_SUCCESS)
        return;
    map->scale = (lum_vec2){ lum_finite(given[2], 1), lum_finite(given[3], 1) };
    map->rotation = lum_finite(0 - given[4], 0);
    const float c = cosf(map->rotation), s = sinf(map->rotation);
    map->offset.x = lum_finite(given[0] - 0.5f * map->scale.x * (s - c + 1), 0);
    map->offset.y = lum_finite(0.5f * map->scale.y * (s + c - 1) + 1 - map->scale.y - given[1], 0);
}

static bool take_map(listing *list, lum_material_map *map, const struct aiMaterial *source, enum aiTextureType type)
{
    struct aiString path;
    *map = (lum_material_map){ .texture = LUM_NO_INDEX, .scale = { 1, 1 } };
    if (aiGetMaterialString(source, _AI_MATKEY_TEXTURE_BASE, type, 0, &path) != aiReturn_SUCCESS || !path.data[0])
        return true;
    map->wrap_u = wrap_of(whole(source, _AI_MATKEY_MAPPINGMODE_U_BASE, type, 0));
    map->wrap_v = wrap_of(whole(source, _AI_MATKEY_MAPPINGMODE_V_BASE, type, 0));
    if (whole(source, AI_MATKEY_GLTF_MAPPINGFILTER_MAG(type, 0)) == GL_NEAREST)
        map->filter = LUM_FILTER_NEAREST;
    take_transform(map, source, type);
    return add_texture(list, &path, &map->texture);
}

static void take_gltf_factors(lum_material_data *material, const struct aiMaterial *source)
{
    struct aiString mode = { 0 };
    aiGetMaterialString(source, AI_MATKEY_GLTF_ALPHAMODE, &mode);
    material->alpha_mode = strcmp(mode.data, "MASK") == 0    ? LUM_ALPHA_MASK
                           : strcmp(mode.data, "BLEND") == 0 ? LUM_ALPHA_BLEND
                                                             : LUM_ALPHA_OPAQUE;
    material->metallic = real(source, AI_MATKEY_METALLIC_FACTOR, 1);
    material->roughness = real(source, AI_MATKEY_ROUGHNESS_FACTOR, 1);
    material->flags = (whole(source, AI_MATKEY_TWOSIDED) ? LUM_MATERIAL_DOUBLE_SIDED : 0) |
                      (whole(source, AI_MATKEY_SHADING_MODEL) == aiShadingMode_Unlit ? LUM_MATERIAL_UNLIT : 0);
}

/* Blender writes the square of its smoothness, times 1,000, as the specular exponent. A map replaces the colour. */
static void take_obj_factors(lum_material_data *material, const struct aiMaterial *source)
{
    if (material->base_color_map.texture != LUM_NO_INDEX)
        material->base_color = (lum_vec4){ 1, 1, 1, 1 };
    material->base_color.w = real(source, AI_MATKEY_OPACITY, 1);
    material->alpha_mode = material->base_color.w < 1 ? LUM_ALPHA_BLEND : LUM_ALPHA_OPAQUE;
    material->roughness = 1 - sqrtf(lum_clamp(real(source, AI_MATKEY_SHININESS, 0) / 1000, 0, 1));
}

static bool take_material(listing *list, lum_material_data *material, const struct aiMaterial *source)
{
    /* The key is a type and an index. */
    static const unsigned metallic_roughness[] = { AI_MATKEY_GLTF_PBRMETALLICROUGHNESS_METALLICROUGHNESS_TEXTURE };
    const bool is_gltf = list->decoder->gltf;
    struct aiString name = { 0 };
    aiGetMaterialString(source, AI_MATKEY_NAME, &name);
    const lum_vec4 emissive = color(source, AI_MATKEY_COLOR_EMISSIVE, 0);
    *material = (lum_material_data){
        .name = lum_decoder_keep_text(list->decoder, name.data),
        .base_color = color(source, AI_MATKEY_COLOR_DIFFUSE, 1),
        .emissive = { emissive.x, emissive.y, emissive.z },
        .normal_scale = real(source, AI_MATKEY_GLTF_TEXTURE_SCALE(aiTextureType_NORMALS, 0), 1),
        .occlusion_strength = real(source, AI_MATKEY_GLTF_TEXTURE_STRENGTH(aiTextureType_LIGHTMAP, 0), 1),
        .alpha_cutoff = real(source, AI_MATKEY_GLTF_ALPHACUTOFF, 0.5f),
    };
    if (!material->name || !take_map(list, &material->base_color_map, source, aiTextureType_DIFFUSE) ||
        !take_map(list, &material->emissive_map, source, aiTextureType_EMISSIVE) ||
        !take_map(list, &material->metallic_roughness_map, source, metallic_roughness[0]) ||
        !take_map(list, &material->normal_map, source, aiTextureType_NORMALS) ||
        !take_map(list, &material->occlusion_map, source, aiTextureType_LIGHTMAP))
        return false;
    (is_gltf ? take_gltf_factors : take_obj_factors)(material, source);
    return true;
}

bool lum_convert_materials(lum_model_decoder *decoder)
{
    const uint32_t count = decoder->scene->mNumMaterials;
    lum_material_data *materials = lum_decoder_keep(decoder, count, sizeof *materials);
    listing list = { decoder, lum_decoder_keep(decoder, (size_t)count * MAPS, sizeof *list.textures), json_object() };
    bool taken = materials && list.textures;
    for (uint32_t i = 0; taken && i < count; i++)
        taken = take_material(&list, &materials[i], decoder->scene->mMaterials[i]);
    json_decref(list.places);
    decoder->model->materials = materials;
    decoder->model->material_count = count;
    decoder->model->textures = list.textures;
    return taken && lum_decoder_within(decoder, decoder->model->texture_count, LUM_MAX_MODEL_PARTS, "textures");
}
