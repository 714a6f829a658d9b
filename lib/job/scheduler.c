/* Starts a scheduler, stops it, and frees it when its last user has gone. */
#include "job/scheduler.h"

#include "base/cpu_topology.h"
#include "base/memory.h"
#include "base/sized_struct.h"
#include "base/thread.h"
#include "job/failure_messages.h"
#include "job/quiescence.h"

#include <lumina/log.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    DEFAULT_STACK_SIZE = 256 * 1024,
    DEFAULT_MAX_FIBERS = 1 << 18,
    MAX_FIBERS = 1 << 24,
    GLOBAL_QUEUE_CAPACITY = 1024,
    CHAOS_GLOBAL_QUEUE_CAPACITY = 4,
};

/* Process-wide, because a crash handler has to find them. */
static _Atomic(lum_scheduler *) schedulers[LUM_MAX_SCHEDULERS];
static lum_spinlock schedulers_lock;

lum_scheduler *lum_scheduler_at(size_t index)
{
    return atomic_load(&schedulers[index]);
}

/* The caller holds the lock. Gives LUM_MAX_SCHEDULERS if it is not there. */
static size_t index_of(const lum_scheduler *scheduler)
{
    size_t index = 0;
    while (index < LUM_MAX_SCHEDULERS && lum_scheduler_at(index) != scheduler)
        index++;
    return index;
}

static bool replace_entry(const lum_scheduler *old, lum_scheduler *replacement)
{
    lum_spinlock_lock(&schedulers_lock);
    const size_t index = index_of(old);
    if (index < LUM_MAX_SCHEDULERS)
        atomic_store(&schedulers[index], replacement);
    lum_spinlock_unlock(&schedulers_lock);
    return index < LUM_MAX_SCHEDULERS;
}

void lum_scheduler_retain(lum_scheduler *scheduler)
{
    atomic_fetch_add(&scheduler->references, 1);
}

/* A listed scheduler still has its creator's reference. */
bool lum_scheduler_retain_if_alive(lum_scheduler *scheduler)
{
    lum_spinlock_lock(&schedulers_lock);
    const bool alive = index_of(scheduler) < LUM_MAX_SCHEDULERS;
    if (alive)
        lum_scheduler_retain(scheduler);
    lum_spinlock_unlock(&schedulers_lock);
    return alive;
}

void lum_scheduler_release(lum_scheduler *scheduler)
{
    if (atomic_fetch_sub(&scheduler->references, 1) != 1)
        return;
    lum_poller *poller = atomic_load(&scheduler->poller);
    if (poller)
        poller->destroy(poller);
    for (uint32_t i = 0; i < atomic_load(&scheduler->runner_count); i++)
        lum_runner_destroy(scheduler->runners[i]);
    for (lum_priority_level level = 0; level < LUM_PRIORITY_LEVEL_COUNT; level++)
        lum_global_queue_free(&scheduler->global_queues[level]);
    lum_nodes_free(scheduler->nodes.idle);
    lum_stacks_free(&scheduler->stacks);
    lum_idle_free(&scheduler->idle);
    free(scheduler->runners);
    free(scheduler);
}

lum_status lum_require_own_stack(const lum_thread_state *thread, const char *function)
{
    if (thread->job_stack->top == &thread->own_job_state)
        return LUM_OK;
    return lum_fail(LUM_ERROR_WRONG_PLACE, "%s is called from %s; it belongs in a thread's own code, outside any job",
                    function, lum_job_state_label(thread->job_stack->top).text);
}

