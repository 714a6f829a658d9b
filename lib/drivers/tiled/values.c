/* Reads typed values from an object, whether JSON has typed them or XML has left them as text. */
#include "drivers/tiled/document.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool refuse(lum_tiled_input *in, const json_t *object, const char *key, const char *wanted)
{
    const json_t *value = lum_tiled_get(object, key);
    if (!value)
        return LUM_TILED_REFUSE(in, object, "\"%s\" is missing", key);
    if (json_is_string(value))
        return LUM_TILED_REFUSE(in, object, "\"%s\" must be %s, not \"%.60s\"", key, wanted, json_string_value(value));
    if (json_is_number(value))
        return LUM_TILED_REFUSE(in, object, "\"%s\" must be %s, not %.12g", key, wanted, json_number_value(value));
    return LUM_TILED_REFUSE(in, object, "\"%s\" must be %s", key, wanted);
}

const json_t *lum_tiled_get(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

const json_t *lum_tiled_child(lum_tiled_input *in, const json_t *object, const char *key)
{
    const json_t *value = lum_tiled_get(object, key);
    return !value || json_is_object(value) || refuse(in, object, key, "an object") ? value : NULL;
}

const json_t *lum_tiled_list(lum_tiled_input *in, const json_t *object, const char *key)
{
    const json_t *list = lum_tiled_get(object, key);
    if (json_is_object(list))
        refuse(in, object, key, "an array, as Tiled has written it since version 1.2");
    else if (list && !json_is_array(list))
        refuse(in, object, key, "an array");
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!json_is_object(json_array_get(list, i)))
            refuse(in, object, key, "an array of objects");
    return lum_tiled_ok(in) ? list : NULL;
}

const char *lum_tiled_text(lum_tiled_input *in, const json_t *object, const char *key)
{
    const json_t *value = lum_tiled_get(object, key);
    return value && (json_is_string(value) || refuse(in, object, key, "text")) ? json_string_value(value) : "";
}

bool lum_tiled_flag(lum_tiled_input *in, const json_t *object, const char *key, bool otherwise)
{
    const json_t *value = lum_tiled_get(object, key);
    bool is_on = json_is_true(value) || json_number_value(value) != 0;
    if (value && !json_is_boolean(value) && !json_is_number(value) &&
        !(json_is_string(value) && in->task->word_switch(json_string_value(value), &is_on)))
        refuse(in, object, key, "true or false");
    return value ? is_on : otherwise;
}

bool lum_tiled_parse_number(const lum_tiled_input *in, lum_slice text, double *number)
{
    char word[64];
    while (text.size && strchr(LUM_TILED_SPACE, *text.bytes))
        text = lum_slice_from(text, 1);
    while (text.size && strchr(LUM_TILED_SPACE, text.bytes[text.size - 1]))
        text.size--;
    if (text.size >= sizeof word)
        return false;
    *(char *)mempcpy(word, text.bytes, text.size) = '\0';
    return in->task->word_real(word, number);
}

static bool as_number(const lum_tiled_input *in, const json_t *value, double *number)
{
    *number = json_number_value(value);
    return !value || json_is_number(value) ||
           (json_is_string(value) &&
            lum_tiled_parse_number(in, (lum_slice){ json_string_value(value), json_string_length(value) }, number));
}

double lum_tiled_any_number(lum_tiled_input *in, const json_t *object, const char *key)
{
    double number;
    return as_number(in, lum_tiled_get(object, key), &number) || refuse(in, object, key, "a number") ? number : 0;
}

/* One that is next to zero becomes zero, so that dividing by the rest is safe. */
float lum_tiled_number(lum_tiled_input *in, const json_t *object, const char *key, float otherwise)
{
    const double number = lum_tiled_get(object, key) ? lum_tiled_any_number(in, object, key) : otherwise;
    if (fabs(number) > LUM_TILED_MAX_NUMBER && !refuse(in, object, key, "a number from -1e9 to 1e9"))
        return otherwise;
    return fabs(number) * LUM_TILED_MAX_NUMBER < 1 ? 0 : (float)number;
}

lum_vec2 lum_tiled_pair(lum_tiled_input *in, const json_t *object, const char *x, const char *y)
{
    const float first = lum_tiled_number(in, object, x, 0);
    return (lum_vec2){ first, lum_tiled_number(in, object, y, 0) };
}

int64_t lum_tiled_whole(lum_tiled_input *in, const json_t *object, const char *key, int64_t least, int64_t most)
{
    double number;
    if (as_number(in, lum_tiled_get(object, key), &number) && number >= (double)least && number <= (double)most &&
        number == floor(number))
        return (int64_t)number;
    char wanted[80];
    snprintf(wanted, sizeof wanted, "a whole number from %" PRId64 " to %" PRId64, least, most);
    refuse(in, object, key, wanted);
    return LUM_MAX(least, 0);
}

uint32_t lum_tiled_choice(lum_tiled_input *in, const json_t *object, const char *key, const char *names)
{
    const char *text = lum_tiled_text(in, object, key), *next = names;
    for (uint32_t place = 0; *text && *next; place++) {
        const size_t length = strcspn(next, "|");
        if (strncmp(text, next, length) == 0 && !text[length])
            return place;
        next += length + (next[length] == '|');
    }
    if (*text)
        LUM_TILED_REFUSE(in, object, "\"%s\" must be one of %s, not \"%.60s\"", key, names, text);
    return 0;
}

bool lum_tiled_argb(lum_tiled_input *in, const json_t *object, const char *key, uint32_t *argb)
{
    const char *text = lum_tiled_text(in, object, key), *digits = text + (*text == '#');
    const size_t length = strlen(digits);
    char word[sizeof "0xffaarrggbb"];
    uint64_t value = 0;
    if (!*text)
        return false;
    snprintf(word, sizeof word, "0x%s%.8s", length == strlen("rrggbb") ? "ff" : "", digits);
    if ((length != strlen("rrggbb") && length != strlen("aarrggbb")) || !in->task->word_whole(word, &value))
        return refuse(in, object, key, "#rrggbb or #aarrggbb");
    *argb = (uint32_t)value;
    return true;
}

bool lum_tiled_color(lum_tiled_input *in, const json_t *object, const char *key, lum_color *color)
{
    uint32_t argb = 0;
    if (!lum_tiled_argb(in, object, key, &argb))
        return false;
    *color = lum_color_with_alpha(LUM_RGB(argb), (float)(argb >> 24) / 255);
    return true;
}
