/* Runs the step as a job between two ticks.
 *
 * A step that no longer holds must be out of the way before the proxies change, and that may be inside a call that
 * cannot park. So one that no worker has begun is simply withdrawn, and its job finds nothing to do; and one that is
 * running is waited for by blocking the thread. Without workers it is not submitted until it is joined. */
#include "base/futex.h"
#include "job/scheduler.h"
#include "physics/physics_state.h"

#include <lumina/trace.h>

enum {
    MAX_SUBSTEPS = 64,
    DEFAULT_ITERATIONS = 10,
};

typedef enum phase {
    IDLE,
    QUEUED,
    RUNNING,
    AWAITED, /* running, with the main thread blocked on it */
    DONE,
} phase;

static lum_step_plan make_plan(const lum_physics *physics)
{
    const lum_physics_settings *settings = &physics->settings;
    const lum_game_time *time = lum_world_game_time(physics->world);
    const float seconds = (float)(time->time_scale / time->tick_rate);
    const float substeps =
        lum_clamp(ceilf(seconds / lum_or_default(settings->longest_step, 1.0f / 60) - 0.01f), 1, MAX_SUBSTEPS);
    return (lum_step_plan){ .substeps = seconds > 1e-6f ? (uint32_t)substeps : 0,
                            .seconds = seconds / substeps,
                            .iterations = settings->iterations ? settings->iterations : DEFAULT_ITERATIONS,
                            .gravity = settings->gravity };
}

static lum_status run_step(void *data)
{
    lum_physics *physics = data;
    if (!atomic_compare_exchange_strong(&physics->step_phase, &(uint32_t){ QUEUED }, RUNNING))
        return LUM_OK;
    lum_error_keep(&physics->step_outcome, lum_step_run(&physics->step));
    if (atomic_exchange(&physics->step_phase, DONE) == AWAITED)
        lum_futex_wake(&physics->step_phase);
    return LUM_OK;
}

static lum_status submit(lum_physics *physics)
{
    return lum_job_submit(physics->step.scheduler, LUM_JOB(.name = "physics step", .run = run_step, .data = physics,
                                                           .counter = &physics->step_jobs,
                                                           .priority = LUM_PRIORITY_HIGH, .flags = LUM_JOB_LONG));
}

void lum_physics_drop_step(lum_physics *physics)
{
    uint32_t seen = QUEUED;
    if (atomic_compare_exchange_strong(&physics->step_phase, &seen, IDLE))
        return;
    atomic_compare_exchange_strong(&physics->step_phase, &(uint32_t){ RUNNING }, AWAITED);
    while (atomic_load(&physics->step_phase) == AWAITED)
        lum_futex_wait(&physics->step_phase, AWAITED, LUM_FOREVER);
    atomic_store(&physics->step_phase, IDLE);
}

void lum_physics_stop(lum_physics *physics)
{
    lum_physics_drop_step(physics);
    lum_counter_wait(&physics->step_jobs);
}

lum_status lum_physics_kick(lum_physics *physics)
{
    lum_refusals_open(&physics->refusals, physics->world);
    if (physics->failure.status != LUM_OK || !lum_physics_is_synced(physics)) {
        lum_physics_drop_step(physics);
        if (lum_physics_sync_between_ticks(physics) != LUM_OK)
            return lum_error_status();
    }
    const lum_step_plan plan = make_plan(physics);
    const lum_list *lists = physics->proxies.lists;
    if (atomic_load(&physics->step_phase) != IDLE && LUM_SAME(plan, physics->step.plan))
        return LUM_OK;
    lum_physics_drop_step(physics);
    if (lum_list_empty(&lists[LUM_LIST_AWAKE]) && lum_list_empty(&lists[LUM_LIST_DIRTY]))
        return LUM_OK;
    if (lum_physics_note(physics, lum_proxy_store_compact(&physics->proxies)) != LUM_OK)
        return lum_error_status();
    physics->step.plan = plan;
    atomic_store(&physics->step.is_awaited, false);
    atomic_store(&physics->step_phase, QUEUED);
    return physics->step.scheduler->worker_count ? submit(physics) : LUM_OK;
}

lum_status lum_physics_join(lum_physics *physics)
{
    if (lum_physics_kick(physics) != LUM_OK)
        return lum_error_status();
    if (atomic_load(&physics->step_phase) == IDLE)
        return LUM_OK;
    LUM_ZONE("join physics");
    atomic_store(&physics->step.is_awaited, true);
    if ((!physics->step.scheduler->worker_count && submit(physics) != LUM_OK) ||
        lum_counter_wait(&physics->step_jobs) != LUM_OK)
        return lum_error_status();
    atomic_store(&physics->step_phase, IDLE);
    if (lum_error_raise(&physics->step_outcome) != LUM_OK)
        return lum_error_status();
    return lum_physics_note(physics, lum_physics_apply_step(physics));
}
