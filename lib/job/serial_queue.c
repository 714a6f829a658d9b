/* Serial queues.
 *
 * Whoever sets `running` is the drainer, and runs commands until it clears it. Usually that is the drain job, which a
 * submission arms. But an armed job may be stranded behind busy workers, so being armed gives no rights: a waiter that
 * finds nobody running becomes the drainer itself, and a drain job that finds somebody running just leaves. A drainer
 * that stops with commands left arms a job again, and wakes the waiters so that one of them can take over. */
#include "job/serial_queue.h"

#include "base/memory.h"
#include "base/sized_struct.h"
#include "job/command_check.h"
#include "job/run_loop.h"
#include "job/submit.h"

#include <lumina/log.h>

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BACKLOG = 1 << 28,
    FIRST_CAPACITY = 4096
};

typedef struct command {
    const char *name;
    lum_job_function *run;
    void *data;
    size_t data_size;
    alignas(max_align_t) char copy[];
} command;

static size_t stride_of(size_t data_size)
{
    return lum_align_up(sizeof(command) + data_size, alignof(command));
}

static void lock(lum_serial *serial)
{
    lum_wait_queue_lock(&serial->base.queue);
}

static void unlock(lum_serial *serial)
{
    lum_wait_queue_unlock(&serial->base.queue);
}

/* The caller holds the lock. */
static lum_status record(lum_serial *serial, const lum_command_desc *desc)
{
    lum_script *script = &serial->incoming;
    const size_t length = script->length + stride_of(desc->data_size);
    if (length > MAX_BACKLOG)
        return lum_fail(LUM_ERROR_LIMIT, "%s has %d MiB of commands waiting, which is the limit",
                        lum_subject_label(&serial->base.subject).text, MAX_BACKLOG >> 20);
    if (length > script->capacity) {
        const size_t capacity = LUM_MAX(LUM_MIN(length * 2, MAX_BACKLOG), FIRST_CAPACITY);
        char *bytes = lum_reallocate(script->bytes, capacity, 1, "a serial queue's commands");
        if (!bytes)
            return lum_error_status();
        script->bytes = bytes;
        script->capacity = capacity;
    }
    command *entry = (void *)(script->bytes + script->length);
    *entry = (command){ desc->name, desc->run, desc->data, desc->data_size };
    if (desc->data_size)
        memcpy(entry->copy, desc->data, desc->data_size);
    script->length = length;
    serial->submitted++;
    return LUM_OK;
}

/* Wakes the waiters whose fence has passed, or with `all` every one; and unlocks. A waiter's `detail` is the count of
 * completed commands that it wants. */
static void wake_and_unlock(lum_serial *serial, bool all)
{
    lum_list granted = { 0 };
    uint64_t awaited = UINT64_MAX;
    LUM_LIST_FOR_EACH(link, &serial->base.queue.waiters) {
        const uint64_t wanted = *(const uint64_t *)lum_waiter_of(link)->detail;
        if (all || wanted <= atomic_load(&serial->completed))
            lum_wait_queue_grant(&serial->base.queue, lum_waiter_of(link), &granted);
        else
            awaited = LUM_MIN(awaited, wanted);
    }
    atomic_store(&serial->awaited, awaited);
    lum_wait_queue_unlock_and_wake(&serial->base.queue, &granted);
}

static void run_next_command(lum_serial *serial)
{
    lum_script *script = &serial->current;
    if (script->position == script->length) {
        const lum_script spent = { .bytes = script->bytes, .capacity = script->capacity };
        lock(serial);
        *script = serial->incoming;
        serial->incoming = spent;
        unlock(serial);
    }
    command *entry = (void *)(script->bytes + script->position);
    script->position += stride_of(entry->data_size);

    const lum_job job = { .run = entry->run,
                          .data = entry->data_size ? entry->copy : entry->data,
                          .name = entry->name,
                          .level = serial->drain_job.level };
    atomic_store(&serial->in_flight, &job);
    lum_loop_run_apart(lum_thread_state_current()->job_stack, &job, serial->guard);
    atomic_store(&serial->in_flight, NULL);
    if (atomic_fetch_add(&serial->completed, 1) + 1 >= atomic_load(&serial->awaited)) {
        lock(serial);
        wake_and_unlock(serial, false);
    }
}

/* The caller holds the lock. */
static bool needs_drainer(const lum_serial *serial)
{
    return !serial->running && atomic_load(&serial->completed) < serial->submitted &&
           (serial->stopped || !serial->armed);
}

