/* Detects that a scheduler has no job left. */
#pragma once

#include "job/fences.h"
#include "job/scheduler.h"

/* Sums over the runners. `finished` is read first, so it never exceeds `submitted`. */
typedef struct lum_totals {
    uint64_t finished, submitted;
} lum_totals;

lum_totals lum_quiescence_totals(const lum_scheduler *scheduler);

void lum_quiescence_wake(lum_scheduler *scheduler);

/* A thread calls this whenever it stops running jobs. The fence orders its count of finished jobs before the load,
 * against a waiter that announces itself and then reads the counts. */
static inline void lum_quiescence_check(lum_scheduler *scheduler)
{
    lum_memory_fence();
    if (LUM_UNLIKELY(atomic_load(&scheduler->quiescence_waiters)))
        lum_quiescence_wake(scheduler);
}
