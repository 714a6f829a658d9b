/* Reads the system's clocks. */
#include "base/clock.h"

lum_time lum_clock_read(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return LUM_SECONDS(now.tv_sec) + now.tv_nsec;
}

lum_time lum_clock_now(void)
{
    return lum_clock_read(CLOCK_MONOTONIC);
}

lum_time lum_clock_coarse(void)
{
    return lum_clock_read(CLOCK_MONOTONIC_COARSE);
}
