/* What the parts of the mixer share while they make a quantum. */
#pragma once

#include "audio/mixer/kernels.h"

#include <stdbool.h>

enum {
    LUM_MAX_WINDOW = (LUM_QUANTUM + 2 * LUM_SINC_REACH) * LUM_MAX_STEP + 2 * LUM_KERNEL_SLACK
};

typedef struct lum_stereo {
    _Alignas(32) float planes[2][LUM_QUANTUM];
} lum_stereo;

typedef struct lum_mix_context {
    const lum_kernels *kernels;
    uint32_t rate;
    int64_t now; /* the quantum's first frame, on the game's clock */
    lum_sinc sinc;
    _Alignas(32) float window[2][LUM_MAX_WINDOW]; /* the frames of a source that a quantum needs */
    _Alignas(32) float resampled[2 * LUM_QUANTUM];
} lum_mix_context;

static inline void lum_stereo_add(const lum_mix_context *mix_context, lum_stereo *out, const lum_stereo *in, float from,
                                  float to)
{
    mix_context->kernels->accumulate(out->planes[0], in->planes[0], from, to);
    mix_context->kernels->accumulate(out->planes[1], in->planes[1], from, to);
}

static inline lum_level lum_stereo_tame(const lum_mix_context *mix_context, lum_stereo *sound)
{
    const lum_level left = mix_context->kernels->tame(sound->planes[0]),
                    right = mix_context->kernels->tame(sound->planes[1]);
    return (lum_level){ left.peak > right.peak ? left.peak : right.peak, (left.energy + right.energy) / 2 };
}
