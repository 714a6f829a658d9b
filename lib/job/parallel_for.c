/* Parallel loops and reductions.
 *
 * The items are cut into batches by their number alone. A job owns a range of batches. It first gives away upper
 * halves until it is left with a fair share for one thread, so that every thread can start at once. After that it
 * splits only when it finds its deque empty, which means that a thief has been hungry. So a balanced loop costs a few
 * jobs, an unbalanced one evens itself out, and no cache line is written by all.
 *
 * The counter counts batches rather than jobs, so a split does not touch it. */
#include "base/memory.h"
#include "base/sized_struct.h"
#include "job/counter.h"
#include "job/submit.h"
#include "job/work_stealing.h"

#include <lumina/parallel.h>

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

/* The limits on batches decide the bits of a reduction. */
enum {
    MAX_BATCHES = 1024,
    MAX_VALUE_SIZE = 64 * 1024,
    MAX_VALUES_SIZE = 4 * 1024 * 1024, /* a reduction of large values gets fewer batches */
    VALUES_ON_STACK = 2048,
    NO_FAILURE = MAX_BATCHES,
};

typedef struct loop {
    lum_scheduler *scheduler __attribute__((aligned(64)));
    lum_status (*run)(void *data, size_t begin, size_t end);
    void *data;
    size_t count, batch_size;
    uint32_t batch_count;
    uint32_t thread_count;
    _Atomic uint32_t failed_batch;

    lum_counter_impl counter __attribute__((aligned(64)));
    lum_spinlock failure_lock;
    lum_error failure;
} loop;

/* The last batch takes the remainder too, so that none is below the minimum. */
static void cut(loop *work, size_t count, size_t min_batch, size_t max_batches)
{
    const size_t even = count / max_batches + (count % max_batches != 0);
    work->count = count;
    work->batch_size = LUM_MAX(LUM_MAX(min_batch, even), 1);
    work->batch_count = count ? (uint32_t)LUM_MAX(count / work->batch_size, 1) : 0;
}

/* Batches below a failed one still run, so which failure is returned does not depend on timing. */
static LUM_COLD void record_failure(loop *work, uint32_t batch, lum_status status, const char *message)
{
    lum_spinlock_lock(&work->failure_lock);
    if (batch < atomic_load(&work->failed_batch)) {
        atomic_store(&work->failed_batch, batch);
        work->failure.status = status;
        memcpy(work->failure.message, message, strlen(message) + 1);
    }
    lum_spinlock_unlock(&work->failure_lock);
}

static void run_batch(loop *work, const lum_fiber_context *fiber, uint32_t batch)
{
    const size_t begin = batch * work->batch_size;
    const size_t end = batch + 1 == work->batch_count ? work->count : begin + work->batch_size;
    const uint32_t serial = fiber->fiber_state.error.serial;
    const lum_status status = work->run(work->data, begin, end);
    if (LUM_UNLIKELY(status != LUM_OK))
        record_failure(work, batch, status, lum_error_since(serial, status));
}

static uint32_t middle_of(uint32_t first, uint32_t end)
{
    return first + (end - first + 1) / 2;
}

static bool exceeds_fair_share(const loop *work, uint32_t batches)
{
    return (batches - 1) * work->thread_count >= work->batch_count;
}

/* Returns the new end, having given away what other threads could use. What cannot be submitted it simply keeps. */
static uint32_t share(const loop *work, lum_runner *runner, const lum_job *own, uint32_t first, uint32_t end)
{
    while (end - first > 1 && (exceeds_fair_share(work, end - first) || !lum_deque_peek(&runner->deques[own->level])) &&
           lum_submit_batches(runner, own, middle_of(first, end), end))
        end = middle_of(first, end);
    return end;
}

