/* The spinlock's contended path. */
#include "base/spinlock.h"

#include <sched.h>
#include <time.h>

enum {
    SPINS = 128,
    YIELDS = 16
};

void lum_back_off(unsigned *steps)
{
    if (*steps >= SPINS + YIELDS) {
        /* A yield never gives way to a holder of lower real-time priority; a sleep does. */
        nanosleep(&(struct timespec){ .tv_nsec = 20000 }, NULL);
        return;
    }
    if (++*steps <= SPINS)
        lum_cpu_relax();
    else
        sched_yield();
}

void lum_spinlock_contend(lum_spinlock *lock)
{
    for (unsigned steps = 0; !lum_spinlock_try(lock);)
        lum_back_off(&steps);
}
