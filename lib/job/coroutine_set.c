/* Keeps the list of coroutines that are ready, and switches to each in turn. */
#include "job/coroutine_set.h"

#include "job/counter.h"
#include "job/scheduler.h"

lum_status lum_coroutine_set_start(lum_coroutine_set *coroutine_set, const lum_job *job)
{
    lum_fiber_context *coroutine = lum_stacks_take(&coroutine_set->scheduler->stacks, job->stack_class);
    if (!coroutine)
        return lum_error_status();
    if (job->counter)
        lum_counter_impl_add_job(job->counter, coroutine_set->scheduler);
    coroutine->coroutine_set = coroutine_set;
    coroutine->node.job = *job;
    coroutine->node.job.cancel = &coroutine_set->cancel;
    coroutine->assigned = true;
    coroutine_set->alive++;
    lum_coroutine_set_make_ready(coroutine);
    return LUM_OK;
}

void lum_coroutine_set_make_ready(lum_fiber_context *coroutine)
{
    lum_coroutine_set *coroutine_set = coroutine->coroutine_set;
    coroutine->next_free = NULL;
    lum_spinlock_lock(&coroutine_set->lock);
    *(coroutine_set->first_ready ? &coroutine_set->last_ready->next_free : &coroutine_set->first_ready) = coroutine;
    coroutine_set->last_ready = coroutine;
    lum_spinlock_unlock(&coroutine_set->lock);
}

void lum_coroutine_set_retire(lum_fiber_context *coroutine)
{
    coroutine->coroutine_set->alive--;
    coroutine->coroutine_set = NULL;
}

void lum_coroutine_set_run(lum_coroutine_set *coroutine_set)
{
    lum_spinlock_lock(&coroutine_set->lock);
    lum_fiber_context *coroutine = coroutine_set->first_ready;
    coroutine_set->first_ready = NULL;
    lum_spinlock_unlock(&coroutine_set->lock);

    for (lum_fiber_context *next; coroutine; coroutine = next) {
        next = coroutine->next_free;
        lum_fiber_switch(lum_thread_state_current(), coroutine, LUM_SWITCH_NONE);
    }
}
