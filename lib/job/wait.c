/* Parks a fiber or blocks a thread, and wakes it again. */
#include "job/wait.h"

#include "base/clock.h"
#include "base/futex.h"
#include "job/chaos.h"
#include "job/nursery.h"
#include "job/quiescence.h"
#include "job/submit.h"

#include <lumina/log.h>

#include <stdio.h>

const char *lum_wait_noun(lum_wait_kind kind)
{
    static const char *const nouns[] = {
        [LUM_WAIT_COUNTER] = "a counter",
        [LUM_WAIT_FUTURE] = "future",
        [LUM_WAIT_LOOP] = "parallel loop",
        [LUM_WAIT_GRAPH] = "graph",
        [LUM_WAIT_ALL] = "all jobs",
        [LUM_WAIT_MUTEX] = "mutex",
        [LUM_WAIT_RWLOCK] = "rwlock",
        [LUM_WAIT_SERIAL] = "serial queue",
        [LUM_WAIT_FILE] = "file",
        [LUM_WAIT_COROUTINES] = "the coroutines",
        [LUM_WAIT_CONDITION] = "condition",
        [LUM_WAIT_SEMAPHORE] = "semaphore",
        [LUM_WAIT_EVENT] = "event",
        [LUM_WAIT_QUEUE] = "queue",
        [LUM_WAIT_SLEEP] = "a sleep to end",
        [LUM_WAIT_YIELD] = "its turn",
        [LUM_WAIT_FRAME] = "the next frame",
        [LUM_WAIT_TICKS] = "a later tick",
    };
    return (size_t)kind < LUM_COUNT_OF(nouns) ? nouns[kind] : "something";
}

lum_label lum_subject_label(const lum_subject *subject)
{
    lum_label label;
    if (subject->name)
        snprintf(label.text, sizeof label.text, "%s \"%.90s\"", lum_wait_noun(subject->kind), subject->name);
    else
        snprintf(label.text, sizeof label.text, "%s", lum_wait_noun(subject->kind));
    return label;
}

static LUM_COLD void report_guard(const lum_identity *identity, const lum_subject *subject)
{
    LUM_LOG_ERROR("job", "%s waits for %s inside no-park guard \"%s\"; move the wait out of the guard",
                  lum_identity_label(identity).text, lum_subject_label(subject).text, identity->guard);
}

lum_host *lum_wait_announce(lum_host *host, const lum_subject *subject, lum_time timeout)
{
    if (LUM_UNLIKELY(host->flow->identity->guard_depth) && timeout > 0)
        report_guard(host->flow->identity, subject);
    if (host->fiber && LUM_UNLIKELY(host->runner->chaos) && timeout > 0 && !host->fiber->nursery)
        return lum_wait_yield(host);
    return host;
}

void lum_waiter_init(lum_waiter *waiter, const lum_host *host, const lum_subject *subject, lum_time timeout)
{
    atomic_init(&waiter->phase, LUM_PHASE_ARRIVING);
    atomic_init(&waiter->outcome, LUM_OUTCOME_PENDING);
    waiter->fiber = host->fiber;
    waiter->runner = NULL;
    waiter->identity = host->flow->identity;
    waiter->subject = subject;
    waiter->deadline = timeout > 0 ? lum_deadline_after(timeout) : 0;
    waiter->token = subject->kind >= LUM_WAIT_FIRST_CANCELLABLE ? waiter->identity->job->cancel : NULL;
    waiter->counter = NULL;
    waiter->scheduler = NULL;
    waiter->detail = NULL;
}

static bool mark_parked(lum_waiter *waiter)
{
    return atomic_compare_exchange_strong(&waiter->phase, &(uint32_t){ LUM_PHASE_ARRIVING }, LUM_PHASE_PARKED);
}

/* A fiber carries every job on its stack, so it may go only where the least urgent of them could. */
static lum_lane resumption_lane(const lum_identity *identity)
{
    const unsigned leisurely = identity->lanes & ~(unsigned)LUM_LANES_BRIEF;
    return (lum_lane)(31 - __builtin_clz(leisurely ? leisurely : identity->lanes));
}

