/* A 64-bit hash for finding differences and damage; it does not resist an adversary. Saves hold its results, so it can
 * never change. lumina-save(5) defines it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* All zeroes is the start. The result does not depend on how the bytes are divided among calls. */
typedef struct lum_hasher {
    uint64_t state;
    uint64_t length;
    uint64_t partial; /* the bytes of an unfinished word */
} lum_hasher;

void lum_hasher_add(lum_hasher *hasher, const void *bytes, size_t size);
uint64_t lum_hasher_result(const lum_hasher *hasher);

uint64_t lum_hash_bytes(const void *bytes, size_t size);
uint64_t lum_hash_string(const char *text);

/* Folds one word into a state. */
uint64_t lum_hash_step(uint64_t state, uint64_t word);
