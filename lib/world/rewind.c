/* Rewinds a world to a checkpoint. It first allocates all that it needs, and then makes changes that cannot fail. */
#include "base/sized_struct.h"
#include "world/access_check.h"
#include "world/checkpoint_data.h"
#include "world/entity_names.h"

static const char what[] = "a rewind";
static const lum_chunked_array no_array;
static const lum_storage_copy no_storage;

/* Either copy is NULL where the table is empty. */
typedef struct table_change {
    lum_table *table;
    const lum_table_copy *present, *target;
} table_change;

/* Either copy is NULL where the slot does not exist. */
typedef struct buffer_change {
    const lum_type *type;
    uint32_t index;
    const lum_buffer_copy *present, *target;
    lum_vector fresh; /* for the elements of a buffer that comes back */
} buffer_change;

typedef struct rewind_plan {
    lum_world *world;
    lum_store *store;
    const lum_world_checkpoint *present, *target;
    lum_vector tables, buffers; /* of their changes */
    lum_vector staged;          /* the new chunks of columns with transient fields, in the order of their use */
    size_t staged_used;
} rewind_plan;

static const lum_chunked_array *column_of(const lum_table_copy *copy, size_t index)
{
    return copy ? &copy->columns[index].values : &no_array;
}

static const lum_storage_copy *storage_of(const lum_world_checkpoint *checkpoint, size_t index)
{
    return checkpoint->storages ? &checkpoint->storages[index] : &no_storage;
}

static const lum_type *stored_type(const rewind_plan *plan, size_t index)
{
    return plan->target->types->types[plan->target->types->stored[index]];
}

static uint64_t serial_in(const lum_world_checkpoint *checkpoint, lum_entity entity)
{
    const uint32_t index = (uint32_t)entity.id;
    uint64_t serial = 0;
    if (index < checkpoint->serials.count)
        serial = LUM_ITEMS(lum_chunked_at(&checkpoint->serials, index / LUM_CHUNK_ROWS),
                           const uint64_t)[index % LUM_CHUNK_ROWS];
    return serial ? serial : checkpoint->first_serial;
}

/* Transient fields follow their entities, whose rows are about to be overwritten. */
static bool stage_chunk(rewind_plan *plan, const lum_type *type, const lum_chunk *entities, const lum_chunk *values)
{
    char *staged = lum_vector_push(&plan->staged, values->count * type->size, what);
    for (size_t row = 0; staged && row < values->count; row++) {
        const lum_entity entity = LUM_ITEMS(entities, const lum_entity)[row];
        const void *kept = lum_store_serial_of(plan->store, entity) == serial_in(plan->target, entity)
                               ? lum_store_value(plan->store, entity, type->id)
                               : NULL;
        memcpy(staged + row * type->size, kept ? kept : type->initial, type->size);
    }
    if (staged)
        lum_type_copy_state(type, staged, values->bytes, values->count);
    return staged;
}

static bool stage_table(rewind_plan *plan, const table_change *change)
{
    for (size_t i = 1; i < change->table->column_count; i++) {
        const lum_type *type = change->table->columns[i].type;
        const lum_chunked_array *target = column_of(change->target, i);
        if (!type->has_transient)
            continue;
        LUM_FOR_EACH_DIFFERENCE(index, &column_of(change->present, i)->chunks, &target->chunks) {
            const lum_chunk *chunk = lum_chunked_at(target, index);
            if (chunk && !stage_chunk(plan, type, lum_chunked_at(column_of(change->target, 0), index), chunk))
                return false;
        }
    }
    return true;
}

static bool plan_table(rewind_plan *plan, lum_table *table, const lum_table_copy *target)
{
    const table_change change = { table, lum_checkpoint_find_table(plan->present, table), target };
    if (change.present == target)
        return true;
    if (!lum_vector_append(&plan->tables, &change, sizeof change, what))
        return false;
    table->is_pinned = true;
    return !target || (lum_table_reserve(table, target->count - LUM_MIN(table->count, target->count)) &&
                       stage_table(plan, &change));
}

