/* Keeps deferred changes, applies them, and replaces provisional handles. */
#include "world/buffer.h"
#include "world/prediction.h"

#include <stdalign.h>

enum {
    REMEMBERED_BIRTHS = 1 << 16,
    BURST = 1024 * 1024, /* bytes of changes */
};

struct lum_change {
    lum_change *next;
    lum_apply *apply;
    lum_entity entity;
    uint32_t type_id, size;
    alignas(16) char payload[];
};

void *lum_defer(lum_world *world, lum_change_list *list, lum_apply *apply, lum_entity entity, const lum_type *type,
                size_t size)
{
    lum_change *change = lum_arenas_allocate(&world->deferral.arenas, sizeof *change + size, "deferred changes");
    if (!change)
        return NULL;
    *change = (lum_change){ NULL, apply, entity, type ? type->id : 0, (uint32_t)size };
    *(list->first ? &list->last->next : &list->first) = change;
    list->last = change;
    return change->payload;
}

void lum_defer_apply(lum_world *world, lum_change_list *list, lum_system *system)
{
    for (const lum_change *change = list->first; change; change = change->next) {
        const lum_entity entity = lum_world_resolve(world, change->entity);
        world->deferral.load += sizeof *change + change->size;
        if (LUM_UNLIKELY(world->schedule.mode != LUM_RUN_ALL) &&
            lum_prediction_drops_change(world, system, entity, change->type_id)) {
            if (entity.id & LUM_PROVISIONAL)
                lum_defer_fulfil(world, entity, (lum_entity){ 0 });
            continue;
        }
        const lum_status status =
            change->apply(world, entity, lum_world_type_at(world, change->type_id), change->payload);
        if (status != LUM_OK && status != LUM_ERROR_NOT_FOUND) {
            lum_fail(status, "a deferred change of system \"%s\" failed: %s", system->name, lum_error_message());
            lum_system_report(world, system);
        }
    }
    *list = (lum_change_list){ 0 };
}

lum_entity lum_defer_promise(lum_world *world, uint64_t salt)
{
    uint64_t upper = LUM_PROVISIONAL | salt >> 32 << 32;
    if (world->simulation)
        upper = LUM_LOCAL_PROVISIONAL;
    else if (upper == LUM_LOCAL_PROVISIONAL)
        upper = LUM_PROVISIONAL;
    return (lum_entity){ upper | atomic_fetch_add(&world->deferral.promised, 1) };
}

static lum_birth *place_of(const lum_vector *ring, lum_entity provisional)
{
    return ring->length ? &LUM_ITEMS(ring, lum_birth)[provisional.id & (LUM_ITEM_COUNT(ring, lum_birth) - 1)] : NULL;
}

void lum_defer_fulfil(lum_world *world, lum_entity provisional, lum_entity lasting)
{
    lum_birth *place = place_of(&world->deferral.births, provisional);
    if (!place)
        return;
    *place = (lum_birth){ provisional, lasting };
    const size_t index = (size_t)(place - LUM_ITEMS(&world->deferral.births, lum_birth));
    lum_versions_raise_one(&world->deferral.versions, index / LUM_CHUNK_ROWS, lum_store_version(&world->store));
}

lum_entity lum_defer_look_up(const lum_world *world, lum_entity provisional)
{
    const lum_birth *place = place_of(&world->deferral.births, provisional);
    return place && place->provisional.id == provisional.id ? place->lasting : provisional;
}

/* Keeps the latest births that fit. Returns false after lum_fail. */
static bool resize_ring(lum_deferral *deferral, size_t count, uint64_t version)
{
    lum_vector ring = { 0 };
    if (!lum_vector_reserve(&ring, count * sizeof(lum_birth), "deferred entities"))
        return false;
    ring.length = ring.capacity;
    const size_t old_count = LUM_ITEM_COUNT(&deferral->births, lum_birth);
    const uint32_t next = atomic_load(&deferral->promised);
    for (size_t i = 0; i < old_count; i++) {
        const lum_birth *old = &LUM_ITEMS(&deferral->births, lum_birth)[i];
        if (old->provisional.id && next - (uint32_t)old->provisional.id <= LUM_ITEM_COUNT(&ring, lum_birth))
            LUM_ITEMS(&ring, lum_birth)[old->provisional.id & (LUM_ITEM_COUNT(&ring, lum_birth) - 1)] = *old;
    }
    lum_vector_free(&deferral->births);
    deferral->births = ring;
    lum_versions_raise_all(&deferral->versions, version);
    return true;
}

/* Makes the ring large enough for the births of this barrier on top of those that it must remember. */
void lum_defer_open_barrier(lum_world *world, lum_system *system)
{
    lum_deferral *deferral = &world->deferral;
    const size_t due = atomic_load(&deferral->promised) - deferral->settled;
    const size_t wanted = due + LUM_MIN(deferral->settled, (size_t)REMEMBERED_BIRTHS);
    if (due && wanted > LUM_ITEM_COUNT(&deferral->births, lum_birth) &&
        !resize_ring(deferral, wanted, lum_store_version(&world->store)))
        lum_system_report(world, system);
}

