/* The monotonic clock. */
#include "base/clock.h"

static lum_time read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return LUM_SECONDS(now.tv_sec) + now.tv_nsec;
}

lum_time lum_clock_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

lum_time lum_clock_coarse(void)
{
    return read_clock(CLOCK_MONOTONIC_COARSE);
}
