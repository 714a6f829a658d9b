/* Checks the size of JSON text, and feeds it to jansson. */
#include "drivers/model/json_parser.h"

#include <string.h>

typedef struct feeding {
    lum_model_decoder *decoder;
    lum_slice rest;
    bool is_cancelled;
} feeding;

size_t lum_json_end_of_string(lum_slice text, size_t at)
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
            i = lum_json_end_of_string(text, i);
        if ((letter == '}' || letter == ']') && depth-- <= 1)
            break;
        if (opens && ++depth > LUM_MAX_JSON_DEPTH)
            return LUM_REFUSE(decoder, LUM_ERROR_LIMIT, "its JSON nests past the limit of %d", LUM_MAX_JSON_DEPTH);
        values += opens || letter == ',';
    }
    return lum_decoder_within(decoder, values, LUM_MAX_JSON_VALUES, "values in its JSON");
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

json_t *lum_json_parse(lum_model_decoder *decoder, lum_slice text, size_t flags, json_error_t *error)
{
    if (!lum_decoder_within(decoder, text.size, LUM_MAX_JSON_SIZE, "bytes of JSON") || !check_structure(decoder, text))
        return NULL;
    feeding work = { .decoder = decoder, .rest = text };
    json_t *root = json_load_callback(feed, &work, flags | JSON_DECODE_INT_AS_REAL, error);
    if (work.is_cancelled) {
        json_decref(root);
        return NULL;
    }
    if (!root && (!*error->text || json_error_code(error) == json_error_out_of_memory)) /* it often gives no text */
        lum_decoder_lacks_memory(decoder);
    return root;
}