static lum_table *table_for(lum_store *store, const lum_table_copy *copy)
{
    const lum_type *types[LUM_MAX_COLUMNS];
    for (size_t i = 1; i < copy->column_count; i++)
        types[i - 1] = copy->columns[i].type;
    return lum_store_table_for(store, types, copy->column_count - 1u);
}

static bool plan_tables(rewind_plan *plan)
{
    for (size_t i = 0; i < lum_store_table_count(plan->store); i++) {
        lum_table *table = lum_store_table_in_order(plan->store, i);
        if (table->count && !lum_checkpoint_find_table(plan->target, table) && !plan_table(plan, table, NULL))
            return false;
    }
    size_t named = 0;
    for (size_t i = 0; i < plan->target->table_count; i++) {
        const lum_table_copy *target = plan->target->tables[i];
        lum_table *table = table_for(plan->store, target);
        if (!table || !plan_table(plan, table, target))
            return false;
        named += table->column_of[LUM_NAME.id] ? target->count : 0;
    }
    return lum_names_reserve(plan->store, named);
}

static bool is_in_use(const lum_buffer_copy *copy)
{
    return copy && copy->slot.table;
}

static bool lives_on(const buffer_change *change)
{
    return is_in_use(change->present) && is_in_use(change->target) &&
           change->present->slot.generation == change->target->slot.generation &&
           change->present->serial == change->target->serial;
}

static bool plan_buffers(rewind_plan *plan, const lum_type *type, const lum_storage_copy *present,
                         const lum_storage_copy *target)
{
    lum_storage *storage = &plan->store->storages[type->id];
    if (!lum_vector_reserve(&storage->slots.records, target->slots.count * sizeof(lum_slot), what) ||
        !lum_vector_reserve(&storage->bodies, target->slots.count * sizeof(lum_buffer_body), what))
        return false;
    LUM_FOR_EACH_DIFFERENCE(index, &present->buffers, &target->buffers) {
        buffer_change *change = LUM_PUSH(&plan->buffers, buffer_change, what);
        if (!change)
            return false;
        *change = (buffer_change){ type,
                                   (uint32_t)index,
                                   lum_radix_get(&present->buffers, index),
                                   lum_radix_get(&target->buffers, index),
                                   { 0 } };
        lum_vector *values = lives_on(change) ? &lum_storage_body(storage, change->index)->values : &change->fresh;
        if (is_in_use(change->target) &&
            !lum_vector_reserve(values, LUM_MAX(change->target->values.count * type->size, 1), type->name))
            return false;
    }
    return true;
}

static bool plan_storages(rewind_plan *plan)
{
    for (size_t i = 0; i < plan->target->storage_count; i++) {
        const lum_type *type = stored_type(plan, i);
        const lum_storage_copy *target = &plan->target->storages[i];
        lum_storage *storage = &plan->store->storages[type->id];
        if (!lum_vector_reserve(&storage->values, target->values.count * type->size, type->name) ||
            !lum_vector_reserve(&storage->stamps, target->stamps.count * sizeof(uint64_t), type->name) ||
            (type->kind == LUM_KIND_BUFFER && !plan_buffers(plan, type, storage_of(plan->present, i), target)))
            return false;
    }
    return true;
}

static bool prepare(rewind_plan *plan)
{
    const lum_world_checkpoint *target = plan->target;
    lum_store *store = plan->store;
    return lum_vector_reserve(&store->entities.records, target->slots.count * sizeof(lum_slot), what) &&
           lum_vector_reserve(&store->serials, target->serials.count * sizeof(uint64_t), what) &&
           lum_vector_reserve(&store->unknown, target->unknown_count * sizeof(lum_unknown *), what) &&
           lum_vector_reserve(&plan->world->deferral.births, target->births.count * sizeof(lum_birth), what) &&
           plan_tables(plan) && plan_storages(plan);
}

static void restore_vector(lum_vector *vector, size_t element_size, const lum_chunked_array *present,
                           const lum_chunked_array *target)
{
    const lum_array_view view = lum_view_of(vector, element_size, NULL);
    lum_chunked_restore(present, target, &view);
    vector->length = target->count * element_size;
}

