/* Sleeping, yielding, and running one queued job on request. */
#include "base/sized_struct.h"
#include "job/quiescence.h"
#include "job/work_stealing.h"

#include <sched.h>

lum_status lum_sleep(lum_time duration)
{
    static const lum_subject subject = { .kind = LUM_WAIT_SLEEP };
    const lum_thread_state *thread = lum_wait_announce(lum_thread_state_current(), &subject, LUM_FOREVER);
    lum_waiter waiter;
    lum_waiter_init(&waiter, thread, &subject, LUM_MAX(duration, 1));
    const lum_outcome outcome = lum_wait_block(&waiter);
    return outcome == LUM_OUTCOME_CANCELLED ? lum_wait_failure(&subject, outcome) : LUM_OK;
}

static bool run_one_job(lum_thread_state *thread)
{
    lum_runner *runner = thread->runner;
    runner->levels = runner->scheduler->idle.helper_levels;
    lum_job job;
    if (!lum_search_everywhere(runner, &job))
        return false;
    lum_fiber_context *fiber = lum_runner_take_spare(runner);
    fiber->node.job = job;
    fiber->assigned = true;
    lum_fiber_switch(thread, fiber, LUM_SWITCH_NONE);
    lum_quiescence_check(runner->scheduler);
    return true;
}

void lum_yield(void)
{
    static const lum_subject subject = { .kind = LUM_WAIT_YIELD };
    lum_thread_state *thread = lum_wait_announce(lum_thread_state_current(), &subject, LUM_FOREVER);
    if (thread->fiber)
        lum_wait_yield(thread);
    else if (!thread->runner || !run_one_job(thread))
        sched_yield();
}

lum_status lum_scheduler_assist(lum_scheduler *scheduler)
{
    LUM_REQUIRE_ARGUMENT(scheduler, LUM_ERROR_INVALID);
    lum_thread_state *thread = lum_thread_state_current();
    if (lum_require_own_stack(thread, __func__) != LUM_OK)
        return LUM_ERROR_WRONG_PLACE;
    if (!lum_scheduler_runner(scheduler, thread))
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s: call lum_scheduler_register_thread on this thread first", __func__);
    return run_one_job(thread) ? LUM_OK : lum_fail_plain(LUM_ERROR_TIMEOUT, "there is no job to assist with");
}
