/* Runs a stage group by group. A group's batches are the tasks of one parallel loop, unless the last run has shown that
 * they are not worth it; which thread runs a batch never shows in its result, so this can go by the clock. */
#include "world/run_stage.h"

#include "job/scheduler.h"
#include "trace/hooks.h"
#include "world/defaults.h"
#include "world/local.h"
#include "world/observer.h"
#include "world/prediction.h"
#include "world/query.h"
#include "world/read_only_check.h"

#include <lumina/parallel.h>

enum {
    WORTH_SHARING = 8000 /* nanoseconds */
};

typedef struct group {
    lum_world *world;
    lum_system *first, *end;
    size_t task_count;
    size_t weight;          /* entities, and one more for each batch */
    _Atomic lum_time spent; /* in its batches, on all threads */
} group;

static size_t piece_count(const lum_system *system)
{
    return LUM_ITEM_COUNT(&system->pieces, lum_batch_range);
}

static bool is_left_out(lum_world *world, const lum_system *system)
{
    lum_schedule *schedule = &world->schedule;
    schedule->is_halted |= system == schedule->halt_before && schedule->mode != LUM_RUN_REPEAT;
    return schedule->is_halted || (schedule->mode != LUM_RUN_ALL && lum_prediction_skips_system(world, system));
}

static void show(lum_world *world, lum_cause_kind kind, const lum_system *system)
{
    if (LUM_UNLIKELY(world->observer) && lum_stage_is_of_tick(system->stage))
        world->observer->look(world->observer, &(lum_cause){ kind, lum_world_tick(world), system->name, system });
}

static bool is_observed_serially(const lum_world *world)
{
    return LUM_UNLIKELY(world->observer) && world->observer->is_serial;
}

static void plan(group *work, lum_system *system)
{
    lum_cursor cursor = lum_query_begin(work->world, system, true);
    const bool runs = !is_left_out(work->world, system);
    system->pieces.length = 0;
    for (lum_batch_range piece; runs && lum_query_next(&cursor, &piece);) {
        lum_batch_range *planned = LUM_PUSH(&system->pieces, lum_batch_range, "a system's batches");
        if (!planned) {
            system->pieces.length = 0;
            lum_fail(lum_error_status(), "system \"%s\" cannot run: %s", system->name, lum_error_message());
            lum_system_report(work->world, system);
            break;
        }
        *planned = piece;
        work->weight += piece.count + 1;
    }
    system->first_task = work->task_count;
    system->task_count = system->unsplit ? LUM_MIN(piece_count(system), 1) : piece_count(system);
    work->task_count += system->task_count;
}

static void run_pieces(lum_world *world, lum_system *system, size_t begin, size_t end)
{
    const lum_zone zone = lum_zone_begin_in(LUM_CATEGORY_SYSTEM, system->name);
    atomic_fetch_add(&system->running, 1);
    for (size_t i = begin; i < end; i++) {
        lum_batch_range *piece = &LUM_ITEMS(&system->pieces, lum_batch_range)[i];
        lum_query_visit_apart(world, system, piece);
        lum_defaults_resolve_piece(world, system, piece);
    }
    atomic_fetch_sub(&system->running, 1);
    lum_zone_end(zone);
}

static lum_status run_tasks(void *data, size_t begin, size_t end)
{
    const group *work = data;
    for (lum_system *system = work->first; system != work->end && begin < end; system = system->next_to_run) {
        const size_t own_end = LUM_MIN(system->first_task + system->task_count, end);
        if (begin >= own_end)
            continue;
        run_pieces(work->world, system, begin - system->first_task,
                   system->unsplit ? piece_count(system) : own_end - system->first_task);
        begin = own_end;
    }
    return LUM_OK;
}

/* One at a time, so that a stray write has only one suspect. */
static void run_serially(const group *work)
{
    lum_world *world = work->world;
    for (lum_system *system = work->first; system != work->end; system = system->next_to_run) {
        const bool is_audited = world->validate && system->task_count;
        lum_audit audit;
        if (is_audited)
            lum_audit_begin(&audit, world, system);
        if (system->task_count)
            run_pieces(world, system, 0, piece_count(system));
        if (is_audited)
            lum_audit_end(&audit, world, system);
        if (is_observed_serially(world))
            show(world, LUM_CAUSE_SYSTEM, system);
    }
}

/* Backward, and from another place in each tick. */
static lum_status run_shuffled(void *data, size_t begin, size_t end)
{
    const group *work = data;
    const size_t count = work->task_count, turn = (lum_world_tick(work->world) - 1) * UINT64_C(2654435761) % count;
    for (; begin < end; begin++) {
        const size_t task = (count - 1 - begin + turn) % count;
        run_tasks(data, task, task + 1);
    }
    return LUM_OK;
}

/* Only the batches are timed. With the cost of sharing them counted in, a group once shared could stay so for ever. */
static lum_status time_tasks(void *data, size_t begin, size_t end)
{
    group *work = data;
    const lum_time start = lum_clock_now();
    run_tasks(work, begin, end);
    atomic_fetch_add(&work->spent, lum_clock_now() - start);
    return LUM_OK;
}

static void run_timed(group *work)
{
    lum_scheduler *scheduler = work->world->scheduler;
    const double cost = work->first->cost;
    if (cost > 0 && cost * (double)work->weight < WORTH_SHARING && !scheduler->chaos_seed) {
        time_tasks(work, 0, work->task_count);
    } else if (lum_parallel_for(scheduler, LUM_FOR(.count = work->task_count,
                                                   .run = scheduler->chaos_seed ? run_shuffled : time_tasks,
                                                   .data = work)) != LUM_OK) {
        lum_fail(lum_error_status(), "system \"%s\" cannot run: %s", work->first->name, lum_error_message());
        lum_system_report(work->world, work->first);
    }
    work->first->cost = (double)(atomic_load(&work->spent) + 1) / (double)work->weight;
}

