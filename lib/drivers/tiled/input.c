/* Failures with their file and line, and memory, for every part of the reader. */
#include "drivers/tiled/document.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool lum_tiled_refuse_line(lum_tiled_input *in, uint32_t line, lum_status status, const char *format, ...)
{
    if (!lum_tiled_ok(in))
        return false;
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (strcmp(in->file, in->task->source->name) == 0)
        return LUM_REFUSE(&in->decoder, status, "line %u: %s", line, cause);
    return LUM_REFUSE(&in->decoder, status, "line %u of \"%s\": %s", line, in->file, cause);
}

bool lum_tiled_within(lum_tiled_input *in, const json_t *object, uint64_t count, uint64_t limit, const char *what)
{
    return count <= limit
               ? lum_tiled_ok(in)
               : lum_tiled_refuse_line(in, lum_tiled_line(object), LUM_ERROR_LIMIT,
                                       "the map has %" PRIu64 " %s, past the limit of %" PRIu64, count, what, limit);
}

bool lum_tiled_proceeds(lum_tiled_input *in)
{
    return lum_tiled_ok(in) && lum_decoder_proceeds(&in->decoder);
}

void *lum_tiled_keep(lum_tiled_input *in, size_t count, size_t size)
{
    return lum_tiled_ok(in) ? lum_decoder_keep(&in->decoder, count, size) : NULL;
}

void *lum_tiled_scratch(lum_tiled_input *in, size_t count, size_t size)
{
    return lum_tiled_ok(in) ? lum_decoder_scratch(&in->decoder, count, size) : NULL;
}

const char *lum_tiled_keep_text(lum_tiled_input *in, const char *text)
{
    const char *copy = lum_tiled_ok(in) ? lum_decoder_keep_text(&in->decoder, (lum_slice){ text, strlen(text) }) : NULL;
    return copy ? copy : "";
}

bool lum_tiled_put(lum_tiled_input *in, json_t *object, const char *key, json_t *value)
{
    const bool is_set = json_object_set_new_nocheck(object, key, value) == 0;
    return lum_tiled_ok(in) && (is_set || lum_decoder_lacks_memory(&in->decoder));
}

bool lum_tiled_needs(lum_tiled_input *in, const json_t *object, const char *reference, lum_status status)
{
    return status == LUM_OK || lum_tiled_refuse_line(in, lum_tiled_line(object), status, "it needs \"%.300s\": %s",
                                                     reference, in->task->latest_cause());
}

bool lum_tiled_remember(lum_tiled_input *in, json_t *table, const char *name, const void *value)
{
    return lum_tiled_put(in, table, name, json_stringn_nocheck((const char *)&value, sizeof value));
}

const void *lum_tiled_recall(const json_t *table, const char *name)
{
    const char *bytes = json_string_value(json_object_get(table, name));
    const void *value = NULL;
    if (bytes)
        memcpy((void *)&value, bytes, sizeof value);
    return value;
}
