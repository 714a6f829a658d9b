/* Finds the JSON and the binary chunk of a glTF or GLB file, and parses the JSON. */
#include "drivers/model/gltf.h"

#include "drivers/bytes.h"

enum {
    GLB_HEADER_SIZE = 12,
    CHUNK_HEADER_SIZE = 8,
    MAX_JSON_SIZE = 1 << 28,
    MAX_JSON_VALUES = 1 << 23,
    MAX_JSON_DEPTH = 64,
};

typedef struct feeding {
    lum_model_decoder *decoder;
    lum_slice rest;
    bool is_cancelled;
} feeding;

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

/* The index of the quote that ends the string which begins at `at`, or one past the text. */
static size_t end_of_string(lum_slice text, size_t at)
{
    while (++at < text.size && text.bytes[at] != '"')
        at += text.bytes[at] == '\\';
    return at;
}

/* A parsed value takes up to a hundred times the room of its text, so they are counted first. */
static bool check_structure(lum_model_decoder *decoder, lum_slice text)
{
    uint64_t values = 0;
    for (size_t i = 0, depth = 0; i < text.size; i++) {
        const char letter = text.bytes[i];
        const bool opens = letter == '{' || letter == '[';
        if (letter == '"')
            i = end_of_string(text, i);
        if ((letter == '}' || letter == ']') && depth-- <= 1)
            break;
        if (opens && ++depth > MAX_JSON_DEPTH)
            return LUM_REFUSE(decoder, LUM_ERROR_LIMIT, "its JSON nests past the limit of %d", MAX_JSON_DEPTH);
        values += opens || letter == ',';
    }
    return lum_decoder_within(decoder, values, MAX_JSON_VALUES, "values in its JSON");
}

/* Gives the parser a kilobyte or so at a time, which lets other jobs run in between. */
static size_t feed(void *buffer, size_t room, void *data)
{
    feeding *work = data;
    if ((work->is_cancelled |= !lum_decoder_proceeds(work->decoder)))
        return (size_t)-1;
    const size_t size = LUM_MIN(room, work->rest.size);
    memcpy(buffer, work->rest.bytes, size);
    work->rest = lum_slice_from(work->rest, size);
    return size;
}

/* glTF lets an integer be written as 1.0 or 1e2, so all numbers are read as reals. */
static bool parse_json(lum_gltf *gltf, lum_slice text)
{
    feeding work = { .decoder = gltf->decoder, .rest = text };
    json_error_t error;
    gltf->root =
        json_load_callback(feed, &work, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &error);
    if (gltf->root || work.is_cancelled)
        return !work.is_cancelled;
    if (!*error.text || json_error_code(&error) == json_error_out_of_memory) /* it often gives no text for that */
        return lum_decoder_lacks_memory(gltf->decoder);
    if ((size_t)error.position >= text.size)
        return LUM_REFUSE(gltf->decoder, LUM_ERROR_INVALID, "the glTF file is truncated");
    return LUM_DAMAGED(gltf, "line %d: %s", error.line, error.text);
}

bool lum_gltf_parse(lum_gltf *gltf, lum_slice *binary)
{
    lum_model_decoder *decoder = gltf->decoder;
    lum_slice text = { decoder->task->bytes, decoder->task->size };
    return (decoder->task->format != LUM_FORMAT_GLB || unpack_glb(decoder, &text, binary)) &&
           lum_decoder_within(decoder, text.size, MAX_JSON_SIZE, "bytes of JSON") && check_structure(decoder, text) &&
           parse_json(gltf, lum_slice_without_byte_order_mark(text));
}
