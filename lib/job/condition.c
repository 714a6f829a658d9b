/* Condition variables. They never wake without a signal. */
#include "base/sized_struct.h"
#include "job/lock.h"

#include <lumina/sync.h>

struct lum_condition {
    lum_waitable base;
};

lum_condition *lum_condition_create(const char *name)
{
    return lum_waitable_create(sizeof(lum_condition), LUM_WAIT_CONDITION, name);
}

void lum_condition_destroy(lum_condition *condition)
{
    lum_waitable_destroy(condition ? &condition->base : NULL);
}

lum_status lum_condition_wait_for(lum_condition *condition, lum_mutex *mutex, lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(condition, LUM_ERROR_INVALID);
    LUM_REQUIRE_ARGUMENT(mutex, LUM_ERROR_INVALID);
    lum_wait_queue *queue = &condition->base.queue;
    const lum_subject *subject = &condition->base.subject;
    const lum_thread_state *thread = lum_wait_announce(lum_thread_state_current(), subject, timeout);
    lum_job_state *job_state = thread->job_stack->top;
    if (!lum_lock_is_written_by(&mutex->lock, job_state))
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s waits for %s without holding %s",
                        lum_job_state_label(job_state).text, lum_subject_label(subject).text,
                        lum_subject_label(&mutex->lock.base.subject).text);
    if (timeout <= 0)
        return lum_wait_failure(subject, LUM_OUTCOME_TIMED_OUT);

    /* It joins the queue before it lets go of the mutex, so no signal can fall in between. */
    lum_waiter waiter;
    lum_waiter_init(&waiter, thread, subject, timeout);
    lum_wait_queue_lock(queue);
    lum_list_append(&queue->waiters, &waiter.link);
    lum_wait_queue_unlock(queue);
    lum_lock_release(&mutex->lock, job_state);

    const lum_status status = lum_wait_enqueued(queue, &waiter);
    lum_lock_acquire(&mutex->lock, false, LUM_FOREVER);
    return status;
}

lum_status lum_condition_wait(lum_condition *condition, lum_mutex *mutex)
{
    return lum_condition_wait_for(condition, mutex, LUM_FOREVER);
}

void lum_condition_signal(lum_condition *condition)
{
    lum_list granted = { 0 };
    if (!condition)
        return;
    lum_wait_queue_lock(&condition->base.queue);
    lum_wait_queue_grant_next(&condition->base.queue, &granted);
    lum_wait_queue_unlock_and_wake(&condition->base.queue, &granted);
}

void lum_condition_broadcast(lum_condition *condition)
{
    lum_list granted = { 0 };
    if (!condition)
        return;
    lum_wait_queue_lock(&condition->base.queue);
    lum_wait_queue_grant_all(&condition->base.queue, &granted);
    lum_wait_queue_unlock_and_wake(&condition->base.queue, &granted);
}
