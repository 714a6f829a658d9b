/* Four numbers at once: the compiler's vectors, and the few operations that they lack. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    LUM_LANES = 4
};

typedef float lum_floats __attribute__((vector_size(16)));
typedef int32_t lum_ints __attribute__((vector_size(16))); /* a comparison gives -1 in each lane where it holds */

static inline lum_floats lum_floats_all(float value)
{
    return (lum_floats){ value, value, value, value };
}

static inline lum_floats lum_floats_load(const void *unaligned)
{
    lum_floats values;
    memcpy(&values, unaligned, sizeof values);
    return values;
}

static inline lum_ints lum_ints_load(const void *unaligned)
{
    return (lum_ints)lum_floats_load(unaligned);
}

static inline lum_floats lum_floats_abs(lum_floats values)
{
    return (lum_floats)((lum_ints)values & INT32_MAX);
}

#ifdef __SSE2__

static inline lum_floats lum_floats_min(lum_floats a, lum_floats b)
{
    return _mm_min_ps(a, b);
}

static inline lum_floats lum_floats_max(lum_floats a, lum_floats b)
{
    return _mm_max_ps(a, b);
}

static inline lum_floats lum_floats_sqrt(lum_floats values)
{
    return _mm_sqrt_ps(values);
}

/* A bit for each lane of a comparison. */
static inline uint32_t lum_ints_bits(lum_ints holds)
{
    return (uint32_t)_mm_movemask_ps((lum_floats)holds);
}

#else

static inline lum_floats lum_floats_min(lum_floats a, lum_floats b)
{
    return (lum_floats)(((lum_ints)a & (a < b)) | ((lum_ints)b & ~(a < b)));
}

static inline lum_floats lum_floats_max(lum_floats a, lum_floats b)
{
    return (lum_floats)(((lum_ints)a & (a > b)) | ((lum_ints)b & ~(a > b)));
}

static inline lum_floats lum_floats_sqrt(lum_floats values)
{
    return (lum_floats){ sqrtf(values[0]), sqrtf(values[1]), sqrtf(values[2]), sqrtf(values[3]) };
}

static inline uint32_t lum_ints_bits(lum_ints holds)
{
    return (uint32_t)((holds[0] & 1) | (holds[1] & 2) | (holds[2] & 4) | (holds[3] & 8));
}

#endif
