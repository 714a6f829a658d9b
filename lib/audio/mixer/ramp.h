/* A value that moves in a straight line, a quantum at a time. */
#pragma once

#include "audio/mixer/kernels.h"

/* The shortest time in which anything changes, in seconds. */
#define LUM_SMOOTHING 0.01f

typedef struct lum_ramp {
    float value, target;
    uint32_t steps; /* that are left */
} lum_ramp;

static inline lum_ramp lum_ramp_at(float value)
{
    return (lum_ramp){ value, value, 0 };
}

static inline void lum_ramp_aim(lum_ramp *ramp, float target, float seconds, uint32_t rate)
{
    ramp->target = target;
    ramp->steps = (uint32_t)((seconds > LUM_SMOOTHING ? seconds : LUM_SMOOTHING) * (float)rate / LUM_QUANTUM) + 1;
}

/* Returns the value at the end of the next quantum. */
static inline float lum_ramp_advance(lum_ramp *ramp)
{
    if (ramp->steps > 1)
        ramp->value += (ramp->target - ramp->value) / (float)ramp->steps;
    else
        ramp->value = ramp->target;
    ramp->steps -= ramp->steps > 0;
    return ramp->value;
}
