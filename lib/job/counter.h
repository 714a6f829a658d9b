/* What a lum_counter really is. */
#pragma once

#include "job/wait.h"

/* A counter's state is its count times LUM_TALLY_ONE, plus these. */
enum {
    LUM_TALLY_WATCHED = 1 << 0,  /* it may have waiters or followers */
    LUM_TALLY_FAILED = 1 << 1,   /* `verdict` is set */
    LUM_TALLY_REPORTED = 1 << 2, /* a wait has returned the failure, so the next job starts afresh */
    LUM_TALLY_UNSERVED = 1 << 3, /* a thread without a runner waits, and knows of no scheduler to assist */
    LUM_TALLY_ONE = 1 << 4,
};

typedef struct lum_verdict {
    lum_status status;
    uint32_t ticket; /* see failure.h; 0 for a cancellation, which needs no message and is never logged */
} lum_verdict;

struct lum_tally {
    _Atomic uint64_t state;
    _Atomic(lum_scheduler *) scheduler; /* of its latest job */
    lum_wait_queue queue;               /* its lock guards the rest */
    lum_job_node *followers;            /* jobs that start when it reaches zero */
    lum_verdict verdict;
};

/* The rare half of lum_tally_enlist. `state` is what it found. */
void lum_tally_greet_job(lum_tally *counter, uint64_t state);

/* Counts one job. The addition publishes the relaxed store, to a waiter that sets LUM_TALLY_UNSERVED and then looks. */
static inline void lum_tally_enlist(lum_tally *counter, lum_scheduler *scheduler)
{
    atomic_store_explicit(&counter->scheduler, scheduler, memory_order_relaxed);
    const uint64_t state = atomic_fetch_add(&counter->state, LUM_TALLY_ONE);
    if (LUM_UNLIKELY(state & (LUM_TALLY_REPORTED | LUM_TALLY_UNSERVED)))
        lum_tally_greet_job(counter, state);
}

/* The counter may be gone by the time that this returns. Returns false, having done nothing, if the count is less. */
bool lum_tally_subtract(lum_tally *counter, uint64_t count);

/* Records the caller's error message as the counter's failure. Returns false if it already has one. */
bool lum_tally_fail(lum_tally *counter, const lum_scheduler *owner, lum_status status);

/* Keeps `node` until the count is zero. If it is zero now, passes on any failure to the node's job and returns false.
 */
bool lum_tally_hold_back(lum_tally *counter, lum_job_node *node);

/* lum_counter_wait_for, for things that are built on a counter. Call lum_wait_announce first. */
lum_status lum_tally_wait(lum_tally *counter, lum_host *host, const lum_subject *subject, lum_time timeout);

/* Its two halves. The first fails only by timing out; the second turns the verdict into the caller's failure. */
lum_status lum_tally_join(lum_tally *counter, lum_host *host, const lum_subject *subject, lum_time timeout,
                          lum_verdict *verdict);
lum_status lum_verdict_deliver(lum_verdict verdict);

/* For a registered thread on its own stack: runs `job`, which has been counted, and waits for its counter, which must
 * be the caller's alone. */
lum_status lum_tally_run_and_wait(lum_host *host, const lum_job *job, const lum_subject *subject);

/* Has the waiter of that call join the queue, before its thread sleeps. Returns false if the count is zero. */
bool lum_tally_stop_polling(lum_waiter *waiter);
