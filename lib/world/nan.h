/* Makes every NaN alike to hashes and comparisons. The sign and the payload of one depend on the processor, and on the
 * order in which a compiler has put an operation's operands. */
#pragma once

#include "world/type_info.h"

static inline bool lum_scalar_is_real(lum_field_type scalar)
{
    return scalar == LUM_TYPE_FLOAT || scalar == LUM_TYPE_DOUBLE;
}

/* False for a scalar that is no float or double. `bytes` need not be aligned. */
bool lum_scalar_is_nan(lum_field_type scalar, const void *bytes);

/* Returns `bytes`, or for a NaN those of the positive quiet NaN without a payload. */
const void *lum_nan_canonical(lum_field_type scalar, const void *bytes);

/* Whether the state of any of `count` values has one. */
bool lum_type_has_nan(const lum_type *type, const void *values, size_t count);
