/* Makes runners, lends them to external threads, and keeps them supplied with fibers. */
#include "job/worker_context.h"

#include "base/memory.h"
#include "base/sized_struct.h"
#include "base/thread.h"
#include "job/scheduler.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Spares are out of other runners' reach, so together they must stay a small part of the limit. */
static uint32_t spare_limit(const lum_scheduler *scheduler)
{
    const size_t share = scheduler->stacks.limit / 8 / (scheduler->worker_count + 1);
    return scheduler->chaos_seed ? 2 : (uint32_t)LUM_MAX(2, LUM_MIN(share, LUM_MAX_SPARE_FIBERS));
}

/* Only one thread at a time adds runners: the scheduler's creator, and later the holder of `registration`. */
lum_runner *lum_runner_create(lum_scheduler *scheduler, lum_role role)
{
    lum_runner *runner = lum_allocate_aligned(sizeof *runner, "a thread's job queues");
    if (!runner)
        return NULL;
    runner->scheduler = scheduler;
    runner->index = atomic_load(&scheduler->runner_count);
    runner->role = role;
    runner->levels = LUM_PRIORITY_LEVELS_ALL;
    runner->chaos = scheduler->chaos_seed != 0;
    runner->random = scheduler->chaos_seed * 0x10001 + runner->index;
    atomic_init(&runner->pin.cpu, LUM_UNPINNED);
    runner->spare_limit = spare_limit(scheduler);

    /* One for its loop, and one for the first job to park onto. */
    for (; runner->spare_count < 2; runner->spare_count++) {
        runner->spares[runner->spare_count] = lum_stacks_take(&scheduler->stacks, 0);
        if (!runner->spares[runner->spare_count]) {
            lum_stacks_give(&scheduler->stacks, runner->spares, runner->spare_count);
            free(runner);
            return NULL;
        }
    }
    scheduler->runners[runner->index] = runner;
    atomic_store(&scheduler->runner_count, runner->index + 1);
    return runner;
}

void lum_runner_destroy(lum_runner *runner)
{
    for (lum_priority_level level = 0; level < LUM_PRIORITY_LEVEL_COUNT; level++)
        lum_deque_free(&runner->deques[level]);
    lum_nodes_free(runner->nodes);
    free(runner);
}

bool lum_runner_refill_spares(lum_runner *runner)
{
    runner->spare_count =
        (uint32_t)lum_stacks_take_many(&runner->scheduler->stacks, runner->spares, runner->spare_limit / 2);
    /* Their pages have long left the TLB, and the processor can look up several at once. */
    for (uint32_t i = 0; i < runner->spare_count; i++)
        lum_prefetch_to_write(runner->spares[i]);
    return runner->spare_count > 0;
}

/* A large fiber goes back for the next job that needs one, unless it is the only spare. A full storage loses its
 * colder half. */
void lum_runner_return_fiber(lum_runner *runner, lum_fiber_context *fiber)
{
    if (fiber->stack_class && runner->spare_count) {
        lum_stacks_give(&runner->scheduler->stacks, &fiber, 1);
        return;
    }
    const uint32_t surplus = runner->spare_count / 2;
    lum_stacks_give(&runner->scheduler->stacks, runner->spares, surplus);
    runner->spare_count -= surplus;
    memmove(runner->spares, runner->spares + surplus, runner->spare_count * sizeof(lum_fiber_context *));
    runner->spares[runner->spare_count++] = fiber;
}

static lum_runner *find_or_create(lum_scheduler *scheduler)
{
    const uint32_t count = atomic_load(&scheduler->runner_count);
    for (uint32_t i = scheduler->worker_count; i < count; i++)
        if (!atomic_load(&scheduler->runners[i]->taken))
            return scheduler->runners[i];
    if (count - scheduler->worker_count < LUM_MAX_EXTERNAL_THREADS)
        return lum_runner_create(scheduler, LUM_ROLE_EXTERNAL);
    lum_fail(LUM_ERROR_LIMIT, "%d threads are registered with the scheduler, which is the limit",
             LUM_MAX_EXTERNAL_THREADS);
    return NULL;
}

lum_status lum_runner_attach(lum_thread_state *thread, lum_scheduler *scheduler, lum_role role)
{
    if (lum_thread_register() < 0 || lum_thread_state_watch_exit(thread) != LUM_OK)
        return lum_error_status();
    pthread_mutex_lock(&scheduler->registration);
    lum_runner *runner = find_or_create(scheduler);
    if (runner)
        atomic_store(&runner->taken, true);
    pthread_mutex_unlock(&scheduler->registration);
    if (!runner)
        return lum_error_status();

    runner->role = role;
    runner->exceptions.version = 0; /* it describes the last borrower */
    lum_scheduler_retain(scheduler);
    thread->runner = runner;
    return LUM_OK;
}

/* Jobs left in its deques stay there, for thieves or for the next borrower. */
void lum_runner_detach(lum_thread_state *thread)
{
    lum_scheduler *scheduler = thread->runner->scheduler;
    atomic_store(&thread->runner->taken, false);
    thread->runner = NULL;
    lum_scheduler_release(scheduler);
}

lum_status lum_scheduler_register_thread(lum_scheduler *scheduler)
{
    LUM_REQUIRE_ARGUMENT(scheduler, LUM_ERROR_INVALID);
    lum_thread_state *thread = lum_thread_state_current();
    if (lum_require_own_stack(thread, __func__) != LUM_OK)
        return LUM_ERROR_WRONG_PLACE;
    if (thread->runner && thread->runner->scheduler == scheduler)
        return LUM_OK;
    if (thread->runner && !lum_scheduler_has_stopped(thread->runner->scheduler))
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s: this thread serves another scheduler; unregister it first",
                        __func__);
    if (thread->runner)
        lum_runner_detach(thread);
    return lum_runner_attach(thread, scheduler, scheduler->main_thread == gettid() ? LUM_ROLE_MAIN : LUM_ROLE_EXTERNAL);
}

lum_status lum_scheduler_unregister_thread(lum_scheduler *scheduler)
{
    lum_thread_state *thread = lum_thread_state_current();
    if (lum_require_own_stack(thread, __func__) != LUM_OK)
        return LUM_ERROR_WRONG_PLACE;
    if (!thread->runner || thread->runner->scheduler != scheduler)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s: this thread is not registered with that scheduler", __func__);
    lum_runner_detach(thread);
    return LUM_OK;
}
