/* Timestamps: the cheapest reading of time that agrees across threads, converted to nanoseconds later. All of it is
 * safe in a signal handler. */
#pragma once

#include "base/compiler.h"

#include <lumina/clock.h>

typedef uint64_t lum_stamp;

/* Whether stamps are the processor's counter. Otherwise they are the monotonic clock. Set before main. */
extern bool lum_stamps_are_cycles;

static inline lum_stamp lum_stamp_now(void)
{
#if defined(__x86_64__)
    if (LUM_LIKELY(lum_stamps_are_cycles))
        return __builtin_ia32_rdtsc();
#endif
    return (lum_stamp)lum_clock_now();
}

/* The processor may read its counter before earlier loads are done, or after later ones. This reading stays in place.
 */
static inline lum_stamp lum_stamp_in_order(void)
{
#if defined(__x86_64__)
    __builtin_ia32_lfence();
    const lum_stamp stamp = lum_stamp_now();
    __builtin_ia32_lfence();
    return stamp;
#else
    return lum_stamp_now();
#endif
}

/* A straight line from stamps to the monotonic clock. Stamps converted with one scale keep their order. */
typedef struct lum_stamp_scale {
    lum_stamp stamp;
    lum_time time;
    double nanoseconds_per_stamp;
} lum_stamp_scale;

/* The line through the present and the moment the library was loaded, so nobody sleeps to calibrate. */
lum_stamp_scale lum_stamp_measure(void);

lum_stamp lum_stamp_at_load(void);

static inline lum_time lum_stamp_time(const lum_stamp_scale *scale, lum_stamp stamp)
{
    return scale->time + (lum_time)((double)(int64_t)(stamp - scale->stamp) * scale->nanoseconds_per_stamp);
}

/* The stamp `span` before `stamp`, or 0 if there was none. */
static inline lum_stamp lum_stamp_before(const lum_stamp_scale *scale, lum_stamp stamp, lum_time span)
{
    const double stamps = (double)span / scale->nanoseconds_per_stamp;
    return stamps < (double)stamp ? stamp - (lum_stamp)stamps : 0;
}
