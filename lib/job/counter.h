/* The private layout of a lum_counter. The caller holds it, so a fork and join allocates nothing. */
#pragma once

#include "job/wait.h"

/* A counter's state is its count times LUM_COUNTER_ONE, plus these. */
enum {
    LUM_COUNTER_WATCHED = 1 << 0,  /* it may have waiters or followers */
    LUM_COUNTER_FAILED = 1 << 1,   /* `job_result` is set */
    LUM_COUNTER_REPORTED = 1 << 2, /* a wait has returned the failure, so the next job starts afresh */
    LUM_COUNTER_UNSERVED = 1 << 3, /* a thread without a runner waits, and knows of no scheduler to assist */
    LUM_COUNTER_ONE = 1 << 4,
};

typedef struct lum_job_result {
    lum_status status;
    uint32_t ticket; /* see failure_messages.h; 0 for a cancellation, which needs no message and is never logged */
} lum_job_result;

struct lum_counter_impl {
    _Atomic uint64_t state;
    _Atomic(lum_scheduler *) scheduler; /* of its latest job */
    lum_wait_queue queue;               /* its lock guards the rest */
    lum_job_node *followers;            /* jobs that start when it reaches zero */
    lum_job_result job_result;
};

/* The rare half of lum_counter_impl_add_job. `state` is what it found. */
void lum_counter_impl_add_job_slowly(lum_counter_impl *counter, uint64_t state);

/* Counts one job. The addition publishes the relaxed store, to a waiter that sets LUM_COUNTER_UNSERVED and then looks.
 */
static inline void lum_counter_impl_add_job(lum_counter_impl *counter, lum_scheduler *scheduler)
{
    atomic_store_explicit(&counter->scheduler, scheduler, memory_order_relaxed);
    const uint64_t state = atomic_fetch_add(&counter->state, LUM_COUNTER_ONE);
    if (LUM_UNLIKELY(state & (LUM_COUNTER_REPORTED | LUM_COUNTER_UNSERVED)))
        lum_counter_impl_add_job_slowly(counter, state);
}

/* The counter may be gone by the time that this returns. Returns false, having done nothing, if the count is less. */
bool lum_counter_impl_subtract(lum_counter_impl *counter, uint64_t count);

/* Records the caller's error message as the counter's failure. Returns false if it already has one. */
bool lum_counter_impl_fail(lum_counter_impl *counter, const lum_scheduler *owner, lum_status status);

/* Keeps `node` until the count is zero. If it is zero now, passes on any failure to the node's job and returns false.
 */
bool lum_counter_impl_hold_back(lum_counter_impl *counter, lum_job_node *node);

/* lum_counter_wait_for, for things that are built on a counter. Call lum_wait_announce first. */
lum_status lum_counter_impl_wait(lum_counter_impl *counter, lum_thread_state *thread, const lum_subject *subject,
                                 lum_time timeout);

/* Its two halves. The first fails only by timing out; the second turns the result into the caller's failure. */
lum_status lum_counter_impl_join(lum_counter_impl *counter, lum_thread_state *thread, const lum_subject *subject,
                                 lum_time timeout, lum_job_result *job_result);
lum_status lum_job_result_deliver(lum_job_result job_result);

/* For a registered thread on its own stack: runs `job`, which has been counted, and waits for its counter, which must
 * be the caller's alone. */
lum_status lum_counter_impl_run_and_wait(lum_thread_state *thread, const lum_job *job, const lum_subject *subject);

/* Has the waiter of that call join the queue, before its thread sleeps. Returns false if the count is zero. */
bool lum_counter_impl_stop_polling(lum_waiter *waiter);
