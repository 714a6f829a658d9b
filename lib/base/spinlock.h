/* A spinlock, for a few instructions' work. All zeroes is unlocked, and unlocking is its last touch of the memory. */
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef struct lum_spinlock {
    atomic_bool held;
} lum_spinlock;

/* One step of waiting for another thread: spins at first, then gives the CPU away. `*steps` starts at zero. */
void lum_back_off(unsigned *steps);

void lum_spinlock_contend(lum_spinlock *lock);

/* Each acquire here pairs with the release in lum_spinlock_unlock; the relaxed load only saves a write. */
static inline bool lum_spinlock_try(lum_spinlock *lock)
{
    return !atomic_load_explicit(&lock->held, memory_order_relaxed) &&
           !atomic_exchange_explicit(&lock->held, true, memory_order_acquire);
}

static inline void lum_spinlock_lock(lum_spinlock *lock)
{
    if (LUM_UNLIKELY(atomic_exchange_explicit(&lock->held, true, memory_order_acquire)))
        lum_spinlock_contend(lock);
}

static inline void lum_spinlock_unlock(lum_spinlock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}
