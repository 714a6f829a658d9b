/* What belongs to a job rather than to the fiber or thread that carries it: its locks, locals and guard.
 * An identity lives on the stack for as long as its job runs. A plain thread has one for itself. */
#pragma once

#include "job/record.h"
#include "trace/hooks.h"

enum {
    LUM_MAX_READ_LOCKS = 8
};

typedef struct lum_lock lum_lock;
typedef struct lum_locals lum_locals;
typedef struct lum_waiter lum_waiter;

typedef struct lum_identity {
    struct lum_identity *parent; /* the job beneath it on the same stack, which waits for it */
    const lum_job *job;
    lum_lock *held; /* its mutexes and write locks, newest first */
    lum_locals *locals;
    uint64_t handle; /* 0 until lum_fiber_current asks */
    uint32_t weight; /* what its end takes off its counter */
    uint8_t lanes;   /* of this job and those beneath it */
    uint8_t read_count;
    uint16_t guard_depth;
    bool on_main;                            /* lum_on_main_thread, where the thread is main */
    const char *guard;                       /* the outermost, if `guard_depth` is not 0 */
    lum_lock *read_held[LUM_MAX_READ_LOCKS]; /* the first `read_count` */
} lum_identity;

/* The jobs on one stack, and what the innermost waits for. */
typedef struct lum_flow {
    lum_identity *identity; /* NULL on a fiber between jobs */
    lum_waiter *waiter;     /* NULL unless it waits */
    lum_trace_fiber trace;
} lum_flow;

/* Frees its locals, and releases the locks that it forgot, with an error in the log. */
void lum_identity_clean_up(lum_identity *identity);

/* For messages: `job "load"`, `an unnamed job` or `thread "name"`. The last only for the calling thread's own. */
typedef struct lum_label {
    char text[112];
} lum_label;

lum_label lum_identity_label(const lum_identity *identity);
lum_label lum_job_label(const lum_job *job);

static inline void lum_identity_begin(lum_identity *identity, lum_flow *flow, const lum_job *job)
{
    const lum_identity *parent = flow->identity;
    identity->parent = flow->identity;
    identity->job = job;
    identity->held = NULL;
    identity->locals = NULL;
    identity->handle = 0;
    identity->weight = 1;
    identity->lanes = (uint8_t)(1 << job->lane | (parent ? parent->lanes : 0));
    identity->read_count = 0;
    identity->guard_depth = 0;
    identity->on_main = false;
    flow->identity = identity;
}

static inline void lum_identity_end(lum_identity *identity, lum_flow *flow)
{
    if (LUM_UNLIKELY(identity->held || identity->locals || identity->read_count))
        lum_identity_clean_up(identity);
    flow->identity = identity->parent;
}
