/* Parks a fiber or blocks a thread, and wakes it again. */
#include "job/wait.h"

#include "base/clock.h"
#include "base/futex.h"
#include "job/chaos.h"
#include "job/coroutine_set.h"
#include "job/quiescence.h"
#include "job/search.h"
#include "job/submit.h"

#include <lumina/log.h>

#include <stdio.h>

/* In steps of lum_back_off. */
enum {
    SHORTEST_BACK_OFF = 8,
    LONGEST_BACK_OFF = 32
};

const char *lum_wait_noun(lum_wait_kind kind)
{
    static const char *const nouns[] = {
        [LUM_WAIT_COUNTER] = "a counter",    [LUM_WAIT_FUTURE] = "future",        [LUM_WAIT_LOOP] = "parallel loop",
        [LUM_WAIT_GRAPH] = "graph",          [LUM_WAIT_ALL] = "all jobs",         [LUM_WAIT_MUTEX] = "mutex",
        [LUM_WAIT_RWLOCK] = "rwlock",        [LUM_WAIT_SERIAL] = "serial queue",  [LUM_WAIT_FILE] = "file",
        [LUM_WAIT_CONDITION] = "condition",  [LUM_WAIT_SEMAPHORE] = "semaphore",  [LUM_WAIT_EVENT] = "event",
        [LUM_WAIT_QUEUE] = "queue",          [LUM_WAIT_SLEEP] = "a sleep to end", [LUM_WAIT_YIELD] = "its turn",
        [LUM_WAIT_FRAME] = "the next frame", [LUM_WAIT_TICKS] = "a later tick",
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

LUM_NOINLINE lum_host *lum_wait_announce_with_care(lum_host *host, const lum_subject *subject)
{
    if (host->flow->identity->guard_depth)
        report_guard(host->flow->identity, subject);
    return host->fiber && host->runner->chaos && !host->fiber->coroutine_set ? lum_wait_yield(host) : host;
}

/* Standing back for a while lets the holder do several operations before the queue's cache lines move. */
void lum_wait_queue_contend(lum_wait_queue *queue)
{
    unsigned steps = 0;
    do {
        for (unsigned left = steps < LONGEST_BACK_OFF * 2 ? LUM_MIN(steps + SHORTEST_BACK_OFF, LONGEST_BACK_OFF) : 1;
             left; left--)
            lum_back_off(&steps);
    } while (!lum_spinlock_try(&queue->lock));
}

/* Each waiter is on another stack, so following a long list is a chain of cache misses. A fiber therefore notes in
 * `ahead` the waiter that parked on its thread a few turns earlier, which may be gone and is only ever prefetched. This
 * walks backwards along those hints, and leaves in their place true ones that lead forwards, for lum_waiters_wake. */
void lum_wait_queue_grant_all(lum_wait_queue *queue, lum_list *granted)
{
    const lum_waiter *later[LUM_WAITER_LOOK_AHEAD] = { 0 };
    lum_link *const last_before = granted->last;
    lum_link *following = NULL;
    size_t turn = 0;
    for (lum_link *link = queue->waiters.last, *previous; link; link = previous) {
        lum_waiter *waiter = lum_waiter_of(link);
        previous = link->previous;
        if (waiter->ahead)
            lum_waiter_prefetch(waiter->ahead);
        if (!lum_waiter_claim(waiter, LUM_OUTCOME_GRANTED))
            continue;
        waiter->ahead = later[turn % LUM_WAITER_LOOK_AHEAD];
        later[turn++ % LUM_WAITER_LOOK_AHEAD] = waiter;

        lum_list_remove(&queue->waiters, link);
        *link = (lum_link){ .next = following, .previous = last_before };
        *(following ? &following->previous : &granted->last) = link;
        following = link;
    }
    if (following)
        *(last_before ? &last_before->next : &granted->first) = following;
}

static bool mark_parked(lum_waiter *waiter)
{
    return atomic_compare_exchange_strong(&waiter->phase, &(uint32_t){ LUM_PHASE_ARRIVING }, LUM_PHASE_PARKED);
}

/* A fiber carries every job on its stack, so it may go only where the least urgent of them could. */
static uint8_t resumption_lane(const lum_identity *identity)
{
    const unsigned leisurely = identity->lanes & ~(unsigned)LUM_LANES_BRIEF;
    return (uint8_t)(31 - __builtin_clz(leisurely ? leisurely : identity->lanes));
}

/* Goes to `successor`, or if that is NULL to a spare fiber. Returns the thread that the fiber comes back on. */
static LUM_INLINE lum_host *step_aside(lum_host *host, const lum_subject *subject, lum_context *successor,
                                       lum_parting parting)
{
    lum_context *self = host->fiber;
    const lum_identity *identity = self->flow.identity;
    self->node.scheduler = self->scheduler;
    self->node.job = (lum_job){ .data = self, .counter = identity->job->counter, .lane = resumption_lane(identity) };
    self->evasions = 0;
    if (LUM_UNLIKELY(self->flow.trace.job))
        lum_trace_park(&self->flow.trace, lum_wait_noun(subject->kind), subject->name);
    self->fiber_state.parks++;
    lum_statistic_add(&host->runner->parks, 1);
    host = lum_context_switch(host, successor || self->coroutine_set ? successor : lum_runner_take_spare(host->runner),
                              parting);
    lum_statistic_add(&host->runner->resumptions, 1);
    lum_trace_resume(&self->flow.trace);
    return host;
}

static void resume(const lum_host *host, lum_context *fiber)
{
    if (fiber->coroutine_set)
        lum_coroutine_set_make_ready(fiber);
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
    if (fiber->coroutine_set)
        lum_coroutine_set_make_ready(fiber);
    else
        lum_submit_node_last(host->runner, &fiber->node);
}

lum_host *lum_wait_yield(lum_host *host)
{
    static const lum_subject turn = { .kind = LUM_WAIT_YIELD };
    return step_aside(host, &turn, NULL, LUM_PARTING_YIELD);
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

static LUM_NOINLINE void wake_anyone(const lum_host *host, lum_waiter *waiter)
{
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

/* The usual waiter is an unnamed normal job that has left its stack, and goes straight into the waker's deque. */
static LUM_INLINE void wake(const lum_host *host, lum_waiter *waiter)
{
    lum_runner *runner = host->runner;
    const lum_context *fiber = waiter->fiber;
    if (LUM_UNLIKELY(!runner || !fiber || atomic_load(&waiter->phase) != LUM_PHASE_PARKED || runner->chaos ||
                     fiber->scheduler != runner->scheduler || fiber->coroutine_set || fiber->flow.trace.job ||
                     fiber->node.job.lane != LUM_LANE_NORMAL ||
                     !lum_deque_has_room(&runner->deques[LUM_LANE_NORMAL]))) {
        wake_anyone(host, waiter);
        return;
    }
    *lum_deque_next_slot(&runner->deques[LUM_LANE_NORMAL]) = fiber->node.job;
    lum_deque_publish(&runner->deques[LUM_LANE_NORMAL]);
    lum_idle_notify(&runner->scheduler->idle, LUM_LANE_NORMAL);
}

void lum_waiter_wake(lum_waiter *waiter)
{
    wake(lum_host_current(), waiter);
}

/* The fiber that the thread would resume next, if resuming one is what it would do. */
static LUM_INLINE lum_context *take_successor(lum_runner *runner, lum_time now)
{
    const lum_job *next = lum_search_shortcut(runner, now);
    lum_job job;
    return next && lum_job_is_resumption(next) && lum_search_take_shortcut(runner, &job) ? job.data : NULL;
}

static LUM_INLINE void park(lum_host *host, lum_waiter *waiter, lum_parting parting)
{
    lum_context *successor = host->fiber->coroutine_set ? NULL : take_successor(host->runner, waiter->since);
    step_aside(host, waiter->subject, successor, parting);
}

static void park_with_deadline(lum_host *host, lum_waiter *waiter)
{
    lum_scheduler *scheduler = host->fiber->scheduler;
    lum_timers_add(scheduler, waiter);
    park(host, waiter, LUM_PARTING_PARK);
    if (atomic_load(&waiter->outcome) != LUM_OUTCOME_TIMED_OUT)
        lum_timers_remove(&scheduler->timers, waiter);
}

static void run_errand(lum_host *host, lum_waiter *waiter, unsigned lanes)
{
    lum_runner *runner = host->runner;
    runner->errand = waiter;
    runner->lanes = lanes;
    lum_context_switch(host, lum_runner_take_spare(runner), LUM_PARTING_NONE);
    runner->errand = NULL;
    lum_quiescence_check(runner->scheduler);
}

/* A job could outlast a deadline, so a timed wait runs jobs only when nobody else will. It can still be the watcher. */
static void assist(lum_host *host, lum_waiter *waiter)
{
    lum_runner *runner = host->runner;
    waiter->runner = runner;
    if (!mark_parked(waiter))
        return;
    const bool abstains = waiter->deadline != LUM_FOREVER && runner->scheduler->worker_count;
    run_errand(host, waiter, abstains ? 0 : runner->scheduler->idle.helper_lanes);
}

void lum_wait_behind_job(lum_host *host, lum_waiter *waiter, const lum_job *job)
{
    lum_runner *runner = host->runner;
    lum_context *fiber = runner->spares[runner->spare_count - 1];
    fiber->node.job = *job;
    fiber->assigned = true;
    waiter->runner = runner;
    waiter->since = lum_clock_coarse();
    atomic_init(&waiter->phase, LUM_PHASE_PARKED);
    host->own_flow.waiter = waiter;
    run_errand(host, waiter, runner->scheduler->idle.helper_lanes);
    host->own_flow.waiter = NULL;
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
    if (!host->fiber)
        block_thread(host, waiter);
    else if (waiter->deadline == LUM_FOREVER)
        park(host, waiter, LUM_PARTING_PARK);
    else
        park_with_deadline(host, waiter);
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

/* The usual wait, which only the object can end. It keeps the lock until it has left its stack, so no waker can race
 * with it. After a switch every return is mispredicted, so it is no call deeper than it must be. */
static LUM_INLINE void park_until_granted(lum_wait_queue *queue, lum_waiter *waiter)
{
    lum_context *self = waiter->fiber;
    lum_runner *runner = self->host->runner;
    const lum_waiter **recent = &runner->recent_waiters[atomic_load(&runner->parks) % LUM_WAITER_LOOK_AHEAD];
    waiter->ahead = *recent;
    *recent = waiter;
    lum_list_append(&queue->waiters, &waiter->link);

    waiter->locked = queue;
    waiter->since = lum_clock_coarse();
    self->flow.waiter = waiter;
    park(self->host, waiter, LUM_PARTING_UNLOCK);
    self->flow.waiter = NULL;
}

static LUM_INLINE lum_status wait_in(lum_wait_queue *queue, lum_waiter *waiter)
{
    if (LUM_LIKELY(waiter->fiber && waiter->deadline == LUM_FOREVER && !waiter->token)) {
        park_until_granted(queue, waiter);
        return LUM_OK;
    }
    if (waiter->deadline)
        lum_list_append(&queue->waiters, &waiter->link);
    lum_wait_queue_unlock(queue);
    return waiter->deadline ? lum_wait_enqueued(queue, waiter)
                            : lum_wait_failure(waiter->subject, LUM_OUTCOME_TIMED_OUT);
}

lum_status lum_wait(lum_wait_queue *queue, lum_waiter *waiter)
{
    return wait_in(queue, waiter);
}

lum_status lum_wait_simply(lum_wait_queue *queue, const lum_host *host, const lum_subject *subject, lum_time timeout,
                           void *detail)
{
    lum_waiter waiter;
    lum_waiter_init(&waiter, host, subject, timeout);
    waiter.detail = detail;
    return wait_in(queue, &waiter);
}
