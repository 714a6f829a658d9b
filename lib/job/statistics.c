/* Sums the runners' counts into the scheduler's statistics. */
#include "base/sized_struct.h"
#include "job/quiescence.h"

static lum_worker_statistics read_worker(const lum_scheduler *scheduler, const lum_runner *worker, lum_time now)
{
    const lum_time total = atomic_load(&worker->idle_total);
    const lum_time since = atomic_load(&worker->idle_since);
    const lum_time age = now - scheduler->started_at;
    const lum_time idle = LUM_MIN(total + (since && since < now ? now - since : 0), age);
    return (lum_worker_statistics){
        .cpu = atomic_load(&worker->pin.cpu),
        .finished = atomic_load(&worker->finished),
        .steals = atomic_load(&worker->steals),
        .busy = age - idle,
        .idle = idle,
    };
}

lum_status lum_scheduler_get_worker_statistics(const lum_scheduler *scheduler, int worker,
                                               lum_worker_statistics *statistics)
{
    LUM_REQUIRE_ARGUMENT(scheduler, LUM_ERROR_INVALID);
    if (worker < 0 || (uint32_t)worker >= scheduler->worker_count)
        return lum_fail(LUM_ERROR_INVALID, "%s: there is no worker %d among %u", __func__, worker,
                        scheduler->worker_count);
    const lum_worker_statistics own = read_worker(scheduler, scheduler->runners[worker], lum_clock_now());
    return LUM_DESCRIPTOR_WRITE(statistics, &own);
}

lum_status lum_scheduler_get_statistics(const lum_scheduler *scheduler, lum_scheduler_statistics *statistics)
{
    LUM_REQUIRE_ARGUMENT(scheduler, LUM_ERROR_INVALID);
    const lum_totals totals = lum_quiescence_totals(scheduler);
    lum_scheduler_statistics own = {
        .workers = scheduler->worker_count,
        .sleeping = atomic_load(&scheduler->idle.workers_asleep),
        .pending = totals.submitted - totals.finished,
        .fibers = atomic_load(&scheduler->stacks.made),
        .finished = totals.finished,
    };
    /* Resumptions first, so that the difference is never negative. */
    for (uint32_t i = 0; i < atomic_load(&scheduler->runner_count); i++)
        own.parked -= atomic_load(&scheduler->runners[i]->resumptions);
    const lum_time now = lum_clock_now();
    for (uint32_t i = 0; i < atomic_load(&scheduler->runner_count); i++) {
        const lum_runner *runner = scheduler->runners[i];
        own.parked += atomic_load(&runner->parks);
        own.steals += atomic_load(&runner->steals);
        own.busy += i < scheduler->worker_count ? read_worker(scheduler, runner, now).busy : 0;
    }
    return LUM_DESCRIPTOR_WRITE(statistics, &own);
}
