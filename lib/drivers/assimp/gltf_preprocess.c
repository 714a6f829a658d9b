/* Rewrites a glTF or GLB file as one that assimp reads well.
 *
 * Its buffers become files in memory, and what the model has no use for is taken out. Its nodes are named by their
 * indices, because assimp links joints and tracks to nodes by name, and names in a file need not be unique. */
#include "drivers/assimp/decode_context.h"

#include "drivers/bytes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GLB_HEADER_SIZE = 12,
    CHUNK_HEADER_SIZE = 8,
};

/* Leaves `*chunk` empty if the next one is of another type. */
static bool take_chunk(lum_model_decoder *decoder, lum_import_file *rest, const char type[4], lum_import_file *chunk)
{
    *chunk = (lum_import_file){ "", 0 };
    if (rest->size < CHUNK_HEADER_SIZE || memcmp(rest->bytes + 4, type, 4) != 0)
        return true;
    const size_t size = little32((const uint8_t *)rest->bytes);
    if (size > rest->size - CHUNK_HEADER_SIZE)
        return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "the GLB file is truncated");
    *chunk = (lum_import_file){ rest->bytes + CHUNK_HEADER_SIZE, size };
    *rest = (lum_import_file){ chunk->bytes + size, rest->size - CHUNK_HEADER_SIZE - size };
    return true;
}

static bool unpack(lum_model_decoder *decoder, lum_import_file *text, lum_import_file *binary)
{
    const uint8_t *header = (const uint8_t *)text->bytes;
    if (text->size < GLB_HEADER_SIZE + CHUNK_HEADER_SIZE || little32(header + 8) > text->size)
        return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "the GLB file is truncated");
    if (little32(header + 4) != 2)
        return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "it is GLB version %u; export it as glTF 2.0",
                          little32(header + 4));
    lum_import_file rest = { text->bytes + GLB_HEADER_SIZE, text->size - GLB_HEADER_SIZE };
    return take_chunk(decoder, &rest, "JSON", text) && take_chunk(decoder, &rest, "BIN", binary);
}

static bool parse(lum_model_decoder *decoder, lum_import_file text)
{
    const size_t mark = text.size >= 3 && memcmp(text.bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t error;
    decoder->gltf = json_loadb(text.bytes + mark, text.size - mark, JSON_DISABLE_EOF_CHECK, &error);
    if (!decoder->gltf && (size_t)error.position + mark >= text.size)
        return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "the glTF file is truncated");
    if (!decoder->gltf)
        return LUM_DAMAGED(decoder, "line %d: %s", error.line, error.text);
    const char *version = json_string_value(json_object_get(json_object_get(decoder->gltf, "asset"), "version"));
    return (version && version[0] == '2') || LUM_REFUSE(decoder, LUM_ERROR_INVALID, "it is JSON, but not glTF 2.0");
}

static bool set_number_as_text(lum_model_decoder *decoder, json_t *object, const char *key, size_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%zu", number);
    return json_object_set_new(object, key, json_string(text)) == 0 || lum_decoder_lacks_memory(decoder);
}

/* A "data:" URI has its bytes in base64, which end at the first letter that is not. */
static bool decode_uri(lum_model_decoder *decoder, const char *uri, lum_bytes *bytes)
{
    static const char mark[] = ";base64,",
                      digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *text = strstr(uri, mark);
    if (!text)
        return LUM_DAMAGED(decoder, "a buffer's data is not in base64");
    text += strlen(mark);
    const size_t length = strspn(text, digits);
    if (!(bytes->data = lum_decoder_allocate(decoder, length * 3 / 4, 1)))
        return false;
    uint8_t values[128] = { 0 };
    for (uint8_t i = 0; digits[i]; i++)
        values[(uint8_t)digits[i]] = i;
    uint32_t bits = 0;
    for (size_t i = 0; i < length; i++) {
        bits = bits << 6 | values[(uint8_t)text[i]];
        if (i % 4)
            bytes->data[bytes->size++] = (char)(bits >> 2 * (3 - i % 4));
    }
    return true;
}

