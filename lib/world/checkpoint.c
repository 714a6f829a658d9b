/* Takes a checkpoint, by copying what has changed since the store's base. */
#include "world/access_check.h"
#include "world/checkpoint_data.h"

static const lum_chunked_array no_array;

static void clear_types(void *object)
{
    const lum_type_set *set = object;
    for (size_t id = 0; id < set->end; id++)
        lum_type_destroy(set->types[id]);
}

bool lum_type_set_is_current(const lum_type_set *set, const lum_world *world)
{
    for (size_t id = LUM_FIRST_USER_TYPE; id < world->type_end; id++)
        if ((id < set->end ? set->types[id] : NULL) != lum_world_type_at(world, id))
            return false;
    return memcmp((const void *)set->types, (const void *)world->types, LUM_FIRST_USER_TYPE * sizeof(lum_type *)) == 0;
}

static lum_type_set *capture_types(lum_world *world)
{
    lum_type_set *set = lum_shared_create(sizeof *set + world->type_end * sizeof(lum_type *), clear_types);
    for (; set && set->end < world->type_end; set->end++) {
        lum_type *type = set->types[set->end] = atomic_load(&world->types[set->end]);
        if (!type)
            continue;
        type->sharers++;
        if (type->kind != LUM_KIND_COMPONENT)
            set->stored[set->stored_count++] = type->id;
    }
    return set;
}

static void clear_table(void *object)
{
    const lum_table_copy *copy = object;
    for (size_t i = 0; i < copy->column_count; i++)
        lum_chunked_free(&copy->columns[i].values);
}

static bool has_same_components(const lum_table_copy *copy, const lum_table *table)
{
    if (copy->column_count != table->column_count)
        return false;
    for (size_t i = 1; i < copy->column_count; i++)
        if (copy->columns[i].type != table->columns[i].type)
            return false;
    return true;
}

const lum_table_copy *lum_checkpoint_find_table(const lum_world_checkpoint *checkpoint, const lum_table *table)
{
    size_t low = 0;
    for (size_t high = checkpoint->table_count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (checkpoint->tables[middle]->signature < table->signature)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < checkpoint->table_count && checkpoint->tables[low]->signature == table->signature; low++)
        if (has_same_components(checkpoint->tables[low], table))
            return checkpoint->tables[low];
    return NULL;
}

static bool is_unchanged(const lum_table *table, const lum_table_copy *base, uint64_t since)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (lum_versions_latest(&table->columns[i].versions) > since)
            return false;
    return base && base->count == table->count;
}

/* Returns NULL after lum_fail. */
static const lum_table_copy *capture_table(const lum_table *table, const lum_table_copy *base, uint64_t since)
{
    if (is_unchanged(table, base, since))
        return lum_shared_retain(base);
    lum_table_copy *copy = lum_shared_create(sizeof *copy + table->column_count * sizeof(lum_column_copy), clear_table);
    if (!copy)
        return NULL;
    copy->signature = table->signature;
    copy->count = table->count;
    copy->column_count = table->column_count;
    for (size_t i = 0; i < table->column_count; i++) {
        const lum_column *column = &table->columns[i];
        const lum_array_view view = { column->values.bytes, table->count,
                                      column->size,         LUM_CHUNK_ROWS,
                                      &column->versions,    LUM_ITEMS(&column->stamps, lum_stamp_cell) };
        copy->columns[i].type = column->type;
        if (!lum_chunked_capture(&copy->columns[i].values, base ? &base->columns[i].values : &no_array, &view, since)) {
            lum_shared_release(copy);
            return NULL;
        }
    }
    return copy;
}

static bool capture_tables(lum_world_checkpoint *copy, const lum_world_checkpoint *base, const lum_store *store)
{
    for (size_t i = 0; i < lum_store_table_count(store); i++) {
        const lum_table *table = lum_store_table_in_order(store, i);
        if (table->count && !(copy->tables[copy->table_count++] =
                                  capture_table(table, lum_checkpoint_find_table(base, table), store->base_version)))
            return false;
    }
    return true;
}

static lum_slot_lists lists_of(const lum_slots *slots)
{
    return (lum_slot_lists){ slots->count, slots->live, slots->free, slots->retired };
}

