/* Gives the scheduler's coroutines frames and ticks to wait for. */
#pragma once

#include "base/heap.h"
#include "job/nursery.h"

/* All but `nursery.scheduler` starts as zeroes. Only the main thread touches it. */
typedef struct lum_coroutines {
    lum_nursery nursery;
    lum_heap by_frame, by_tick; /* the waiters, each by when it is due */
    uint64_t ticks;             /* run so far: unlike the world's count, a restored snapshot does not set it back */
} lum_coroutines;

/* Wakes those that are due, and runs all that can go on. */
void lum_coroutines_run(lum_coroutines *coroutines, uint64_t frame);
