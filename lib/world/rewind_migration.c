/* Rewinds to a checkpoint whose types are not today's. The state goes through a scratch world with the old types and
 * then a snapshot, so it follows the same rules of migration as a save. */
#include "base/memory.h"
#include "world/checkpoint_data.h"
#include "world/snapshot.h"

#include <stdlib.h>

typedef struct scratch {
    lum_world world;
    lum_system reader; /* it has seen no event, so that the snapshot keeps them all */
    lum_snapshot snapshot;
    lum_store replaced;
} scratch;

static lum_status take_snapshot(scratch *old, const lum_world *world, const lum_world_checkpoint *target)
{
    lum_store *store = &old->world.store;
    lum_status status = lum_store_init(store, target->game_time.tick_rate);
    old->world.type_end = (uint32_t)target->types->end;
    for (size_t id = 0; status == LUM_OK && id < target->types->end; id++) {
        atomic_init(&old->world.types[id], target->types->types[id]);
        if (target->types->types[id])
            status = lum_store_storage(store, target->types->types[id]);
    }
    strcpy(old->reader.name, "rewind");
    memset(old->reader.access, LUM_ACCESS_READ, sizeof old->reader.access);
    old->reader.stage = LUM_STAGE_UPDATE;
    old->world.schedule.stages[LUM_STAGE_UPDATE].first_added = &old->reader;
    if (status != LUM_OK ||
        !lum_vector_append(&store->preview, world->store.preview.bytes, world->store.preview.length, "a preview") ||
        lum_rewind_store(&old->world, NULL, target) != LUM_OK)
        return lum_error_status();
    return lum_snapshot_take(&old->snapshot, &old->world);
}

/* `kept` is about to be freed, so it serves to put the two halves together. */
static void keep_transients(const lum_type *type, void *values, void *kept, size_t count)
{
    lum_type_copy_state(type, kept, values, count);
    memcpy(values, kept, count * type->size);
}

static void keep_in_column(const lum_store *store, const lum_store *replaced, const lum_table *table,
                           const lum_column *column)
{
    for (uint32_t row = 0; column->type->has_transient && row < table->count; row++) {
        const lum_entity entity = lum_table_entities(table)[row];
        void *kept = lum_store_value(replaced, entity, column->type->id);
        if (kept && lum_store_serial_of(replaced, entity) == lum_store_serial_of(store, entity))
            keep_transients(column->type, lum_column_value(column, row), kept, 1);
    }
}

static void keep_in_buffers(const lum_type *type, const lum_storage *storage, const lum_storage *replaced)
{
    for (uint32_t i = 0; i < storage->slots.count; i++) {
        const lum_buffer_body *body = lum_storage_body(storage, i);
        if (!body->values.length || !lum_slots_find(&replaced->slots, lum_slots_handle(&storage->slots, i)))
            continue;
        const lum_buffer_body *kept = lum_storage_body(replaced, i);
        if (kept->serial == body->serial)
            keep_transients(type, body->values.bytes, kept->values.bytes,
                            LUM_MIN(body->values.length, kept->values.length) / type->size);
    }
}

static void keep_all_transients(const lum_world *world, const lum_store *replaced)
{
    const lum_store *store = &world->store;
    for (size_t i = 0; i < lum_store_table_count(store); i++) {
        const lum_table *table = lum_store_table_in_order(store, i);
        for (size_t j = 1; j < table->column_count; j++)
            keep_in_column(store, replaced, table, &table->columns[j]);
    }
    for (size_t id = 0; id < world->type_end; id++) {
        const lum_type *type = lum_world_type_at(world, id);
        if (type && type->has_transient && type->kind == LUM_KIND_SINGLETON)
            keep_transients(type, store->storages[id].values.bytes, replaced->storages[id].values.bytes, 1);
        else if (type && type->has_transient)
            keep_in_buffers(type, &store->storages[id], &replaced->storages[id]);
    }
}

lum_status lum_rewind_migrating(lum_world *world, const lum_world_checkpoint *target)
{
    scratch *old = lum_allocate_aligned(sizeof *old, "a rewind");
    if (!old)
        return lum_error_status();

    /* The scratch world shares unknown fields with this one, and rewinds their entries. */
    lum_world_checkpoint *present = lum_world_checkpoint_create(world);
    lum_status status = present ? take_snapshot(old, world, target) : lum_error_status();
    if (present)
        lum_checkpoint_reset_unknown(present);
    if (status == LUM_OK)
        status = lum_snapshot_replace_store(&old->snapshot, world, &old->replaced);
    if (status == LUM_OK) {
        lum_store_take_serials(&world->store, &old->world.store);
        keep_all_transients(world, &old->replaced);
        world->deferral.births = old->world.deferral.births;
        old->world.deferral.births = (lum_vector){ 0 };
    }
    lum_world_checkpoint_destroy(present);
    lum_vector_free(&old->snapshot.bytes);
    lum_deferral_free(&old->world.deferral);
    lum_store_free(&old->world.store);
    lum_store_free(&old->replaced);
    free(old);
    return status;
}
