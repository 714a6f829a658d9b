/* Walks the tables that match a system, and calls it. */
#include "world/query.h"

#include "base/sized_struct.h"
#include "job/run_loop.h"
#include "world/access_check.h"
#include "world/prediction.h"

#include <lumina/log.h>

enum {
    LARGEST_DEFAULT_BATCH = 4096,
    BATCHES_A_TABLE = 64,
};

bool lum_query_matches(const lum_system *system, const lum_table *table)
{
    for (size_t i = 0; i < system->required.count; i++)
        if (!table->column_of[system->required.ids[i]])
            return false;
    for (size_t i = 0; i < system->excluded.count; i++)
        if (table->column_of[system->excluded.ids[i]])
            return false;
    return true;
}

/* Returns false if there is no memory for the list. */
static bool refresh_list(const lum_store *store, lum_system *system)
{
    if (system->tables_seen == store->tables_made)
        return true;
    system->tables.length = system->tables_seen = 0;
    for (size_t i = 0; i < lum_store_table_count(store); i++) {
        lum_table *table = lum_store_table_in_order(store, i);
        if (!lum_query_matches(system, table))
            continue;
        lum_table **entry = LUM_PUSH(&system->tables, lum_table *, "a query");
        if (!entry)
            return false;
        *entry = table;
    }
    system->tables_seen = store->tables_made;
    return true;
}

lum_cursor lum_query_begin(const lum_world *world, lum_system *system, bool keep_list)
{
    const bool listed = keep_list && system->has_query && refresh_list(&world->store, system);
    const lum_vector *tables = listed ? &system->tables : &world->store.order;
    return (lum_cursor){
        system, LUM_ITEMS(tables, lum_table *), LUM_ITEM_COUNT(tables, lum_table *), 0, 0, world->schedule.mode
    };
}

static uint32_t batch_size(const lum_system *system, const lum_table *table)
{
    if (system->batch_size)
        return system->batch_size;
    const size_t chunks = system->watched.count ? 1 : lum_chunks_for(table->count / BATCHES_A_TABLE + 1);
    return (uint32_t)LUM_MIN(chunks * LUM_CHUNK_ROWS, LARGEST_DEFAULT_BATCH);
}

static bool is_wanted(const lum_system *system, const lum_batch_range *piece)
{
    for (size_t i = 0; i < system->watched.count; i++) {
        const lum_column *column = lum_table_column(piece->table, system->watched.ids[i]);
        if (column && lum_table_changed(piece->table, column, piece->first, piece->count, system->last_run))
            return true;
        const size_t end = lum_chunks_for((size_t)piece->first + piece->count);
        if (column && system->rewound_since &&
            lum_versions_next(&column->versions, system->rewound_since, piece->first / LUM_CHUNK_ROWS, end) < end)
            return true;
    }
    return !system->watched.count;
}

bool lum_query_next(lum_cursor *cursor, lum_batch_range *piece)
{
    const lum_system *system = cursor->system;
    *piece = (lum_batch_range){ 0 };
    if (!system->has_query)
        return cursor->place++ == 0;
    while (cursor->place < cursor->table_count) {
        lum_table *table = cursor->tables[cursor->place];
        if (cursor->row == table->count ||
            (cursor->row == 0 &&
             (!lum_query_matches(system, table) || lum_prediction_skips_table(cursor->mode, system, table)))) {
            cursor->place++;
            cursor->row = 0;
            continue;
        }
        piece->table = table;
        piece->first = cursor->row;
        piece->count = LUM_MIN(batch_size(system, table), table->count - cursor->row);
        cursor->row += piece->count;
        if (is_wanted(system, piece))
            return true;
    }
    return false;
}

static lum_system_call visit_for(lum_world *world, lum_system *system, lum_batch_range *piece)
{
    const lum_world *simulation = lum_world_simulation(world);
    const lum_batch batch = {
        .size = sizeof batch,
        .count = piece->count,
        .entities = piece->table ? lum_table_entities(piece->table) + piece->first : NULL,
        .world = world,
        .engine = simulation->engine,
        .data = system->data,
        .tick = atomic_load(&simulation->tick),
        .time = simulation->store.game_time.time,
        .dt = world->schedule.dt,
    };
    return (lum_system_call){ batch, system, piece, false };
}

/* Once for each system, and once for all queries. */
static void warn_of_overlooked(const lum_system_call *visit)
{
    lum_system *system = visit->system;
    if (!atomic_exchange(system->is_query ? &visit->batch.world->query_has_overlooked : &system->has_overlooked, true))
        LUM_LOG_WARNING("world", "tick %llu: system \"%s\" goes on after a call has failed: %s",
                        (unsigned long long)visit->batch.tick, system->name, lum_error_message());
}