static bool capture_handles(lum_world_checkpoint *copy, const lum_world_checkpoint *base, const lum_world *world)
{
    const lum_store *store = &world->store;
    lum_array_view slots = lum_view_of(&store->entities.records, sizeof(lum_slot), &store->slot_versions);
    slots.count = store->entities.count;
    const lum_array_view serials = lum_view_of(&store->serials, sizeof(uint64_t), &store->slot_versions),
                         births = lum_view_of(&world->deferral.births, sizeof(lum_birth), &world->deferral.versions);
    copy->entities = lists_of(&store->entities);
    return lum_chunked_capture(&copy->slots, &base->slots, &slots, store->base_version) &&
           lum_chunked_capture(&copy->serials, &base->serials, &serials, store->base_version) &&
           lum_chunked_capture(&copy->births, &base->births, &births, store->base_version);
}

static void clear_buffer(void *object)
{
    lum_chunked_free(&((const lum_buffer_copy *)object)->values);
}

static bool capture_buffer(lum_radix_tree *buffers, const lum_store *store, const lum_type *type, uint32_t index)
{
    const lum_storage *storage = &store->storages[type->id];
    const lum_buffer_body *body = lum_storage_body(storage, index);
    const lum_buffer_copy *base = lum_radix_get(buffers, index);
    lum_buffer_copy *copy = lum_shared_create(sizeof *copy, clear_buffer);
    if (!copy)
        return false;
    *copy =
        (lum_buffer_copy){ copy->shared, *lum_slots_at(&storage->slots, index), body->owner, body->stamp, body->serial,
                           no_array };
    const lum_array_view view = lum_view_of_values(&body->values, type, &body->versions);
    if (lum_chunked_capture(&copy->values, base ? &base->values : &no_array, &view, store->base_version))
        return lum_radix_set(buffers, index, copy);
    lum_shared_release(copy);
    return false;
}

static bool capture_buffers(lum_storage_copy *copy, const lum_storage_copy *base, const lum_store *store,
                            const lum_type *type)
{
    const lum_storage *storage = &store->storages[type->id];
    const size_t old_count = base->slots.count;
    copy->slots = lists_of(&storage->slots);
    copy->buffers = lum_radix_copy(&base->buffers);
    for (size_t i = 0; (i = lum_versions_next(&storage->versions, store->base_version, i, old_count)) < old_count; i++)
        if (!capture_buffer(&copy->buffers, store, type, (uint32_t)i))
            return false;
    for (size_t i = old_count; i < storage->slots.count; i++)
        if (!capture_buffer(&copy->buffers, store, type, (uint32_t)i))
            return false;
    return true;
}

/* A singleton is one chunk, and is compared, since it may be written through a pointer that has been kept. Events are
 * copied, since few outlast a tick. */
static bool capture_storage(lum_storage_copy *copy, const lum_storage_copy *base, const lum_store *store,
                            const lum_type *type)
{
    const lum_storage *storage = &store->storages[type->id];
    if (type->kind == LUM_KIND_BUFFER)
        return capture_buffers(copy, base, store, type);
    if (!storage->values.length && !storage->stamps.length)
        return true;
    const lum_array_view values = lum_view_of_values(&storage->values, type, NULL),
                         stamps = lum_view_of(&storage->stamps, sizeof(uint64_t), NULL);
    return lum_chunked_capture(&copy->values, type->kind == LUM_KIND_EVENT ? &no_array : &base->values, &values, 0) &&
           lum_chunked_capture(&copy->stamps, &no_array, &stamps, 0);
}

static bool capture_storages(lum_world_checkpoint *copy, const lum_world_checkpoint *base, const lum_store *store)
{
    static const lum_storage_copy no_storage;
    for (size_t i = 0; i < copy->storage_count; i++)
        if (!capture_storage(&copy->storages[i], base->storages ? &base->storages[i] : &no_storage, store,
                             copy->types->types[copy->types->stored[i]]))
            return false;
    return true;
}

static bool capture_unknown(lum_world_checkpoint *copy, const lum_world_checkpoint *base, const lum_store *store)
{
    for (size_t i = 0; i < copy->unknown_count; i++) {
        lum_unknown *unknown = copy->unknown[i].unknown = lum_store_unknown(store, i);
        unknown->sharers++;
        const lum_array_view view = lum_view_of(&unknown->entries, sizeof(lum_unknown_entry), &unknown->versions);
        if (!lum_chunked_capture(&copy->unknown[i].entries, base->unknown ? &base->unknown[i].entries : &no_array,
                                 &view, store->base_version))
            return false;
    }
    return true;
}

