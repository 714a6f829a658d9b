/* The loop that runs jobs.
 *
 * Every fiber runs this same loop, and calls jobs straight from it, so a job that never waits costs no switch. When a
 * job parks, its fiber parks with it, loop and all, and the thread goes on in a spare fiber's loop. When a loop picks
 * up a parked fiber it switches to it and becomes a spare itself. So after any job or switch the loop may find itself
 * on another thread, and it keeps nothing but `self`. */
#include "job/run_loop.h"

#include "job/chaos.h"
#include "job/coroutine_set.h"
#include "job/counter.h"
#include "job/fences.h"
#include "job/serial_queue.h"
#include "job/submit.h"
#include "job/work_stealing.h"

#include <lumina/log.h>

#include <poll.h>

enum {
    PAGES_AT_ONCE = 16
};

/* Finished jobs of one counter, which has not been told yet. A run of jobs then costs the counter's cache line one
 * visit. Nobody can see the difference, because the debt is kept only while another job of that counter is to come. */
typedef struct pending_decrement {
    lum_counter_impl *counter;
    uint64_t count;
} pending_decrement;

/* The last job of a run counts as finished only now: once wait-for-all returns, nothing may touch a counter. */
static LUM_INLINE void settle(const lum_fiber_context *self, pending_decrement *owed)
{
    if (!owed->count)
        return;
    if (owed->counter) {
        lum_prefetch_to_write(owed->counter);
        lum_counter_impl_subtract(owed->counter, owed->count);
    }
    lum_statistic_add(&self->thread->runner->finished, 1);
    owed->count = 0;
}

static LUM_INLINE void carry_over(const lum_fiber_context *self, const pending_decrement *owed)
{
    if (owed->count)
        lum_statistic_add(&self->thread->runner->finished, 1);
}

/* The caller's error message is the whole story by now. Being cancelled is what was asked for, and not news. */
static LUM_COLD void deliver_failure(const lum_job *job, const lum_scheduler *scheduler, lum_status status)
{
    if (job->counter && lum_counter_impl_fail(job->counter, scheduler, status))
        return;
    if (status != LUM_ERROR_CANCELLED)
        LUM_LOG_ERROR("job", "%s", lum_error_message());
}

static LUM_COLD void explain_failure(const lum_job *job, uint32_t serial, lum_status status)
{
    const char *message = lum_error_since(serial, status);
    if (job->name)
        lum_fail(status, "%s: %s", lum_job_label(job).text, message);
    else if (message == lum_error_message())
        lum_fail_plain(status, message);
    else
        lum_fail(status, "a job failed: %s", message);
}

static LUM_COLD void refuse(const lum_fiber_context *self, const lum_job *job, lum_status status)
{
    lum_fail(status, "%s did not start: %s", lum_job_label(job).text, lum_error_message());
    if (!lum_serial_take_refusal(job, status))
        deliver_failure(job, self->scheduler, status);
}

static LUM_COLD bool may_start(const lum_fiber_context *self, const lum_job *job)
{
    if (job->refusal)
        refuse(self, job, lum_job_result_deliver((lum_job_result){ job->refusal, job->ticket }));
    else if (atomic_load(&job->cancel->cancelled))
        refuse(self, job, lum_fail_plain(LUM_ERROR_CANCELLED, "it was cancelled"));
    else
        return true;
    return false;
}

static LUM_NOINLINE lum_status run_in_trace(lum_job_stack *job_stack, const lum_job *job)
{
    lum_trace_job traced;
    lum_trace_job_begin(&job_stack->trace, &traced, job->name);
    const lum_status status = job->run(job->data);
    lum_trace_job_end(&job_stack->trace, &traced);
    return status;
}

/* `serial` is that of the caller's fiber state. The failure is delivered before the job's destructors can overwrite it.
 */
static LUM_INLINE void call(lum_job_state *job_state, lum_job_stack *job_stack, const lum_scheduler *scheduler,
                            uint32_t serial)
{
    const lum_job *job = job_state->job;
    const lum_status status = LUM_UNLIKELY(job->name) ? run_in_trace(job_stack, job) : job->run(job->data);
    if (LUM_UNLIKELY(status != LUM_OK)) {
        explain_failure(job, serial, status);
        deliver_failure(job, scheduler, status);
    }
    lum_job_state_end(job_state, job_stack);
}

/* Returns what the job's end takes off its counter. */
static LUM_INLINE uint32_t run(lum_fiber_context *self, const lum_job *job)
{
    if (LUM_UNLIKELY(job->refusal || job->cancel) && !may_start(self, job))
        return lum_job_weight(job);
    lum_job_state job_state;
    lum_job_state_begin(&job_state, &self->job_stack, job);
    call(&job_state, &self->job_stack, self->scheduler, self->fiber_state.error.serial);
    return job_state.weight;
}