static void restore_lists(lum_slots *slots, const lum_slot_lists *lists)
{
    *slots = (lum_slots){ slots->records, lists->count, lists->live, lists->free, lists->retired, slots->tag };
}

/* An entity that is alive on both sides keeps its place here. Those that move get theirs with their rows. */
static void restore_slots(const rewind_plan *plan)
{
    lum_slots *slots = &plan->store->entities;
    LUM_FOR_EACH_DIFFERENCE(index, &plan->present->slots.chunks, &plan->target->slots.chunks) {
        const lum_chunk *chunk = lum_chunked_at(&plan->target->slots, index);
        for (size_t i = 0, at = index * LUM_CHUNK_ROWS; chunk && i < chunk->count; i++, at++) {
            const lum_slot *saved = &LUM_ITEMS(chunk, const lum_slot)[i];
            lum_slot *slot = lum_slots_at(slots, (uint32_t)at);
            if (at >= slots->count || !saved->table || !slot->table || saved->generation != slot->generation)
                *slot = *saved;
        }
    }
    restore_lists(slots, &plan->target->entities);
}

static void place_entities(const lum_store *store, const lum_table *table, uint32_t first, size_t count)
{
    for (uint32_t row = first; row < first + count; row++) {
        const uint64_t handle = lum_table_entities(table)[row].id;
        *lum_slots_at(&store->entities, (uint32_t)handle) = (lum_slot){ row, table->index, (uint16_t)(handle >> 32) };
    }
}

static void restore_column(rewind_plan *plan, const table_change *change, size_t place)
{
    lum_column *column = &change->table->columns[place];
    const lum_chunked_array *target = column_of(change->target, place);
    LUM_FOR_EACH_DIFFERENCE(index, &column_of(change->present, place)->chunks, &target->chunks) {
        const lum_chunk *chunk = lum_chunked_at(target, index);
        lum_column_set_chunks(column, index, index + 1, chunk ? chunk->stamp : 0, lum_store_version(plan->store));
        if (!chunk)
            continue;
        const char *bytes = chunk->bytes;
        if (column->type && column->type->has_transient) {
            bytes = plan->staged.bytes + plan->staged_used;
            plan->staged_used += chunk->count * column->size;
        }
        memcpy(lum_column_value(column, index * LUM_CHUNK_ROWS), bytes, chunk->count * column->size);
        if (!column->type)
            place_entities(plan->store, change->table, (uint32_t)index * LUM_CHUNK_ROWS, chunk->count);
    }
}

static void index_names(lum_store *store, const table_change *change)
{
    const size_t place = change->table->column_of[LUM_NAME.id];
    if (!place)
        return;
    LUM_FOR_EACH_DIFFERENCE(index, &column_of(change->present, place)->chunks,
                            &column_of(change->target, place)->chunks)
        lum_names_index_chunk(store, change->table, index);
}

static void restore_tables(rewind_plan *plan)
{
    const table_change *changes = LUM_ITEMS(&plan->tables, table_change);
    const size_t count = LUM_ITEM_COUNT(&plan->tables, table_change);
    for (size_t i = 0; i < count; i++) {
        changes[i].table->count = changes[i].target ? changes[i].target->count : 0;
        for (size_t place = 0; place < changes[i].table->column_count; place++)
            restore_column(plan, &changes[i], place);
    }
    for (size_t i = 0; i < count; i++)
        index_names(plan->store, &changes[i]);
}

/* The elements that `present` has keep their transient fields. */
static void restore_values(lum_vector *values, const lum_type *type, const lum_chunked_array *present,
                           const lum_chunked_array *target)
{
    if (type->has_transient && target->count > present->count)
        lum_type_fill(type, values->bytes + present->count * type->size, target->count - present->count);
    LUM_FOR_EACH_DIFFERENCE(index, &present->chunks, &target->chunks) {
        const lum_chunk *chunk = lum_chunked_at(target, index);
        if (chunk)
            lum_type_copy_state(type, values->bytes + index * lum_chunk_length_of(type) * type->size, chunk->bytes,
                                chunk->count);
    }
    values->length = target->count * type->size;
}

