/* Measuring and copying a short string without calling the C library, which would be a fifth of a log call's time. */
#pragma once

#include "base/compiler.h"

#include <stdint.h>
#include <string.h>

#if defined(__SSE2__) && !LUM_ASAN && !LUM_TSAN
#include <emmintrin.h>

/* One bit for each zero among 16 aligned bytes. */
static LUM_INLINE uint32_t lum_zeroes_at(const char *block)
{
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_load_si128((const void *)block), _mm_setzero_si128()));
}

/* strnlen, for a string that has a terminator. Like the C library's it reads whole aligned blocks, which never reach
 * into another page. */
static LUM_INLINE size_t lum_short_length(const char *string, size_t most)
{
    const size_t skipped = (uintptr_t)string % 16;
    uint32_t zeroes = lum_zeroes_at(string - skipped) >> skipped;
    if (!zeroes)
        zeroes = lum_zeroes_at(string - skipped + 16) << (16 - skipped);
    return zeroes ? LUM_MIN((size_t)__builtin_ctz(zeroes), most) : strnlen(string, most);
}
#else
#define lum_short_length strnlen
#endif

/* mempcpy. Up to 16 bytes are two copies of a fixed size, which may overlap. */
static LUM_INLINE char *lum_short_copy(char *out, const char *bytes, size_t length)
{
    if (length >= 8 && length <= 16) {
        memcpy(out, bytes, 8);
        memcpy(out + length - 8, bytes + length - 8, 8);
    } else if (length >= 4 && length < 8) {
        memcpy(out, bytes, 4);
        memcpy(out + length - 4, bytes + length - 4, 4);
    } else {
        memcpy(out, bytes, length);
    }
    return out + length;
}
