/* Finds NaNs among described values. They are rare, so a vector scan that ignores the fields rules most values out. */
#include "world/nan.h"

#include <math.h>

typedef int32_t words __attribute__((vector_size(16)));

bool lum_scalar_is_nan(lum_field_type scalar, const void *bytes)
{
    if (scalar == LUM_TYPE_FLOAT)
        return isnan(*(float *)memcpy(&(float){ 0 }, bytes, sizeof(float)));
    return scalar == LUM_TYPE_DOUBLE && isnan(*(double *)memcpy(&(double){ 0 }, bytes, sizeof(double)));
}

const void *lum_nan_canonical(lum_field_type scalar, const void *bytes)
{
    static const float float_nan = NAN;
    static const double double_nan = NAN;
    if (!lum_scalar_is_nan(scalar, bytes))
        return bytes;
    return scalar == LUM_TYPE_FLOAT ? (const void *)&float_nan : &double_nan;
}

static words nan_lanes(const char *bytes, size_t size)
{
    const int32_t infinity = 0x7f800000;
    words bits = { 0 };
    memcpy(&bits, bytes, size);
    return (bits & INT32_MAX) > infinity;
}

/* Whether any word of 4 bytes is NaN as a float, as the high word of a double's NaN is too. */
static bool has_nan_word(const char *bytes, size_t size)
{
    words found = { 0 };
    for (; size >= sizeof found; size -= sizeof found, bytes += sizeof found)
        found |= nan_lanes(bytes, sizeof found);
    found |= nan_lanes(bytes, size);
    return found[0] | found[1] | found[2] | found[3];
}

static bool leaf_has_nan(const lum_leaf *leaf, const char *values, size_t stride, size_t count)
{
    const size_t size = lum_scalar_size(leaf->scalar);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < leaf->count; k++)
            if (lum_scalar_is_nan(leaf->scalar, values + i * stride + leaf->offset + k * size))
                return true;
    return false;
}

bool lum_type_has_nan(const lum_type *type, const void *values, size_t count)
{
    const bool is_suspect = count && has_nan_word(values, count * type->size);
    for (size_t i = 0; i < lum_type_leaf_count(type); i++) {
        const lum_leaf *leaf = lum_type_leaf(type, i);
        const bool is_unaligned = (leaf->offset | type->size) % sizeof(float);
        if (lum_scalar_is_real(leaf->scalar) && (is_suspect || is_unaligned) &&
            leaf_has_nan(leaf, values, type->size, count))
            return true;
    }
    return false;
}
