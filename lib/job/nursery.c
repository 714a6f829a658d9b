/* Keeps the list of coroutines that can go on, and switches to each in turn. */
#include "job/nursery.h"

#include "job/counter.h"
#include "job/scheduler.h"

lum_status lum_nursery_start(lum_nursery *nursery, const lum_job *job)
{
    lum_context *coroutine = lum_stacks_take(&nursery->scheduler->stacks, job->stack_class);
    if (!coroutine)
        return lum_error_status();
    if (job->counter)
        lum_tally_enlist(job->counter, nursery->scheduler);
    coroutine->nursery = nursery;
    coroutine->node.job = *job;
    coroutine->node.job.cancel = &nursery->cancel;
    coroutine->assigned = true;
    nursery->alive++;
    lum_nursery_make_ready(coroutine);
    return LUM_OK;
}

void lum_nursery_make_ready(lum_context *coroutine)
{
    lum_nursery *nursery = coroutine->nursery;
    lum_list granted = { 0 };
    coroutine->next_free = NULL;
    lum_wait_queue_lock(&nursery->queue);
    *(nursery->first_ready ? &nursery->last_ready->next_free : &nursery->first_ready) = coroutine;
    nursery->last_ready = coroutine;
    lum_wait_queue_grant_all(&nursery->queue, &granted);
    lum_wait_queue_unlock_and_wake(&nursery->queue, &granted);
}

void lum_nursery_retire(lum_context *coroutine)
{
    coroutine->nursery->alive--;
    coroutine->nursery = NULL;
}

void lum_nursery_run(lum_nursery *nursery)
{
    lum_wait_queue_lock(&nursery->queue);
    lum_context *coroutine = nursery->first_ready;
    nursery->first_ready = NULL;
    lum_wait_queue_unlock(&nursery->queue);

    for (lum_context *next; coroutine; coroutine = next) {
        next = coroutine->next_free;
        lum_context_switch(lum_host_current(), coroutine, LUM_PARTING_NONE);
    }
}

void lum_nursery_finish(lum_nursery *nursery)
{
    static const lum_subject subject = { .kind = LUM_WAIT_COROUTINES };
    lum_cancel((lum_cancel_token *)&nursery->cancel);
    for (lum_nursery_run(nursery); nursery->alive; lum_nursery_run(nursery)) {
        lum_waiter waiter;
        lum_waiter_init(&waiter, lum_host_current(), &subject, LUM_FOREVER);
        lum_wait_queue_lock(&nursery->queue);
        if (nursery->first_ready)
            lum_wait_queue_unlock(&nursery->queue);
        else
            lum_wait(&nursery->queue, &waiter);
    }
}
