/* Deadlines, and the clock's cheaper relative. */
#pragma once

#include <lumina/clock.h>

#include <time.h>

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

/* A negative time gives zero. */
static inline struct timespec lum_time_to_timespec(lum_time time)
{
    if (time < 0)
        time = 0;
    return (struct timespec){ .tv_sec = time / LUM_SECONDS(1), .tv_nsec = time % LUM_SECONDS(1) };
}