/* Events reach the next group; the clock moves first, so that a system hears its own. */
static void deliver_events(const group *work)
{
    const uint64_t clock = work->world->store.clock++;
    if (LUM_UNLIKELY(work->world->schedule.mode == LUM_RUN_REPEAT))
        return;
    for (lum_system *system = work->first; system != work->end; system = system->next_to_run) {
        system->last_run = clock;
        system->rewound_since = 0;
        for (size_t i = 0; atomic_load(&system->has_outgoing) && i < piece_count(system); i++)
            lum_defer_apply(work->world, &LUM_ITEMS(&system->pieces, lum_batch_range)[i].outbox.events, system);
        if (is_observed_serially(work->world))
            show(work->world, LUM_CAUSE_SYSTEM, system);
    }
}

/* Returns the first system of the next group. */
static lum_system *run_group(lum_world *world, lum_system *first)
{
    group work = { .world = world, .first = first, .end = first };
    for (; work.end && work.end->group == first->group; work.end = work.end->next_to_run)
        plan(&work, work.end);

    if (world->validate || is_observed_serially(world))
        run_serially(&work);
    else if (work.task_count > 1 && world->scheduler &&
             (world->scheduler->worker_count || world->scheduler->chaos_seed))
        run_timed(&work);
    else
        run_tasks(&work, 0, work.task_count);
    deliver_events(&work);
    if (!is_observed_serially(world))
        show(world, LUM_CAUSE_SYSTEM, first);
    return work.end;
}

static void apply_deferred(lum_world *world, lum_stage stage, uint64_t since)
{
    bool opened = false;
    for (lum_system *system = world->schedule.stages[stage].first_added; system; system = system->next_added) {
        if (!atomic_load(&system->has_outgoing)) {
            show(world, LUM_CAUSE_NOTHING_DEFERRED, system);
            continue;
        }
        atomic_store(&system->has_outgoing, false);
        lum_defer_open_barrier(world, system);
        opened = true;
        for (size_t i = 0; i < piece_count(system); i++)
            lum_defer_apply(world, &LUM_ITEMS(&system->pieces, lum_batch_range)[i].outbox.changes, system);
        show(world, LUM_CAUSE_DEFERRED, system);
    }
    if (opened) {
        lum_defer_close_barrier(world, since);
        lum_deferral_recycle(&world->deferral);
        if (lum_stage_is_of_tick(stage))
            lum_observe(world, LUM_CAUSE_ENGINE, "the barrier");
    }
}

static void run_on_main(lum_world *world, lum_system *system)
{
    const lum_zone zone = lum_zone_begin_in(LUM_CATEGORY_SYSTEM, system->name);
    lum_audit audit;
    atomic_store(&system->running, 1);
    if (world->validate)
        lum_audit_begin(&audit, world, system);
    lum_query_run_here(world, system, true);
    lum_defaults_resolve_pending(world);
    if (world->validate)
        lum_audit_end(&audit, world, system);
    atomic_store(&system->running, 0);
    lum_zone_end(zone);
}

static void run_systems(lum_world *world, lum_stage stage, float dt)
{
    lum_system *system = world->schedule.stages[stage].first_to_run;
    lum_defaults_resolve_pending(world);
    if (!system)
        return;
    const lum_zone zone = lum_zone_begin_in(LUM_CATEGORY_STAGE, lum_stage_name(stage));
    const uint64_t since = world->store.clock;
    world->schedule.dt = dt;
    atomic_store(&world->schedule.running, (int)stage + 1);
    for (lum_cache *cache = world->caches; cache; cache = cache->next)
        cache->begin_stage(cache, stage);
    while (system) {
        if (system->on_main) {
            apply_deferred(world, stage, since); /* it sees the whole world, so that must be whole */
            if (!is_left_out(world, system))
                run_on_main(world, system);
            else if (world->schedule.mode == LUM_RUN_AS_CLIENT)
                system->last_run = world->store.clock++; /* so that no event waits for it */
            show(world, LUM_CAUSE_SYSTEM, system);
            system = system->next_to_run;
        } else {
            system = run_group(world, system);
        }
    }
    apply_deferred(world, stage, since);
    atomic_store(&world->schedule.running, 0);
    world->schedule.dt = 0;
    lum_zone_end(zone);
}

void lum_stage_run(lum_world *world, lum_stage stage, float dt)
{
    run_systems(world, stage, dt);
    if (world->local && !lum_stage_is_of_tick(stage))
        lum_local_run_stage(world->local, stage, dt);
}

void lum_stage_locate(const lum_world *world, lum_text *text)
{
    world = atomic_load(&world->local->schedule.running) ? world->local : world;
    const int running = atomic_load(&world->schedule.running);
    lum_text_add_string(text, "tick ");
    lum_text_add_unsigned(text, lum_world_tick(world), 0);
    if (!running)
        return;
    lum_text_add_string(text, ", stage ");
    lum_text_add_string(text, lum_stage_name((lum_stage)(running - 1)));
    for (const lum_system *system = world->schedule.stages[running - 1].first_added; system;
         system = system->next_added) {
        if (atomic_load(&system->running)) {
            lum_text_add_string(text, ", system \"");
            lum_text_add_string(text, system->name);
            lum_text_add_string(text, "\"");
        }
    }
}

const lum_system *lum_stage_first_running(const lum_world *world)
{
    const int running = atomic_load(&world->schedule.running);
    const lum_system *system = running ? world->schedule.stages[running - 1].first_to_run : NULL;
    while (system && !atomic_load(&system->running))
        system = system->next_to_run;
    return system;
}
