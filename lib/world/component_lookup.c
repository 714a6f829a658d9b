/* Finds an entity's values by its handle. */
#include "base/sized_struct.h"
#include "world/access_check.h"

enum {
    PREFETCH_GROUP = 64
};

/* A deferred entity counts as alive from the moment that it is promised. */
bool lum_entity_alive(lum_world *world, lum_entity entity)
{
    lum_caller caller;
    if (!lum_caller_enter(&caller, world, __func__) || !lum_caller_check_entity(&caller, entity))
        return false;
    entity = lum_world_resolve(world, entity);
    const uint32_t settled = world->deferral.settled;
    if (entity.id & LUM_PROVISIONAL)
        return (uint32_t)entity.id - settled < atomic_load(&world->deferral.promised) - settled;
    return lum_slots_find(&world->store.entities, entity.id);
}

size_t lum_entity_count(lum_world *world)
{
    lum_caller caller;
    return lum_caller_enter(&caller, world, __func__) ? world->store.entities.live : 0;
}

bool lum_entity_has(lum_world *world, lum_entity entity, lum_component component)
{
    lum_caller caller;
    return lum_caller_enter(&caller, world, __func__) && lum_caller_check_entity(&caller, entity) &&
           lum_caller_type(&caller, component, LUM_KIND_COMPONENT) &&
           lum_store_value(&world->store, lum_world_resolve(world, entity), component.id);
}

static bool in_batch(const lum_caller *caller, lum_entity entity)
{
    const lum_batch_range *piece = caller->visit->piece;
    const lum_slot *slot = lum_slots_find(&caller->world->store.entities, entity.id);
    return slot && piece->table && slot->table == piece->table->index && slot->row - piece->first < piece->count;
}

/* For a system. */
static bool may_read(const lum_caller *caller, lum_entity entity, const lum_type *type)
{
    const lum_system *system = caller->visit->system;
    if (lum_system_may(system, type, LUM_ACCESS_OTHERS))
        return true;
    const bool own = in_batch(caller, entity);
    if (own && lum_system_may(system, type, LUM_ACCESS_READ))
        return true;
    lum_caller_refuse_access(caller, type, own ? LUM_ACCESS_READ : LUM_ACCESS_OTHERS);
    return false;
}

static LUM_NOINLINE const void *get_checked(lum_world *world, lum_entity entity, lum_component component)
{
    lum_caller caller;
    if (!lum_caller_enter(&caller, world, "lum_entity_read") || !lum_caller_check_entity(&caller, entity))
        return NULL;
    const lum_type *type = lum_caller_type(&caller, component, LUM_KIND_COMPONENT);
    entity = lum_world_resolve(world, entity);
    return type && (!caller.visit || may_read(&caller, entity, type)) ? lum_store_value(&world->store, entity, type->id)
                                                                      : NULL;
}

/* The fewer instructions a hit takes, the more of its callers' cache misses the processor overlaps. */
const void *lum_entity_read(lum_world *world, lum_entity entity, lum_component component)
{
    const void *value = NULL;
    if (LUM_LIKELY(world && component.id < LUM_MAX_TYPES && lum_caller_is_owner(world)))
        value = lum_store_value(&world->store, entity, component.id);
    return LUM_LIKELY(value) ? value : get_checked(world, entity, component);
}

static LUM_INLINE void *open_value(const lum_caller *caller, lum_entity entity, const lum_type *type)
{
    const lum_store *store = &caller->world->store;
    lum_caller_note_write(caller, type);
    return lum_caller_marks_change(caller, type) ? lum_store_edit(store, entity, type->id)
                                                 : lum_store_value(store, entity, type->id);
}

void *lum_entity_write(lum_world *world, lum_entity entity, lum_component component)
{
    lum_caller caller;
    const lum_type *type =
        lum_caller_enter(&caller, world, __func__) ? lum_caller_type(&caller, component, LUM_KIND_COMPONENT) : NULL;
    if (!type || !lum_caller_check_entity(&caller, entity))
        return NULL;
    entity = lum_world_resolve(world, entity);
    if (type->setter)
        lum_caller_refuse(&caller, "edits %s, which is read only; use %s", type->name, type->setter);
    else if (caller.visit && !lum_system_may(caller.visit->system, type, LUM_ACCESS_WRITE))
        lum_caller_refuse_access(&caller, type, LUM_ACCESS_WRITE);
    else if (caller.visit && !in_batch(&caller, entity))
        lum_caller_refuse(&caller, "writes %s of an entity outside its batch; use lum_entity_set or an event",
                          type->name);
    else if (lum_caller_may_write(&caller, type))
        return open_value(&caller, entity, type);
    return NULL;
}

/* Asks for all the slots before it reads any, and for each value as soon as its place is known. */
static bool gather(const lum_caller *caller, const lum_entity *entities, size_t count, size_t type_id,
                   const void **restrict values)
{
    const lum_store *store = &caller->world->store;
    for (size_t i = 0; i < count; i++)
        if ((uint32_t)entities[i].id < store->entities.count)
            __builtin_prefetch(lum_slots_at(&store->entities, (uint32_t)entities[i].id));
    for (size_t i = 0; i < count; i++) {
        const void *value = lum_store_value(store, entities[i], type_id);
        if (LUM_UNLIKELY(!value)) {
            if (!lum_caller_check_entity(caller, entities[i]))
                return false;
            value = lum_store_value(store, lum_world_resolve(caller->world, entities[i]), type_id);
        }
        __builtin_prefetch(value);
        values[i] = value;
    }
    return true;
}

lum_status lum_entity_read_many(lum_world *world, const lum_entity *entities, size_t count, lum_component component,
                                const void **values)
{
    LUM_REQUIRE_ARGUMENT((entities && values) || !count, LUM_ERROR_INVALID);
    lum_caller caller;
    const lum_type *type =
        lum_caller_enter(&caller, world, __func__) ? lum_caller_type(&caller, component, LUM_KIND_COMPONENT) : NULL;
    if (!type)
        return lum_error_status();
    const bool reads_any = !caller.visit || lum_system_may(caller.visit->system, type, LUM_ACCESS_OTHERS);
    for (size_t i = 0; !reads_any && i < count; i++)
        if (!may_read(&caller, lum_world_resolve(world, entities[i]), type))
            return LUM_ERROR_WRONG_PLACE;
    for (size_t done = 0; done < count; done += PREFETCH_GROUP)
        if (!gather(&caller, entities + done, LUM_MIN(count - done, PREFETCH_GROUP), type->id, values + done))
            return LUM_ERROR_WRONG_PLACE;
    return LUM_OK;
}
