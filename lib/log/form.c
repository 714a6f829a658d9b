/* Parses printf formats into forms. */
#include "log/form.h"

#include "base/fiber_state.h"
#include "base/memory.h"
#include "log/level.h"

#include <errno.h>
#include <stdatomic.h>

enum {
    BUCKETS = 1024
};

/* A module that is reloaded finds the forms of its earlier self here. */
static const lum_form *_Atomic buckets[BUCKETS];

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static void parse_flags(const char **cursor, lum_form_piece *piece)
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
static const char *parse_conversion(const char **cursor, lum_form_piece *piece)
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

static const char *parse_pieces(lum_form *form)
{
    size_t argument_count = 0;
    for (const char *cursor = form->format; *cursor;) {
        lum_form_piece *piece = &form->pieces[form->piece_count++];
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
            form->arguments[argument_count++].kind = LUM_ARGUMENT_INT;
        form->arguments[argument_count++] = (lum_argument){ piece->kind, piece->precision };
    }
    return NULL;
}

static lum_form *create_form(const char *gate, const char *format)
{
    size_t most_pieces = 1;
    for (const char *cursor = format; *cursor; cursor++)
        most_pieces += *cursor == '%';
    const size_t head_size = sizeof(lum_form) + most_pieces * sizeof(lum_form_piece);
    lum_form *form = lum_allocate(1, head_size + strlen(format) + 1, "a log format");
    if (!form)
        return NULL;
    form->gate = gate;
    form->category = lum_log_gate_category(gate);
    form->level = lum_log_gate_level(gate);
    form->format = strcpy((char *)form + head_size, format);
    form->refusal = parse_pieces(form);
    if (form->refusal)
        form->arguments[0].kind = LUM_ARGUMENT_NONE;
    return form;
}

const lum_form *lum_form_find(const char *gate, const char *format)
{
    size_t hash = (uintptr_t)gate;
    for (const char *cursor = format; *cursor; cursor++)
        hash = hash * 31 + (unsigned char)*cursor;
    const lum_form *_Atomic *bucket = &buckets[hash % BUCKETS];
    for (const lum_form *form = *bucket; form; form = form->next)
        if (form->gate == gate && strcmp(form->format, format) == 0)
            return form;

    const int saved_errno = errno;
    const lum_error saved_error = lum_fiber_state_current()->error;
    lum_form *form = create_form(gate, format);
    lum_fiber_state_current()->error = saved_error;
    errno = saved_errno;
    /* Two threads may both add the same form, which costs only its memory. */
    while (form && !atomic_compare_exchange_weak(bucket, &form->next, form))
        continue;
    return form;
}
