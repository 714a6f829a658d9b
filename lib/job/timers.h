/* The deadlines of parked fibers. */
#pragma once

#include "base/pairing_heap.h"
#include "base/spinlock.h"
#include "job/job_locals.h"

typedef struct lum_timers {
    _Atomic lum_time next LUM_CACHE_ALIGNED; /* the earliest deadline, or LUM_FOREVER */
    lum_spinlock lock LUM_CACHE_ALIGNED;
    lum_heap heap;
} lum_timers;

void lum_timers_init(lum_timers *timers);

void lum_timers_add(lum_scheduler *scheduler, lum_waiter *waiter);

/* Afterwards the timers no longer touch `waiter`, whether or not it has expired. */
void lum_timers_remove(lum_timers *timers, lum_waiter *waiter);

/* Wakes the waiters whose deadline is `now` or earlier. */
void lum_timers_expire(lum_timers *timers, lum_time now);
