/* Finds the JSON and the binary chunk of a glTF or GLB file, and parses the JSON. */
#include "drivers/model/gltf.h"

#include "drivers/bytes.h"
#include "drivers/model/json_parser.h"

enum {
    GLB_HEADER_SIZE = 12,
    CHUNK_HEADER_SIZE = 8,
};

/* Leaves `*chunk` empty if the next one is of another type. */
static bool take_chunk(lum_model_decoder *decoder, lum_slice *rest, const char type[4], lum_slice *chunk)
{
    *chunk = (lum_slice){ "", 0 };
    if (rest->size < CHUNK_HEADER_SIZE || memcmp(rest->bytes + 4, type, 4) != 0)
        return true;
    const size_t size = little32((const uint8_t *)rest->bytes);
    if (size > rest->size - CHUNK_HEADER_SIZE)
        return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "the GLB file is truncated");
    *chunk = (lum_slice){ rest->bytes + CHUNK_HEADER_SIZE, size };
    *rest = lum_slice_from(*rest, CHUNK_HEADER_SIZE + size);
    return true;
}

static bool unpack_glb(lum_model_decoder *decoder, lum_slice *text, lum_slice *binary)
{
    const uint8_t *header = (const uint8_t *)text->bytes;
    if (text->size < GLB_HEADER_SIZE + CHUNK_HEADER_SIZE || little32(header + 8) > text->size)
        return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "the GLB file is truncated");
    if (little32(header + 4) != 2)
        return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "it is GLB version %u; export it as glTF 2.0",
                          little32(header + 4));
    lum_slice rest = lum_slice_from(*text, GLB_HEADER_SIZE);
    return take_chunk(decoder, &rest, "JSON", text) && take_chunk(decoder, &rest, "BIN", binary);
}

static bool parse_json(lum_gltf *gltf, lum_slice text)
{
    json_error_t error;
    gltf->root = lum_json_parse(gltf->decoder, text, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &error);
    if (gltf->root || gltf->decoder->status != LUM_OK)
        return gltf->root;
    if ((size_t)error.position >= text.size)
        return LUM_REFUSE(gltf->decoder, LUM_ERROR_INVALID, "the glTF file is truncated");
    return LUM_DAMAGED(gltf, "line %d: %s", error.line, error.text);
}

bool lum_gltf_parse(lum_gltf *gltf, lum_slice *binary)
{
    lum_model_decoder *decoder = gltf->decoder;
    lum_slice text = { decoder->task->bytes, decoder->task->size };
    return (decoder->task->format != LUM_FORMAT_GLB || unpack_glb(decoder, &text, binary)) &&
           parse_json(gltf, lum_slice_without_byte_order_mark(text));
}
