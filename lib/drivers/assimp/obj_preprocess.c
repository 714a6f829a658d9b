/* Rewrites an OBJ file and its materials as plain lines, holding them against the limits on the way. assimp drops a
 * line that is indented, trips over a comment at the end of one, takes a byte order mark for part of a word, and .5 for
 * no number. */
#include "drivers/assimp/decode_context.h"

#include <string.h>

enum {
    MAX_LIBRARIES = 64,
    MAX_GROUPS = 1 << 14, /* assimp compares each one's name with all the others */
};

typedef struct obj_counts {
    uint64_t vertices, attributes, triangles, groups, libraries;
} obj_counts;

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

/* Takes the next line off `text`, without the blanks around it. */
static lum_import_file take_line(lum_import_file *text)
{
    const char *begin = text->bytes, *limit = begin + text->size, *end = begin;
    while (end < limit && *end != '\n' && *end != '\r')
        end++;
    const char *next = end + (end < limit) + (limit - end > 1 && end[0] == '\r' && end[1] == '\n');
    *text = (lum_import_file){ next, (size_t)(limit - next) };
    if (end - begin >= 3 && memcmp(begin, "\xef\xbb\xbf", 3) == 0)
        begin += 3;
    while (begin < end && is_blank(*begin))
        begin++;
    while (begin < end && is_blank(end[-1]))
        end--;
    return (lum_import_file){ begin, (size_t)(end - begin) };
}

/* In place, from the back. Returns the new end, which is at most half as far again. */
static char *add_leading_zeros(char *line, char *end)
{
    size_t missing = 0;
    for (const char *next = line + 1; next < end; next++)
        missing += *next == '.' && is_blank(next[-1]);
    char *const new_end = end + missing;
    for (; missing; end--) {
        char *last = end - 1;
        last[missing] = *last;
        if (*last == '.' && is_blank(last[-1]))
            last[--missing] = '0';
    }
    return new_end;
}

/* Appends a line of `text` to `*end`, joining those that end in a backslash, and returns it, terminated. */
static char *copy_line(lum_import_file *text, char **end)
{
    char *line = *end;
    for (bool goes_on = true; goes_on;) {
        const lum_import_file piece = take_line(text);
        goes_on = text->size && piece.size && piece.bytes[piece.size - 1] == '\\' && piece.bytes[0] != '#';
        *end = mempcpy(*end, piece.bytes, piece.size);
        if (goes_on)
            (*end)[-1] = ' ';
    }
    **end = '\0';
    char *comment = *line == 'v' || *line == 'f' ? strchr(line, '#') : NULL;
    *end = comment ? comment : line + strlen(line);
    if (*line == 'v')
        *end = add_leading_zeros(line, *end);
    **end = '\0';
    return line;
}

/* What follows `keyword`, or NULL if the line has another. */
static char *after(char *line, const char *keyword)
{
    const size_t length = strlen(keyword);
    return strncmp(line, keyword, length) == 0 && is_blank(line[length]) ? line + length + strspn(line + length, " \t")
                                                                         : NULL;
}

/* Makes room for the lines of `size` more bytes of a file, and returns its end. */
static char *extend(lum_model_decoder *decoder, size_t file, size_t size)
{
    return lum_decoder_extend(decoder, file, size + size / 2 + 2);
}

static bool add_library(lum_model_decoder *decoder, const char *reference, obj_counts *counts)
{
    lum_bytes bytes;
    if (!lum_decoder_within(decoder, ++counts->libraries, MAX_LIBRARIES, "material files"))
        return false;
    if (decoder->task->read(decoder->task, reference, &bytes) != LUM_OK)
        return lum_decoder_succeeds(decoder, decoder->task->forgive(decoder->task));
    char *end = extend(decoder, 1, bytes.size);
    for (lum_import_file text = { bytes.data, bytes.size }; end && text.size; *end++ = '\n')
        counts->groups += after(copy_line(&text, &end), "newmtl") != NULL;
    decoder->host->release(bytes.data);
    if (end)
        decoder->files[1].size = (size_t)(end - decoder->owned[1]);
    return end;
}

static bool count_line(lum_model_decoder *decoder, char *line, obj_counts *counts)
{
    const char *rest;
    if ((rest = after(line, "f")) || (rest = after(line, "l")) || (rest = after(line, "p"))) {
        uint64_t corners = 0;
        for (; *rest; corners++) {
            rest += strcspn(rest, " \t");
            rest += strspn(rest, " \t");
        }
        counts->triangles += corners > 2 ? corners - 2 : 1;
        return lum_decoder_within(decoder, corners, LUM_MAX_FACE_CORNERS, "corners in a face");
    }
    counts->vertices += after(line, "v") != NULL;
    counts->attributes += after(line, "vt") || after(line, "vn");
    counts->groups += after(line, "o") || after(line, "g") || after(line, "usemtl");
    return !(rest = after(line, "mtllib")) || add_library(decoder, rest, counts);
}

bool lum_obj_prepare(lum_model_decoder *decoder)
{
    obj_counts counts = { 0 };
    lum_import_file text = { decoder->task->bytes, decoder->task->size };
    char *end = lum_decoder_reserve_files(decoder, 2) && extend(decoder, 1, 0) ? extend(decoder, 0, text.size) : NULL;
    if (!end)
        return false;
    for (uint32_t lines = 1; text.size; lines++, *end++ = '\n')
        if (!count_line(decoder, copy_line(&text, &end), &counts) ||
            (lines % 4096 == 0 && !lum_decoder_proceeds(decoder)))
            return false;
    decoder->files[0].size = (size_t)(end - decoder->owned[0]);
    if (!counts.triangles)
        return LUM_REFUSE(decoder, LUM_ERROR_INVALID, "the OBJ file has no faces; is it truncated?");
    return lum_decoder_within(decoder, counts.vertices, LUM_MAX_VERTICES, "vertices") &&
           lum_decoder_within(decoder, counts.attributes, 2 * (uint64_t)LUM_MAX_VERTICES,
                              "normals and texture coordinates") &&
           lum_decoder_within(decoder, counts.triangles, LUM_MAX_TRIANGLES, "triangles") &&
           lum_decoder_within(decoder, counts.groups, MAX_GROUPS, "objects, groups and materials");
}
