/* The work-stealing deque's slow paths, which take its lock. */
#include "job/deque.h"

#include "base/memory.h"
#include "base/status.h"

#include <stdlib.h>

enum {
    EXTRACT_DEPTH = 1024,
    BATCH_STEAL_THRESHOLD = 8, /* a deque shorter than this loses one job at a time */
};

static uint32_t largest_steal(uint32_t capacity)
{
    return LUM_MIN(capacity / 4, LUM_DEQUE_MAX_STEAL);
}

lum_status lum_deque_grow(lum_deque *deque, uint32_t first_capacity)
{
    if (deque->capacity == LUM_DEQUE_MAX_CAPACITY)
        return lum_fail(LUM_ERROR_LIMIT, "one thread has queued %u jobs of one priority, which is the limit",
                        deque->room);
    const uint32_t capacity = deque->capacity ? deque->capacity * 2 : first_capacity;
    lum_job *slots = lum_allocate(capacity, sizeof *slots, "a job queue");
    if (!slots)
        return lum_error_status();

    lum_job *outgrown = deque->slots;
    lum_spinlock_lock(&deque->thief);
    const uint32_t bottom = atomic_load(&deque->bottom);
    for (uint32_t i = atomic_load(&deque->top); i != bottom; i++)
        slots[i & (capacity - 1)] = *lum_deque_slot(deque, i);
    deque->slots = slots;
    deque->capacity = capacity;
    deque->room = capacity - largest_steal(capacity);
    lum_spinlock_unlock(&deque->thief);
    free(outgrown);
    return LUM_OK;
}

void lum_deque_free(lum_deque *deque)
{
    free(deque->slots);
}

bool lum_deque_pop_contended(lum_deque *deque, uint32_t bottom)
{
    atomic_store(&deque->bottom, bottom + 1);
    lum_spinlock_lock(&deque->thief);
    const bool left = lum_deque_count(deque) > 0;
    if (left)
        atomic_store(&deque->bottom, bottom);
    lum_spinlock_unlock(&deque->thief);
    return left;
}

bool lum_deque_extract(lum_deque *deque, const lum_counter_impl *counter, lum_job *job)
{
    if (lum_deque_count(deque) <= 0)
        return false;
    lum_spinlock_lock(&deque->thief);
    const uint32_t bottom = atomic_load(&deque->bottom);
    const uint32_t count = bottom - atomic_load(&deque->top);
    const uint32_t end = bottom - LUM_MIN(count, EXTRACT_DEPTH);
    uint32_t at = bottom;
    while (at != end && lum_deque_slot(deque, at - 1)->counter != counter)
        at--;
    const bool found = at != end;
    if (found) {
        *job = *lum_deque_slot(deque, at - 1);
        for (; at != bottom; at++)
            *lum_deque_slot(deque, at - 1) = *lum_deque_slot(deque, at);
        atomic_store(&deque->bottom, bottom - 1);
    }
    lum_spinlock_unlock(&deque->thief);
    return found;
}

/* Copies from `top` for as long as the jobs belong together. */
static uint32_t copy_run(const lum_deque *deque, uint32_t top, const lum_counter_impl *counter, lum_job *jobs,
                         uint32_t most)
{
    const lum_counter_impl *wanted = counter ? counter : lum_deque_slot(deque, top)->counter;
    uint32_t taken = 0;
    for (; taken < most && lum_deque_slot(deque, top + taken)->counter == wanted; taken++)
        jobs[taken] = *lum_deque_slot(deque, top + taken);
    return taken;
}

uint32_t lum_deque_steal(lum_deque *deque, const lum_counter_impl *counter, lum_job *jobs, uint32_t most)
{
    if (!lum_spinlock_try(&deque->thief))
        return 0;
    const uint32_t top = atomic_load(&deque->top);
    const int32_t count = (int32_t)(atomic_load(&deque->bottom) - top);
    uint32_t taken = 0;
    if (count > 0) {
        const uint32_t share =
            count < BATCH_STEAL_THRESHOLD ? 1 : LUM_MIN((uint32_t)count / 2, largest_steal(deque->capacity));
        const uint32_t claimed = LUM_MIN(share, most);
        atomic_store(&deque->top, top + claimed);
        if (lum_deque_count(deque) >= 0)
            taken = copy_run(deque, top, counter, jobs, claimed);
        if (taken != claimed)
            atomic_store(&deque->top, top + taken);
    }
    lum_spinlock_unlock(&deque->thief);
    return taken;
}