static void call_and_report(lum_system_call *visit)
{
    const uint32_t serial = lum_error_serial();
    const lum_status status = visit->system->run(&visit->batch);
    if (LUM_UNLIKELY(status != LUM_OK) && !visit->reported) {
        lum_fail(status, "system \"%s\" failed: %s", visit->system->name, lum_error_since(serial, status));
        lum_system_report(visit->batch.world, visit->system);
    } else if (LUM_UNLIKELY(lum_error_overlooked(serial)) && !visit->reported) {
        warn_of_overlooked(visit);
    }
}

/* The job bears the system's name only while it runs: reports need it, but the trace has a zone for it already. */
lum_status lum_system_call_job(void *data)
{
    lum_system_call *visit = data;
    lum_job *job = (lum_job *)lum_thread_state_current()->job_stack->top->job;
    job->name = visit->system->name;
    call_and_report(visit);
    job->name = NULL;
    return LUM_OK;
}

void lum_query_visit_apart(lum_world *world, lum_system *system, lum_batch_range *piece)
{
    lum_system_call visit = visit_for(world, system, piece);
    lum_job_stack *job_stack = lum_thread_state_current()->job_stack;
    lum_job job = { .run = lum_system_call_job, .data = &visit, .level = job_stack->top->job->level };
    lum_loop_run_apart(job_stack, &job, NULL);
    if (piece->outbox.changes.first || piece->outbox.events.first)
        atomic_store(&system->has_outgoing, true);
}

static void empty_owners_outbox(lum_world *world, lum_system *system, uint64_t since)
{
    lum_outbox *outbox = &world->deferral.owners_outbox;
    if (world->iterating || (!outbox->changes.first && !outbox->events.first))
        return;
    if (!world->visit)
        lum_defer_apply(world, &outbox->events, system);
    lum_defer_open_barrier(world, system);
    lum_defer_apply(world, &outbox->changes, system);
    lum_defer_close_barrier(world, since);
    outbox->births = 0;
    if (!world->visit)
        lum_deferral_recycle(&world->deferral);
}

lum_status lum_query_run_here(lum_world *world, lum_system *system, bool added)
{
    lum_system_call *outer = world->visit;
    const uint64_t since = world->store.clock;
    lum_cursor cursor = lum_query_begin(world, system, added);
    lum_status status = LUM_OK;
    world->iterating += system->has_query;
    for (lum_batch_range piece; status == LUM_OK && lum_query_next(&cursor, &piece);) {
        lum_system_call visit = visit_for(world, system, &piece);
        world->visit = &visit;
        if (added)
            call_and_report(&visit);
        else
            status = system->run(&visit.batch);
        world->visit = outer;
    }
    world->iterating -= system->has_query;
    if (added) {
        system->last_run = world->store.clock++;
        system->rewound_since = 0;
    }
    empty_owners_outbox(world, system, since);
    return status;
}

lum_status lum_system_run(lum_world *world, const lum_system_desc *desc)
{
    lum_caller caller;
    lum_system_desc own;
    if (!lum_caller_enter(&caller, world, __func__) || LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return lum_error_status();
    if (caller.visit)
        return lum_caller_refuse(&caller, "calls %s, which needs the whole world; give it LUM_SYSTEM_MAIN_THREAD",
                                 __func__);
    own.name = own.name ? own.name : world->visit ? world->visit->system->name : "query";
    lum_system system = { .is_query = true };
    if (lum_system_init(&system, world, &own) != LUM_OK)
        return LUM_ERROR_INVALID;
    for (size_t i = 0; i < system.accessed.count; i++) {
        const lum_type *type = lum_world_type_at(world, system.accessed.ids[i]);
        if (system.watched.count || (type->kind == LUM_KIND_EVENT && system.access[type->id] & LUM_ACCESS_READ))
            return lum_fail(LUM_ERROR_INVALID, "%s: a query has no last run, so it can see no changes or events",
                            __func__);
    }

    /* A coroutine that waited here would leave the world half walked for the next tick. */
    const bool in_coroutine = lum_thread_state_current()->fiber;
    if (in_coroutine)
        lum_no_park_begin(system.name);
    const lum_world *simulation = lum_world_simulation(world);
    const uint64_t failures = atomic_load(&simulation->failures);
    const lum_status status = lum_query_run_here(world, &system, false);
    if (in_coroutine)
        lum_no_park_end();
    if (status != LUM_OK || atomic_load(&simulation->failures) == failures)
        return status;
    return lum_fail(LUM_ERROR_FAILED, "a call or a deferred change failed in \"%s\"; the log names it", system.name);
}
