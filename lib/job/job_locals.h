/* The state of a running job: its locks, locals and no-park guard. A job can change threads and share a stack, so this
 * belongs to neither. It lives on the stack for as long as the job runs. A plain thread has one for itself. */
#pragma once

#include "job/job_record.h"
#include "trace/hooks.h"

enum {
    LUM_MAX_READ_LOCKS = 8
};

typedef struct lum_lock lum_lock;
typedef struct lum_locals lum_locals;
typedef struct lum_waiter lum_waiter;

typedef struct lum_job_state {
    struct lum_job_state *parent; /* the job beneath it on the same stack, which waits for it */
    const lum_job *job;
    lum_lock *held; /* its mutexes and write locks, newest first */
    lum_locals *locals;
    uint64_t handle; /* 0 until lum_fiber_current asks */
    uint32_t weight; /* what its end takes off its counter */
    uint8_t levels;  /* of this job and those beneath it */
    uint8_t read_count;
    uint16_t guard_depth;
    bool on_main;                            /* lum_on_main_thread, where the thread is main */
    const char *guard;                       /* the outermost, if `guard_depth` is not 0 */
    lum_lock *read_held[LUM_MAX_READ_LOCKS]; /* the first `read_count` */
} lum_job_state;

/* The jobs on one stack, and what the innermost waits for. */
typedef struct lum_job_stack {
    lum_job_state *top; /* NULL on a fiber between jobs */
    lum_waiter *waiter; /* NULL unless it waits */
    lum_trace_fiber trace;
} lum_job_stack;

/* Frees its locals, and releases the locks that it forgot, with an error in the log. */
void lum_job_state_clean_up(lum_job_state *job_state);

/* For messages: `job "load"`, `an unnamed job` or `thread "name"`. The last only for the calling thread's own. */
typedef struct lum_label {
    char text[112];
} lum_label;

lum_label lum_job_state_label(const lum_job_state *job_state);
lum_label lum_job_label(const lum_job *job);

static inline void lum_job_state_begin(lum_job_state *job_state, lum_job_stack *job_stack, const lum_job *job)
{
    const lum_job_state *parent = job_stack->top;
    job_state->parent = job_stack->top;
    job_state->job = job;
    job_state->held = NULL;
    job_state->locals = NULL;
    job_state->handle = 0;
    job_state->weight = 1;
    job_state->levels = (uint8_t)(1 << job->level | (parent ? parent->levels : 0));
    job_state->read_count = 0;
    job_state->guard_depth = 0;
    job_state->on_main = false;
    job_stack->top = job_state;
}

static inline void lum_job_state_end(lum_job_state *job_state, lum_job_stack *job_stack)
{
    if (LUM_UNLIKELY(job_state->held || job_state->locals || job_state->read_count))
        lum_job_state_clean_up(job_state);
    job_stack->top = job_state->parent;
}
