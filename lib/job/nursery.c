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
    coroutine->next_free = NULL;
    lum_spinlock_lock(&nursery->lock);
    *(nursery->first_ready ? &nursery->last_ready->next_free : &nursery->first_ready) = coroutine;
    nursery->last_ready = coroutine;
    lum_spinlock_unlock(&nursery->lock);
}

void lum_nursery_retire(lum_context *coroutine)
{
    coroutine->nursery->alive--;
    coroutine->nursery = NULL;
}

void lum_nursery_run(lum_nursery *nursery)
{
    lum_spinlock_lock(&nursery->lock);
    lum_context *coroutine = nursery->first_ready;
    nursery->first_ready = NULL;
    lum_spinlock_unlock(&nursery->lock);

    for (lum_context *next; coroutine; coroutine = next) {
        next = coroutine->next_free;
        lum_context_switch(lum_host_current(), coroutine, LUM_PARTING_NONE);
    }
}
