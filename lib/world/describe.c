/* Prints a value from its description alone. */
#include "world/describe.h"

#include <inttypes.h>
#include <stdio.h>

void lum_describe_scalar(lum_text *text, lum_field_type scalar, const char *bytes, bool exact)
{
    union {
        float real;
        double long_real;
        uint64_t whole;
    } value = { .whole = 0 };
    const uint32_t unused_bits = 64 - 8 * lum_scalar_size(scalar);
    char word[32];
    memcpy(&value, bytes, lum_scalar_size(scalar));
    if (scalar == LUM_TYPE_BOOL)
        snprintf(word, sizeof word, "%s", value.whole ? "true" : "false");
    else if (scalar == LUM_TYPE_FLOAT)
        snprintf(word, sizeof word, "%.*g", exact ? 9 : 5, value.real);
    else if (scalar == LUM_TYPE_DOUBLE)
        snprintf(word, sizeof word, "%.*g", exact ? 17 : 5, value.long_real);
    else if (scalar >= LUM_TYPE_CHAR && scalar <= LUM_TYPE_INT64)
        snprintf(word, sizeof word, "%" PRId64, (int64_t)(value.whole << unused_bits) >> unused_bits);
    else if (scalar >= LUM_TYPE_UINT8 && scalar <= LUM_TYPE_UINT64)
        snprintf(word, sizeof word, "%" PRIu64, value.whole);
    else
        snprintf(word, sizeof word, "%#" PRIx64, value.whole);
    lum_text_add_string(text, word);
}