/* The caller holds the lock, and so no drain job can start and end before it has been counted. */
static bool arm(lum_serial *serial)
{
    serial->refusal = LUM_OK;
    serial->armed = lum_submit_behind(serial->scheduler, lum_thread_state_current(), &serial->drain_job) == LUM_OK;
    return serial->armed;
}

/* With the lock held before and after: runs commands until `target` have been completed. */
static void drain_to(lum_serial *serial, uint64_t target)
{
    serial->running = true;
    unlock(serial);
    while (atomic_load(&serial->completed) < target)
        run_next_command(serial);
    lock(serial);
    serial->running = false;
}

/* With the lock held before and after. Where no job can be submitted, the caller does the job's work. */
static void see_to_the_rest(lum_serial *serial)
{
    while (needs_drainer(serial) && (serial->stopped || !arm(serial)))
        drain_to(serial, serial->submitted);
}

/* It takes only what is there when it starts, so that a busy queue shares its worker. */
static lum_status drain_job(void *data)
{
    lum_serial *serial = data;
    lock(serial);
    serial->armed = false;
    if (!serial->running)
        drain_to(serial, serial->submitted);
    see_to_the_rest(serial);
    wake_and_unlock(serial, !serial->running);
    return LUM_OK;
}

/* The commands stay, for the next submission or wait. */
bool lum_serial_take_refusal(const lum_job *job, lum_status status)
{
    if (job->run != drain_job)
        return false;
    lum_serial *serial = job->data;
    LUM_LOG_ERROR("job", "%s", lum_error_message());
    lock(serial);
    serial->armed = false;
    serial->refusal = status;
    wake_and_unlock(serial, !serial->running);
    return true;
}

