/* Splits GLSL into lines, and finds the directives that the compiler is not to see. */
#include "asset/shader_text.h"

#include <string.h>

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\t'))
        at++;
    return at;
}

/* Returns what follows the word and any blanks, or NULL. */
static const char *after(const char *at, const char *end, const char *word)
{
    const size_t length = strlen(word);
    return at && (size_t)(end - at) >= length && memcmp(at, word, length) == 0 ? skip_blanks(at + length, end) : NULL;
}

static void find_directive(lum_glsl_line *line)
{
    const char *end = line->text + line->length, *name = after(skip_blanks(line->text, end), end, "#");
    const char *path = after(name, end, "include");
    const char *quote = path && path < end && *path == '"' ? memchr(path + 1, '"', (size_t)(end - path - 1)) : NULL;
    line->is_version = after(name, end, "version");
    line->include = quote ? path + 1 : NULL;
    line->include_length = quote ? (size_t)(quote - path - 1) : 0;
}

static bool ends_in_comment(const lum_glsl_line *line, bool is_in_comment)
{
    for (size_t i = 0; i + 1 < line->length; i++) {
        if (!is_in_comment && memcmp(line->text + i, "//", 2) == 0)
            break;
        if (memcmp(line->text + i, is_in_comment ? "*/" : "/*", 2) == 0) {
            is_in_comment = !is_in_comment;
            i++;
        }
    }
    return is_in_comment;
}

bool lum_glsl_read_line(lum_glsl_reader *reader, lum_glsl_line *line)
{
    if (!reader->line_number++ && after(reader->next, reader->end, "\xef\xbb\xbf"))
        reader->next += 3;
    const char *end = reader->next;
    if (end == reader->end)
        return false;
    while (end < reader->end && *end != '\n' && *end != '\r')
        end++;
    *line = (lum_glsl_line){ reader->next, .length = (size_t)(end - reader->next) };
    if (!reader->is_in_comment)
        find_directive(line);
    reader->is_in_comment = ends_in_comment(line, reader->is_in_comment);
    reader->next = end + (end < reader->end) + (reader->end - end >= 2 && memcmp(end, "\r\n", 2) == 0);
    return true;
}

lum_status lum_glsl_check(const char *bytes, size_t size)
{
    if (size > LUM_MAX_SHADER_SIZE)
        return lum_fail(LUM_ERROR_LIMIT, "the shader has %zu bytes, past the limit of 256 KiB", size);
    if (memchr(bytes, 0, size))
        return lum_fail(LUM_ERROR_INVALID, "the shader has a zero byte; save it as UTF-8, and not as UTF-16");
    return LUM_OK;
}
