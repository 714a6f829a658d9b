/* Opens a map, a tile set or a template in either syntax. */
#include "drivers/tiled/document.h"

#include <string.h>

enum {
    MAX_BYTES = 1 << 28 /* of a map with its tile sets and templates */
};

typedef struct cursor {
    lum_slice text;
    size_t at;
    json_int_t line;
} cursor;

/* jansson keeps no places, but it keeps the order of keys, so its objects come in the order of the text's braces. */
static bool add_lines(lum_tiled_input *in, json_t *value, cursor *place)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        if (!add_lines(in, json_array_get(value, i), place))
            return false;
    if (!json_is_object(value))
        return true;
    for (char letter; place->at < place->text.size && (letter = place->text.bytes[place->at++]) != '{';) {
        place->line += letter == '\n';
        if (letter == '"')
            place->at = lum_json_end_of_string(place->text, place->at - 1) + 1;
    }
    const json_int_t line = place->line;
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member))
        if (!add_lines(in, json_object_iter_value(member), place))
            return false;
    return lum_tiled_put(in, value, LUM_TILED_LINE_KEY, json_integer(line));
}

static json_t *parse_json(lum_tiled_input *in, lum_slice text)
{
    json_error_t error;
    json_t *root = lum_json_parse(&in->decoder, text, JSON_REJECT_DUPLICATES, &error);
    if (root)
        add_lines(in, root, &(cursor){ text, .line = 1 });
    else if (lum_tiled_ok(in))
        lum_tiled_refuse_line(in, (uint32_t)error.line, LUM_ERROR_INVALID, "the JSON is damaged: %s", error.text);
    else if (in->decoder.status == LUM_ERROR_LIMIT && lum_decoder_succeeds(&in->decoder, LUM_OK))
        lum_tiled_refuse_line(in, 1, LUM_ERROR_LIMIT, "%s", in->task->latest_cause());
    return root;
}

/* expat reads UTF-16 too, which begins with a mark or a zero byte. */
static json_t *parse_either(lum_tiled_input *in, lum_slice text)
{
    const lum_slice plain = lum_slice_without_byte_order_mark(text);
    size_t at = 0;
    while (at < plain.size && plain.bytes[at] && strchr(LUM_TILED_SPACE, plain.bytes[at]))
        at++;
    if (at < plain.size && plain.bytes[at] == '{')
        return parse_json(in, plain);
    if (at < plain.size && strchr("<\xfe\xff", plain.bytes[at]))
        return lum_tiled_parse_xml(in, text);
    lum_tiled_refuse_line(in, 1, LUM_ERROR_INVALID, "the file %s",
                          at < plain.size ? "is neither XML nor JSON: it must begin with < or {" : "is empty");
    return NULL;
}

json_t *lum_tiled_parse(lum_tiled_input *in, lum_slice text, const char *type)
{
    if ((in->bytes_read += text.size) > MAX_BYTES)
        lum_tiled_refuse_line(in, 1, LUM_ERROR_LIMIT, "the map's files pass the limit of %d bytes in all", MAX_BYTES);
    json_t *root = lum_tiled_ok(in) ? parse_either(in, text) : NULL;
    const char *found = lum_tiled_text(in, root, "type");
    if (*found && strcmp(found, type) != 0)
        LUM_TILED_REFUSE(in, root, "the file holds a \"%.40s\", not a \"%s\"", found, type);
    if (lum_tiled_ok(in))
        return root;
    json_decref(root);
    return NULL;
}

json_t *lum_tiled_open(lum_tiled_input *in, const json_t *object, const char *key, const char *type)
{
    const lum_map_source *source = in->task->source;
    const char *reference = lum_tiled_text(in, object, key);
    char name[LUM_NAME_SIZE];
    lum_bytes bytes;
    if (!lum_tiled_ok(in) ||
        !lum_tiled_needs(in, object, reference, source->read(source->data, in->file, reference, name, &bytes)))
        return NULL;
    in->file = lum_tiled_keep_text(in, name);
    json_t *root = lum_tiled_ok(in) ? lum_tiled_parse(in, (lum_slice){ bytes.data, bytes.size }, type) : NULL;
    in->decoder.host->release(bytes.data);
    return root;
}