/* Returns the new end: that of the batches after `end`, if they are what the thread would run next. */
static uint32_t take_back(lum_runner *runner, const lum_job *own, uint32_t end)
{
    const lum_job *next = lum_search_shortcut(runner, 0);
    lum_job part;
    if (!next || next->counter != own->counter || lum_job_is_resumption(next) || next->batches.first != end ||
        !lum_search_take_shortcut(runner, &part))
        return end;
    lum_statistic_add(&runner->finished, 1);
    return end + lum_job_weight(&part);
}

/* A pair of batches that nobody has wanted is not offered again. */
static lum_status run_range(void *data)
{
    loop *work = data;
    const lum_fiber_context *fiber = lum_thread_state_current()->fiber;
    lum_job_state *job_state = fiber->job_stack.top;
    const lum_job *own = job_state->job;
    uint32_t end = own->batches.first + lum_job_weight(own);
    bool sharing = work->thread_count > 1;
    lum_status status = LUM_OK;
    for (uint32_t batch = own->batches.first; batch < end && batch < atomic_load(&work->failed_batch);) {
        if (LUM_UNLIKELY(own->cancel) && atomic_load(&own->cancel->cancelled)) {
            status = LUM_ERROR_CANCELLED;
            break;
        }
        if (sharing)
            end = share(work, fiber->thread->runner, own, batch, end);
        run_batch(work, fiber, batch++);
        if (batch == end && end < work->batch_count) {
            end = take_back(fiber->thread->runner, own, end);
            sharing = end - batch > 2;
        }
    }
    job_state->weight = end - own->batches.first;
    return status;
}

/* From a registered thread's own stack: the first half need not go through its deque. */
static lum_status run_in_hand(loop *work, lum_thread_state *thread, lum_job *job, const lum_subject *subject)
{
    const uint32_t count = work->batch_count;
    const uint32_t kept = work->thread_count > 1 ? middle_of(0, count) : count;
    lum_job rest = *job;
    rest.batches = lum_batches_from(kept, count);
    job->batches = lum_batches_from(0, kept);
    atomic_init(&work->counter.state, (uint64_t)(count - (kept < count)) * LUM_COUNTER_ONE);
    const lum_status status = lum_submit_in_hand(thread->runner, thread, job, kept < count ? &rest : NULL);
    return status == LUM_OK ? lum_counter_impl_run_and_wait(thread, job, subject) : status;
}

static lum_status run_queued(loop *work, lum_thread_state *thread, lum_job *job, const lum_subject *subject)
{
    job->batches = lum_batches_from(0, work->batch_count);
    atomic_init(&work->counter.state, (uint64_t)(work->batch_count - 1) * LUM_COUNTER_ONE);
    const lum_status status = lum_submit(work->scheduler, thread, job, NULL);
    return status == LUM_OK ? lum_counter_impl_wait(&work->counter, thread, subject, LUM_FOREVER) : status;
}

static lum_status run_loop(loop *work, const char *name, lum_priority priority, uint32_t flags)
{
    const lum_subject subject = { LUM_WAIT_LOOP, name };
    lum_thread_state *thread = lum_wait_announce(lum_thread_state_current(), &subject, LUM_FOREVER);
    const lum_job *caller = thread->job_stack->top->job;
    lum_job job = { .run = run_range,
                    .data = work,
                    .name = name,
                    .counter = &work->counter,
                    .cancel = caller->cancel,
                    .level = caller->level };
    lum_status status =
        priority || flags ? lum_submit_classify(work->scheduler, thread, &job, priority, flags, 0) : LUM_OK;
    if (status != LUM_OK || !work->batch_count)
        return status;

    work->thread_count = work->scheduler->worker_count + 1;
    atomic_init(&work->failed_batch, NO_FAILURE);
    work->counter = (lum_counter_impl){ 0 };
    work->failure_lock = (lum_spinlock){ 0 };
    /* Submitting a job counts one batch, so each of these starts the count at the others. */
    status = !thread->fiber && lum_scheduler_runner(work->scheduler, thread) ? run_in_hand(work, thread, &job, &subject)
                                                                             : run_queued(work, thread, &job, &subject);
    if (atomic_load(&work->failed_batch) == NO_FAILURE)
        return status;
    return name ? lum_fail(work->failure.status, "%s: %s", lum_subject_label(&subject).text, work->failure.message)
                : lum_fail_plain(work->failure.status, work->failure.message);
}

