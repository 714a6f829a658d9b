/* Submits jobs. A runner pushes onto its own deque; any other thread uses the global queue. */
#include "job/submit.h"

#include "base/sized_struct.h"
#include "job/chaos.h"
#include "job/counter.h"
#include "job/fences.h"
#include "job/quiescence.h"

enum {
    FIRST_CAPACITY = 256,
    CHAOS_FIRST_CAPACITY = 4
};

lum_status lum_submit_make_room(lum_runner *runner, lum_priority_level level)
{
    return lum_deque_grow(&runner->deques[level], runner->chaos ? CHAOS_FIRST_CAPACITY : FIRST_CAPACITY);
}

static LUM_INLINE bool ensure_room(lum_runner *runner, lum_priority_level level)
{
    return LUM_LIKELY(lum_deque_has_room(&runner->deques[level])) || lum_submit_make_room(runner, level) == LUM_OK;
}

/* Follows each push. A high-priority job must be in sight before the hint is read. */
static LUM_INLINE void wake_more_searchers(lum_runner *runner, lum_priority_level level)
{
    lum_scheduler *scheduler = runner->scheduler;
    if (LUM_UNLIKELY(level == LUM_PRIORITY_LEVEL_HIGH) && !atomic_load(&scheduler->high_hint))
        atomic_store(&scheduler->high_hint, true);
    lum_chaos_delay(runner);
    lum_idle_notify(&scheduler->idle, level);
}

/* Publishes the job that has been written to the deque's next slot. */
static LUM_INLINE void publish(lum_runner *runner, lum_priority_level level)
{
    lum_deque_publish(&runner->deques[level]);
    wake_more_searchers(runner, level);
}

static LUM_INLINE void publish_promised(lum_runner *runner, lum_priority_level level)
{
    lum_deque_publish_promised(&runner->deques[level]);
    if (LUM_UNLIKELY(level == LUM_PRIORITY_LEVEL_HIGH))
        lum_memory_fence();
    wake_more_searchers(runner, level);
}

static void recycle(lum_runner *runner, lum_job_node *node, bool pooled)
{
    if (pooled)
        lum_node_give(runner, node);
}

/* `runner` may be NULL. A resumption's node belongs to its fiber, which may be running as soon as it is queued. */
static void queue_last(lum_scheduler *scheduler, lum_runner *runner, lum_job_node *node)
{
    const lum_priority_level level = node->job.level;
    const bool pooled = !lum_job_is_resumption(&node->job);
    if (lum_global_queue_push(&scheduler->global_queues[level], &node->job))
        recycle(runner, node, pooled);
    else
        lum_global_queue_push_node(&scheduler->global_queues[level], node);
    lum_idle_notify(&scheduler->idle, level);
}

void lum_submit_node_last(lum_runner *runner, lum_job_node *node)
{
    queue_last(runner->scheduler, runner, node);
}

void lum_submit_node(const lum_thread_state *thread, lum_job_node *node)
{
    lum_scheduler *scheduler = node->scheduler;
    lum_runner *runner = lum_scheduler_runner(scheduler, thread);
    const lum_priority_level level = node->job.level;
    if (LUM_UNLIKELY(!runner)) {
        lum_scheduler_retain(scheduler);
        queue_last(scheduler, NULL, node);
        lum_scheduler_release(scheduler);
    } else if (LUM_UNLIKELY(runner->chaos) || !ensure_room(runner, level)) {
        queue_last(scheduler, runner, node);
    } else {
        *lum_deque_next_slot(&runner->deques[level]) = node->job;
        recycle(runner, node, !lum_job_is_resumption(&node->job));
        publish(runner, level);
    }
}

/* Takes back the count of a job that will not be queued. */
static LUM_COLD lum_status withdraw(lum_scheduler *scheduler, lum_status status)
{
    atomic_fetch_add(&scheduler->foreign_withdrawn, 1);
    lum_quiescence_check(scheduler);
    return status;
}

static LUM_COLD lum_status refuse_as_stopped(lum_scheduler *scheduler, const char *name)
{
    return withdraw(scheduler, lum_fail(LUM_ERROR_CLOSED, "cannot submit %s: the scheduler has been stopped",
                                        lum_job_label(&(lum_job){ .name = name }).text));
}

/* A job may always submit, since the scheduler drains until it has finished. Anyone else counts the job first and then
 * looks whether the scheduler is open, while lum_scheduler_stop closes first and then counts. */
static LUM_INLINE bool may_always_submit(const lum_fiber_context *fiber)
{
    return fiber && LUM_LIKELY(!fiber->coroutine_set);
}

