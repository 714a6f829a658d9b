/* Reads a glTF's buffers, and finds its buffer views in them, or decompresses those of EXT_meshopt_compression. */
#include "drivers/model/gltf.h"

#include <inttypes.h>

enum {
    MAX_BUFFER_BYTES = 1 << 30,
    MAX_UNPACKED_BYTES = 1 << 30,
};

static const char meshopt[] = "EXT_meshopt_compression";

bool lum_gltf_is_data_uri(const char *uri)
{
    return strncmp(uri, "data:", strlen("data:")) == 0;
}

/* The bytes end at the first letter that is not of base64. */
bool lum_gltf_decode_data_uri(const lum_gltf *gltf, const char *uri, lum_slice *bytes)
{
    static const char mark[] = ";base64,",
                      digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *text = strstr(uri, mark);
    if (!text)
        return LUM_DAMAGED(gltf, "a \"data:\" URI is not in base64");
    text += strlen(mark);
    const size_t length = strspn(text, digits);
    char *decoded = lum_decoder_scratch(gltf->decoder, length * 3 / 4, 1);
    if (!decoded)
        return false;
    uint8_t values[128] = { 0 };
    for (uint8_t i = 0; digits[i]; i++)
        values[(uint8_t)digits[i]] = i;
    *bytes = (lum_slice){ decoded, length * 3 / 4 };
    uint32_t bits = 0;
    for (size_t i = 0; i < length; i++) {
        bits = bits << 6 | values[(uint8_t)text[i]];
        if (i % 4)
            *decoded++ = (char)(bits >> 2 * (3 - i % 4));
    }
    return true;
}

static bool read_buffer(lum_gltf *gltf, uint32_t index, const char *uri)
{
    lum_slice *bytes = &gltf->buffers[index];
    return lum_gltf_is_data_uri(uri) ? lum_gltf_decode_data_uri(gltf, uri, bytes)
                                     : lum_decoder_read_file(gltf->decoder, uri, bytes);
}

/* A buffer of uncompressed copies is read only if there is no driver to decompress the others. */
static bool is_needed(const lum_gltf *gltf, const json_t *buffer, bool *needed)
{
    const void *driver = NULL;
    const bool is_fallback = json_is_true(json_object_get(lum_json_extension(buffer, meshopt), "fallback"));
    const bool is_known = !is_fallback || lum_gltf_load_driver(gltf, LUM_CODEC_MESHOPT, &driver);
    *needed = !driver;
    return is_known;
}

/* One with no URI is a GLB's binary chunk if it is the first, and otherwise stands for what is compressed. */
static bool fill_buffer(lum_gltf *gltf, uint32_t index, lum_slice binary)
{
    const json_t *buffer = lum_gltf_item(gltf, "buffers", index);
    const char *uri = lum_json_text(buffer, "uri");
    bool needed;
    gltf->buffers[index] = index ? (lum_slice){ "", 0 } : binary;
    if (!is_needed(gltf, buffer, &needed))
        return false;
    if (!needed || (!*uri && !gltf->buffers[index].size))
        return true;
    if (*uri && !read_buffer(gltf, index, uri))
        return false;
    const uint64_t length = lum_json_size(buffer, "byteLength");
    const char *name = lum_gltf_is_data_uri(uri) ? "data:" : *uri ? uri : "BIN";
    return gltf->buffers[index].size >= length ||
           LUM_REFUSE(gltf->decoder, LUM_ERROR_INVALID, "\"%s\" is truncated: it has %zu of %" PRIu64 " bytes", name,
                      gltf->buffers[index].size, length);
}

bool lum_gltf_read_buffers(lum_gltf *gltf, lum_slice binary)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < lum_gltf_count(gltf, "buffers"); i++)
        if (!fill_buffer(gltf, i, binary) || !lum_decoder_within(gltf->decoder, total += gltf->buffers[i].size,
                                                                 MAX_BUFFER_BYTES, "bytes in its buffers"))
            return false;
    return true;
}

