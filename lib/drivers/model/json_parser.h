/* Parses JSON within limits, and lets other jobs run meanwhile. */
#pragma once

#include "drivers/model/decoder.h"

#include <jansson.h>

enum {
    LUM_MAX_JSON_SIZE = 1 << 28,
    LUM_MAX_JSON_VALUES = 1 << 23,
    LUM_MAX_JSON_DEPTH = 64,
};

/* Every number becomes a real. Returns NULL after a failure; or for wrong syntax, with the decoder's status still
 * LUM_OK and the cause in `error`. */
json_t *lum_json_parse(lum_model_decoder *decoder, lum_slice text, size_t flags, json_error_t *error);

/* The index of the quote that ends the string which begins at `at`, or one past the text. */
size_t lum_json_end_of_string(lum_slice text, size_t at);