static void restore_buffer(lum_store *store, buffer_change *change)
{
    lum_storage *storage = &store->storages[change->type->id];
    lum_buffer_body *body = lum_storage_body(storage, change->index);
    const lum_buffer_copy *target = change->target;
    const uint64_t version = lum_store_version(store);
    lum_versions_raise_one(&storage->versions, change->index, version);
    if (!lives_on(change))
        lum_buffer_body_free(body);
    if (!target)
        return;
    *lum_slots_at(&storage->slots, change->index) = target->slot;
    if (lives_on(change)) {
        restore_values(&body->values, change->type, &change->present->values, &target->values);
        LUM_FOR_EACH_DIFFERENCE(index, &change->present->values.chunks, &target->values.chunks)
            lum_versions_raise_one(&body->versions, index, version);
    } else if (is_in_use(target)) {
        body->values = change->fresh;
        change->fresh = (lum_vector){ 0 };
        restore_values(&body->values, change->type, &no_array, &target->values);
        lum_versions_raise_all(&body->versions, version);
    }
    body->owner = target->owner;
    body->stamp = target->stamp;
    body->serial = target->serial;
}

/* No event lives on, since it has no handle to tell by. */
static void restore_storages(const rewind_plan *plan)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&plan->buffers, buffer_change); i++)
        restore_buffer(plan->store, &LUM_ITEMS(&plan->buffers, buffer_change)[i]);
    for (size_t i = 0; i < plan->target->storage_count; i++) {
        const lum_type *type = stored_type(plan, i);
        const lum_storage_copy *present = storage_of(plan->present, i), *target = &plan->target->storages[i];
        lum_storage *storage = &plan->store->storages[type->id];
        if (type->kind == LUM_KIND_BUFFER) {
            restore_lists(&storage->slots, &target->slots);
        } else if (type->kind == LUM_KIND_EVENT) {
            restore_values(&storage->values, type, &no_array, &target->values);
            restore_vector(&storage->stamps, sizeof(uint64_t), &no_array, &target->stamps);
        } else if (lum_chunked_at(&present->values, 0) != lum_chunked_at(&target->values, 0)) {
            restore_values(&storage->values, type, &present->values, &target->values);
            lum_versions_raise_all(&storage->versions, lum_store_version(plan->store));
        }
    }
}

static void restore_unknown(const rewind_plan *plan)
{
    const lum_world_checkpoint *present = plan->present, *target = plan->target;
    for (size_t i = 0; i < lum_store_unknown_count(plan->store); i++)
        lum_unknown_destroy(lum_store_unknown(plan->store, i));
    plan->store->unknown.length = target->unknown_count * sizeof(lum_unknown *);
    for (size_t i = 0; i < target->unknown_count; i++) {
        lum_unknown *unknown = LUM_ITEMS(&plan->store->unknown, lum_unknown *)[i] = target->unknown[i].unknown;
        const bool is_present = i < present->unknown_count && present->unknown[i].unknown == unknown;
        unknown->sharers++;
        restore_vector(&unknown->entries, sizeof(lum_unknown_entry),
                       is_present ? &present->unknown[i].entries : &no_array, &target->unknown[i].entries);
    }
}

void lum_checkpoint_reset_unknown(const lum_world_checkpoint *checkpoint)
{
    for (size_t i = 0; i < checkpoint->unknown_count; i++)
        restore_vector(&checkpoint->unknown[i].unknown->entries, sizeof(lum_unknown_entry), &no_array,
                       &checkpoint->unknown[i].entries);
}