static LUM_INLINE bool is_open(const lum_scheduler *scheduler)
{
    return atomic_load(&scheduler->phase) == LUM_SCHEDULER_OPEN;
}

/* Counts the job towards wait-for-all. */
static bool admit(lum_scheduler *scheduler, lum_runner *runner, const lum_fiber_context *fiber)
{
    atomic_fetch_add(runner ? &runner->submitted : &scheduler->foreign_submitted, 1);
    return (runner && may_always_submit(fiber)) || is_open(scheduler);
}

/* The way of a job that is held back, or that comes from a thread without a runner. */
static lum_status submit_indirectly(lum_scheduler *scheduler, const lum_thread_state *thread, const lum_job *job,
                                    lum_counter_impl *after)
{
    lum_runner *runner = lum_scheduler_runner(scheduler, thread);
    if (!admit(scheduler, runner, thread->fiber))
        return refuse_as_stopped(scheduler, job->name);
    if (job->counter)
        lum_counter_impl_add_job(job->counter, scheduler);
    if (!after && lum_global_queue_push(&scheduler->global_queues[job->level], job)) {
        lum_idle_notify(&scheduler->idle, job->level);
        return LUM_OK;
    }

    lum_job_node *node = lum_node_take(scheduler, runner);
    if (!node) {
        if (job->counter)
            lum_counter_impl_subtract(job->counter, 1);
        return withdraw(scheduler, lum_error_status());
    }
    node->job = *job;
    if (!after || !lum_counter_impl_hold_back(after, node))
        lum_submit_node(thread, node);
    return LUM_OK;
}

static LUM_NOINLINE lum_status submit_retained(lum_scheduler *scheduler, const lum_thread_state *thread,
                                               const lum_job *job, lum_counter_impl *after)
{
    const bool foreign = !lum_scheduler_runner(scheduler, thread);
    if (foreign)
        lum_scheduler_retain(scheduler);
    const lum_status status = submit_indirectly(scheduler, thread, job, after);
    if (foreign)
        lum_scheduler_release(scheduler);
    return status;
}

lum_status lum_submit_behind(lum_scheduler *scheduler, const lum_thread_state *thread, const lum_job *job)
{
    return submit_retained(scheduler, thread, job, NULL);
}

static LUM_COLD lum_status break_promise(lum_runner *runner, lum_priority_level level, lum_counter_impl *enlisted,
                                         const char *name)
{
    lum_deque_promise(&runner->deques[level], false);
    if (enlisted)
        lum_counter_impl_subtract(enlisted, 1);
    return refuse_as_stopped(runner->scheduler, name);
}

/* Makes room for a job, promises it and counts it, behind one fence for all three. Writing it to the next slot and
 * publishing it cannot then fail. */
static LUM_INLINE lum_status prepare(lum_runner *runner, const lum_thread_state *thread, lum_priority_level level,
                                     lum_counter_impl *counter, const char *name)
{
    lum_scheduler *scheduler = runner->scheduler;
    if (!ensure_room(runner, level))
        return lum_error_status();
    lum_statistic_add(&runner->submitted, 1);
    lum_deque_promise(&runner->deques[level], true);

    /* A job that is sure to be refused leaves its counter alone. */
    lum_counter_impl *enlisted = LUM_LIKELY(is_open(scheduler)) || may_always_submit(thread->fiber) ? counter : NULL;
    if (enlisted) {
        lum_counter_impl_add_job(enlisted, scheduler);
        lum_memory_fence_after_update();
    } else {
        lum_memory_fence();
    }
    if (LUM_UNLIKELY(!is_open(scheduler)) && !may_always_submit(thread->fiber))
        return break_promise(runner, level, enlisted, name);
    return LUM_OK;
}

lum_status lum_submit(lum_scheduler *scheduler, const lum_thread_state *thread, const lum_job *job,
                      lum_counter_impl *after)
{
    lum_runner *runner = lum_scheduler_runner(scheduler, thread);
    if (!runner || after)
        return submit_retained(scheduler, thread, job, after);
    const lum_status status = prepare(runner, thread, job->level, job->counter, job->name);
    if (status != LUM_OK)
        return status;
    *lum_deque_next_slot(&runner->deques[job->level]) = *job;
    publish_promised(runner, job->level);
    return LUM_OK;
}

bool lum_submit_batches(lum_runner *runner, const lum_job *whole, uint32_t first, uint32_t end)
{
    if (!ensure_room(runner, whole->level))
        return false;
    lum_statistic_add(&runner->submitted, 1);
    lum_job *part = lum_deque_next_slot(&runner->deques[whole->level]);
    *part = *whole;
    part->batches = lum_batches_from(first, end);
    publish(runner, whole->level);
    return true;
}

