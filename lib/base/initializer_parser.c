/* Splits an initializer's text at its commas. It knows brackets and literals, and nothing else of the language. */
#include "base/initializer_parser.h"

#include <string.h>

static const char *skip_spaces(const char *at)
{
    while (*at == ' ')
        at++;
    return at;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *skip_word(const char *at)
{
    while ((*at >= 'a' && *at <= 'z') || (*at >= 'A' && *at <= 'Z') || *at == '_' || is_digit(*at) || *at & 0x80)
        at++;
    return at;
}

/* `at` is the opening quote of R"delimiter(...)delimiter". */
static const char *skip_raw_string(const char *at)
{
    const char *delimiter = at + 1;
    const size_t length = strcspn(delimiter, "(");
    while ((at = strchr(at + 1, ')')))
        if (strncmp(at + 1, delimiter, length) == 0 && at[length + 1] == '"')
            return at + length + 2;
    return strchr(delimiter, '\0');
}

/* `at` is a quote in the text that begins at `start`. In a number it only separates digits. */
static const char *skip_literal(const char *start, const char *at)
{
    const char quote = *at, *word = at;
    while (word > start && skip_word(word - 1) == at)
        word--;
    if (quote == '\'' && is_digit(*word))
        return at + 1 + strspn(at + 1, "0123456789abcdefABCDEF'");
    if (quote == '"' && word < at && at[-1] == 'R')
        return skip_raw_string(at);
    for (at++; *at && *at != quote; at++)
        at += at[0] == '\\' && at[1];
    return at + (*at != '\0');
}

/* The first comma or closing bracket that is not nested, or else the end of the text. */
static const char *end_of_item(const char *start)
{
    size_t depth = 0;
    for (const char *at = start;;) {
        at += strcspn(at, depth ? "\"'()[]{}" : "\"'()[]{},");
        if (*at == '"' || *at == '\'') {
            at = skip_literal(start, at);
            continue;
        }
        if (*at == '(' || *at == '[' || *at == '{')
            depth++;
        else if (!*at || depth-- == 0)
            return at;
        at++;
    }
}

bool lum_initializer_next_list(const char **rest, lum_excerpt *field, const char **elements)
{
    while (**rest) {
        const char *item = skip_spaces(*rest), *end = end_of_item(item);
        *rest = *end == ',' ? end + 1 : "";
        if (*item != '.' || !memchr(item, '{', (size_t)(end - item)))
            continue;
        const char *name = skip_spaces(item + 1), *name_end = skip_word(name), *value = skip_spaces(name_end);
        value = skip_spaces(value + (*value == '='));
        if (*value == '{') {
            *field = (lum_excerpt){ name, (int)(name_end - name) };
            *elements = value + 1;
            return true;
        }
    }
    return false;
}

static bool is_variable(const char *at, const char *end)
{
    at += strspn(at, "(*: ");
    if (is_digit(*at) || skip_word(at) == at)
        return false;
    while ((at = skip_word(at)) < end) {
        if (*at == '[')
            at = end_of_item(at + 1);
        else if (at[0] == '-' && at[1] == '>')
            at++;
        else if (!strchr(".:) ", *at))
            return false;
        at += at < end;
    }
    return true;
}

/* A template's arguments have commas of their own, a pack has any length, and a designator sets the place. */
static bool may_shift_places(const char *at, const char *end)
{
    const size_t length = (size_t)(end - at);
    return *at == '[' || memchr(at, '<', length) || memmem(at, length, "...", 3);
}

lum_element_kind lum_initializer_next_element(const char **rest, lum_excerpt *element)
{
    const char *start = skip_spaces(*rest), *end = end_of_item(start);
    if (start == end)
        return LUM_ELEMENT_NONE;
    if (may_shift_places(start, end))
        return LUM_ELEMENT_OTHER; /* and so for ever, since `*rest` stays */
    *rest = end + (*end == ',');
    *element = (lum_excerpt){ start, (int)(end - start) - (end[-1] == ' ') };
    return is_variable(start, end) ? LUM_ELEMENT_VARIABLE : LUM_ELEMENT_OTHER;
}
