/* Rate-limits a log message that may come every tick. All zeroes is ready for use. */
#pragma once

#include "base/clock.h"

#include <stdatomic.h>

enum {
    LUM_THROTTLE_SECONDS = 5
};

typedef struct lum_throttle {
    _Atomic lum_time quiet_until;
    _Atomic uint64_t skipped;
} lum_throttle;

/* Whether to speak now. If so, `*skipped` is how often it has said no since the last time. Any thread. */
static inline bool lum_throttle_admit(lum_throttle *throttle, uint64_t *skipped)
{
    const lum_time now = lum_clock_coarse();
    lum_time until = atomic_load(&throttle->quiet_until);
    if (now < until ||
        !atomic_compare_exchange_strong(&throttle->quiet_until, &until, now + LUM_SECONDS(LUM_THROTTLE_SECONDS))) {
        atomic_fetch_add(&throttle->skipped, 1);
        return false;
    }
    *skipped = atomic_exchange(&throttle->skipped, 0);
    return true;
}
