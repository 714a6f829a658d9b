/* Hashes what a system must not change. */
#include "world/read_only_check.h"

#include "world/access_check.h"
#include "world/stream.h"

/* With `state_only`, transient fields and padding are left out. */
static void add_values(lum_writer *writer, const lum_type *type, const void *values, size_t count, bool state_only)
{
    if (state_only)
        lum_put_values(writer, type, values, count);
    else
        lum_put(writer, values, count * type->size);
}

static uint64_t digest(const lum_store *store, const lum_type *type, bool state_only)
{
    lum_writer writer = { .hashing = true };
    const lum_storage *storage = &store->storages[type->id];
    for (size_t i = 0; i < lum_store_table_count(store); i++) {
        lum_table *table = lum_store_table_in_order(store, i);
        const lum_column *column = lum_table_column(table, type->id);
        if (column)
            add_values(&writer, type, column->values.bytes, table->count, state_only);
    }
    if (storage->values.length)
        add_values(&writer, type, storage->values.bytes, storage->values.length / type->size, state_only);
    for (uint32_t i = 0; i < storage->slots.count; i++) {
        const lum_vector *values = &lum_storage_body(storage, i)->values;
        add_values(&writer, type, values->bytes, values->length / type->size, state_only);
    }
    return lum_hasher_result(&writer.hasher);
}

/* 0 for what the system is free to change. In the stages of a frame that is only transient fields. */
static uint64_t digest_for(const lum_world *world, const lum_system *system, const lum_type *type)
{
    const bool writes = system->on_main || lum_system_may(system, type, LUM_ACCESS_WRITE);
    return writes && lum_stage_is_of_tick(system->stage) ? 0 : digest(&world->store, type, writes);
}

void lum_audit_begin(lum_audit *audit, const lum_world *world, const lum_system *system)
{
    for (size_t i = 0; i < system->accessed.count; i++)
        audit->digests[i] = digest_for(world, system, lum_world_type_at(world, system->accessed.ids[i]));
}

void lum_audit_end(const lum_audit *audit, lum_world *world, lum_system *system)
{
    for (size_t i = 0; i < system->accessed.count; i++) {
        const lum_type *type = lum_world_type_at(world, system->accessed.ids[i]);
        if (audit->digests[i] == digest_for(world, system, type))
            continue;
        if (system->on_main || lum_system_may(system, type, LUM_ACCESS_WRITE))
            lum_fail(LUM_ERROR_WRONG_PLACE,
                     "system \"%s\" changes the state in %s outside a tick, which would not replay; move the system to "
                     "a tick's stage, or make the field transient",
                     system->name, type->name);
        else
            lum_fail(LUM_ERROR_WRONG_PLACE, "system \"%s\" writes %s through a read-only pointer; add it to .writes",
                     system->name, type->name);
        lum_system_report(world, system);
    }
}
