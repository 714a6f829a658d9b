/* Lines, words and numbers of OBJ and MTL files, in any locale and with any kind of line end. */
#include "drivers/model/obj_text.h"

#include <string.h>

enum {
    MAX_DIGITS = 18, /* that count in a number */
    MAX_EXPONENT = 400,
};

static bool is_line_end(char letter)
{
    return letter == '\n' || letter == '\r';
}

lum_slice lum_text_trim(lum_slice text)
{
    while (text.size && lum_text_is_blank(*text.bytes))
        text = lum_slice_from(text, 1);
    while (text.size && lum_text_is_blank(text.bytes[text.size - 1]))
        text.size--;
    return text;
}

/* Files that were joined have a byte order mark in the middle too. */
static lum_slice take_one_line(lum_slice *text)
{
    size_t end = 0;
    while (end < text->size && !is_line_end(text->bytes[end]))
        end++;
    const lum_slice line = { text->bytes, end };
    const bool has_pair = end + 1 < text->size && memcmp(text->bytes + end, "\r\n", 2) == 0;
    *text = lum_slice_from(*text, end + (end < text->size) + has_pair);
    return lum_text_trim(lum_slice_without_byte_order_mark(line));
}

lum_slice lum_text_take_line(lum_slice *text, uint32_t *line_number)
{
    const lum_slice first = take_one_line(text);
    lum_slice last = first;
    for (++*line_number; text->size && last.size && last.bytes[last.size - 1] == '\\' && *last.bytes != '#';
         ++*line_number)
        last = take_one_line(text);
    return lum_text_trim((lum_slice){ first.bytes, (size_t)(last.bytes - first.bytes) + last.size });
}

/* A blank, or the backslash that joins two lines. */
static bool separates(lum_slice line, size_t at)
{
    return lum_text_is_blank(line.bytes[at]) ||
           (line.bytes[at] == '\\' && (at + 1 == line.size || lum_text_is_blank(line.bytes[at + 1])));
}

lum_slice lum_text_take_word(lum_slice *line)
{
    size_t begin = 0;
    while (begin < line->size && separates(*line, begin))
        begin++;
    size_t end = begin;
    while (end < line->size && !separates(*line, end))
        end++;
    const lum_slice word = { line->bytes + begin, end - begin };
    *line = lum_slice_from(*line, end);
    return word;
}

static bool take_any_of(lum_slice *word, const char letters[2])
{
    const bool found = word->size && (*word->bytes == letters[0] || *word->bytes == letters[1]);
    *word = lum_slice_from(*word, found);
    return found;
}

/* Returns whether it is a minus. */
static bool take_sign(lum_slice *word)
{
    const bool is_negative = word->size && *word->bytes == '-';
    take_any_of(word, "+-");
    return is_negative;
}

/* The value is digits * 10^exponent. */
typedef struct decimal {
    uint64_t digits;
    int64_t exponent;
    int significant;
} decimal;

/* Returns whether there were any. */
static bool take_digits(lum_slice *word, decimal *number, bool are_fraction)
{
    const size_t size = word->size;
    for (; word->size && lum_text_is_digit(*word->bytes); *word = lum_slice_from(*word, 1)) {
        const bool counts = number->significant < MAX_DIGITS;
        if (counts)
            number->digits = 10 * number->digits + (uint64_t)(*word->bytes - '0');
        number->significant += counts && number->digits;
        number->exponent += !counts - are_fraction;
    }
    return word->size < size;
}

/* By multiplication alone, so every machine gets the same bits. */
static float value_of(decimal number)
{
    double power = 1, square = 10;
    for (int64_t left = LUM_MIN(LUM_MAX(number.exponent, -number.exponent), MAX_EXPONENT); left; left >>= 1) {
        power *= left & 1 ? square : 1;
        square *= square;
    }
    return lum_finite((float)(number.exponent < 0 ? (double)number.digits / power : (double)number.digits * power), 0);
}

static bool is_not_finite(lum_slice word)
{
    word.size = LUM_MIN(word.size, 3);
    return lum_text_is_keyword(word, "nan") || lum_text_is_keyword(word, "inf");
}

/* An exporter that follows its locale writes a comma for the point. */
bool lum_text_parse_number(lum_slice word, float *value)
{
    const bool is_negative = take_sign(&word);
    decimal number = { 0 }, exponent = { 0 };
    bool has_digits = take_digits(&word, &number, false);
    if (take_any_of(&word, ".,"))
        has_digits |= take_digits(&word, &number, true);
    if (has_digits && take_any_of(&word, "eE")) {
        const bool is_small = take_sign(&word);
        has_digits = take_digits(&word, &exponent, false);
        number.exponent += is_small ? -(int64_t)exponent.digits : (int64_t)exponent.digits;
    }
    *value = is_negative ? -value_of(number) : value_of(number);
    return has_digits ? !word.size : is_not_finite(word);
}

size_t lum_text_take_numbers(lum_slice *line, float *numbers, size_t most)
{
    size_t count = 0;
    float number;
    for (lum_slice rest = *line; count < most && lum_text_parse_number(lum_text_take_word(&rest), &number);
         *line = rest)
        numbers[count++] = number;
    return count;
}

lum_slice lum_text_before_comment(lum_slice line)
{
    const char *mark = memchr(line.bytes, '#', line.size);
    return (lum_slice){ line.bytes, mark ? (size_t)(mark - line.bytes) : line.size };
}

lum_slice lum_text_as_name(lum_slice line)
{
    line = lum_text_trim(line);
    for (size_t i = 1; i < line.size; i++)
        if (line.bytes[i] == '#' && lum_text_is_blank(line.bytes[i - 1]) &&
            !(i + 1 < line.size && lum_text_is_digit(line.bytes[i + 1])))
            line.size = i;
    line = lum_text_trim(line);
    const bool is_quoted = line.size > 2 && line.bytes[0] == '"' && line.bytes[line.size - 1] == '"';
    return is_quoted ? (lum_slice){ line.bytes + 1, line.size - 2 } : line;
}

bool lum_text_is(lum_slice word, const char *text)
{
    return word.size == strlen(text) && memcmp(word.bytes, text, word.size) == 0;
}

bool lum_text_is_keyword(lum_slice word, const char *keyword)
{
    size_t i = 0;
    while (i < word.size && keyword[i] && lum_text_lower(word.bytes[i]) == lum_text_lower(keyword[i]))
        i++;
    return i == word.size && !keyword[i];
}