static bool fetch_buffers(lum_model_decoder *decoder, lum_import_file binary)
{
    const json_t *buffers = json_object_get(decoder->gltf, "buffers");
    if (!lum_decoder_reserve_files(decoder, 2 + json_array_size(buffers))) /* with the model, and what is supplied */
        return false;
    uint64_t total = 0;
    for (size_t i = 1; i <= json_array_size(buffers); i++) {
        json_t *buffer = json_array_get(buffers, i - 1);
        const char *uri = json_string_value(json_object_get(buffer, "uri"));
        const size_t length = lum_json_index(json_object_get(buffer, "byteLength"));
        if (length == SIZE_MAX)
            return LUM_DAMAGED(decoder, "buffer %zu has no length", i - 1);
        const bool is_inline = uri && strncmp(uri, "data:", 5) == 0;
        lum_bytes bytes = { 0 };
        if (is_inline ? !decode_uri(decoder, uri, &bytes)
                      : uri && !lum_decoder_succeeds(decoder, decoder->task->read(decoder->task, uri, &bytes)))
            return false;
        decoder->owned[i] = bytes.data;
        decoder->files[i] = uri ? (lum_import_file){ bytes.data, bytes.size } : binary;
        if (decoder->files[i].size < length)
            return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "\"%s\" is truncated: it has %zu of %zu bytes",
                              is_inline ? "data:"
                              : uri     ? uri
                                        : "BIN",
                              decoder->files[i].size, length);
        if (!lum_decoder_within(decoder, total += decoder->files[i].size, 1 << 30, "bytes in its buffers") ||
            !set_number_as_text(decoder, buffer, "uri", i))
            return false;
    }
    return true;
}

static bool number_nodes(lum_model_decoder *decoder)
{
    const json_t *nodes = json_object_get(decoder->gltf, "nodes");
    decoder->node_names = json_array();
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        json_t *node = json_array_get(nodes, i), *name = json_object_get(node, "name");
        if (json_array_append(decoder->node_names, name ? name : json_null()) != 0)
            return lum_decoder_lacks_memory(decoder);
        if (!set_number_as_text(decoder, node, "name", i))
            return false;
        json_object_del(node, "camera");
        json_object_del(node, "extras");
        json_object_del(node, "extensions");
    }
    return true;
}

uint32_t lum_gltf_node_named(const lum_model_decoder *decoder, const struct aiString *name)
{
    char *end;
    const unsigned long index = strtoul(name->data, &end, 10);
    return end != name->data && index < json_array_size(decoder->node_names) ? (uint32_t)index : LUM_NO_INDEX;
}

static void drop_morph_targets(const lum_model_decoder *decoder)
{
    const json_t *meshes = json_object_get(decoder->gltf, "meshes");
    for (size_t i = 0; i < json_array_size(meshes); i++) {
        const json_t *primitives = json_object_get(json_array_get(meshes, i), "primitives");
        for (size_t k = 0; k < json_array_size(primitives); k++)
            json_object_del(json_array_get(primitives, k), "targets");
    }
}

/* A file need not say which of its scenes to show, but assimp shows none unless it does. */
static bool choose_scene(lum_model_decoder *decoder)
{
    if (!json_array_size(json_object_get(decoder->gltf, "scenes")))
        return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "the model is empty: it has no scene");
    return json_object_get(decoder->gltf, "scene") ||
           json_object_set_new(decoder->gltf, "scene", json_integer(0)) == 0 || lum_decoder_lacks_memory(decoder);
}

static bool write_text(lum_model_decoder *decoder)
{
    const size_t size = json_dumpb(decoder->gltf, NULL, 0, JSON_COMPACT);
    decoder->owned[0] = lum_decoder_allocate(decoder, size, 1);
    decoder->files[0] = (lum_import_file){ decoder->owned[0], size };
    return decoder->owned[0] && ((size && json_dumpb(decoder->gltf, decoder->owned[0], size, JSON_COMPACT)) ||
                                 lum_decoder_lacks_memory(decoder));
}

bool lum_gltf_prepare(lum_model_decoder *decoder)
{
    lum_import_file text = { decoder->task->bytes, decoder->task->size }, binary = { "", 0 };
    if ((decoder->task->format == LUM_FORMAT_GLB && !unpack(decoder, &text, &binary)) ||
        !lum_decoder_within(decoder, text.size, 1 << 28, "bytes of JSON") || !parse(decoder, text) ||
        !lum_gltf_validate(decoder) || !choose_scene(decoder))
        return false;
    drop_morph_targets(decoder);
    return number_nodes(decoder) && fetch_buffers(decoder, binary) && lum_gltf_expand_accessors(decoder) &&
           write_text(decoder);
}
