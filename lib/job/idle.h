/* Idle threads: their sleep, their waking, and the one that watches the timers and the poller meanwhile. */
#pragma once

#include "base/spinlock.h"
#include "job/fiber.h"

typedef enum lum_sleep_state {
    LUM_AWAKE,
    LUM_ASLEEP,
    LUM_WOKEN_FOR_WORK,
} lum_sleep_state;

typedef struct lum_idle {
    /* Every submission reads this line. Only falling asleep and waking write it. */
    _Atomic uint32_t takers_asleep LUM_CACHE_ALIGNED; /* sleepers that would take a job */
    _Atomic uint32_t workers_asleep;
    _Atomic uint32_t all_asleep;
    unsigned helper_levels; /* what threads other than workers run; never changes */

    _Atomic uint32_t searchers LUM_CACHE_ALIGNED;

    lum_spinlock lock LUM_CACHE_ALIGNED;
    lum_list workers, others; /* the sleepers, latest last */
    lum_runner *watcher;
    lum_time watcher_deadline;
    int wake_event; /* an eventfd that wakes the watcher */
} lum_idle;

lum_status lum_idle_init(lum_idle *idle, uint32_t workers);
void lum_idle_free(lum_idle *idle);

void lum_idle_notify_sleepers(lum_idle *idle, unsigned levels);

/* Call after making a job in `level` visible, with a sequentially consistent store. */
static inline void lum_idle_notify(lum_idle *idle, lum_priority_level level)
{
    if (atomic_load(&idle->takers_asleep))
        lum_idle_notify_sleepers(idle, 1u << level);
}

/* Wakes `runner` if it sleeps. Call after making its reason to leave visible. */
void lum_idle_wake(lum_runner *runner);

/* Call after adding the earliest timer, or with LUM_FOREVER after giving the poller a request. Passing 0 makes the
 * watcher start afresh. */
void lum_idle_watch(lum_scheduler *scheduler, lum_time deadline);

/* For a runner that has found no job: call the first while spinning, the second to sleep, and the third on finding
 * one or leaving. Sleeping may end for no reason; it returns true if there may be a job. */
void lum_idle_spin(lum_runner *runner);
bool lum_idle_sleep(lum_runner *runner);
void lum_idle_end(lum_runner *runner, bool slept);
