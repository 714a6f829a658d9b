/* Computes the 64-bit hash. Each word is scrambled apart from the state, so the processor overlaps many. Each step can
 * be undone, so a change within one word always changes the result. */
#include "base/hash.h"

#include "base/random.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "hashes and saves assume a little-endian processor");

uint64_t lum_hash_step(uint64_t state, uint64_t word)
{
    return ((state << 23 | state >> 41) ^ lum_random_next(&word)) * UINT64_C(0x9e3779b97f4a7c15);
}

static void add_byte(lum_hasher *hasher, uint8_t byte)
{
    hasher->partial |= (uint64_t)byte << hasher->length % 8 * 8;
    if (++hasher->length % 8 == 0) {
        hasher->state = lum_hash_step(hasher->state, hasher->partial);
        hasher->partial = 0;
    }
}

void lum_hasher_add(lum_hasher *hasher, const void *bytes, size_t size)
{
    const uint8_t *next = bytes;
    for (; size && hasher->length % 8; size--)
        add_byte(hasher, *next++);

    uint64_t state = hasher->state;
    hasher->length += size / 8 * 8;
    for (uint64_t word; size >= 8; size -= 8, next += 8) {
        memcpy(&word, next, 8);
        state = lum_hash_step(state, word);
    }
    hasher->state = state;

    for (; size; size--)
        add_byte(hasher, *next++);
}

uint64_t lum_hasher_result(const lum_hasher *hasher)
{
    uint64_t state = lum_hash_step(lum_hash_step(hasher->state, hasher->partial), hasher->length);
    return lum_random_next(&state);
}

uint64_t lum_hash_bytes(const void *bytes, size_t size)
{
    lum_hasher hasher = { 0 };
    lum_hasher_add(&hasher, bytes, size);
    return lum_hasher_result(&hasher);
}

uint64_t lum_hash_string(const char *text)
{
    return lum_hash_bytes(text, strlen(text));
}