/* Fills in the defaults. */
static lum_status complete(lum_scheduler_desc *desc, const lum_cpus *cpus)
{
    if (desc->workers < LUM_NO_WORKERS || desc->workers > LUM_MAX_WORKERS)
        return lum_fail(LUM_ERROR_LIMIT, "a scheduler cannot have %d workers; the limit is %d", desc->workers,
                        LUM_MAX_WORKERS);
    if (desc->flags & ~(uint32_t)LUM_SCHEDULER_NO_PIN)
        return lum_fail(LUM_ERROR_INVALID, "the scheduler's .flags, %#x, has an unknown flag", desc->flags);
    desc->workers = desc->workers ? LUM_MAX(desc->workers, 0) : cpus->usable - 1;
    desc->stack_size = desc->stack_size ? desc->stack_size : DEFAULT_STACK_SIZE;
    desc->max_fibers = desc->max_fibers ? desc->max_fibers : DEFAULT_MAX_FIBERS;

    if (desc->stack_size < LUM_MIN_STACK_SIZE || desc->stack_size > LUM_MAX_STACK_SIZE)
        return lum_fail(LUM_ERROR_LIMIT, "the scheduler's .stack_size is %zu; the limits are %d KiB and %d MiB",
                        desc->stack_size, LUM_MIN_STACK_SIZE >> 10, LUM_MAX_STACK_SIZE >> 20);
    const size_t fewest_fibers = 4 * ((size_t)desc->workers + 1);
    if (desc->max_fibers < fewest_fibers || desc->max_fibers > MAX_FIBERS)
        return lum_fail(LUM_ERROR_LIMIT,
                        "the scheduler's .max_fibers is %zu; with %d workers the limits are %zu and %d",
                        desc->max_fibers, desc->workers, fewest_fibers, MAX_FIBERS);
    return LUM_OK;
}

static lum_status build(lum_scheduler *scheduler, const lum_scheduler_desc *desc)
{
    scheduler->worker_count = (uint32_t)desc->workers;
    scheduler->chaos_seed = desc->chaos_seed;
    scheduler->started_at = lum_clock_now();
    atomic_init(&scheduler->references, 1);
    pthread_mutex_init(&scheduler->registration, NULL);
    pthread_mutex_init(&scheduler->extension, NULL);
    pthread_mutex_init(&scheduler->joining, NULL);
    lum_timers_init(&scheduler->timers);

    lum_status status = lum_idle_init(&scheduler->idle, scheduler->worker_count);
    if (status == LUM_OK)
        status = lum_stacks_init(&scheduler->stacks, scheduler, desc->stack_size, desc->max_fibers);
    for (lum_priority_level level = 0; status == LUM_OK && level < LUM_PRIORITY_LEVEL_COUNT; level++)
        status = lum_global_queue_init(&scheduler->global_queues[level],
                                       desc->chaos_seed ? CHAOS_GLOBAL_QUEUE_CAPACITY : GLOBAL_QUEUE_CAPACITY);
    if (status != LUM_OK)
        return status;

    scheduler->runners =
        lum_allocate(scheduler->worker_count + LUM_MAX_EXTERNAL_THREADS, sizeof(lum_runner *), "the scheduler");
    if (!scheduler->runners)
        return lum_error_status();
    for (uint32_t i = 0; i < scheduler->worker_count; i++)
        if (!lum_runner_create(scheduler, LUM_ROLE_WORKER))
            return lum_error_status();
    if (!replace_entry(NULL, scheduler))
        return lum_fail(LUM_ERROR_LIMIT, "%d schedulers exist, which is the limit", LUM_MAX_SCHEDULERS);
    return LUM_OK;
}

static void worker_main(void *data)
{
    lum_thread_state *thread = lum_thread_state_current();
    thread->runner = data;
    atomic_store(&thread->runner->idle_total, lum_clock_now() - thread->runner->scheduler->started_at);
    lum_fiber_switch(thread, lum_runner_take_spare(thread->runner), LUM_SWITCH_NONE);
    /* A stop may have seen its last job counted, and sent it away before it had woken those who waited already. */
    lum_quiescence_check(thread->runner->scheduler);
    thread->runner = NULL;
}

