/* Streams of random numbers, the same on every machine. See lum_random_bits(3). */
#ifndef LUMINA_RANDOM_H
#define LUMINA_RANDOM_H

#include <lumina/api.h>

LUM_BEGIN_DECLS

/* Any state is a good seed. The generator is SplitMix64, which is not for secrets. */
typedef struct lum_random {
    uint64_t state;
} lum_random;

static inline uint64_t lum_random_bits(lum_random *random)
{
    uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* From 0 to `count` - 1. */
static inline uint32_t lum_random_index(lum_random *random, uint32_t count)
{
    return (uint32_t)(((lum_random_bits(random) >> 32) * count) >> 32);
}

/* At least 0, and below 1. */
static inline float lum_random_float(lum_random *random)
{
    return (float)(lum_random_bits(random) >> 40) / 16777216.0f;
}

static inline float lum_random_between(lum_random *random, float min, float max)
{
    return min + (max - min) * lum_random_float(random);
}

LUM_END_DECLS

#endif
