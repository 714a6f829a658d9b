/* Tiled's files as trees of JSON values, whichever syntax they have, and the reading of values from those.
 *
 * The first failure stays. After it, each function here does nothing, and returns a default, false or NULL. So a reader
 * takes all that it needs of an object, and checks once before it relies on the results. */
#pragma once

#include "asset/map_codec.h"
#include "drivers/model/json_parser.h"

/* Each object has its line under this key, which no file can spell, since it is not UTF-8. */
#define LUM_TILED_LINE_KEY "\xff"
#define LUM_TILED_DATA_LINE_KEY "\xfe" /* of a layer in XML: where the text of its tiles begins */

enum {
    LUM_TILED_MAX_NUMBER = 1000000000 /* of a coordinate, a size or an angle */
};

typedef struct lum_tiled_input {
    lum_model_decoder decoder;
    const lum_map_task *task;
    const char *file; /* the name of the one that is being read, which the map keeps */
    uint64_t bytes_read;
} lum_tiled_input;

static inline bool lum_tiled_ok(const lum_tiled_input *in)
{
    return in->decoder.status == LUM_OK;
}

/* document.c. A root must have the given type: "map", "tileset" or "template". It is for json_decref. */
json_t *lum_tiled_parse(lum_tiled_input *in, lum_slice text, const char *type);

/* Parses the file that `key` of `object` names, and makes that the one being read. */
json_t *lum_tiled_open(lum_tiled_input *in, const json_t *object, const char *key, const char *type);

/* input.c. Takes the outcome of a call of the map's source. */
bool lum_tiled_needs(lum_tiled_input *in, const json_t *object, const char *reference, lum_status status);

/* These put the file and the line before the message. The first two return false. */
bool lum_tiled_refuse_line(lum_tiled_input *in, uint32_t line, lum_status status, const char *format, ...)
    LUM_PRINTF(4, 5);
#define LUM_TILED_REFUSE(in, object, ...) \
    lum_tiled_refuse_line(in, lum_tiled_line(object), LUM_ERROR_INVALID, __VA_ARGS__)
#define LUM_TILED_WARN(in, object, ...) \
    (void)(lum_tiled_ok(in) && (LUM_TILED_REFUSE(in, object, __VA_ARGS__) || lum_decoder_forgive(&(in)->decoder)))

/* Fails unless `count` is at most `limit`. */
bool lum_tiled_within(lum_tiled_input *in, const json_t *object, uint64_t count, uint64_t limit, const char *what);

static inline uint32_t lum_tiled_line(const json_t *object)
{
    return (uint32_t)json_integer_value(json_object_get(object, LUM_TILED_LINE_KEY));
}

/* As the decoder's functions of these names. */
bool lum_tiled_proceeds(lum_tiled_input *in);
void *lum_tiled_keep(lum_tiled_input *in, size_t count, size_t size);
void *lum_tiled_scratch(lum_tiled_input *in, size_t count, size_t size);
const char *lum_tiled_keep_text(lum_tiled_input *in, const char *text); /* "" after a failure */

/* Sets a key, and takes the reference to `value` in any case. Either may be NULL for want of memory. */
bool lum_tiled_put(lum_tiled_input *in, json_t *object, const char *key, json_t *value);

/* A table from names to what has been read under them. The second returns NULL for a new name. */
bool lum_tiled_remember(lum_tiled_input *in, json_t *table, const char *name, const void *value);
const void *lum_tiled_recall(const json_t *table, const char *name);

/* xml.c. The tree has the keys of Tiled's JSON, but its numbers, booleans, tiles and points are still text. */
json_t *lum_tiled_parse_xml(lum_tiled_input *in, lum_slice text);

/* values.c. `object` may be NULL. A missing key gives the default, and a value of another type is a failure. */
const json_t *lum_tiled_get(const json_t *object, const char *key); /* NULL for JSON's null too */
const json_t *lum_tiled_child(lum_tiled_input *in, const json_t *object, const char *key); /* an object */
const json_t *lum_tiled_list(lum_tiled_input *in, const json_t *object, const char *key);  /* an array of objects */
const char *lum_tiled_text(lum_tiled_input *in, const json_t *object, const char *key);
bool lum_tiled_flag(lum_tiled_input *in, const json_t *object, const char *key, bool otherwise);
double lum_tiled_any_number(lum_tiled_input *in, const json_t *object, const char *key);
float lum_tiled_number(lum_tiled_input *in, const json_t *object, const char *key, float otherwise);
lum_vec2 lum_tiled_pair(lum_tiled_input *in, const json_t *object, const char *x, const char *y);

/* The default is 0, so the key is required if that is out of range. After a failure it gives the nearest to 0. */
int64_t lum_tiled_whole(lum_tiled_input *in, const json_t *object, const char *key, int64_t least, int64_t most);

/* The place of the text among names with bars between. The first is the default. */
uint32_t lum_tiled_choice(lum_tiled_input *in, const json_t *object, const char *key, const char *names);

/* Each returns whether there is one. The first gives 0xaarrggbb. */
bool lum_tiled_argb(lum_tiled_input *in, const json_t *object, const char *key, uint32_t *argb);
bool lum_tiled_color(lum_tiled_input *in, const json_t *object, const char *key, lum_color *color);

/* Takes all of `text`, but for white space around it. */
bool lum_tiled_parse_number(const lum_tiled_input *in, lum_slice text, double *number);

#define LUM_TILED_SPACE " \t\r\n"