static void commit(rewind_plan *plan)
{
    const lum_world_checkpoint *present = plan->present, *target = plan->target;
    lum_store *store = plan->store;
    restore_slots(plan);
    restore_vector(&store->serials, sizeof(uint64_t), &present->serials, &target->serials);
    restore_vector(&plan->world->deferral.births, sizeof(lum_birth), &present->births, &target->births);
    restore_tables(plan);
    restore_storages(plan);
    restore_unknown(plan);

    const uint64_t version = lum_store_version(store);
    store->clock = target->clock;
    lum_store_set_version(store, version);
    store->first_serial = target->first_serial;
    store->serial++;
    store->game_time = target->game_time;
    store->deaths = target->deaths;
    atomic_store(&plan->world->seed, target->seed);
    atomic_store(&plan->world->tick, target->tick);
    lum_store_set_base(store, target);
}

lum_status lum_rewind_store(lum_world *world, const lum_world_checkpoint *present, const lum_world_checkpoint *target)
{
    static const lum_world_checkpoint empty;
    rewind_plan plan = {
        .world = world, .store = &world->store, .present = present ? present : &empty, .target = target
    };
    const bool is_ready = prepare(&plan);
    if (is_ready)
        commit(&plan);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&plan.tables, table_change); i++)
        LUM_ITEMS(&plan.tables, table_change)[i].table->is_pinned = false;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&plan.buffers, buffer_change); i++)
        lum_vector_free(&LUM_ITEMS(&plan.buffers, buffer_change)[i].fresh);
    lum_vector_free(&plan.tables);
    lum_vector_free(&plan.buffers);
    lum_vector_free(&plan.staged);
    return is_ready ? LUM_OK : lum_error_status();
}

/* The search begins at `guess`. A system that the checkpoint does not know sees everything as new. */
static uint64_t last_run_of(const lum_world_checkpoint *checkpoint, const lum_system *system, size_t guess)
{
    for (size_t i = 0; i < checkpoint->system_count; i++) {
        const lum_last_run *known = &checkpoint->last_runs[(guess + i) % checkpoint->system_count];
        if (known->name_hash == system->name_hash)
            return known->clock;
    }
    return 0;
}

static void restore_schedule(lum_world *world, const lum_world_checkpoint *checkpoint, uint64_t version_before)
{
    size_t place = 0;
    LUM_FOR_EACH_SYSTEM(system, &world->schedule) {
        system->last_run = last_run_of(checkpoint, system, place++);
        if (!lum_stage_is_of_tick(system->stage) && !system->rewound_since)
            system->rewound_since = version_before;
    }
    world->schedule.step = checkpoint->step;
    world->deferral.settled = checkpoint->settled;
    atomic_store(&world->deferral.promised, checkpoint->promised);
    atomic_store(&world->failures, checkpoint->failures);
}

static lum_status rewind_in_place(lum_world *world, const lum_world_checkpoint *target)
{
    lum_world_checkpoint *present = lum_world_checkpoint_create(world);
    const lum_status status = present ? lum_rewind_store(world, present, target) : lum_error_status();
    lum_world_checkpoint_destroy(present);
    return status;
}

lum_status lum_world_rewind(lum_world *world, const lum_world_checkpoint *checkpoint)
{
    LUM_REQUIRE_ARGUMENT(checkpoint, LUM_ERROR_INVALID);
    if (lum_caller_require_rest(world, __func__) != LUM_OK)
        return lum_error_status();
    if (checkpoint->world != world)
        return lum_fail(LUM_ERROR_INVALID, "cannot rewind: the checkpoint is of another world; use a snapshot");
    lum_local_references references = { 0 };
    if (!world->keeps_local_references && lum_local_references_collect(&references, world) != LUM_OK)
        return lum_error_status();
    const uint64_t version = lum_world_version_advance(world);
    const lum_status status = lum_type_set_is_current(checkpoint->types, world)
                                  ? rewind_in_place(world, checkpoint)
                                  : lum_rewind_migrating(world, checkpoint);
    lum_local_references_validate(&references, world);
    if (status != LUM_OK)
        return lum_fail(status, "cannot rewind to tick %llu: %s", (unsigned long long)checkpoint->tick,
                        lum_error_message());
    restore_schedule(world, checkpoint, version);
    return LUM_OK;
}
