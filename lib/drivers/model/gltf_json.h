/* Reads values from a glTF's JSON. Each function accepts NULL, and takes a value of the wrong type as a missing one. */
#pragma once

#include "drivers/model/decoder.h"

#include <jansson.h>
#include <string.h>

/* What is no whole number of 32 bits gives one that nothing can have. */
static inline uint32_t lum_json_whole(const json_t *value)
{
    const double number = json_number_value(value);
    return number >= 0 && number < LUM_NO_INDEX && number == (uint32_t)number ? (uint32_t)number : LUM_NO_INDEX - 1;
}

/* LUM_NO_INDEX for a missing one, and for -1, which some exporters write instead. */
static inline uint32_t lum_json_as_index(const json_t *value)
{
    return json_is_number(value) && json_number_value(value) >= 0 ? lum_json_whole(value) : LUM_NO_INDEX;
}

static inline uint32_t lum_json_index(const json_t *object, const char *key)
{
    return lum_json_as_index(json_object_get(object, key));
}

/* A count, an offset, a length or a constant. A missing one gives 0. */
static inline uint64_t lum_json_size(const json_t *object, const char *key)
{
    return lum_json_whole(json_object_get(object, key));
}

/* Always finite. */
static inline float lum_json_as_float(const json_t *value, float otherwise)
{
    return json_is_number(value) ? lum_finite((float)json_number_value(value), otherwise) : otherwise;
}

static inline float lum_json_float(const json_t *object, const char *key, float otherwise)
{
    return lum_json_as_float(json_object_get(object, key), otherwise);
}

/* Leaves `values` as they are unless the array has `count` numbers, and returns whether it does. */
static inline bool lum_json_floats(const json_t *object, const char *key, float *values, size_t count)
{
    const json_t *list = json_object_get(object, key);
    for (size_t i = 0; json_array_size(list) == count && i < count; i++)
        values[i] = lum_json_as_float(json_array_get(list, i), values[i]);
    return json_array_size(list) == count;
}

static inline lum_vec3 lum_json_vec3(const json_t *object, const char *key, float otherwise)
{
    float v[3] = { otherwise, otherwise, otherwise };
    lum_json_floats(object, key, v, 3);
    return (lum_vec3){ v[0], v[1], v[2] };
}

static inline const char *lum_json_as_text(const json_t *value)
{
    return json_is_string(value) ? json_string_value(value) : "";
}

static inline const char *lum_json_text(const json_t *object, const char *key)
{
    return lum_json_as_text(json_object_get(object, key));
}

/* The place of the key's text among `names`, or `count`. */
static inline size_t lum_json_choice(const json_t *object, const char *key, const char *const *names, size_t count)
{
    const char *text = lum_json_text(object, key);
    size_t i = 0;
    while (i < count && strcmp(text, names[i]) != 0)
        i++;
    return i;
}

static inline const json_t *lum_json_extension(const json_t *object, const char *name)
{
    return json_object_get(json_object_get(object, "extensions"), name);
}

/* The model's copy of a text. */
static inline const char *lum_json_keep(lum_model_decoder *decoder, const json_t *value)
{
    const char *text = lum_json_as_text(value);
    return lum_decoder_keep_text(decoder, (lum_slice){ text, strlen(text) });
}

static inline const char *lum_json_keep_name(lum_model_decoder *decoder, const json_t *object)
{
    return lum_json_keep(decoder, json_object_get(object, "name"));
}
