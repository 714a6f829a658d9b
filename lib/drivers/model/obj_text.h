/* Splits the text of an OBJ or MTL file into lines, words and numbers. Each `take` removes what it returns. */
#pragma once

#include "drivers/model/decoder.h"

/* Without the blanks around it. One that ends in a backslash takes in the next. Adds to `*line_number`. */
lum_slice lum_text_take_line(lum_slice *text, uint32_t *line_number);

/* Empty at the end. */
lum_slice lum_text_take_word(lum_slice *line);

/* Gives the number that the word begins with, or 0, and returns whether that is all of it. */
bool lum_text_parse_number(lum_slice word, float *value);

/* Takes words while they are numbers, up to `most`, and returns how many. One that is not finite becomes 0. */
size_t lum_text_take_numbers(lum_slice *line, float *numbers, size_t most);

lum_slice lum_text_trim(lum_slice text);

/* Up to the first #. */
lum_slice lum_text_before_comment(lum_slice line);

/* A name or a path, without quotes or a comment. A # begins one only after a blank, and not before a digit, since 3ds
 * Max calls its materials "Material #25". */
lum_slice lum_text_as_name(lum_slice line);

/* The second ignores the case of ASCII letters. */
bool lum_text_is(lum_slice word, const char *text);
bool lum_text_is_keyword(lum_slice word, const char *keyword);

static inline bool lum_text_is_blank(char letter)
{
    return (unsigned char)letter <= ' ';
}

static inline bool lum_text_is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static inline char lum_text_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}
