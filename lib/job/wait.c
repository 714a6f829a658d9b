/* Parks a fiber or blocks a thread, and wakes it again. */
#include "job/wait.h"

#include "base/clock.h"
#include "base/futex.h"
#include "job/chaos.h"
#include "job/coroutine_set.h"
#include "job/quiescence.h"
#include "job/submit.h"
#include "job/work_stealing.h"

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

static LUM_COLD void report_guard(const lum_job_state *job_state, const lum_subject *subject)
{
    LUM_LOG_ERROR("job", "%s waits for %s inside no-park guard \"%s\"; move the wait out of the guard",
                  lum_job_state_label(job_state).text, lum_subject_label(subject).text, job_state->guard);
}

LUM_NOINLINE lum_thread_state *lum_wait_announce_with_care(lum_thread_state *thread, const lum_subject *subject)
{
    if (thread->job_stack->top->guard_depth)
        report_guard(thread->job_stack->top, subject);
    return thread->fiber && thread->runner->chaos && !thread->fiber->coroutine_set ? lum_wait_yield(thread) : thread;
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
static uint8_t resumption_level(const lum_job_state *job_state)
{
    const unsigned leisurely = job_state->levels & ~(unsigned)LUM_PRIORITY_LEVELS_BRIEF;
    return (uint8_t)(31 - __builtin_clz(leisurely ? leisurely : job_state->levels));
}

/* Goes to `successor`, or if that is NULL to a spare fiber. Returns the thread that the fiber comes back on. */
static LUM_INLINE lum_thread_state *step_aside(lum_thread_state *thread, const lum_subject *subject,
                                               lum_fiber_context *successor, lum_switch_reason reason)
{
    lum_fiber_context *self = thread->fiber;
    const lum_job_state *job_state = self->job_stack.top;
    self->node.scheduler = self->scheduler;
    self->node.job =
        (lum_job){ .data = self, .counter = job_state->job->counter, .level = resumption_level(job_state) };
    self->forced_migrations = 0;
    if (LUM_UNLIKELY(self->job_stack.trace.job))
        lum_trace_park(&self->job_stack.trace, lum_wait_noun(subject->kind), subject->name);
    self->fiber_state.parks++;
    lum_statistic_add(&thread->runner->parks, 1);
    thread = lum_fiber_switch(
        thread, successor || self->coroutine_set ? successor : lum_runner_take_spare(thread->runner), reason);
    lum_statistic_add(&thread->runner->resumptions, 1);
    lum_trace_resume(&self->job_stack.trace);
    return thread;
}

static void resume(const lum_thread_state *thread, lum_fiber_context *fiber)
{
    if (fiber->coroutine_set)
        lum_coroutine_set_make_ready(fiber);
    else
        lum_submit_node(thread, &fiber->node);
}

void lum_wait_commit(lum_thread_state *thread, lum_fiber_context *fiber)
{
    lum_chaos_delay(thread->runner);
    if (!mark_parked(fiber->job_stack.waiter))
        resume(thread, fiber);
}

void lum_wait_requeue(lum_thread_state *thread, lum_fiber_context *fiber)
{
    if (fiber->coroutine_set)
        lum_coroutine_set_make_ready(fiber);
    else
        lum_submit_node_last(thread->runner, &fiber->node);
}

lum_thread_state *lum_wait_yield(lum_thread_state *thread)
{
    static const lum_subject turn = { .kind = LUM_WAIT_YIELD };
    return step_aside(thread, &turn, NULL, LUM_SWITCH_YIELD);
}

static void wake_thread(const lum_thread_state *thread, lum_waiter *waiter)
{
    lum_runner *runner = waiter->runner;
    lum_scheduler *foreign = runner && !lum_scheduler_runner(runner->scheduler, thread) ? runner->scheduler : NULL;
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

static LUM_NOINLINE void wake_anyone(const lum_thread_state *thread, lum_waiter *waiter)
{
    lum_chaos_delay(thread->runner);
    if (waiter->fiber)
        lum_trace_wake(&waiter->fiber->job_stack.trace);
    uint32_t phase = atomic_load(&waiter->phase);
    if (phase == LUM_PHASE_ARRIVING && atomic_compare_exchange_strong(&waiter->phase, &phase, LUM_PHASE_WOKEN))
        return;
    if (waiter->fiber)
        resume(thread, waiter->fiber);
    else
        wake_thread(thread, waiter);
}

/* The usual waiter is an unnamed normal job that has left its stack, and goes straight into the waker's deque. */
static LUM_INLINE void wake(const lum_thread_state *thread, lum_waiter *waiter)
{
    lum_runner *runner = thread->runner;
    const lum_fiber_context *fiber = waiter->fiber;
    if (LUM_UNLIKELY(!runner || !fiber || atomic_load(&waiter->phase) != LUM_PHASE_PARKED || runner->chaos ||
                     fiber->scheduler != runner->scheduler || fiber->coroutine_set || fiber->job_stack.trace.job ||
                     fiber->node.job.level != LUM_PRIORITY_LEVEL_NORMAL ||
                     !lum_deque_has_room(&runner->deques[LUM_PRIORITY_LEVEL_NORMAL]))) {
        wake_anyone(thread, waiter);
        return;
    }
    *lum_deque_next_slot(&runner->deques[LUM_PRIORITY_LEVEL_NORMAL]) = fiber->node.job;
    lum_deque_publish(&runner->deques[LUM_PRIORITY_LEVEL_NORMAL]);
    lum_idle_notify(&runner->scheduler->idle, LUM_PRIORITY_LEVEL_NORMAL);
}

void lum_waiter_wake(lum_waiter *waiter)
{
    wake(lum_thread_state_current(), waiter);
}

/* The fiber that the thread would resume next, if resuming one is what it would do. */
static LUM_INLINE lum_fiber_context *take_successor(lum_runner *runner, lum_time now)
{
    const lum_job *next = lum_search_shortcut(runner, now);
    lum_job job;
    return next && lum_job_is_resumption(next) && lum_search_take_shortcut(runner, &job) ? job.data : NULL;
}

static LUM_INLINE void park(lum_thread_state *thread, lum_waiter *waiter, lum_switch_reason reason)
{
    lum_fiber_context *successor = thread->fiber->coroutine_set ? NULL : take_successor(thread->runner, waiter->since);
    step_aside(thread, waiter->subject, successor, reason);
}

static void park_with_deadline(lum_thread_state *thread, lum_waiter *waiter)
{
    lum_scheduler *scheduler = thread->fiber->scheduler;
    lum_timers_add(scheduler, waiter);
    park(thread, waiter, LUM_SWITCH_PARK);
    if (atomic_load(&waiter->outcome) != LUM_OUTCOME_TIMED_OUT)
        lum_timers_remove(&scheduler->timers, waiter);
}

static void run_jobs_while_waiting(lum_thread_state *thread, lum_waiter *waiter, unsigned levels)
{
    lum_runner *runner = thread->runner;
    runner->own_wait = waiter;
    runner->levels = levels;
    lum_fiber_switch(thread, lum_runner_take_spare(runner), LUM_SWITCH_NONE);
    runner->own_wait = NULL;
    lum_quiescence_check(runner->scheduler);
}

/* A job could outlast a deadline, so a timed wait runs jobs only when nobody else will. It can still be the watcher. */
static void assist(lum_thread_state *thread, lum_waiter *waiter)
{
    lum_runner *runner = thread->runner;
    waiter->runner = runner;
    if (!mark_parked(waiter))
        return;
    const bool abstains = waiter->deadline != LUM_FOREVER && runner->scheduler->worker_count;
    run_jobs_while_waiting(thread, waiter, abstains ? 0 : runner->scheduler->idle.helper_levels);
}

void lum_wait_behind_job(lum_thread_state *thread, lum_waiter *waiter, const lum_job *job)
{
    lum_runner *runner = thread->runner;
    lum_fiber_context *fiber = runner->spares[runner->spare_count - 1];
    fiber->node.job = *job;
    fiber->assigned = true;
    waiter->runner = runner;
    waiter->since = lum_clock_coarse();
    atomic_init(&waiter->phase, LUM_PHASE_PARKED);
    thread->own_job_stack.waiter = waiter;
    run_jobs_while_waiting(thread, waiter, runner->scheduler->idle.helper_levels);
    thread->own_job_stack.waiter = NULL;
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
static void assist_as_guest(lum_thread_state *thread, lum_waiter *waiter)
{
    lum_runner *own = thread->runner;
    thread->runner = NULL;
    while (!lum_waiter_is_over(waiter)) {
        if (lum_runner_attach(thread, waiter->scheduler, LUM_ROLE_EXTERNAL) == LUM_OK) {
            assist(thread, waiter);
            lum_runner_detach(thread);
        } else {
            lum_futex_wait(&waiter->phase, LUM_PHASE_ARRIVING, lum_deadline_after(LUM_MILLISECONDS(1)));
        }
    }
    thread->runner = own;
}

static void block_thread(lum_thread_state *thread, lum_waiter *waiter)
{
    lum_scheduler *other = waiter->scheduler;
    const bool foreign = other && !lum_scheduler_runner(other, thread) && lum_scheduler_retain_if_alive(other);
    if (foreign && !other->worker_count)
        assist_as_guest(thread, waiter);
    else if (thread->runner)
        assist(thread, waiter);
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
    lum_thread_state *thread = lum_thread_state_current();
    lum_job_stack *job_stack = thread->job_stack;
    waiter->since = lum_clock_coarse();
    job_stack->waiter = waiter;
    if (!thread->fiber)
        block_thread(thread, waiter);
    else if (waiter->deadline == LUM_FOREVER)
        park(thread, waiter, LUM_SWITCH_PARK);
    else
        park_with_deadline(thread, waiter);
    job_stack->waiter = NULL;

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
    lum_fiber_context *self = waiter->fiber;
    lum_runner *runner = self->thread->runner;
    const lum_waiter **recent = &runner->recent_waiters[atomic_load(&runner->parks) % LUM_WAITER_LOOK_AHEAD];
    waiter->ahead = *recent;
    *recent = waiter;
    lum_list_append(&queue->waiters, &waiter->link);

    waiter->locked = queue;
    waiter->since = lum_clock_coarse();
    self->job_stack.waiter = waiter;
    park(self->thread, waiter, LUM_SWITCH_UNLOCK);
    self->job_stack.waiter = NULL;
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

lum_status lum_wait_simply(lum_wait_queue *queue, const lum_thread_state *thread, const lum_subject *subject,
                           lum_time timeout, void *detail)
{
    lum_waiter waiter;
    lum_waiter_init(&waiter, thread, subject, timeout);
    waiter.detail = detail;
    return wait_in(queue, &waiter);
}
