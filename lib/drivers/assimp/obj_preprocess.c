/* Rewrites an OBJ file and its materials as plain lines, holding them against the limits on the way. assimp drops a
 * line that is indented, trips over a comment at the end of one, takes a byte order mark for part of a word, and .5 for
 * no number. It applies an exponent with the math library, whose last bit varies, so numbers lose theirs here. */
#include "drivers/assimp/decode_context.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_LIBRARIES = 64,
    MAX_GROUPS = 1 << 14,  /* assimp compares each one's name with all the others */
    MAX_WHOLE_DIGITS = 18, /* which assimp reads into 64 bits */
    MAX_DECIMALS = 15,     /* it ignores the rest */
    EXPONENT_ROOM = 16,    /* by how many bytes a number can grow as it loses its exponent */
};

/* The significant digits of a number, which may have a stray point among them. */
typedef struct decimal {
    const char *digits, *end;
    long whole_digits; /* how many come before the true point; negative if zeros come after it first */
} decimal;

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

/* False unless the word, which has no sign, is a number with an exponent. */
static bool read_scientific(const char *word, const char *end, decimal *number)
{
    static const char digits[] = "0123456789";
    const char *point = word + strspn(word, digits);
    const char *letter = *point == '.' ? point + 1 + strspn(point + 1, digits) : point;
    const bool has_digits = letter - word > (*point == '.');
    if (!has_digits || (*letter != 'e' && *letter != 'E') || letter + 1 == end)
        return false;
    char *rest;
    const long exponent = strtol(letter + 1, &rest, 10);
    const char *first = word + strspn(word, "0.");
    const long whole_digits = point - first + (first > point) + LUM_MAX(LUM_MIN(exponent, INT32_MAX), INT32_MIN);
    *number = (decimal){ first, letter, first < letter ? whole_digits : 0 };
    return rest == end;
}

static char take_digit(decimal *number)
{
    number->digits += *number->digits == '.';
    return *(number->digits < number->end ? number->digits++ : "0");
}

/* Returns the end of what it has written. */
static char *write_plain(char *out, decimal number)
{
    if (number.whole_digits <= 0)
        *out++ = '0';
    for (long i = 0; i < number.whole_digits; i++)
        *out++ = take_digit(&number);
    if (number.digits < number.end)
        *out++ = '.';
    for (long i = 0; i < MAX_DECIMALS && number.digits < number.end; i++)
        if (i < -number.whole_digits)
            *out++ = '0';
        else
            *out++ = take_digit(&number);
    return out;
}

static size_t room_for_exponents(const char *text, size_t size)
{
    size_t count = 0;
    for (size_t i = 1; i < size; i++)
        count +=
            (text[i] == 'e' || text[i] == 'E') && (text[i - 1] == '.' || (text[i - 1] >= '0' && text[i - 1] <= '9'));
    return count * EXPONENT_ROOM;
}

/* Moves the line back by the room that it may need, and rewrites it from there. Returns the new end. */
static char *remove_exponents(char *line, char *end)
{
    const size_t length = (size_t)(end - line), room = room_for_exponents(line, length);
    if (!room)
        return end;
    *end = '\0';
    for (const char *word = memmove(line + room, line, length + 1); *word;) {
        const char *start = word + strspn(word, " \t");
        start += *start == '-' || *start == '+';
        const char *next = start + strcspn(start, " \t");
        decimal number;
        const bool is_rewritten = read_scientific(start, next, &number) && number.whole_digits <= MAX_WHOLE_DIGITS;
        char plain[MAX_WHOLE_DIGITS + 1 + MAX_DECIMALS];
        const size_t written = is_rewritten ? (size_t)(write_plain(plain, number) - plain) : 0;
        const size_t kept = (size_t)((is_rewritten ? start : next) - word);
        line = mempcpy((char *)memmove(line, word, kept) + kept, plain, written);
        word = next;
    }
    return line;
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
    if (*line == 'v' || *line == 'K' || *line == 'N' || *line == 'T' || (*line == 'd' && is_blank(line[1])))
        *end = remove_exponents(line, *end);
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

/* Makes room for the lines of `text` in a file, and returns its end. */
static char *extend(lum_model_decoder *decoder, size_t file, lum_import_file text)
{
    return lum_decoder_extend(decoder, file, text.size + text.size / 2 + room_for_exponents(text.bytes, text.size) + 2);
}

static bool add_library(lum_model_decoder *decoder, const char *reference, obj_counts *counts)
{
    lum_bytes bytes;
    if (!lum_decoder_within(decoder, ++counts->libraries, MAX_LIBRARIES, "material files"))
        return false;
    if (decoder->task->read(decoder->task, reference, &bytes) != LUM_OK)
        return lum_decoder_succeeds(decoder, decoder->task->forgive(decoder->task));
    lum_import_file text = { bytes.data, bytes.size };
    char *end = extend(decoder, 1, text);
    for (; end && text.size; *end++ = '\n')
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
    char *end = lum_decoder_reserve_files(decoder, 2) && extend(decoder, 1, (lum_import_file){ 0 })
                    ? extend(decoder, 0, text)
                    : NULL;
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
