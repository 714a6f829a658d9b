/* Fiber-local state: one for each stack, whether a plain thread's or a fiber's. It holds what must follow the code from
 * thread to thread, for the layers that lie below the scheduler and cannot ask it. */
#pragma once

#include "base/compiler.h"
#include "base/status.h"

typedef struct lum_fiber_state {
    uint32_t fiber_number; /* from 1, and unique among the live fibers of the process; 0 on a thread's own stack */
    uint32_t parks;        /* how often the fiber has left its thread to wait; always 0 on a thread's own stack */
    lum_error error;
} lum_fiber_state;

/* Never NULL. Safe in a signal handler. */
lum_fiber_state *lum_fiber_state_current(void);

/* The scheduler calls this at each switch. NULL is the thread's own fiber state. */
void lum_fiber_state_enter(lum_fiber_state *fiber_state);
