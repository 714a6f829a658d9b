/* A work-stealing deque. Its owner pushes and pops at the bottom, newest first; thieves take the oldest from the top.
 *
 * Each side moves its own end and then reads the other's, so if they reach for the same job at least one sees it. A
 * thief that sees it steps back. An owner that sees it steps back too, and asks again under the lock, which a thief
 * holds throughout. The owner therefore pays one atomic exchange a call, even for the last job; and since thieves
 * exclude each other, one can take many jobs at once, and the array can be freed as soon as it has been outgrown.
 *
 * The ends only count up, and wrap around; their difference is what matters. */
#pragma once

#include "base/spinlock.h"
#include "job/job_record.h"

enum {
    LUM_DEQUE_MAX_STEAL = 32,
    LUM_DEQUE_MAX_CAPACITY = 1 << 23,
};

/* On a line of its own, so that a thief's look at one priority level does not slow the owner down in another. */
typedef struct __attribute__((aligned(64))) lum_deque {
    _Atomic uint32_t bottom;
    _Atomic uint32_t top;
    _Atomic uint32_t refills; /* pushes that found it empty: with `top`, this identifies the oldest job */
    uint32_t capacity;        /* a power of two, or 0; changes only under the lock */
    lum_job *slots;
    uint32_t room; /* less than `capacity`: a thief may still be copying the slots just above the top */
    lum_spinlock thief;
    atomic_bool promised; /* pushes may be under way; see lum_deque_promise */
} lum_deque;

/* The owner's. A deque starts as all zeroes, and takes `first_capacity` (at least 4) on its first growth. */
lum_status lum_deque_grow(lum_deque *deque, uint32_t first_capacity);
void lum_deque_free(lum_deque *deque);
bool lum_deque_pop_contended(lum_deque *deque, uint32_t bottom);

/* Takes a job of `counter` from among the newest thousand. The owner's. */
bool lum_deque_extract(lum_deque *deque, const lum_counter_impl *counter, lum_job *job);

/* Takes up to `most` of the oldest jobs, all of one counter, and of `counter` if that is not NULL. It may find
 * nothing because another thief is at work. Jobs are out of sight during the call, even those that it leaves. */
uint32_t lum_deque_steal(lum_deque *deque, const lum_counter_impl *counter, lum_job *jobs, uint32_t most);

/* Any thread. Negative while both sides reach for the last job. */
static inline int32_t lum_deque_count(const lum_deque *deque)
{
    return (int32_t)(atomic_load(&deque->bottom) - atomic_load(&deque->top));
}

/* How many jobs it holds or has been promised. Any thread. */
static inline uint32_t lum_deque_expected(const lum_deque *deque)
{
    const bool promised = atomic_load(&deque->promised);
    const int32_t count = lum_deque_count(deque);
    return (uint32_t)LUM_MAX(count, (int32_t)promised);
}

/* Changes when the oldest job does. Any thread; only a hint, so relaxed. */
static inline uint64_t lum_deque_oldest_mark(const lum_deque *deque)
{
    return (uint64_t)atomic_load_explicit(&deque->top, memory_order_relaxed) << 32 |
           atomic_load_explicit(&deque->refills, memory_order_relaxed);
}

/* The rest is the owner's, whose relaxed loads are of what it alone writes. */

static inline bool lum_deque_has_room(const lum_deque *deque)
{
    return lum_deque_count(deque) < (int32_t)deque->room;
}

static inline lum_job *lum_deque_slot(const lum_deque *deque, uint32_t index)
{
    return &deque->slots[index & (deque->capacity - 1)];
}

/* Where the next job is to be written, before lum_deque_publish. Needs room. */
static inline lum_job *lum_deque_next_slot(const lum_deque *deque)
{
    return lum_deque_slot(deque, atomic_load_explicit(&deque->bottom, memory_order_relaxed));
}

/* The order must be at least release, which pairs with a thief's load of `bottom`. */
static LUM_INLINE void lum_deque_advance(lum_deque *deque, memory_order order)
{
    const uint32_t bottom = atomic_load_explicit(&deque->bottom, memory_order_relaxed);
    if (bottom == atomic_load(&deque->top))
        atomic_store_explicit(&deque->refills, atomic_load_explicit(&deque->refills, memory_order_relaxed) + 1,
                              memory_order_relaxed);
    atomic_store_explicit(&deque->bottom, bottom + 1, order);
}

/* Afterwards a runner about to sleep sees the job or a promise, or else the caller sees that runner. */
static inline void lum_deque_publish(lum_deque *deque)
{
    if (atomic_load_explicit(&deque->promised, memory_order_relaxed))
        lum_deque_advance(deque, memory_order_release);
    else
        lum_deque_advance(deque, memory_order_seq_cst);
}

/* A submitter needs a fence between showing its job and looking for sleepers, and it passes one anyway as it counts the
 * job. So it makes a promise before that fence, and then publishes without another. A runner about to sleep takes a
 * promise for a job. The release that ends it pairs with the load in lum_deque_expected. */
static inline void lum_deque_promise(lum_deque *deque, bool promised)
{
    atomic_store_explicit(&deque->promised, promised, memory_order_release);
}

static inline void lum_deque_publish_promised(lum_deque *deque)
{
    lum_deque_advance(deque, memory_order_release);
    lum_deque_promise(deque, false);
}

/* The job `depth` below the newest, which a thief may yet take; or NULL. */
static inline const lum_job *lum_deque_peek_below(const lum_deque *deque, uint32_t depth)
{
    const uint32_t index = atomic_load_explicit(&deque->bottom, memory_order_relaxed) - 1 - depth;
    if ((int32_t)(index - atomic_load(&deque->top)) < 0)
        return NULL;
    return lum_deque_slot(deque, index);
}

static inline const lum_job *lum_deque_peek(const lum_deque *deque)
{
    return lum_deque_peek_below(deque, 0);
}

/* Takes the job that lum_deque_peek has just shown. */
static inline bool lum_deque_pop(lum_deque *deque, lum_job *job)
{
    const uint32_t bottom = atomic_load_explicit(&deque->bottom, memory_order_relaxed) - 1;
    atomic_store(&deque->bottom, bottom);
    if (LUM_UNLIKELY((int32_t)(bottom - atomic_load(&deque->top)) < 0) && !lum_deque_pop_contended(deque, bottom))
        return false;
    *job = *lum_deque_slot(deque, bottom);
    return true;
}
