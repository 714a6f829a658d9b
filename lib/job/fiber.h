/* Fibers, the context switch between them, and the state of the thread that runs them. */
#pragma once

#include "base/fiber_state.h"
#include "job/fences.h"
#include "job/job_locals.h"

#include <ucontext.h>

enum {
    LUM_SHALLOW_STACK_LINES = 14
};

typedef struct lum_thread_state lum_thread_state;
typedef struct lum_coroutine_set lum_coroutine_set;
typedef struct lum_runner lum_runner;

/* Where a suspended stack goes on, and what the sanitizers know about it. */
typedef struct lum_continuation {
    const void *stack_low;
    size_t stack_size;
    void *sanitizer;
    ucontext_t registers;
} lum_continuation;

/* A fiber. It sits at the top of its own stack, and lives as long as its scheduler. What every park and resumption
 * touches comes first, next to the frames that they touch. */
struct lum_fiber_context {
    lum_job_node node;        /* also carries its resumption when the queues are full */
    lum_thread_state *thread; /* the thread that runs it, or ran it last */
    lum_scheduler *scheduler;
    lum_coroutine_set *coroutine_set; /* while it is a coroutine */
    uint8_t stack_class;
    bool assigned;             /* it is to run `node.job` before it looks for other work */
    uint8_t forced_migrations; /* how often chaos has kept it from going back to `thread` */
    lum_job_stack job_stack;
    lum_fiber_context *next_made; /* in the list of all the scheduler's fibers */
    lum_fiber_context *next_free;
    lum_fiber_state fiber_state;
    lum_continuation continuation __attribute__((aligned(64)));
};

/* What the stack that has just been left still needs. It cannot do this itself: another thread could take it up
 * while it was still running. */
typedef enum lum_switch_reason {
    LUM_SWITCH_NONE,
    LUM_SWITCH_RELEASE, /* it is between jobs: back to the pool */
    LUM_SWITCH_PARK,    /* it waits */
    LUM_SWITCH_UNLOCK,  /* it waits, and still holds the lock of the queue that it has joined */
    LUM_SWITCH_YIELD,   /* to the back of the queue */
} lum_switch_reason;

/* A thread, as the scheduler knows it. */
struct lum_thread_state {
    lum_runner *runner;       /* NULL unless it serves a scheduler */
    lum_fiber_context *fiber; /* NULL on its own stack */
    lum_job_stack *job_stack; /* the fiber's, or `own_job_stack` */
    lum_fiber_context *left;
    lum_switch_reason reason;
    bool exit_watched;
    uint64_t last_handle; /* the latest lum_fiber that it gave out */
    lum_job_stack own_job_stack;
    lum_job_state own_job_state;
};

/* The result does not survive a wait; a fiber's `thread` does. */
lum_thread_state *lum_thread_state_current(void);

/* As lum_thread_state_current, but safe in a signal handler. `job_stack` is NULL on a thread that has never used a job
 * call. */
const lum_thread_state *lum_thread_state_peek(void);

/* Has the calling thread's registration, locks and locals cleaned up when it exits. */
lum_status lum_thread_state_watch_exit(lum_thread_state *thread);

/* Makes a fiber at the top of `stack`. Its first switch starts lum_loop. */
lum_fiber_context *lum_fiber_create(lum_scheduler *scheduler, void *stack, size_t size);
void lum_fiber_destroy(lum_fiber_context *fiber);

/* Leaves the current stack for `to`, or with NULL for the thread's own. Returns the thread that it comes back on.
 * The stack's C++ exceptions go with it. */
lum_thread_state *lum_fiber_switch(lum_thread_state *thread, lum_fiber_context *to, lum_switch_reason reason);

/* How much of the current stack is left. */
static inline size_t lum_fiber_stack_left(const lum_fiber_context *fiber)
{
    return (size_t)((const char *)__builtin_frame_address(0) - (const char *)fiber->continuation.stack_low);
}

/* Starts to fetch what a switch to `fiber` will touch: the frames of a shallow job, and parts of the context.
 * Unless a function like this is inlined early, gcc takes it to do nothing and drops the call. */
static LUM_INLINE void lum_fiber_prefetch(const lum_fiber_context *fiber)
{
#pragma GCC unroll 16
    for (ptrdiff_t line = -LUM_SHALLOW_STACK_LINES; line < 2; line++)
        lum_prefetch_to_write((const char *)fiber + 64 * line);
    lum_prefetch_to_write(&fiber->fiber_state);
    lum_prefetch_to_write((const char *)&fiber->continuation.registers.uc_mcontext + 32);
    lum_prefetch_to_write((const char *)&fiber->continuation.registers.uc_mcontext + 96);
    lum_prefetch_to_write((const char *)&fiber->continuation.registers.uc_mcontext + 128);
}
