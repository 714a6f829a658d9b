/* Deadline arithmetic, the system's other clocks, and conversion to and from its time types. */
#pragma once

#include "base/compiler.h"

#include <lumina/clock.h>

#include <time.h>

/* Any of the system's clocks. Safe in a signal handler. */
lum_time lum_clock_read(clockid_t clock);

/* The clock as of the kernel's last tick: up to 10 ms behind, at a fifth of the cost. */
lum_time lum_clock_coarse(void);

/* The reading `timeout` from now, or LUM_FOREVER where that would overflow. */
static inline lum_time lum_deadline_after(lum_time timeout)
{
    lum_time deadline;
    if (timeout == LUM_FOREVER || __builtin_add_overflow(lum_clock_now(), timeout, &deadline))
        return LUM_FOREVER;
    return deadline;
}

/* For a file's date, which can be anything: one that a lum_time cannot hold gives nearly the most, or the least. */
static inline lum_time lum_time_from_parts(int64_t seconds, int64_t nanoseconds)
{
    const int64_t most = LUM_FOREVER / LUM_SECONDS(1) - 1;
    return LUM_SECONDS(LUM_MAX(LUM_MIN(seconds, most), -most)) + nanoseconds;
}

/* A negative time gives zero. */
static inline struct timespec lum_time_to_timespec(lum_time time)
{
    if (time < 0)
        time = 0;
    return (struct timespec){ .tv_sec = time / LUM_SECONDS(1), .tv_nsec = time % LUM_SECONDS(1) };
}
