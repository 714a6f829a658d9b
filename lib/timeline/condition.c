/* Parses and tests a comparison. */
#include "timeline/condition.h"

#include "base/value_parser.h"

#include <math.h>
#include <stdio.h>

static const char blanks[] = " \t\r\n", signs[] = "<>=!";

static const struct comparison {
    const char *sign;
    unsigned accepted;
} comparisons[] = {
    { "<", LUM_LESS },
    { "<=", LUM_LESS | LUM_EQUAL },
    { "==", LUM_EQUAL },
    { "=", LUM_EQUAL },
    { ">=", LUM_GREATER | LUM_EQUAL },
    { ">", LUM_GREATER },
    { "!=", LUM_LESS | LUM_GREATER | LUM_UNORDERED },
};

static bool is_text(const lum_leaf *leaf)
{
    return leaf->scalar == LUM_TYPE_CHAR && leaf->count > 1;
}

static size_t trimmed_length(const char *text, size_t length)
{
    while (length && strchr(blanks, text[length - 1]))
        length--;
    return length;
}

static bool read_number(const char *word, lum_field_type scalar, long double *number)
{
    const char *digits = word + (*word == '-' || *word == '+');
    const long double sign = *word == '-' ? -1 : 1;
    uint64_t whole;
    double real;
    bool truth;
    if (lum_word_whole(digits, &whole))
        *number = sign * (long double)whole;
    else if (lum_word_real(word, &real))
        *number = real;
    else if (lum_word_is(digits, "nan") || lum_word_is(digits, "inf"))
        *number = lum_word_is(digits, "nan") ? NAN : sign * INFINITY;
    else if (scalar == LUM_TYPE_BOOL && lum_word_switch(word, &truth))
        *number = truth;
    else
        return false;
    *number = scalar == LUM_TYPE_FLOAT ? (float)*number : *number; /* so that 0.1 equals the float that prints so */
    return true;
}

static lum_status read_value(lum_field_condition *condition, const char *text)
{
    const lum_leaf *leaf = &condition->path.leaf;
    const size_t length = trimmed_length(text, strlen(text));
    const size_t quotes = length > 1 && strchr("\"'", *text) && text[length - 1] == *text;
    if (length >= sizeof condition->text)
        return lum_fail(LUM_ERROR_LIMIT, "a value has at most %zu bytes", sizeof condition->text - 1);
    snprintf(condition->text, sizeof condition->text, "%.*s", (int)(length - 2 * quotes), text + quotes);
    const bool is_ordering = !(condition->accepted & LUM_LESS) != !(condition->accepted & LUM_GREATER);
    if (!is_text(leaf) && !read_number(condition->text, leaf->scalar, &condition->number))
        return lum_fail(LUM_ERROR_INVALID, "\"%.100s\" is not a number%s", condition->text,
                        strchr(text, ',') ? "; a point goes before its fraction" : "");
    if (is_ordering && (is_text(leaf) || isnan(condition->number)))
        return lum_fail(LUM_ERROR_INVALID, "%s is compared with == or !=", is_text(leaf) ? "text" : "nan");
    return LUM_OK;
}

lum_status lum_field_condition_parse(lum_field_condition *condition, const lum_world *world, const char *text)
{
    text += strspn(text, blanks);
    const char *sign = text + strcspn(text, signs);
    const size_t length = strspn(sign, signs);
    condition->accepted = 0;
    for (size_t i = 0; i < LUM_COUNT_OF(comparisons); i++)
        if (strlen(comparisons[i].sign) == length && memcmp(comparisons[i].sign, sign, length) == 0)
            condition->accepted = comparisons[i].accepted;
    if (!condition->accepted || sign == text)
        return lum_fail(LUM_ERROR_INVALID,
                        "a condition is nan, or a field, one of < <= == != >= >, and a value, all in "
                        "quotes for the shell");
    if (lum_field_path_parse(&condition->path, world, text, (size_t)(sign - text)) != LUM_OK)
        return lum_error_status();
    return read_value(condition, sign + length + strspn(sign + length, blanks));
}

static long double number_in(lum_field_type scalar, const char *bytes)
{
    union {
        float real;
        double long_real;
        uint64_t whole;
    } value = { .whole = 0 };
    const uint32_t unused_bits = 64 - 8 * lum_scalar_size(scalar);
    memcpy(&value, bytes, lum_scalar_size(scalar));
    if (scalar == LUM_TYPE_FLOAT || scalar == LUM_TYPE_DOUBLE)
        return scalar == LUM_TYPE_FLOAT ? value.real : value.long_real;
    if (scalar >= LUM_TYPE_CHAR && scalar <= LUM_TYPE_INT64)
        return (long double)((int64_t)(value.whole << unused_bits) >> unused_bits);
    return (long double)(scalar == LUM_TYPE_BOOL ? value.whole != 0 : value.whole);
}

static lum_ordering order_of(long double a, long double b)
{
    if (isnan(a) || isnan(b))
        return isnan(a) && isnan(b) ? LUM_EQUAL : LUM_UNORDERED;
    return a < b ? LUM_LESS : a > b ? LUM_GREATER : LUM_EQUAL;
}

bool lum_field_condition_is_met(const lum_field_condition *condition, const char *bytes)
{
    const lum_leaf *leaf = &condition->path.leaf;
    if (bytes && is_text(leaf)) {
        const bool is_equal =
            strlen(condition->text) <= leaf->count && strncmp(bytes, condition->text, leaf->count) == 0;
        return condition->accepted & (is_equal ? LUM_EQUAL : LUM_UNORDERED);
    }
    for (uint32_t i = 0; bytes && i < leaf->count; i++, bytes += lum_scalar_size(leaf->scalar))
        if (condition->accepted & order_of(number_in(leaf->scalar, bytes), condition->number))
            return true;
    return false;
}
