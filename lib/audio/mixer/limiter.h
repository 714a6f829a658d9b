/* Keeps the output within full scale, and leaves alone what is. It looks one quantum ahead, and so delays by one. */
#pragma once

#include "audio/mixer/context.h"

typedef struct lum_limiter {
    lum_stereo waiting;
    float allowed;  /* the greatest gain that suits `waiting` */
    float gain;     /* as the last quantum ended */
    uint32_t holds; /* frames for which it may not rise */
} lum_limiter;

void lum_limiter_init(lum_limiter *limiter);

/* Takes the next quantum, and gives the one before it. */
void lum_limiter_play(lum_limiter *limiter, const lum_mix_context *mix_context, lum_stereo *in, lum_stereo *out);
