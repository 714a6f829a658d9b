/* The mixer's inner loops. Each works on one channel of one quantum. */
#pragma once

#include <stdint.h>

enum {
    LUM_QUANTUM = 128, /* frames */
    LUM_MAX_STEP = 64, /* frames of a source for one of the output */

    LUM_SINC_REACH = 32,   /* frames on either side of a position, at a step of 1 or less */
    LUM_SINC_PHASES = 256, /* points of the filter from one frame to the next */
    LUM_SINC_END = LUM_SINC_REACH * LUM_SINC_PHASES,
    LUM_KERNEL_SLACK = 16, /* frames past the last that matters, which a kernel may read */
};

/* Positions and steps have 32 bits of fraction. */
#define LUM_ONE_FRAME (UINT64_C(1) << 32)

/* Anything louder is a fault, as NaN is. */
#define LUM_WILDEST_SAMPLE 1e6f

/* One low-pass filter in two layouts. */
typedef struct lum_sinc {
    _Alignas(
        32) float taps[LUM_SINC_PHASES + 1][2 * LUM_SINC_REACH]; /* by phase; the first tap is the oldest frame's */
    float curve[LUM_SINC_END + 2];                               /* by distance from the middle */
} lum_sinc;

typedef struct lum_level {
    float peak;
    float energy; /* the sum of the squares */
} lum_level;

/* Reads `in` from `fraction` on, in steps of `step`. */
typedef void lum_resampler(float *out, const float *in, uint32_t fraction, uint64_t step, const lum_sinc *sinc);

typedef struct lum_kernels {
    lum_resampler *linear;
    lum_resampler *sinc_up;   /* for a step of 1 or less */
    lum_resampler *sinc_down; /* for a greater one, which stretches the filter to keep out what would alias */

    /* Adds `in` to `out`, with a gain that leaves `from` and reaches `to` in the last frame. */
    void (*accumulate)(float *out, const float *in, float from, float to);

    /* Turns wild samples into silence, and measures the rest. */
    lum_level (*tame)(float *samples);
} lum_kernels;

extern const lum_kernels lum_kernels_portable;

/* NULL if this processor cannot run them. */
const lum_kernels *lum_kernels_avx2(void);

void lum_sinc_init(lum_sinc *sinc);

/* How many frames the filter needs on either side of a position. */
static inline int32_t lum_sinc_reach(uint64_t step)
{
    return step <= LUM_ONE_FRAME ? LUM_SINC_REACH : (int32_t)((step * LUM_SINC_REACH >> 32) + 4) & ~3;
}
