/* A call site's printf format, parsed once and cached for good. It tells the caller which arguments to copy, and the
 * backend how to print them.
 *
 * The copies lie end to end, unaligned. A string is a uint16_t length and that many bytes. */
#pragma once

#include "base/text.h"

#include <lumina/log.h>

#include <stdarg.h>

enum {
    LUM_LOG_MAX_MESSAGE = 8192,
    LUM_LOG_MAX_ARGUMENTS = 64,
    LUM_FIELD_ABSENT = -1,  /* a width or precision */
    LUM_FIELD_ARGUMENT = -2 /* a width or precision given as `*` */
};

typedef enum __attribute__((packed)) lum_argument_kind {
    LUM_ARGUMENT_NONE,
    LUM_ARGUMENT_INT,
    LUM_ARGUMENT_LONG, /* any 64-bit integer */
    LUM_ARGUMENT_DOUBLE,
    LUM_ARGUMENT_STRING,
    LUM_ARGUMENT_POINTER,
    LUM_ARGUMENT_LONG_DOUBLE,
    LUM_ARGUMENT_ERRNO,
} lum_argument_kind;

typedef struct lum_argument {
    lum_argument_kind kind;
    int16_t precision; /* of a string, which need have no terminator within it */
} lum_argument;

/* Literal text, and the conversion that follows it. */
typedef struct lum_parsed_format_piece {
    const char *literal;
    size_t literal_length;
    lum_argument_kind kind;
    char letter;
    uint8_t bits; /* of an integer */
    char flags[6];
    int16_t width, precision;
} lum_parsed_format_piece;

typedef struct lum_parsed_format {
    lum_argument arguments[LUM_LOG_MAX_ARGUMENTS + 1]; /* ends with LUM_ARGUMENT_NONE */
    const struct lum_parsed_format *next;              /* in its hash bucket */
    const char *gate, *category, *format;
    lum_log_level level;
    const char *refusal; /* why the format cannot be followed, or NULL */
    size_t piece_count;
    lum_parsed_format_piece pieces[];
} lum_parsed_format;

/* Finds or makes the parsed format, without a lock. NULL if out of memory. Keeps errno and the caller's error message.
 */
const lum_parsed_format *lum_parsed_format_find(const char *gate, const char *format);

/* Prints as the C locale does. Takes no lock and does not allocate. */
void lum_parsed_format_print(const lum_parsed_format *parsed, const char *arguments, lum_text *message);

/* snprintf onto the end of `message`, with a decimal point whatever the locale. */
void lum_print_in_c_locale(lum_text *message, const char *format, ...) LUM_PRINTF(2, 3);
void lum_print_list_in_c_locale(lum_text *message, const char *format, va_list arguments) LUM_PRINTF(2, 0);
