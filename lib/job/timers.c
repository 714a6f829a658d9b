/* A heap of deadlines, which any runner may expire. */
#include "job/timers.h"

#include "job/scheduler.h"

/* Bounds how long the lock is held. */
enum {
    EXPIRY_BATCH = 32
};

void lum_timers_init(lum_timers *timers)
{
    atomic_init(&timers->next, LUM_FOREVER);
}

/* The caller holds the lock. Every runner reads `next`, so it is written only when it changes. */
static bool publish_next(lum_timers *timers)
{
    const lum_time next = timers->heap.least ? timers->heap.least->key : LUM_FOREVER;
    if (next == atomic_load(&timers->next))
        return false;
    atomic_store(&timers->next, next);
    return true;
}

void lum_timers_add(lum_scheduler *scheduler, lum_waiter *waiter)
{
    lum_timers *timers = &scheduler->timers;
    lum_spinlock_lock(&timers->lock);
    lum_heap_insert(&timers->heap, &waiter->timer, waiter->deadline);
    waiter->timer_armed = true;
    const bool earliest = publish_next(timers);
    lum_spinlock_unlock(&timers->lock);
    if (earliest)
        lum_idle_watch(scheduler, waiter->deadline);
}

static void disarm(lum_timers *timers, lum_waiter *waiter)
{
    if (waiter->timer_armed)
        lum_heap_remove(&timers->heap, &waiter->timer);
    waiter->timer_armed = false;
}

void lum_timers_remove(lum_timers *timers, lum_waiter *waiter)
{
    lum_spinlock_lock(&timers->lock);
    disarm(timers, waiter);
    publish_next(timers);
    lum_spinlock_unlock(&timers->lock);
}

void lum_timers_expire(lum_timers *timers, lum_time now)
{
    while (atomic_load(&timers->next) <= now && lum_spinlock_try(&timers->lock)) {
        lum_waiter *claimed[EXPIRY_BATCH];
        size_t count = 0;
        while (count < EXPIRY_BATCH && timers->heap.least && timers->heap.least->key <= now) {
            lum_waiter *waiter = LUM_CONTAINER_OF(timers->heap.least, lum_waiter, timer);
            disarm(timers, waiter);
            if (lum_waiter_claim(waiter, LUM_OUTCOME_TIMED_OUT))
                claimed[count++] = waiter;
        }
        publish_next(timers);
        lum_spinlock_unlock(&timers->lock);

        /* A deque runs its newest job first, so the earliest goes in last. */
        while (count)
            lum_waiter_wake(claimed[--count]);
    }
}
