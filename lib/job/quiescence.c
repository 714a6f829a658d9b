/* Waits until every job has finished, without a count that every job would have to share.
 *
 * Each runner counts the jobs that it has submitted and those that it has finished, and both only grow. Sum the
 * finished, and then the submitted: if the sums are equal, there was a moment between the two at which every job
 * submitted had finished. A job's children are submitted before it finishes, so none can slip through. */
#include "job/quiescence.h"

#include "base/sized_struct.h"

lum_totals lum_quiescence_totals(const lum_scheduler *scheduler)
{
    lum_totals totals = { 0 };
    const uint64_t withdrawn = atomic_load(&scheduler->foreign_withdrawn);
    for (uint32_t i = 0; i < atomic_load(&scheduler->runner_count); i++)
        totals.finished += atomic_load(&scheduler->runners[i]->finished);
    for (uint32_t i = 0; i < atomic_load(&scheduler->runner_count); i++)
        totals.submitted += atomic_load(&scheduler->runners[i]->submitted);
    totals.submitted += atomic_load(&scheduler->foreign_submitted) - withdrawn;
    return totals;
}

static bool quiescent(const lum_scheduler *scheduler)
{
    const lum_totals totals = lum_quiescence_totals(scheduler);
    return totals.finished == totals.submitted;
}

void lum_quiescence_wake(lum_scheduler *scheduler)
{
    if (!quiescent(scheduler))
        return;
    lum_list granted = { 0 };
    lum_wait_queue_lock(&scheduler->quiescence);
    if (quiescent(scheduler))
        lum_wait_queue_grant_all(&scheduler->quiescence, &granted);
    lum_wait_queue_unlock_and_wake(&scheduler->quiescence, &granted);
}

/* A serial queue's command counts as a job even when a waiting thread runs it on its own stack. */
static bool is_in_job_of(const lum_scheduler *scheduler, const lum_thread_state *thread)
{
    if (thread->fiber)
        return thread->fiber->scheduler == scheduler && !thread->fiber->coroutine_set;
    return thread->job_stack->top != &thread->own_job_state;
}

lum_status lum_scheduler_wait_all(lum_scheduler *scheduler)
{
    static const lum_subject subject = { .kind = LUM_WAIT_ALL };
    LUM_REQUIRE_ARGUMENT(scheduler, LUM_ERROR_INVALID);
    lum_thread_state *thread = lum_thread_state_current();
    if (is_in_job_of(scheduler, thread))
        return lum_fail(LUM_ERROR_DEADLOCK, "%s is called from %s, which would wait for itself; use a counter",
                        __func__, lum_job_state_label(thread->job_stack->top).text);

    lum_waiter waiter;
    lum_waiter_init(&waiter, lum_wait_announce(thread, &subject, LUM_FOREVER), &subject, LUM_FOREVER);
    waiter.scheduler = scheduler;
    lum_scheduler_retain(scheduler);
    atomic_fetch_add(&scheduler->quiescence_waiters, 1);
    lum_wait_queue_lock(&scheduler->quiescence);
    if (quiescent(scheduler))
        lum_wait_queue_unlock(&scheduler->quiescence);
    else
        lum_wait(&scheduler->quiescence, &waiter);
    atomic_fetch_sub(&scheduler->quiescence_waiters, 1);
    lum_scheduler_release(scheduler);
    return LUM_OK;
}