static void capture_clocks(lum_world_checkpoint *copy, const lum_world *world)
{
    copy->seed = atomic_load(&world->seed);
    copy->tick = atomic_load(&world->tick);
    copy->failures = atomic_load(&world->failures);
    copy->clock = world->store.clock;
    copy->first_serial = world->store.first_serial;
    copy->game_time = world->store.game_time;
    copy->step = world->schedule.step;
    copy->deaths = world->store.deaths;
    copy->promised = atomic_load(&world->deferral.promised);
    copy->settled = world->deferral.settled;
    LUM_FOR_EACH_SYSTEM(system, &world->schedule)
        copy->last_runs[copy->system_count++] = (lum_last_run){ system->name_hash, system->last_run };
}

static void clear_checkpoint(void *object)
{
    const lum_world_checkpoint *copy = object;
    for (size_t i = 0; i < copy->table_count; i++)
        lum_shared_release(copy->tables[i]);
    for (size_t i = 0; i < copy->storage_count; i++) {
        lum_chunked_free(&copy->storages[i].values);
        lum_chunked_free(&copy->storages[i].stamps);
        lum_radix_free(&copy->storages[i].buffers);
    }
    for (size_t i = 0; i < copy->unknown_count; i++) {
        lum_chunked_free(&copy->unknown[i].entries);
        lum_unknown_destroy(copy->unknown[i].unknown);
    }
    lum_chunked_free(&copy->slots);
    lum_chunked_free(&copy->serials);
    lum_chunked_free(&copy->births);
    lum_shared_release(copy->types);
}

/* Takes over a reference to `types`, even if it returns NULL after lum_fail. */
static lum_world_checkpoint *allocate(const lum_world *world, const lum_type_set *types)
{
    const size_t table_count = lum_store_table_count(&world->store),
                 unknown_count = lum_store_unknown_count(&world->store);
    lum_world_checkpoint *copy = lum_shared_create(
        sizeof *copy + table_count * sizeof(lum_table_copy *) + types->stored_count * sizeof(lum_storage_copy) +
            unknown_count * sizeof(lum_unknown_copy) + world->schedule.count * sizeof(lum_last_run),
        clear_checkpoint);
    if (!copy) {
        lum_shared_release(types);
        return NULL;
    }
    copy->world = world;
    copy->types = types;
    copy->storage_count = types->stored_count;
    copy->unknown_count = unknown_count;
    copy->tables = (const lum_table_copy **)(copy + 1);
    copy->storages = (lum_storage_copy *)(copy->tables + table_count);
    copy->unknown = (lum_unknown_copy *)(copy->storages + copy->storage_count);
    copy->last_runs = (lum_last_run *)(copy->unknown + unknown_count);
    return copy;
}

lum_world_checkpoint *lum_world_checkpoint_create_unchecked(lum_world *world)
{
    static const lum_world_checkpoint no_base;
    lum_store *store = &world->store;
    const lum_world_checkpoint *base = store->base;
    base = base && lum_type_set_is_current(base->types, world) ? base : &no_base;
    const lum_type_set *types = base->types ? lum_shared_retain(base->types) : capture_types(world);
    lum_world_checkpoint *copy = types ? allocate(world, types) : NULL;
    if (!copy || !capture_tables(copy, base, store) || !capture_handles(copy, base, world) ||
        !capture_storages(copy, base, store) || !capture_unknown(copy, base, store)) {
        lum_shared_release(copy);
        return NULL;
    }
    capture_clocks(copy, world);
    lum_store_set_base(store, copy);
    return copy;
}

lum_world_checkpoint *lum_world_checkpoint_create(lum_world *world)
{
    return lum_caller_require_rest(world, __func__) == LUM_OK ? lum_world_checkpoint_create_unchecked(world) : NULL;
}

void lum_world_drop_base(lum_world *world)
{
    lum_store_set_base(&world->store, NULL);
}

size_t lum_world_checkpoint_bytes(void)
{
    return lum_shared_bytes();
}

void lum_world_checkpoint_destroy(lum_world_checkpoint *checkpoint)
{
    lum_shared_release(checkpoint);
}

uint64_t lum_world_serial_of(const lum_world *world, lum_entity entity)
{
    return lum_store_serial_of(&world->store, lum_world_resolve(world, entity));
}
