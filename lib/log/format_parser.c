/* Parses printf formats, and caches the results. */
#include "log/format_parser.h"

#include "base/fiber_state.h"
#include "base/memory.h"
#include "log/category_levels.h"

#include <errno.h>
#include <stdatomic.h>

enum {
    BUCKETS = 1024
};

/* A module that is reloaded finds the parsed formats of its earlier self here. */
static const lum_parsed_format *_Atomic buckets[BUCKETS];

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static void parse_flags(const char **cursor, lum_parsed_format_piece *piece)
{
    /* The C locale has no grouping and no other digits, so ' and I do nothing. */
    for (; is_one_of(**cursor, "-+ #0'I"); ++*cursor)
        if (!is_one_of(**cursor, "'I") && !strchr(piece->flags, **cursor))
            piece->flags[strlen(piece->flags)] = **cursor;
}

static int16_t parse_field(const char **cursor, int16_t absent)
{
    if (**cursor == '*') {
        ++*cursor;
        return LUM_FIELD_ARGUMENT;
    }
    if (!is_one_of(**cursor, "0123456789"))
        return absent;
    int value = 0;
    for (; is_one_of(**cursor, "0123456789"); ++*cursor)
        value = LUM_MIN(value * 10 + (**cursor - '0'), INT16_MAX);
    return (int16_t)value;
}

/* Returns the modifier, with H for hh and L for ll, or 0. */
static char parse_length(const char **cursor)
{
    if (!is_one_of(**cursor, "hlLqjzZt"))
        return 0;
    const char letter = *(*cursor)++;
    if (**cursor != letter || !is_one_of(letter, "hl"))
        return letter == 'q' ? 'L' : letter;
    ++*cursor;
    return letter == 'h' ? 'H' : 'L';
}

static uint8_t integer_bits(char length)
{
    if (is_one_of(length, "lzZt"))
        return 8 * sizeof(long);
    return length == 'H' ? 8 : length == 'h' ? 16 : length ? 64 : 32;
}

/* `*cursor` is just past the percent sign. Returns NULL, or why the conversion is refused. */
static const char *parse_conversion(const char **cursor, lum_parsed_format_piece *piece)
{
    parse_flags(cursor, piece);
    piece->width = parse_field(cursor, LUM_FIELD_ABSENT);
    piece->precision = LUM_FIELD_ABSENT;
    if (**cursor == '.') {
        ++*cursor;
        piece->precision = parse_field(cursor, 0);
    }
    const char length = parse_length(cursor);
    piece->letter = *(*cursor)++;
    piece->bits = integer_bits(length);

    if (is_one_of(piece->letter, "diouxXbB"))
        piece->kind = piece->bits == 64 ? LUM_ARGUMENT_LONG : LUM_ARGUMENT_INT;
    else if (is_one_of(piece->letter, "fFeEgGaA"))
        piece->kind = length == 'L' ? LUM_ARGUMENT_LONG_DOUBLE : LUM_ARGUMENT_DOUBLE;
    else if (is_one_of(piece->letter, "CS") || (length && is_one_of(piece->letter, "cs")))
        return "wide characters";
    else if (is_one_of(piece->letter, "cs"))
        piece->kind = piece->letter == 'c' ? LUM_ARGUMENT_INT : LUM_ARGUMENT_STRING;
    else if (is_one_of(piece->letter, "pm"))
        piece->kind = piece->letter == 'p' ? LUM_ARGUMENT_POINTER : LUM_ARGUMENT_ERRNO;
    else if (is_one_of(piece->letter, "$123456789"))
        return "numbered arguments";
    else
        return piece->letter == 'n' ? "%n" : "an unknown conversion";
    return NULL;
}

static const char *parse_pieces(lum_parsed_format *parsed)
{
    size_t argument_count = 0;
    for (const char *cursor = parsed->format; *cursor;) {
        lum_parsed_format_piece *piece = &parsed->pieces[parsed->piece_count++];
        piece->literal = cursor;
        cursor = strchrnul(cursor, '%');
        piece->literal_length = (size_t)(cursor - piece->literal);
        if (!*cursor++)
            break;
        if (*cursor == '%') {
            piece->literal_length++;
            cursor++;
            continue;
        }
        const char *refusal = parse_conversion(&cursor, piece);
        if (refusal)
            return refusal;
        size_t stars = (size_t)(piece->width == LUM_FIELD_ARGUMENT) + (piece->precision == LUM_FIELD_ARGUMENT);
        if (argument_count + stars >= LUM_LOG_MAX_ARGUMENTS)
            return "more than 64 arguments";
        for (; stars > 0; stars--)
            parsed->arguments[argument_count++].kind = LUM_ARGUMENT_INT;
        parsed->arguments[argument_count++] = (lum_argument){ piece->kind, piece->precision };
    }
    return NULL;
}

static lum_parsed_format *create_format(const char *gate, const char *format)
{
    size_t most_pieces = 1;
    for (const char *cursor = format; *cursor; cursor++)
        most_pieces += *cursor == '%';
    const size_t head_size = sizeof(lum_parsed_format) + most_pieces * sizeof(lum_parsed_format_piece);
    lum_parsed_format *parsed = lum_allocate(1, head_size + strlen(format) + 1, "a log format");
    if (!parsed)
        return NULL;
    parsed->gate = gate;
    parsed->category = lum_log_gate_category(gate);
    parsed->level = lum_log_gate_level(gate);
    parsed->format = strcpy((char *)parsed + head_size, format);
    parsed->refusal = parse_pieces(parsed);
    if (parsed->refusal)
        parsed->arguments[0].kind = LUM_ARGUMENT_NONE;
    return parsed;
}

const lum_parsed_format *lum_parsed_format_find(const char *gate, const char *format)
{
    size_t hash = (uintptr_t)gate;
    for (const char *cursor = format; *cursor; cursor++)
        hash = hash * 31 + (unsigned char)*cursor;
    const lum_parsed_format *_Atomic *bucket = &buckets[hash % BUCKETS];
    for (const lum_parsed_format *parsed = *bucket; parsed; parsed = parsed->next)
        if (parsed->gate == gate && strcmp(parsed->format, format) == 0)
            return parsed;

    const int saved_errno = errno;
    const lum_error saved_error = lum_fiber_state_current()->error;
    lum_parsed_format *parsed = create_format(gate, format);
    lum_fiber_state_current()->error = saved_error;
    errno = saved_errno;
    /* Two threads may both add the same parsed format, which costs only its memory. */
    while (parsed && !atomic_compare_exchange_weak(bucket, &parsed->next, parsed))
        continue;
    return parsed;
}
