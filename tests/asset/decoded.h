/* Decodes models from text, with no engine. */
#pragma once

#include "asset/decode.h"
#include "log/capture.h"

#include <math.h>

/* Every file that it refers to has the text `other`, or with NULL is missing. The model lasts until the next call. */
const lum_model_data *try_to_decode(const char *text, const char *other);

/* The same, where it must succeed with that warning, or with NULL in silence. */
const lum_model_data *decoded(const char *text, const char *other, const char *warning);

/* The names of the files that the last one has read, each with a bar after it. */
extern char files_read[256];

#define REQUIRE_REFUSED(text, status, cause) REQUIRE_FAILURE(STATUS_OF(try_to_decode(text, NULL)), status, cause)
#define REQUIRE_NEAR(actual, expected) REQUIRE(fabsf((actual) - (expected)) < 1e-5f)
#define REQUIRE_VEC3(v, a, b, c) REQUIRE(lum_vec3_distance(v, lum_vec3_make(a, b, c)) < 2e-3f)