bool lum_defer_resolve_values(const lum_world *world, const lum_type *type, void *values, size_t count)
{
    const uint32_t *offsets = LUM_ITEMS(&type->references, uint32_t);
    const size_t offset_count = LUM_ITEM_COUNT(&type->references, uint32_t);
    bool replaced = false;
    for (size_t i = 0; offset_count && i < count; i++) {
        for (size_t j = 0; j < offset_count; j++) {
            char *place = (char *)values + i * type->size + offsets[j];
            lum_entity entity;
            memcpy(&entity, place, sizeof entity);
            if (LUM_UNLIKELY(entity.id & LUM_PROVISIONAL)) {
                entity = lum_defer_look_up(world, entity);
                memcpy(place, &entity, sizeof entity);
                replaced |= !(entity.id & LUM_PROVISIONAL);
            }
        }
    }
    return replaced;
}

static void resolve_table(const lum_world *world, lum_table *table, uint64_t since)
{
    for (lum_column *column = table->columns + 1; column < table->columns + table->column_count; column++) {
        for (uint32_t row = 0; column->type->references.length && row < table->count; row += LUM_CHUNK_ROWS) {
            const uint32_t count = LUM_MIN(table->count - row, LUM_CHUNK_ROWS);
            if (lum_table_changed(table, column, row, count, since - 1) &&
                lum_defer_resolve_values(world, column->type, lum_column_value(column, row), count))
                lum_versions_raise_one(&column->versions, row / LUM_CHUNK_ROWS, lum_store_version(&world->store));
        }
    }
}

static void resolve_buffer(const lum_world *world, const lum_type *type, lum_buffer_body *body)
{
    const lum_entity owner = lum_world_resolve(world, body->owner);
    if (owner.id != body->owner.id)
        lum_buffer_note_write(&world->store, type, body, 0, 0);
    body->owner = owner;
    const size_t count = type->references.length ? body->values.length / type->size : 0,
                 length = lum_chunk_length_of(type);
    for (size_t first = 0; first < count; first += length)
        if (lum_defer_resolve_values(world, type, body->values.bytes + first * type->size,
                                     LUM_MIN(length, count - first)))
            lum_buffer_note_write(&world->store, type, body, first, 1);
}

static void resolve_storage(const lum_world *world, const lum_type *type, uint64_t since)
{
    lum_storage *storage = &world->store.storages[type->id];
    if (lum_defer_resolve_values(world, type, storage->values.bytes, storage->values.length / type->size))
        lum_versions_raise_all(&storage->versions, lum_store_version(&world->store));
    for (uint32_t i = 0; i < storage->slots.count; i++) {
        lum_buffer_body *body = lum_storage_body(storage, i);
        if (body->stamp >= since)
            resolve_buffer(world, type, body);
    }
}

void lum_defer_close_barrier(lum_world *world, uint64_t since)
{
    const uint32_t promised = atomic_load(&world->deferral.promised);
    if (promised == world->deferral.settled)
        return;
    world->deferral.settled = promised;
    for (size_t i = 0; i < lum_store_table_count(&world->store); i++)
        resolve_table(world, lum_store_table_in_order(&world->store, i), since);
    for (size_t id = 0; id < world->type_end; id++) {
        const lum_type *type = lum_world_type_at(world, id);
        if (type && type->kind != LUM_KIND_COMPONENT)
            resolve_storage(world, type, since);
    }
    lum_store_advance_version(&world->store); /* chunks have got this version without a stamp */
}

void lum_deferral_recycle(lum_deferral *deferral)
{
    deferral->recent_load = LUM_MAX(deferral->recent_load, deferral->load);
    deferral->peak_load = LUM_MAX(deferral->peak_load, deferral->load);
    deferral->load = 0;
    lum_arenas_recycle(&deferral->arenas);
}

void lum_deferral_trim(lum_deferral *deferral, uint64_t version)
{
    if (deferral->peak_load > 4 * deferral->recent_load + BURST) {
        lum_arenas_free(&deferral->arenas);
        memset(&deferral->arenas, 0, sizeof deferral->arenas);
        deferral->peak_load = 0;
        if (LUM_ITEM_COUNT(&deferral->births, lum_birth) > 2 * REMEMBERED_BIRTHS)
            resize_ring(deferral, 2 * REMEMBERED_BIRTHS, version); /* on failure the larger one serves */
    }
    deferral->recent_load = 0;
}

void lum_deferral_free(lum_deferral *deferral)
{
    lum_vector_free(&deferral->births);
    lum_versions_free(&deferral->versions);
    lum_arenas_free(&deferral->arenas);
}