/* Returns the thread that the fiber comes back on. */
static lum_host *step_aside(lum_host *host, const lum_subject *subject, lum_parting parting)
{
    lum_context *self = host->fiber;
    const lum_identity *identity = self->flow.identity;
    self->node.scheduler = self->scheduler;
    self->node.job = (lum_job){ .data = self, .counter = identity->job->counter, .lane = resumption_lane(identity) };
    self->evasions = 0;
    if (LUM_UNLIKELY(self->flow.trace.job))
        lum_trace_park(&self->flow.trace, lum_wait_noun(subject->kind), subject->name);
    self->strand.parks++;
    lum_statistic_add(&host->runner->parks, 1);
    host = lum_context_switch(host, self->nursery ? NULL : lum_runner_take_spare(host->runner), parting);
    lum_statistic_add(&host->runner->resumptions, 1);
    lum_trace_resume(&self->flow.trace);
    return host;
}

static void resume(const lum_host *host, lum_context *fiber)
{
    if (fiber->nursery)
        lum_nursery_make_ready(fiber);
    else
        lum_submit_node(host, &fiber->node);
}

void lum_wait_commit(lum_host *host, lum_context *fiber)
{
    lum_chaos_delay(host->runner);
    if (!mark_parked(fiber->flow.waiter))
        resume(host, fiber);
}

void lum_wait_requeue(lum_host *host, lum_context *fiber)
{
    if (fiber->nursery)
        lum_nursery_make_ready(fiber);
    else
        lum_submit_node_last(host->runner, &fiber->node);
}

lum_host *lum_wait_yield(lum_host *host)
{
    static const lum_subject turn = { .kind = LUM_WAIT_YIELD };
    return step_aside(host, &turn, LUM_PARTING_YIELD);
}

static void wake_thread(const lum_host *host, lum_waiter *waiter)
{
    lum_runner *runner = waiter->runner;
    lum_scheduler *foreign = runner && !lum_scheduler_runner(runner->scheduler, host) ? runner->scheduler : NULL;
    if (foreign)
        lum_scheduler_retain(foreign);
    atomic_store(&waiter->phase, LUM_PHASE_WOKEN);
    if (runner)
        lum_idle_wake(runner);
    else
        lum_futex_wake(&waiter->phase);
    if (foreign)
        lum_scheduler_release(foreign);
}

void lum_waiter_wake(lum_waiter *waiter)
{
    const lum_host *host = lum_host_current();
    lum_chaos_delay(host->runner);
    if (waiter->fiber)
        lum_trace_wake(&waiter->fiber->flow.trace);
    uint32_t phase = atomic_load(&waiter->phase);
    if (phase == LUM_PHASE_ARRIVING && atomic_compare_exchange_strong(&waiter->phase, &phase, LUM_PHASE_WOKEN))
        return;
    if (waiter->fiber)
        resume(host, waiter->fiber);
    else
        wake_thread(host, waiter);
}

static void park(lum_host *host, lum_waiter *waiter)
{
    lum_scheduler *scheduler = host->fiber->scheduler;
    if (waiter->deadline != LUM_FOREVER)
        lum_timers_add(scheduler, waiter);
    step_aside(host, waiter->subject, LUM_PARTING_PARK);
    if (waiter->deadline != LUM_FOREVER && atomic_load(&waiter->outcome) != LUM_OUTCOME_TIMED_OUT)
        lum_timers_remove(&scheduler->timers, waiter);
}

/* A job could outlast a deadline, so a timed wait runs jobs only when nobody else will. It can still be the watcher. */
static void assist(lum_host *host, lum_waiter *waiter)
{
    lum_runner *runner = host->runner;
    waiter->runner = runner;
    if (!mark_parked(waiter))
        return;
    runner->errand = waiter;
    const bool abstains = waiter->deadline != LUM_FOREVER && runner->scheduler->worker_count;
    runner->lanes = abstains ? 0 : runner->scheduler->idle.helper_lanes;
    lum_context_switch(host, lum_runner_take_spare(runner), LUM_PARTING_NONE);
    runner->errand = NULL;
    lum_quiescence_check(runner->scheduler);
}

static void sleep_until_over(lum_waiter *waiter)
{
    mark_parked(waiter);
    while (!lum_waiter_is_over(waiter)) {
        const bool claimed = atomic_load(&waiter->outcome) != LUM_OUTCOME_PENDING;
        lum_futex_wait(&waiter->phase, LUM_PHASE_PARKED, claimed ? LUM_FOREVER : waiter->deadline);
    }
}

