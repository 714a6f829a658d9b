/* Creates and destroys entities, and adds and removes their components. */
#include "world/entity.h"

#include "base/hash.h"
#include "base/sized_struct.h"
#include "world/access_check.h"
#include "world/defaults.h"
#include "world/hierarchy.h"
#include "world/unknown_fields.h"

#include <inttypes.h>

/* The parts of a new entity, once checked. */
typedef struct recipe {
    size_t count;
    const lum_type *types[LUM_MAX_COLUMNS];
    const char *values[LUM_MAX_COLUMNS];
} recipe;

/* A deferred creation's payload: these, and then the values, unaligned. */
typedef struct order {
    uint16_t count;
    uint16_t type_ids[];
} order;

lum_status lum_entity_refuse_dead(lum_entity entity, const char *action, const char *thing)
{
    if (!entity.id)
        return lum_fail(LUM_ERROR_NOT_FOUND, "cannot %s %s: the entity is the zero handle", action, thing);
    return lum_fail(LUM_ERROR_NOT_FOUND, "cannot %s %s: entity %#" PRIx64 " is dead", action, thing, entity.id);
}

/* A component that the caller may add, overwrite or remove. */
static LUM_INLINE const lum_type *settable(const lum_caller *caller, lum_component component)
{
    const lum_type *type = lum_caller_type(caller, component, LUM_KIND_COMPONENT);
    if (LUM_LIKELY(!type || !type->setter))
        return type;
    lum_caller_refuse(caller, "gives %s to %s, but it is read only; use %s", type->name, caller->function,
                      type->setter);
    return NULL;
}

static LUM_INLINE bool read_parts(const lum_caller *caller, const lum_part *parts, size_t count, recipe *plan)
{
    if (LUM_UNLIKELY(count > LUM_MAX_COLUMNS || (count && !parts))) {
        lum_fail(parts ? LUM_ERROR_LIMIT : LUM_ERROR_INVALID, "%s needs an array of at most %d parts", caller->function,
                 LUM_MAX_COLUMNS);
        return false;
    }
    plan->count = count;
    for (size_t i = 0; i < count; i++) {
        plan->values[i] = parts[i].value;
        if (!(plan->types[i] = settable(caller, parts[i].component)))
            return false;
    }
    return lum_caller_may_write(caller, NULL);
}

static LUM_INLINE lum_table *table_for(lum_store *store, const recipe *plan)
{
    lum_table *table = lum_store_bare_table(store);
    for (size_t i = 0; table && i < plan->count; i++) {
        if (LUM_UNLIKELY(table->column_of[plan->types[i]->id])) {
            lum_fail(LUM_ERROR_INVALID, "a new entity is given %s twice", plan->types[i]->name);
            return NULL;
        }
        table = lum_store_neighbour(store, table, plan->types[i]);
    }
    return table;
}

/* A value may come from the very column that grows to take its copy, as when an entity is cloned. */
static LUM_COLD bool grow_under(lum_table *table, size_t more, const char **values, size_t value_count)
{
    size_t offsets[LUM_MAX_COLUMNS];
    const lum_column *homes[LUM_MAX_COLUMNS] = { 0 };
    for (size_t i = 0; i < value_count; i++) {
        for (const lum_column *column = table->columns; column < table->columns + table->column_count; column++) {
            const size_t offset = (uintptr_t)values[i] - (uintptr_t)column->values.bytes;
            if (offset < column->values.capacity) {
                homes[i] = column;
                offsets[i] = offset;
            }
        }
    }
    const bool grown = lum_table_grow(table, more);
    for (size_t i = 0; i < value_count; i++)
        if (homes[i])
            values[i] = homes[i]->values.bytes + offsets[i];
    return grown;
}