/* Scatters the queues' fences over 63 bits, so that none is zero and one queue does not take another's for its own. */
static uint64_t next_first_fence(void)
{
    static _Atomic uint64_t queues_made;
    return ((atomic_fetch_add(&queues_made, 1) + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 1) + 1;
}

lum_serial *lum_serial_create(lum_scheduler *scheduler, const lum_serial_desc *desc)
{
    LUM_REQUIRE_ARGUMENT(scheduler, NULL);
    lum_serial_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return NULL;
    lum_job job = { .run = drain_job, .name = own.name };
    const uint32_t job_flags = own.flags & ~(uint32_t)LUM_SERIAL_NO_PARK;
    if (lum_submit_classify(scheduler, lum_thread_state_current(), &job, own.priority, job_flags, own.stack_size) !=
        LUM_OK)
        return NULL;
    lum_serial *serial = lum_waitable_create(sizeof *serial, LUM_WAIT_SERIAL, own.name ? own.name : "");
    if (!serial)
        return NULL;

    serial->scheduler = scheduler;
    serial->drain_job = job;
    serial->drain_job.name = serial->base.subject.name;
    serial->drain_job.data = serial;
    serial->drain_job.counter = &serial->drain_jobs;
    serial->guard = own.flags & LUM_SERIAL_NO_PARK ? serial->base.subject.name : NULL;
    serial->first_fence = next_first_fence();
    atomic_init(&serial->awaited, UINT64_MAX);
    lum_scheduler_retain(scheduler);
    pthread_mutex_lock(&scheduler->extension);
    lum_list_append(&scheduler->serials, &serial->link);
    pthread_mutex_unlock(&scheduler->extension);
    return serial;
}

void lum_serial_destroy(lum_serial *serial)
{
    if (!serial)
        return;
    if (lum_serial_stop(serial) != LUM_OK) {
        LUM_LOG_ERROR("job", "a serial queue is not destroyed: %s", lum_error_message());
        return;
    }
    lum_counter_impl_wait(&serial->drain_jobs, lum_thread_state_current(), &serial->base.subject, LUM_FOREVER);
    lock(serial);
    if (!lum_waitable_unlock_if_unused(&serial->base, serial->running))
        return;

    lum_scheduler *scheduler = serial->scheduler;
    pthread_mutex_lock(&scheduler->extension);
    lum_list_remove(&scheduler->serials, &serial->link);
    pthread_mutex_unlock(&scheduler->extension);
    lum_scheduler_release(scheduler);
    free(serial->incoming.bytes);
    free(serial->current.bytes);
    free(serial);
}

lum_status lum_serial_submit(lum_serial *serial, const lum_command_desc *desc)
{
    LUM_REQUIRE_ARGUMENT(serial, LUM_ERROR_INVALID);
    lum_command_desc own;
    if (lum_command_read(&own, desc) != LUM_OK)
        return lum_error_status();
    lock(serial);
    const lum_status status = record(serial, &own);
    see_to_the_rest(serial);
    unlock(serial);
    return status;
}

lum_fence lum_serial_fence(lum_serial *serial)
{
    LUM_REQUIRE_ARGUMENT(serial, (lum_fence){ 0 });
    lock(serial);
    const lum_fence fence = { serial->first_fence + serial->submitted };
    unlock(serial);
    return fence;
}

/* `depth` is how many jobs down the caller's stack to look. */
static bool within_command(const lum_serial *serial, size_t depth)
{
    const lum_job *in_flight = atomic_load(&serial->in_flight);
    for (const lum_job_state *job_state = lum_thread_state_current()->job_stack->top; job_state && depth--;
         job_state = job_state->parent)
        if (job_state->job == in_flight)
            return true;
    return false;
}

bool lum_in_serial(const lum_serial *serial)
{
    return serial && within_command(serial, 1);
}

/* A thread's own stack is taken to be large enough. A coroutine would hold the queue up for whole frames. */
static bool may_take_over(const lum_serial *serial, const lum_thread_state *thread)
{
    const size_t promise = lum_stacks_promise(&serial->scheduler->stacks, serial->drain_job.stack_class);
    return !thread->fiber || (!thread->fiber->coroutine_set && lum_fiber_stack_left(thread->fiber) > promise);
}

/* With the lock held before and after: one step towards `wanted` completed commands. */
static lum_status take_over_or_wait(lum_serial *serial, uint64_t wanted, lum_time *timeout)
{
    const lum_thread_state *thread = lum_thread_state_current();
    if (!serial->running && *timeout == LUM_FOREVER && may_take_over(serial, thread)) {
        drain_to(serial, wanted);
        see_to_the_rest(serial);
        wake_and_unlock(serial, true);
        lock(serial);
        return LUM_OK;
    }
    see_to_the_rest(serial);
    /* The drainer counts and then reads `awaited`; this does the reverse. */
    atomic_store(&serial->awaited, LUM_MIN(atomic_load(&serial->awaited), wanted));
    if (atomic_load(&serial->completed) >= wanted)
        return LUM_OK;

    lum_waiter waiter;
    lum_waiter_init(&waiter, lum_thread_state_current(), &serial->base.subject, *timeout);
    waiter.detail = &wanted;
    waiter.scheduler = serial->scheduler;
    const lum_status status = lum_wait(&serial->base.queue, &waiter);
    if (*timeout != LUM_FOREVER)
        *timeout = waiter.deadline - lum_clock_now();
    lock(serial);
    if (status == LUM_OK && serial->refusal != LUM_OK && needs_drainer(serial) &&
        atomic_load(&serial->completed) < wanted &&
        !(*timeout == LUM_FOREVER && may_take_over(serial, lum_thread_state_current())))
        return lum_fail(serial->refusal, "%s cannot get a fiber for its commands: %s",
                        lum_subject_label(&serial->base.subject).text, lum_status_text(serial->refusal));
    return status;
}

lum_status lum_serial_wait_for(lum_serial *serial, lum_fence fence, lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(serial, LUM_ERROR_INVALID);
    const uint64_t wanted = fence.id - serial->first_fence;
    lum_status status = LUM_OK;
    lum_waitable_enter(&serial->base, timeout);
    if (wanted > serial->submitted)
        status =
            lum_fail(LUM_ERROR_INVALID, "that fence is not from %s", lum_subject_label(&serial->base.subject).text);
    else if (timeout > 0 && atomic_load(&serial->completed) < wanted && within_command(serial, SIZE_MAX))
        status = lum_fail(LUM_ERROR_DEADLOCK, "a command of %s waits for that queue, and so for itself",
                          lum_subject_label(&serial->base.subject).text);
    while (status == LUM_OK && atomic_load(&serial->completed) < wanted)
        status = take_over_or_wait(serial, wanted, &timeout);
    unlock(serial);
    return status;
}

lum_status lum_serial_wait(lum_serial *serial, lum_fence fence)
{
    return lum_serial_wait_for(serial, fence, LUM_FOREVER);
}

lum_status lum_serial_flush(lum_serial *serial)
{
    LUM_REQUIRE_ARGUMENT(serial, LUM_ERROR_INVALID);
    return lum_serial_wait(serial, lum_serial_fence(serial));
}

/* Commands may submit more, so it flushes until it finds none left. */
lum_status lum_serial_stop(lum_serial *serial)
{
    LUM_REQUIRE_ARGUMENT(serial, LUM_ERROR_INVALID);
    for (;;) {
        const lum_status status = lum_serial_flush(serial);
        if (status != LUM_OK)
            return status;
        lock(serial);
        serial->stopped = true;
        const bool empty = atomic_load(&serial->completed) == serial->submitted;
        unlock(serial);
        if (empty)
            return LUM_OK;
    }
}
