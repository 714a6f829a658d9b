/* Emits events, and drops those that have been delivered. */
#include "world/event.h"

#include "base/sized_struct.h"
#include "world/access_check.h"

lum_status lum_event_emit_now(lum_world *world, lum_entity none, const lum_type *type, const void *event)
{
    (void)none;
    lum_storage *storage = &world->store.storages[type->id];
    if (storage->values.length + storage->stamps.length + type->size > LUM_MAX_BUFFER_SIZE)
        return lum_fail(LUM_ERROR_LIMIT, "1 GiB of %s events is undelivered, which is the limit", type->name);
    if (!lum_vector_reserve(&storage->stamps, storage->stamps.length + sizeof(uint64_t), type->name))
        return lum_error_status();
    void *value = lum_vector_push(&storage->values, type->size, type->name);
    if (!value)
        return lum_error_status();
    memcpy(value, event, type->size);
    lum_defer_resolve_values(world, type, value, 1);
    LUM_ITEMS(&storage->stamps, uint64_t)[lum_events_count(storage)] = world->store.clock;
    storage->stamps.length += sizeof(uint64_t);
    return LUM_OK;
}

/* Even a main-thread system's events wait until it ends, since it may be reading their type. */
lum_status lum_world_emit(lum_world *world, lum_component type, const void *event)
{
    LUM_REQUIRE_ARGUMENT(event, LUM_ERROR_INVALID);
    lum_caller caller;
    const lum_type *emitted = lum_caller_open(&caller, world, __func__, type, LUM_KIND_EVENT, LUM_ACCESS_WRITE);
    if (!emitted)
        return lum_error_status();
    if (!caller.visit && !world->visit)
        return lum_event_emit_now(world, (lum_entity){ 0 }, emitted, event);

    lum_outbox *outbox = caller.visit ? &caller.visit->piece->outbox : &world->deferral.owners_outbox;
    void *copy = lum_defer(world, &outbox->events, lum_event_emit_now, (lum_entity){ 0 }, emitted, emitted->size);
    if (!copy)
        return lum_error_status();
    memcpy(copy, event, emitted->size);
    return LUM_OK;
}

void lum_events_retract(lum_world *world, const lum_type *type, size_t count)
{
    world->store.storages[type->id].values.length = count * type->size;
    world->store.storages[type->id].stamps.length = count * sizeof(uint64_t);
}

size_t lum_events_until(const lum_storage *storage, uint64_t clock)
{
    size_t low = 0;
    for (size_t high = lum_events_count(storage); low < high;) {
        const size_t middle = (low + high) / 2;
        if (LUM_ITEMS(&storage->stamps, uint64_t)[middle] <= clock)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t lum_events_delivered(const lum_world *world, const lum_type *type, bool ticks_only)
{
    uint64_t seen_by_all = UINT64_MAX;
    LUM_FOR_EACH_SYSTEM(system, &world->schedule)
        if (system->access[type->id] & LUM_ACCESS_READ && (!ticks_only || lum_stage_is_of_tick(system->stage)))
            seen_by_all = LUM_MIN(seen_by_all, system->last_run);
    return lum_events_until(&world->store.storages[type->id], seen_by_all);
}

static void drop_front(lum_vector *vector, size_t size)
{
    vector->length -= size;
    memmove(vector->bytes, vector->bytes + size, vector->length);
}

void lum_events_drop_delivered(lum_world *world)
{
    for (size_t id = 0; id < world->type_end; id++) {
        lum_storage *storage = &world->store.storages[id];
        if (!storage->stamps.length)
            continue;
        const lum_type *type = lum_world_type_at(world, id);
        const size_t count = lum_events_delivered(world, type, false);
        drop_front(&storage->values, count * type->size);
        drop_front(&storage->stamps, count * sizeof(uint64_t));
    }
}