/* For the rows after a table's last. Returns false after lum_fail, with nothing changed. */
static LUM_INLINE bool take_slots(lum_store *store, const lum_table *table, lum_entity *entities, size_t count)
{
    const bool has_serials = store->serial != store->first_serial;
    if (!has_serials && !store->entities.free) {
        for (uint32_t i = 0; i < count; i++)
            entities[i].id = lum_slots_append(&store->entities, table->index, table->count + i);
        return true;
    }
    if (has_serials && !lum_store_reserve_serials(store, count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const lum_entity entity = { lum_slots_take(&store->entities, table->index, table->count + i) };
        entities[i] = entity;
        if (has_serials)
            LUM_ITEMS(&store->serials, uint64_t)[(uint32_t)entity.id] = store->serial;
        lum_store_note_slot(store, entity);
    }
    return true;
}

/* Returns the new entities, in their table, or NULL after lum_fail. `count` is not 0. */
static LUM_INLINE const lum_entity *create_now(lum_world *world, recipe *plan, size_t count)
{
    lum_store *store = &world->store;
    lum_table *table = table_for(store, plan);
    if (!table || !lum_slots_reserve(&store->entities, count, "entities") ||
        (LUM_UNLIKELY(count > table->capacity - table->count) && !grow_under(table, count, plan->values, plan->count)))
        return NULL;

    const uint32_t first = table->count;
    lum_entity *entities = lum_table_entities(table) + first;
    if (!take_slots(store, table, entities, count))
        return NULL;
    table->count += (uint32_t)count;
    if (count == 1)
        lum_store_stamp_filled(store, table, first);
    else
        lum_table_set_chunks(table, first / LUM_CHUNK_ROWS, lum_chunks_for(table->count), store->clock,
                             lum_store_version(store));

    for (size_t i = 0; i < plan->count; i++) {
        const lum_type *type = plan->types[i];
        char *values = lum_column_value(&table->columns[table->column_of[type->id]], first);
        if (plan->values[i])
            lum_copy_value(values, plan->values[i], count * type->size);
        else
            lum_type_fill(type, values, count);
        lum_defaults_resolve(type, values, count);
        if (LUM_UNLIKELY(type->references.length))
            lum_defer_resolve_values(world, type, values, count);
    }
    return entities;
}

static lum_status fill_order(lum_world *world, lum_entity provisional, const lum_type *none, const void *payload)
{
    (void)none;
    const order *wanted = payload;
    const char *value = (const char *)&wanted->type_ids[wanted->count];
    recipe plan;
    plan.count = wanted->count;
    for (size_t i = 0; i < plan.count; value += plan.types[i++]->size) {
        plan.types[i] = lum_world_type_at(world, wanted->type_ids[i]);
        plan.values[i] = value;
    }
    const lum_entity *made = create_now(world, &plan, 1);
    lum_defer_fulfil(world, provisional, made ? *made : (lum_entity){ 0 });
    return made ? LUM_OK : lum_error_status();
}

/* Orders the entity whose values come at `index` in the plan's arrays. */
static lum_entity place_order(const lum_caller *caller, lum_outbox *outbox, const recipe *plan, size_t index)
{
    size_t size = sizeof(order) + plan->count * sizeof(uint16_t);
    for (size_t i = 0; i < plan->count; i++)
        size += plan->types[i]->size;
    const lum_system_call *visit = caller->visit ? caller->visit : caller->world->visit;
    const uint64_t source = lum_hash_step(visit->system->name_hash, visit->batch.count ? visit->batch.entities->id : 0);
    const lum_entity provisional = lum_defer_promise(caller->world, lum_hash_step(source, outbox->births++));
    order *wanted = lum_defer(caller->world, &outbox->changes, fill_order, provisional, NULL, size);
    if (!wanted)
        return (lum_entity){ 0 };

    wanted->count = (uint16_t)plan->count;
    char *value = (char *)&wanted->type_ids[plan->count];
    for (size_t i = 0; i < plan->count; value += plan->types[i++]->size) {
        const lum_type *type = plan->types[i];
        wanted->type_ids[i] = type->id;
        memcpy(value, plan->values[i] ? plan->values[i] + index * type->size : type->initial, type->size);
    }
    return provisional;
}

static LUM_INLINE lum_entity create_one(lum_world *world, const lum_part *parts, size_t part_count,
                                        const char *function)
{
    lum_caller caller;
    recipe plan;
    if (!lum_caller_enter(&caller, world, function) || !read_parts(&caller, parts, part_count, &plan))
        return (lum_entity){ 0 };
    lum_outbox *outbox = lum_caller_outbox(&caller);
    if (outbox)
        return place_order(&caller, outbox, &plan, 0);
    const lum_entity *made = create_now(world, &plan, 1);
    return made ? *made : (lum_entity){ 0 };
}

lum_entity lum_entity_create(lum_world *world)
{
    return create_one(world, NULL, 0, __func__);
}

lum_entity lum_entity_create_with(lum_world *world, const lum_part *parts, size_t part_count)
{
    return create_one(world, parts, part_count, __func__);
}

lum_status lum_entity_create_many(lum_world *world, const lum_part *parts, size_t part_count, lum_entity *entities,
                                  size_t count)
{
    lum_caller caller;
    recipe plan;
    if (!lum_caller_enter(&caller, world, __func__) || !read_parts(&caller, parts, part_count, &plan))
        return lum_error_status();
    if (count > LUM_MAX_SLOTS)
        return lum_fail(LUM_ERROR_LIMIT, "%zu more entities would pass the limit of %d", count, LUM_MAX_SLOTS);
    lum_outbox *outbox = lum_caller_outbox(&caller);
    for (size_t i = 0; outbox && i < count; i++) {
        const lum_entity provisional = place_order(&caller, outbox, &plan, i);
        if (!provisional.id)
            return lum_error_status();
        if (entities)
            entities[i] = provisional;
    }
    if (outbox || !count)
        return LUM_OK;
    const lum_entity *made = create_now(world, &plan, count);
    if (made && entities)
        memcpy(entities, made, count * sizeof *entities);
    return made ? LUM_OK : lum_error_status();
}

lum_status lum_entity_destroy_now(lum_world *world, lum_entity entity, const lum_type *none, const void *unused)
{
    (void)none, (void)unused;
    if (lum_store_value(&world->store, entity, LUM_FAMILY.id))
        lum_family_erase(&world->store, entity);
    else if (lum_slots_find(&world->store.entities, entity.id))
        lum_store_erase(&world->store, entity);
    return LUM_OK;
}

lum_status lum_entity_destroy(lum_world *world, lum_entity entity)
{
    lum_caller caller;
    if (!lum_caller_enter(&caller, world, __func__))
        return lum_error_status();
    return lum_caller_change(&caller, lum_entity_destroy_now, entity, NULL, NULL, 0);
}

lum_status lum_entity_destroy_many(lum_world *world, const lum_entity *entities, size_t count)
{
    lum_caller caller;
    LUM_REQUIRE_ARGUMENT(entities || !count, LUM_ERROR_INVALID);
    lum_status status = lum_caller_enter(&caller, world, __func__) ? LUM_OK : lum_error_status();
    for (size_t i = 0; status == LUM_OK && i < count; i++)
        status = lum_caller_change(&caller, lum_entity_destroy_now, entities[i], NULL, NULL, 0);
    return status;
}

/* The value goes in before the entity moves, since the move may overwrite the row that it comes from. */
static LUM_INLINE lum_status add_value(lum_world *world, lum_slot *slot, lum_table *from, const lum_type *type,
                                       const char *value)
{
    lum_table *to = lum_store_neighbour(&world->store, from, type);
    if (!to || (LUM_UNLIKELY(to->count == to->capacity) && !grow_under(to, 1, &value, 1)))
        return lum_error_status();
    char *place = lum_column_value(&to->columns[to->column_of[type->id]], to->count);
    lum_copy_value(place, value, type->size);
    lum_defaults_resolve(type, place, 1);
    if (LUM_UNLIKELY(type->references.length))
        lum_defer_resolve_values(world, type, place, 1);
    lum_store_move(&world->store, slot, from, to);
    return LUM_OK;
}

lum_status lum_entity_set_now(lum_world *world, lum_entity entity, const lum_type *type, const void *value)
{
    lum_slot *slot = lum_slots_find(&world->store.entities, entity.id);
    if (LUM_UNLIKELY(!slot))
        return lum_entity_refuse_dead(entity, "set", type->name);
    lum_table *table = lum_store_table(&world->store, slot->table);
    lum_column *column = lum_table_column(table, type->id);
    if (!column)
        return add_value(world, slot, table, type, value);
    lum_store_stamp_row(&world->store, column, slot->row);
    void *place = memmove(lum_column_value(column, slot->row), value, type->size);
    lum_defaults_resolve(type, place, 1);
    lum_defer_resolve_values(world, type, place, 1);
    return LUM_OK;
}

lum_status lum_entity_set(lum_world *world, lum_entity entity, lum_component component, const void *value)
{
    lum_caller caller;
    const lum_type *type = lum_caller_enter(&caller, world, __func__) ? settable(&caller, component) : NULL;
    if (!type)
        return lum_error_status();
    return lum_caller_change(&caller, lum_entity_set_now, entity, type, value ? value : type->initial, type->size);
}

lum_status lum_entity_remove_now(lum_world *world, lum_entity entity, const lum_type *type, const void *unused)
{
    (void)unused;
    lum_slot *slot = lum_slots_find(&world->store.entities, entity.id);
    if (LUM_UNLIKELY(!slot))
        return lum_entity_refuse_dead(entity, "remove", type->name);
    lum_table *table = lum_store_table(&world->store, slot->table);
    if (!table->column_of[type->id])
        return LUM_OK;
    lum_table *to = lum_store_neighbour(&world->store, table, type);
    if (!to || !lum_table_reserve(to, 1))
        return lum_error_status();
    lum_store_move(&world->store, slot, table, to);
    if (LUM_UNLIKELY(world->store.unknown.length))
        lum_store_forget_unknown(&world->store, type, entity.id, 0);
    return LUM_OK;
}

lum_status lum_entity_remove(lum_world *world, lum_entity entity, lum_component component)
{
    lum_caller caller;
    const lum_type *type = lum_caller_enter(&caller, world, __func__) ? settable(&caller, component) : NULL;
    return type ? lum_caller_change(&caller, lum_entity_remove_now, entity, type, NULL, 0) : lum_error_status();
}