char *lum_gltf_unpack_room(lum_gltf *gltf, uint64_t size)
{
    if (!lum_decoder_within(gltf->decoder, gltf->unpacked_bytes += size, MAX_UNPACKED_BYTES, "bytes to unpack"))
        return NULL;
    return lum_decoder_scratch(gltf->decoder, size, 1);
}

/* `range` is a buffer view, or its extension. */
static bool find_range(const lum_gltf *gltf, uint32_t view, const json_t *range, lum_slice *bytes)
{
    const uint32_t buffer = lum_json_index(range, "buffer");
    const uint64_t offset = lum_json_size(range, "byteOffset"), length = lum_json_size(range, "byteLength");
    if (!lum_gltf_require(gltf, "buffers", buffer))
        return false;
    if (offset + length > gltf->buffers[buffer].size)
        return LUM_DAMAGED(gltf, "buffer view %u reaches past its buffer", view);
    *bytes = (lum_slice){ gltf->buffers[buffer].bytes + offset, length };
    return true;
}

/* The extension's rules, some of which meshoptimizer asserts. */
static bool is_valid(const lum_meshopt_stream *stream)
{
    const size_t stride = stream->stride;
    if (stream->mode == LUM_MESHOPT_TRIANGLES || stream->mode == LUM_MESHOPT_INDICES)
        return (stride == 2 || stride == 4) && stream->filter == LUM_MESHOPT_NO_FILTER &&
               (stream->mode == LUM_MESHOPT_INDICES || stream->count % 3 == 0);
    return stream->mode == LUM_MESHOPT_ATTRIBUTES && stride && stride % 4 == 0 && stride <= 256 &&
           stream->filter <= LUM_MESHOPT_EXPONENTIAL && (stream->filter != LUM_MESHOPT_OCTAHEDRAL || stride <= 8) &&
           (stream->filter != LUM_MESHOPT_QUATERNION || stride == 8);
}

static bool decompress_view(lum_gltf *gltf, uint32_t index, const json_t *extension, const lum_meshopt_driver *driver)
{
    static const char *const modes[] = { "ATTRIBUTES", "TRIANGLES", "INDICES" };
    static const char *const filters[] = { "NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL" };
    lum_slice packed;
    if (!find_range(gltf, index, extension, &packed))
        return false;
    lum_meshopt_stream stream = { packed.bytes,
                                  packed.size,
                                  lum_json_size(extension, "count"),
                                  lum_json_size(extension, "byteStride"),
                                  (lum_meshopt_mode)lum_json_choice(extension, "mode", modes, LUM_COUNT_OF(modes)),
                                  LUM_MESHOPT_NO_FILTER };
    if (json_object_get(extension, "filter"))
        stream.filter = (lum_meshopt_filter)lum_json_choice(extension, "filter", filters, LUM_COUNT_OF(filters));
    if (!is_valid(&stream))
        return LUM_DAMAGED(gltf, "buffer view %u has a mode, filter or stride that %s forbids", index, meshopt);
    char *room = lum_gltf_unpack_room(gltf, stream.count * stream.stride);
    if (!room)
        return false;
    if (!driver->decode(&stream, room))
        return LUM_DAMAGED(gltf, "buffer view %u cannot be decompressed", index);
    gltf->views[index] = (lum_slice){ room, stream.count * stream.stride };
    return lum_decoder_proceeds(gltf->decoder);
}

bool lum_gltf_view(lum_gltf *gltf, uint32_t index, lum_slice *bytes)
{
    const json_t *view = lum_gltf_require(gltf, "bufferViews", index), *extension = lum_json_extension(view, meshopt);
    const void *driver = NULL;
    if (!view || (extension && !lum_gltf_load_driver(gltf, LUM_CODEC_MESHOPT, &driver)))
        return false;
    if (!driver)
        return find_range(gltf, index, view, bytes);
    if (!gltf->views[index].bytes && !decompress_view(gltf, index, extension, driver))
        return false;
    *bytes = gltf->views[index];
    return true;
}