static void run_apart(lum_job_stack *job_stack, const lum_job *job, const char *guard)
{
    lum_job_state job_state;
    lum_job_state_begin(&job_state, job_stack, job);
    job_state.guard = guard;
    job_state.guard_depth = guard != NULL;
    call(&job_state, job_stack, NULL, lum_error_serial());
}

/* A thread without a runner has no cache, and uses `own`. The job cannot leave such a thread. */
static lum_exception_cache *exception_cache(lum_exception_cache *own)
{
    lum_runner *runner = lum_thread_state_current()->runner;
    return runner ? &runner->exceptions : own;
}

static LUM_COLD void run_apart_during_exception(lum_job_stack *job_stack, const lum_job *job, const char *guard)
{
    lum_exception_cache own = { 0 };
    lum_saved_exceptions saved;
    lum_exceptions_save(exception_cache(&own), &saved);
    run_apart(job_stack, job, guard);
    lum_exceptions_restore(exception_cache(&own), &saved);
}

static LUM_NOINLINE bool caller_has_exception(void)
{
    lum_runner *runner = lum_thread_state_current()->runner;
    lum_exception_cache own;
    own.version = 0;
    return runner ? lum_exceptions_active(&runner->exceptions) : lum_exceptions_search(&own);
}

void lum_loop_run_apart(lum_job_stack *job_stack, const lum_job *job, const char *guard)
{
    if (caller_has_exception())
        run_apart_during_exception(job_stack, job, guard);
    else
        run_apart(job_stack, job, guard);
}

static LUM_NOINLINE void run_coroutine(lum_fiber_context *self, const lum_job *job)
{
    lum_job_state job_state;
    lum_job_state_begin(&job_state, &self->job_stack, job);
    job_state.on_main = true;
    call(&job_state, &self->job_stack, self->scheduler, self->fiber_state.error.serial);
    if (job->counter)
        lum_counter_impl_subtract(job->counter, 1);
    lum_coroutine_set_retire(self);
}

/* The newest job of `counter` that this stack may take on. Anything else could wait for a job buried beneath it. */
static LUM_INLINE lum_deque *inline_source(lum_fiber_context *self, const lum_counter_impl *counter,
                                           lum_priority_level likeliest)
{
    lum_runner *runner = self->thread->runner;
    lum_priority_level level = likeliest;
    const lum_job *job = lum_deque_peek(&runner->deques[level]);
    for (lum_priority_level other = 0; LUM_UNLIKELY(!job || job->counter != counter); other++) {
        if (other == LUM_PRIORITY_LEVEL_COUNT)
            return NULL;
        level = other;
        job = (runner->levels | self->job_stack.top->levels) & 1u << level ? lum_deque_peek(&runner->deques[level])
                                                                           : NULL;
    }
    if (lum_job_is_resumption(job) ||
        lum_fiber_stack_left(self) < lum_stacks_promise(&self->scheduler->stacks, job->stack_class) + 1024)
        return NULL;
    return &runner->deques[level];
}

/* A waiter with a C++ exception runs nothing, since the jobs would take that for their own. */
lum_thread_state *lum_loop_run_inline(lum_fiber_context *self, lum_counter_impl *counter)
{
    lum_runner *runner = self->thread->runner;
    if (LUM_UNLIKELY(self->coroutine_set || lum_exceptions_active(&runner->exceptions) || lum_chaos_one_in(runner, 2)))
        return self->thread;
    pending_decrement owed = { .counter = counter };
    const lum_priority_level own_level = self->job_stack.top->job->level;
    while (atomic_load(&counter->state) / LUM_COUNTER_ONE > owed.count) {
        lum_deque *deque = inline_source(self, counter, own_level);
        lum_job job;
        if (!deque || !lum_deque_pop(deque, &job))
            break;
        carry_over(self, &owed);
        owed.count += run(self, &job);
    }
    settle(self, &owed);
    return self->thread;
}

/* Settles before it chooses, unless the run goes on: paying may end the wait that this thread is assisting for. */
static LUM_INLINE bool next_job(lum_fiber_context *self, pending_decrement *owed, lum_job *job)
{
    lum_runner *runner = self->thread->runner;
    if (owed->count) {
        const lum_job *next = lum_deque_peek(&runner->deques[job->level]);
        if (!next || next->counter != owed->counter)
            settle(self, owed);
    } else if (LUM_UNLIKELY(self->assigned)) {
        self->assigned = false;
        *job = self->node.job;
        return true;
    }
    const lum_job *newest = lum_search_shortcut(runner, 0);
    const lum_counter_impl *awaited = lum_search_awaited(runner);
    if (LUM_LIKELY(newest && (!awaited || newest->counter == awaited) && lum_search_take_shortcut(runner, job)))
        return true;
    const bool leaving = lum_search_must_leave(runner);
    if (!leaving && lum_search_nearby(runner, job))
        return true;
    settle(self, owed);
    return !leaving && lum_search_until_found(runner, job);
}

