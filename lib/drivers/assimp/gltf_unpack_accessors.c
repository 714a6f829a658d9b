/* Expands a glTF's accessors into one more buffer, with the floats that assimp expects where the file has integers or
 * nothing. */
#include "drivers/assimp/decode_context.h"

#include "drivers/bytes.h"

#include <string.h>

enum {
    MAX_ADDED_SIZE = 1 << 30
};

static size_t last_file(const lum_model_decoder *decoder)
{
    return decoder->file_count - 1;
}

/* Takes `item`, and sets `user`'s `key` to its index in the list. */
static bool append(lum_model_decoder *decoder, const char *list_name, json_t *item, json_t *user, const char *key)
{
    json_t *list = json_object_get(decoder->gltf, list_name);
    const json_int_t index = (json_int_t)json_array_size(list);
    if (json_array_append_new(list, item) != 0)
        return json_is_array(list) ? lum_decoder_lacks_memory(decoder)
                                   : LUM_DAMAGED(decoder, "it has no %s", list_name);
    return !user || json_object_set_new(user, key, json_integer(index)) == 0 || lum_decoder_lacks_memory(decoder);
}

/* Makes `user` name a new buffer view, and returns its floats, which may move with the next call. */
static float *add_floats(lum_model_decoder *decoder, json_t *user, size_t count)
{
    const size_t file = last_file(decoder), offset = decoder->files[file].size, size = count * sizeof(float);
    if (!lum_decoder_within(decoder, offset + size, MAX_ADDED_SIZE, "bytes of unpacked numbers"))
        return NULL;
    json_t *view = json_pack("{sI sI sI}", "buffer", (json_int_t)file - 1, "byteOffset", (json_int_t)offset,
                             "byteLength", (json_int_t)size);
    void *floats =
        append(decoder, "bufferViews", view, user, "bufferView") ? lum_decoder_extend(decoder, file, size) : NULL;
    json_object_del(user, "byteOffset");
    decoder->files[file].size += floats ? size : 0;
    return floats;
}

/* A skin may leave out its inverse bind matrices, which are then identities. assimp would crash. */
static bool add_identities(lum_model_decoder *decoder, json_t *skin)
{
    const size_t count = json_array_size(json_object_get(skin, "joints"));
    if (!count || json_object_get(skin, "inverseBindMatrices"))
        return true;
    json_t *accessor =
        json_pack("{si sI ss}", "componentType", LUM_GLTF_FLOAT, "count", (json_int_t)count, "type", "MAT4");
    float *numbers = append(decoder, "accessors", accessor, skin, "inverseBindMatrices")
                         ? add_floats(decoder, accessor, 16 * count)
                         : NULL;
    for (size_t i = 0; numbers && i < 16 * count; i++)
        numbers[i] = i % 16 % 5 == 0;
    return numbers;
}

/* The greatest integer of a type stands for 1. */
static float fraction_at(const uint8_t *bytes, uint64_t type)
{
    switch (type) {
    case LUM_GLTF_INT8:
        return lum_max((float)(int8_t)*bytes / INT8_MAX, -1);
    case LUM_GLTF_UINT8:
        return (float)*bytes / UINT8_MAX;
    case LUM_GLTF_INT16:
        return lum_max((float)(int16_t)little16(bytes) / INT16_MAX, -1);
    default:
        return (float)little16(bytes) / UINT16_MAX;
    }
}

/* `user` is the accessor, or its sparse values. That they lie within their buffer view has been checked. */
static bool unpack_elements(lum_model_decoder *decoder, const json_t *accessor, json_t *user, uint64_t count)
{
    const json_t *view = lum_gltf_item(decoder, "bufferViews", json_object_get(user, "bufferView"));
    if (!view)
        return true;
    const uint64_t file = lum_json_size(view, "buffer") + 1, start = lum_json_size(view, "byteOffset");
    if (file >= last_file(decoder) || start + lum_json_size(view, "byteLength") > decoder->files[file].size)
        return LUM_DAMAGED(decoder, "a buffer view reaches past its buffer");
    const uint8_t *bytes = (const uint8_t *)decoder->files[file].bytes + start + lum_json_size(user, "byteOffset");
    const uint64_t type = lum_json_size(accessor, "componentType"), width = lum_gltf_width(accessor);
    const uint64_t size = lum_gltf_number_size(accessor);
    const uint64_t stride = LUM_MAX(lum_json_size(view, "byteStride"), width * size);
    float *numbers = add_floats(decoder, user, count * width);
    for (uint64_t i = 0; numbers && i < count; i++)
        for (uint64_t k = 0; k < width; k++)
            numbers[i * width + k] = fraction_at(bytes + i * stride + k * size, type);
    return numbers && lum_decoder_proceeds(decoder);
}

/* Texture coordinates, weights and rotations may be integers of 8 or 16 bits, whose bytes assimp takes for floats. */
static bool unpack_accessor(lum_model_decoder *decoder, const json_t *index)
{
    json_t *accessor = lum_gltf_item(decoder, "accessors", index);
    const json_t *sparse = json_object_get(accessor, "sparse");
    if (!accessor || lum_gltf_number_size(accessor) == sizeof(float))
        return true;
    return unpack_elements(decoder, accessor, accessor, lum_json_size(accessor, "count")) &&
           unpack_elements(decoder, accessor, json_object_get(sparse, "values"), lum_json_size(sparse, "count")) &&
           (json_object_set_new(accessor, "componentType", json_integer(LUM_GLTF_FLOAT)) == 0 ||
            lum_decoder_lacks_memory(decoder));
}

static bool unpack_primitive(lum_model_decoder *decoder, json_t *primitive)
{
    json_t *attributes = json_object_get(primitive, "attributes");
    for (void *member = json_object_iter(attributes); member; member = json_object_iter_next(attributes, member)) {
        const char *name = json_object_iter_key(member);
        if ((strcmp(name, "TEXCOORD_0") == 0 || strncmp(name, "WEIGHTS_", strlen("WEIGHTS_")) == 0) &&
            !unpack_accessor(decoder, json_object_iter_value(member)))
            return false;
    }
    return true;
}

static bool visit_each(lum_model_decoder *decoder, const json_t *owner, const char *list_name,
                       bool (*visit)(lum_model_decoder *decoder, json_t *item))
{
    const json_t *list = json_object_get(owner, list_name);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!visit(decoder, json_array_get(list, i)))
            return false;
    return true;
}

static bool unpack_mesh(lum_model_decoder *decoder, json_t *mesh)
{
    return visit_each(decoder, mesh, "primitives", unpack_primitive);
}

static bool unpack_sampler(lum_model_decoder *decoder, json_t *sampler)
{
    return unpack_accessor(decoder, json_object_get(sampler, "output"));
}

static bool unpack_animation(lum_model_decoder *decoder, json_t *animation)
{
    return visit_each(decoder, animation, "samplers", unpack_sampler);
}

bool lum_gltf_expand_accessors(lum_model_decoder *decoder)
{
    if (!visit_each(decoder, decoder->gltf, "meshes", unpack_mesh) ||
        !visit_each(decoder, decoder->gltf, "animations", unpack_animation) ||
        !visit_each(decoder, decoder->gltf, "skins", add_identities))
        return false;
    const size_t file = last_file(decoder);
    const json_int_t length = (json_int_t)decoder->files[file].size;
    return !length || append(decoder, "buffers",
                             json_pack("{so sI}", "uri", json_sprintf("%zu", file), "byteLength", length), NULL, NULL);
}
