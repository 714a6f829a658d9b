/* The public random number generator, for a state that is a bare integer. */
#pragma once

#include <lumina/random.h>

static inline uint64_t lum_random_next(uint64_t *state)
{
    lum_random random = { *state };
    const uint64_t bits = lum_random_bits(&random);
    *state = random.state;
    return bits;
}

static inline uint32_t lum_random_below(uint64_t *state, uint32_t bound)
{
    lum_random random = { *state };
    const uint32_t index = lum_random_index(&random, bound);
    *state = random.state;
    return index;
}