/* Returns false after lum_fail. */
static LUM_COLD bool hand_to_larger_fiber(lum_fiber_context *self, const lum_job *job)
{
    lum_fiber_context *larger = lum_stacks_take(&self->scheduler->stacks, job->stack_class);
    if (!larger)
        return false;
    larger->node.job = *job;
    larger->assigned = true;
    lum_fiber_switch(self->thread, larger, LUM_SWITCH_RELEASE);
    return true;
}

/* Each parked fiber is on a page of its own. A miss in the TLB stalls even a prefetch, but misses in a row overlap. */
static LUM_NOINLINE void prefetch_pages(const lum_deque *deque)
{
    for (uint32_t depth = 2; depth < 2 + PAGES_AT_ONCE; depth++) {
        const lum_job *job = lum_deque_peek_below(deque, depth);
        if (job && lum_job_is_resumption(job))
            lum_prefetch_to_write(job->data);
    }
}

/* Returns when this fiber has been taken up again as a spare. Where many fibers park or wake in a row they have long
 * left the cache, so it fetches the one after the next. */
static LUM_INLINE void give_way_to(lum_fiber_context *self, const lum_job *resumption)
{
    const lum_deque *deque = &self->thread->runner->deques[resumption->level];
    const lum_job *later = lum_deque_peek_below(deque, 1);
    if (later && lum_job_is_resumption(later)) {
        if (self->thread->runner->picks % PAGES_AT_ONCE == 0)
            prefetch_pages(deque);
        lum_fiber_prefetch(later->data);
    }
    const lum_runner *runner = lum_fiber_switch(self->thread, resumption->data, LUM_SWITCH_RELEASE)->runner;
    if (runner->spare_count > 1)
        lum_fiber_prefetch(runner->spares[runner->spare_count - 2]);
}

/* Back-pressure: jobs that wait for the disk will give their fibers back, so a job that finds none goes to the back of
 * the queue, and the thread waits a moment for a completion. Returns false after lum_fail. */
static LUM_COLD bool put_off(lum_fiber_context *self, const lum_job *job)
{
    lum_runner *runner = self->thread->runner;
    lum_poller *poller = atomic_load(&self->scheduler->poller);
    const bool loading = poller && poller->is_loading && poller->is_loading(poller);
    const bool hopeful =
        loading || (!runner->spare_count && lum_runner_refill_spares(runner)); /* they may just have ended */
    lum_job_node *node = hopeful ? lum_node_take(self->scheduler, runner) : NULL;
    if (!node)
        return false;
    node->job = *job;
    lum_submit_node_last(runner, node);
    if (loading && !lum_deque_peek(&runner->deques[job->level]))
        ppoll(&(struct pollfd){ .fd = poller->descriptor, .events = POLLIN }, 1, &(struct timespec){ 0, 50000 }, NULL);
    return true;
}

_Noreturn void lum_loop(lum_fiber_context *self)
{
    pending_decrement owed = { 0 };
    lum_job job = { 0 };
    for (;;) {
        if (!next_job(self, &owed, &job)) {
            lum_fiber_switch(self->thread, NULL, LUM_SWITCH_RELEASE);
            continue;
        }
        const bool outgrown = job.stack_class > self->stack_class;
        if (job.counter != owed.counter || lum_job_is_resumption(&job))
            settle(self, &owed);

        if (lum_job_is_resumption(&job)) {
            give_way_to(self, &job);
        } else if (LUM_UNLIKELY(self->coroutine_set)) {
            run_coroutine(self, &job);
            lum_fiber_switch(self->thread, NULL, LUM_SWITCH_RELEASE);
        } else if (LUM_LIKELY(!outgrown && lum_runner_ensure_spare(self->thread->runner))) {
            /* A job starts only with a spare fiber at hand, so its waits cannot fail. */
            carry_over(self, &owed);
            owed.counter = job.counter;
            owed.count += run(self, &job);
        } else {
            settle(self, &owed);
            if ((outgrown && hand_to_larger_fiber(self, &job)) || put_off(self, &job))
                continue;
            refuse(self, &job, lum_error_status());
            owed = (pending_decrement){ job.counter, lum_job_weight(&job) };
        }
    }
}