lum_status lum_submit_in_hand(lum_runner *runner, const lum_thread_state *thread, const lum_job *job,
                              const lum_job *rest)
{
    lum_scheduler *scheduler = runner->scheduler;
    if (!rest)
        return admit(scheduler, runner, NULL) ? LUM_OK : refuse_as_stopped(scheduler, job->name);
    lum_statistic_add(&runner->submitted, 1);
    const lum_status status = lum_submit(scheduler, thread, rest, NULL);
    return status == LUM_OK ? LUM_OK : withdraw(scheduler, status);
}

lum_status lum_submit_classify(const lum_scheduler *scheduler, const lum_thread_state *thread, lum_job *job,
                               lum_priority priority, uint32_t flags, size_t stack_size)
{
    static const uint8_t levels[] = {
        [LUM_PRIORITY_HIGH] = LUM_PRIORITY_LEVEL_HIGH,
        [LUM_PRIORITY_NORMAL] = LUM_PRIORITY_LEVEL_NORMAL,
        [LUM_PRIORITY_LOW] = LUM_PRIORITY_LEVEL_LOW,
        [LUM_PRIORITY_BACKGROUND] = LUM_PRIORITY_LEVEL_BACKGROUND,
    };
    if ((size_t)priority >= LUM_COUNT_OF(levels))
        return lum_fail(LUM_ERROR_INVALID, "%s has priority %d, which is not a lum_priority", lum_job_label(job).text,
                        (int)priority);
    if (flags & ~(uint32_t)LUM_JOB_LONG)
        return lum_fail(LUM_ERROR_INVALID, "%s has an unknown flag in %#x", lum_job_label(job).text, flags);
    job->level = priority == LUM_PRIORITY_INHERIT ? thread->job_stack->top->job->level : levels[priority];
    if (flags & LUM_JOB_LONG && 1u << job->level & LUM_PRIORITY_LEVELS_BRIEF)
        job->level = LUM_PRIORITY_LEVEL_LONG;
    job->stack_class = 0;
    return stack_size ? lum_stacks_class_for(&scheduler->stacks, stack_size, &job->stack_class) : LUM_OK;
}

/* Field by field and in place: a copy would read back narrow stores with wide loads, which stalls. */
static LUM_INLINE void fill(lum_job *job, const lum_job_desc *desc, lum_priority_level level)
{
    job->run = desc->run;
    job->data = desc->data;
    job->name = desc->name;
    job->counter = (lum_counter_impl *)desc->counter;
    job->cancel = (lum_token *)desc->cancel;
    job->ticket = 0;
    job->level = (uint8_t)level;
    job->stack_class = 0;
    job->refusal = 0;
}

static LUM_NOINLINE lum_status submit_checked(lum_scheduler *scheduler, const lum_thread_state *thread,
                                              const lum_job_desc *given)
{
    if (!scheduler)
        return lum_fail(LUM_ERROR_INVALID, "lum_job_submit: scheduler is NULL");
    lum_job_desc desc;
    lum_status status = lum_descriptor_read(&desc, sizeof desc, given, "lum_job_submit");
    if (status != LUM_OK)
        return status;
    lum_job job;
    fill(&job, &desc, LUM_PRIORITY_LEVEL_NORMAL);
    if (!desc.run)
        return lum_fail(LUM_ERROR_INVALID, "%s has no .run", lum_job_label(&job).text);
    if (desc.after && desc.after == desc.counter)
        return lum_fail(LUM_ERROR_DEADLOCK, "%s would start after its own counter", lum_job_label(&job).text);
    status = lum_submit_classify(scheduler, thread, &job, desc.priority, desc.flags, desc.stack_size);
    return status == LUM_OK ? lum_submit(scheduler, thread, &job, (lum_counter_impl *)desc.after) : status;
}

/* A plain job from a runner needs no checks, and is written straight into the deque. */
lum_status lum_job_submit(lum_scheduler *scheduler, const lum_job_desc *desc)
{
    const lum_thread_state *thread = lum_thread_state_current();
    lum_runner *runner = lum_scheduler_runner(scheduler, thread);
    if (LUM_UNLIKELY(!runner || !desc || desc->size != sizeof *desc || !desc->run || desc->after || desc->stack_size ||
                     desc->priority != LUM_PRIORITY_INHERIT || desc->flags))
        return submit_checked(scheduler, thread, desc);
    const lum_priority_level level = thread->job_stack->top->job->level;
    const lum_status status = prepare(runner, thread, level, (lum_counter_impl *)desc->counter, desc->name);
    if (status != LUM_OK)
        return status;
    fill(lum_deque_next_slot(&runner->deques[level]), desc, level);
    publish_promised(runner, level);
    return LUM_OK;
}