lum_status lum_parallel_for(lum_scheduler *scheduler, const lum_for_desc *desc)
{
    LUM_REQUIRE_ARGUMENT(scheduler, LUM_ERROR_INVALID);
    lum_for_desc converted;
    if (LUM_UNLIKELY(!desc || desc->size != sizeof *desc)) {
        if (LUM_DESCRIPTOR_READ(&converted, desc) != LUM_OK)
            return LUM_ERROR_INVALID;
        desc = &converted;
    }
    if (!desc->run)
        return lum_fail(LUM_ERROR_INVALID, "%s: the loop has no .run", __func__);

    loop work;
    work.scheduler = scheduler;
    work.run = desc->run;
    work.data = desc->data;
    cut(&work, desc->count, desc->min_batch, MAX_BATCHES);
    return run_loop(&work, desc->name, desc->priority, desc->flags);
}

typedef struct reduction {
    const lum_reduce_desc *desc;
    size_t batch_size;
    size_t stride; /* whole cache lines, since neighbours are written by different threads */
    char *values;
} reduction;

static void start_value(const lum_reduce_desc *desc, void *value)
{
    if (desc->identity)
        memmove(value, desc->identity, desc->value_size);
    else
        memset(value, 0, desc->value_size);
}

static lum_status reduce_batch(void *data, size_t begin, size_t end)
{
    const reduction *sum = data;
    void *value = sum->values + begin / sum->batch_size * sum->stride;
    start_value(sum->desc, value);
    return sum->desc->run(sum->desc->data, begin, end, value);
}

static void combine_in_order(const reduction *sum, uint32_t batch_count, void *result)
{
    if (!batch_count)
        start_value(sum->desc, sum->values);
    for (uint32_t batch = 1; batch < batch_count; batch++)
        sum->desc->combine(sum->desc->data, sum->values, sum->values + batch * sum->stride);
    memcpy(result, sum->values, sum->desc->value_size);
}

lum_status lum_parallel_reduce(lum_scheduler *scheduler, const lum_reduce_desc *desc, void *result)
{
    LUM_REQUIRE_ARGUMENT(scheduler, LUM_ERROR_INVALID);
    LUM_REQUIRE_ARGUMENT(result, LUM_ERROR_INVALID);
    lum_reduce_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return LUM_ERROR_INVALID;
    if (!own.run || !own.combine)
        return lum_fail(LUM_ERROR_INVALID, "%s: the reduction has no %s", __func__, own.run ? ".combine" : ".run");
    if (own.value_size == 0 || own.value_size > MAX_VALUE_SIZE)
        return lum_fail(LUM_ERROR_LIMIT, "%s: .value_size is %zu; the limits are 1 byte and %d KiB", __func__,
                        own.value_size, MAX_VALUE_SIZE >> 10);

    reduction sum = { .desc = &own, .stride = lum_align_up(own.value_size, 64) };
    loop work = { .scheduler = scheduler, .run = reduce_batch, .data = &sum };
    cut(&work, own.count, own.min_batch, LUM_MIN(MAX_BATCHES, MAX_VALUES_SIZE / sum.stride));
    sum.batch_size = work.batch_size;

    alignas(64) char on_stack[VALUES_ON_STACK];
    const size_t size = LUM_MAX(work.batch_count, 1) * sum.stride;
    sum.values = size <= sizeof on_stack ? on_stack : lum_allocate_aligned(size, "a reduction's values");
    if (!sum.values)
        return lum_error_status();
    const lum_status status = run_loop(&work, own.name, own.priority, own.flags);
    if (status == LUM_OK)
        combine_in_order(&sum, work.batch_count, result);
    if (sum.values != on_stack)
        free(sum.values);
    return status;
}
