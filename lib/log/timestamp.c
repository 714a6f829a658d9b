/* Chooses the source of timestamps, and measures its rate. */
#include "log/timestamp.h"

#include "base/clock.h"
#include "base/procfs.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

bool lum_stamps_are_cycles;

static lum_stamp_scale origin;
static lum_time origin_suspended;
static _Atomic double last_rate = 1;

/* The kernel keeps this clock source only while the counters of all processors agree and run at a constant rate. */
static bool kernel_trusts_cycles(void)
{
    char name[8];
    return lum_kernel_text(name, sizeof name, "/sys/devices/system/clocksource/clocksource0/current_clocksource") &&
           strcmp(name, "tsc\n") == 0;
}

/* The tightest of a few tries, since an interrupt may fall between the two readings. */
static lum_stamp_scale read_both_clocks(void)
{
    lum_stamp_scale best = { 0 };
    lum_stamp best_gap = UINT64_MAX;
    for (int i = 0; i < 3; i++) {
        const lum_stamp before = lum_stamp_now();
        const lum_time time = lum_clock_now();
        const lum_stamp gap = lum_stamp_now() - before;
        if (gap <= best_gap) {
            best_gap = gap;
            best = (lum_stamp_scale){ .stamp = before + gap / 2, .time = time };
        }
    }
    return best;
}

static lum_time time_suspended(void)
{
    const lum_time since_boot = lum_clock_read(CLOCK_BOOTTIME);
    return since_boot - lum_clock_now();
}

lum_stamp_scale lum_stamp_measure(void)
{
    if (!lum_stamps_are_cycles) {
        const lum_time now = lum_clock_now();
        return (lum_stamp_scale){ .stamp = (lum_stamp)now, .time = now, .nanoseconds_per_stamp = 1 };
    }
    /* A suspended machine stops the clock, and may reset the counter or let it run. The rate from before still holds.
     */
    lum_stamp_scale scale = read_both_clocks();
    if (time_suspended() - origin_suspended < LUM_SECONDS(1) && scale.stamp > origin.stamp && scale.time > origin.time)
        last_rate = (double)(scale.time - origin.time) / (double)(scale.stamp - origin.stamp);
    scale.nanoseconds_per_stamp = last_rate;
    return scale;
}

lum_stamp lum_stamp_at_load(void)
{
    return origin.stamp;
}

__attribute__((constructor(101))) static void choose_stamps(void)
{
    const int saved_errno = errno;
    lum_stamps_are_cycles = kernel_trusts_cycles();
    origin = read_both_clocks();
    origin_suspended = time_suspended();
    lum_stamp_measure();
    errno = saved_errno;
}