static lum_status start_workers(lum_scheduler *scheduler, const lum_cpus *cpus, uint32_t flags)
{
    const bool pin = !(flags & LUM_SCHEDULER_NO_PIN) && lum_pinning_helps(cpus, scheduler->worker_count);
    for (; scheduler->workers_alive < scheduler->worker_count; scheduler->workers_alive++) {
        lum_runner *worker = scheduler->runners[scheduler->workers_alive];
        char name[32];
        snprintf(name, sizeof name, "lum-worker-%u", worker->index);
        const int cpu = pin ? lum_pinning_cpu(cpus, worker->index) : LUM_UNPINNED;
        worker->pin = (lum_pin){ .cpu = cpu, .reviewed_at = scheduler->started_at };
        const lum_status status = lum_thread_start(&worker->thread, name, cpu, worker_main, worker);
        if (status != LUM_OK)
            return status;
    }
    LUM_LOG_DEBUG("job", "%u workers, %s; %d of %d CPUs are usable", scheduler->worker_count,
                  pin ? "pinned" : "not pinned", cpus->usable, cpus->count);
    return LUM_OK;
}

static void join_workers(lum_scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->joining);
    atomic_store(&scheduler->phase, LUM_SCHEDULER_DRAINED);
    for (uint32_t i = 0; i < scheduler->workers_alive; i++)
        lum_idle_wake(scheduler->runners[i]);
    while (scheduler->workers_alive)
        pthread_join(scheduler->runners[--scheduler->workers_alive]->thread, NULL);
    pthread_mutex_unlock(&scheduler->joining);
}

static void free_scheduler(lum_scheduler *scheduler)
{
    lum_thread_state *thread = lum_thread_state_current();
    join_workers(scheduler);
    replace_entry(scheduler, NULL);
    lum_failures_abandon_all(scheduler);
    if (lum_scheduler_runner(scheduler, thread))
        lum_runner_detach(thread);
    lum_scheduler_release(scheduler);
}

static lum_status adopt_main_thread(lum_scheduler *scheduler)
{
    lum_thread_state *thread = lum_thread_state_current();
    if (thread->job_stack->top != &thread->own_job_state)
        return LUM_OK;
    if (thread->runner && lum_scheduler_has_stopped(thread->runner->scheduler))
        lum_runner_detach(thread);
    if (thread->runner)
        return LUM_OK;
    scheduler->main_thread = gettid();
    return lum_runner_attach(thread, scheduler, LUM_ROLE_MAIN);
}

lum_scheduler *lum_scheduler_create(const lum_scheduler_desc *desc)
{
    lum_scheduler_desc own = { 0 };
    lum_cpus cpus;
    lum_cpus_detect(&cpus);
    if ((desc && LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK) || complete(&own, &cpus) != LUM_OK)
        return NULL;
    lum_scheduler *scheduler = lum_allocate_aligned(sizeof *scheduler, "the scheduler");
    if (!scheduler)
        return NULL;
    if (build(scheduler, &own) == LUM_OK && adopt_main_thread(scheduler) == LUM_OK &&
        start_workers(scheduler, &cpus, own.flags) == LUM_OK)
        return scheduler;
    free_scheduler(scheduler);
    return NULL;
}

lum_status lum_scheduler_stop(lum_scheduler *scheduler)
{
    LUM_REQUIRE_ARGUMENT(scheduler, LUM_ERROR_INVALID);
    if (lum_require_own_stack(lum_thread_state_current(), __func__) != LUM_OK)
        return LUM_ERROR_WRONG_PLACE;
    lum_scheduler_retain(scheduler); /* whoever sees it closed may destroy it */
    atomic_compare_exchange_strong(&scheduler->phase, &(lum_scheduler_phase){ LUM_SCHEDULER_OPEN },
                                   LUM_SCHEDULER_DRAINING);
    const lum_status status = lum_scheduler_wait_all(scheduler);
    if (status == LUM_OK)
        join_workers(scheduler);
    lum_scheduler_release(scheduler);
    return status;
}

void lum_scheduler_destroy(lum_scheduler *scheduler)
{
    if (!scheduler)
        return;
    if (lum_scheduler_stop(scheduler) == LUM_OK)
        free_scheduler(scheduler);
    else
        LUM_LOG_ERROR("job", "the scheduler is not destroyed: %s", lum_error_message());
}
