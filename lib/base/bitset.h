/* A set of small numbers, with a bit for each. All zeroes is empty, and has no room. */
#pragma once

#include "base/vector.h"

#include <stdint.h>

typedef struct lum_bitset {
    lum_vector words;
} lum_bitset;

static inline uint64_t *lum_bitset_words(const lum_bitset *set)
{
    return LUM_ITEMS(&set->words, uint64_t);
}

static inline size_t lum_bitset_word_count(const lum_bitset *set)
{
    return LUM_ITEM_COUNT(&set->words, uint64_t);
}

/* Makes room for the numbers below `end`. Returns false after lum_fail has named `what`. */
static inline bool lum_bitset_reserve(lum_bitset *set, size_t end, const char *what)
{
    const size_t size = (end + 63) / 64 * sizeof(uint64_t);
    if (!lum_vector_reserve(&set->words, size, what))
        return false;
    set->words.length = LUM_MAX(set->words.length, size);
    return true;
}

/* These three take a number that there is room for. */
static inline bool lum_bitset_has(const lum_bitset *set, size_t number)
{
    return lum_bitset_words(set)[number / 64] >> number % 64 & 1;
}

static inline void lum_bitset_add(lum_bitset *set, size_t number)
{
    lum_bitset_words(set)[number / 64] |= UINT64_C(1) << number % 64;
}

static inline void lum_bitset_remove(lum_bitset *set, size_t number)
{
    lum_bitset_words(set)[number / 64] &= ~(UINT64_C(1) << number % 64);
}

static inline void lum_bitset_set(lum_bitset *set, size_t number, bool is_member)
{
    (is_member ? lum_bitset_add : lum_bitset_remove)(set, number);
}

static inline void lum_bitset_clear(lum_bitset *set)
{
    if (set->words.length)
        memset(set->words.bytes, 0, set->words.length);
}

/* Each number whose bit is set in `bits`, which is word `index` of some set and is read once. `break` does not work. */
#define LUM_FOR_EACH_BIT(number, index, bits)                                                                          \
    for (uint64_t number##_left = (bits); number##_left; number##_left &= number##_left - 1)                           \
        for (uint32_t number = (uint32_t)(64 * (index)) + (uint32_t)__builtin_ctzll(number##_left), number##_once = 1; \
             number##_once; number##_once = 0)

/* Each member of both sets, in rising order. The second has room for all that the first has. */
#define LUM_FOR_EACH_IN_BOTH(number, first, second)                                               \
    for (size_t number##_word = 0; number##_word < lum_bitset_word_count(first); number##_word++) \
        LUM_FOR_EACH_BIT(number, number##_word,                                                   \
                         lum_bitset_words(first)[number##_word] & lum_bitset_words(second)[number##_word])

#define LUM_FOR_EACH_MEMBER(number, set) LUM_FOR_EACH_IN_BOTH(number, set, set)
