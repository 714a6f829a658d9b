/* A string builder over the caller's buffer, with escaping for untrusted bytes. Nothing here allocates, locks or looks
 * at the locale, so all of it is safe in a signal handler. */
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    LUM_TERMINAL_GROWTH = 4, /* the most bytes that lum_text_add_terminal makes of one */
    LUM_JSON_GROWTH = 6      /* and lum_text_add_json */
};

/* What does not fit is left off, never in the middle of an escape or a number, and so is all that follows it. */
typedef struct lum_text {
    char *bytes;
    size_t capacity; /* not counting the byte kept for the terminator */
    size_t length;
    bool cut;
} lum_text;

/* `size` is at least 1. */
static inline lum_text lum_text_in(char *buffer, size_t size)
{
    return (lum_text){ .bytes = buffer, .capacity = size - 1 };
}

#define LUM_TEXT_IN(array) lum_text_in(array, sizeof(array))

/* Whether a byte is part of a character, but not its first. */
static inline bool lum_utf8_continues(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* The length of `bytes` without a last character that is incomplete. */
size_t lum_utf8_trim(const char *bytes, size_t length);

/* Returns the length of the first character, or 0 if it is not valid UTF-8. */
size_t lum_utf8_decode(const char *bytes, size_t available, uint32_t *code);

/* lum_text_add for what does not fit. */
void lum_text_overflow(lum_text *text, const char *bytes);

static inline void lum_text_add(lum_text *text, const char *bytes, size_t length)
{
    if (LUM_UNLIKELY(length > text->capacity - text->length)) {
        lum_text_overflow(text, bytes);
        return;
    }
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
}

static inline void lum_text_add_string(lum_text *text, const char *string)
{
    lum_text_add(text, string, strlen(string));
}

/* In decimal, with zeroes in front to make `digits`, up to 20. */
void lum_text_add_unsigned(lum_text *text, uint64_t value, unsigned digits);
void lum_text_add_signed(lum_text *text, int64_t value);

/* A second since 1970, in UTC, as "1970-01-01T00:00:00." with the point that its fraction is to follow. */
void lum_text_add_date(lum_text *text, uint64_t second);

/* Keeps the text on one line and out of the terminal's control. Control characters, those that reorder text, and
 * invalid UTF-8 become \n, \x1b, \u202e and the like. */
void lum_text_add_terminal(lum_text *text, const char *bytes, size_t length);

/* One word for bash, quoted if need be, and as safe as lum_text_add_terminal makes it. */
void lum_text_add_shell(lum_text *text, const char *word);

/* The inside of a JSON string, without its quotes. Each byte of invalid UTF-8 becomes U+FFFD. */
void lum_text_add_json(lum_text *text, const char *bytes, size_t length);

/* Terminates the text and returns it. More may be added afterwards. */
static inline const char *lum_text_string(lum_text *text)
{
    text->bytes[text->length] = '\0';
    return text->bytes;
}