/* The jobs of a scheduler without workers run only on those who wait for them, registered or not. A thread that cannot
 * get a runner tries again shortly: its wait must not fail, since its stack may hold what the jobs use. */
static void assist_as_guest(lum_host *host, lum_waiter *waiter)
{
    lum_runner *own = host->runner;
    host->runner = NULL;
    while (!lum_waiter_is_over(waiter)) {
        if (lum_runner_attach(host, waiter->scheduler, LUM_ROLE_EXTERNAL) == LUM_OK) {
            assist(host, waiter);
            lum_runner_detach(host);
        } else {
            lum_futex_wait(&waiter->phase, LUM_PHASE_ARRIVING, lum_deadline_after(LUM_MILLISECONDS(1)));
        }
    }
    host->runner = own;
}

static void block_thread(lum_host *host, lum_waiter *waiter)
{
    lum_scheduler *other = waiter->scheduler;
    const bool foreign = other && !lum_scheduler_runner(other, host) && lum_scheduler_retain_if_alive(other);
    if (foreign && !other->worker_count)
        assist_as_guest(host, waiter);
    else if (host->runner)
        assist(host, waiter);
    else
        sleep_until_over(waiter);
    if (foreign)
        lum_scheduler_release(other);
}

/* Returns false if the token has already been cancelled, and the waiter has claimed itself. */
static bool join_token(lum_waiter *waiter)
{
    lum_token *token = waiter->token;
    lum_wait_queue_lock(&token->queue);
    const bool cancelled = atomic_load(&token->cancelled) && lum_waiter_claim(waiter, LUM_OUTCOME_CANCELLED);
    if (!cancelled)
        lum_list_append(&token->queue.waiters, &waiter->token_link);
    lum_wait_queue_unlock(&token->queue);
    return !cancelled;
}

static void leave_token(const lum_waiter *waiter)
{
    lum_wait_queue_lock(&waiter->token->queue);
    lum_list_remove(&waiter->token->queue.waiters, &waiter->token_link);
    lum_wait_queue_unlock(&waiter->token->queue);
}

lum_outcome lum_wait_block(lum_waiter *waiter)
{
    if (waiter->token && !join_token(waiter))
        return LUM_OUTCOME_CANCELLED;
    lum_host *host = lum_host_current();
    lum_flow *flow = host->flow;
    waiter->since = lum_clock_coarse();
    flow->waiter = waiter;
    if (host->fiber)
        park(host, waiter);
    else
        block_thread(host, waiter);
    flow->waiter = NULL;

    const lum_outcome outcome = atomic_load(&waiter->outcome);
    if (waiter->token && outcome != LUM_OUTCOME_CANCELLED)
        leave_token(waiter);
    return outcome;
}

lum_status lum_wait_failure(const lum_subject *subject, lum_outcome outcome)
{
    const bool cancelled = outcome == LUM_OUTCOME_CANCELLED;
    return lum_fail(cancelled ? LUM_ERROR_CANCELLED : LUM_ERROR_TIMEOUT, "%s while waiting for %s",
                    cancelled ? "cancelled" : "timed out", lum_subject_label(subject).text);
}

lum_status lum_wait_enqueued(lum_wait_queue *queue, lum_waiter *waiter)
{
    const lum_outcome outcome = lum_wait_block(waiter);
    if (outcome == LUM_OUTCOME_GRANTED)
        return LUM_OK;
    const lum_status status = lum_wait_failure(waiter->subject, outcome);
    lum_wait_queue_lock(queue);
    lum_list_remove(&queue->waiters, &waiter->link);
    lum_wait_queue_unlock(queue);
    return status;
}

lum_status lum_wait(lum_wait_queue *queue, lum_waiter *waiter)
{
    if (waiter->deadline)
        lum_list_append(&queue->waiters, &waiter->link);
    lum_wait_queue_unlock(queue);
    return waiter->deadline ? lum_wait_enqueued(queue, waiter)
                            : lum_wait_failure(waiter->subject, LUM_OUTCOME_TIMED_OUT);
}
