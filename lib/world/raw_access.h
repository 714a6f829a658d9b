/* How the layers above read and write a world's state, whose store is private to this folder.
 *
 * Nothing here checks the caller's rights or defers a change. A type must be declared, and of the kind that the
 * function is for. Write only through what an `edit` function returns, so that the world learns of the change. A
 * pointer lasts until the next structural change, restore or, for events, emission. */
#pragma once

#include "world/entity_names.h"
#include "world/event.h"
#include "world/print.h"
#include "world/unknown_fields.h"

/* Entities */

static inline bool lum_world_is_alive(const lum_world *world, lum_entity entity)
{
    return lum_slots_find(&world->store.entities, entity.id) != NULL;
}

static inline size_t lum_world_entity_count(const lum_world *world)
{
    return world->store.entities.live;
}

/* Above every entity's index, which is the low half of its handle. */
static inline size_t lum_world_entity_end(const lum_world *world)
{
    return world->store.entities.count;
}

/* In the order of iteration; none past the last. */
static inline lum_entity lum_world_entity_at(const lum_world *world, size_t place)
{
    return lum_store_entity_at(&world->store, place);
}

/* For a message. */
static inline lum_entity_label lum_world_label(const lum_world *world, lum_entity entity)
{
    return lum_entity_label_of(&world->store, entity);
}

/* For a list: its handle, and its name or else the game's own components. */
static inline void lum_world_describe_entity(const lum_world *world, lum_entity entity, char *label, size_t size)
{
    lum_describe_entity(&world->store, entity, label, size);
}

/* Components, singletons and buffers */

/* NULL if the entity is dead or lacks the component. */
static inline const void *lum_world_value(const lum_world *world, lum_entity entity, size_t type_id)
{
    return lum_store_value(&world->store, entity, type_id);
}

/* The same, for writing. */
static inline void *lum_world_edit_value(lum_world *world, lum_entity entity, size_t type_id)
{
    return lum_store_edit(&world->store, entity, type_id);
}

static inline const void *lum_world_singleton(const lum_world *world, size_t type_id)
{
    return world->store.storages[type_id].values.bytes;
}

static inline void *lum_world_edit_singleton(lum_world *world, size_t type_id)
{
    return lum_store_edit_singleton(&world->store, type_id);
}

/* Whether a live buffer of the type has been written since the clock read `since`. */
static inline bool lum_world_buffers_changed(const lum_world *world, size_t type_id, uint64_t since)
{
    const lum_storage *storage = &world->store.storages[type_id];
    for (uint32_t i = 0; i < storage->slots.count; i++)
        if (lum_storage_body(storage, i)->stamp > since)
            return true;
    return false;
}

/* Events */

/* The undelivered ones, the oldest first. */
static inline const void *lum_world_events(const lum_world *world, size_t type_id)
{
    return world->store.storages[type_id].values.bytes;
}

/* This and the next accept any id below `type_end`, and give 0 unless it is an event's. */
static inline size_t lum_world_event_count(const lum_world *world, size_t type_id)
{
    return lum_events_count(&world->store.storages[type_id]);
}

/* How many of them were emitted by the time that the clock read `clock`. */
static inline size_t lum_world_events_until(const lum_world *world, size_t type_id, uint64_t clock)
{
    return lum_events_until(&world->store.storages[type_id], clock);
}

/* Tables */

static inline size_t lum_world_table_count(const lum_world *world)
{
    return lum_store_table_count(&world->store);
}

/* In the order of iteration, which depends only on what exists now. */
static inline lum_table *lum_world_table_in_order(const lum_world *world, size_t place)
{
    return lum_store_table_in_order(&world->store, place);
}

/* Above every table's index. */
static inline size_t lum_world_table_end(const lum_world *world)
{
    return lum_store_table_end(&world->store);
}

/* NULL if no table has that index. */
static inline lum_table *lum_world_table(const lum_world *world, size_t index)
{
    return lum_store_table(&world->store, index);
}

/* NULL if the entity is dead. */
static inline const lum_table *lum_world_table_of(const lum_world *world, lum_entity entity)
{
    return lum_store_table_of(&world->store, entity);
}

/* In that table. The entity is alive. */
static inline uint32_t lum_world_row_of(const lum_world *world, lum_entity entity)
{
    return lum_slots_at(&world->store.entities, (uint32_t)entity.id)->row;
}

/* Time */

/* What a write or an event is stamped with now. */
static inline uint64_t lum_world_clock(const lum_world *world)
{
    return world->store.clock;
}

/* Returns a reading that no stamp so far exceeds, and every later one does. The owner, while no system runs. */
static inline uint64_t lum_world_advance_clock(lum_world *world)
{
    return world->store.clock++;
}

static inline const lum_game_time *lum_world_game_time(const lum_world *world)
{
    return &world->store.game_time;
}

/* In ticks a second. */
static inline double lum_world_tick_rate(const lum_world *world)
{
    return world->store.game_time.tick_rate;
}

/* Both are valid. */
static inline void lum_world_set_pace(lum_world *world, double tick_rate, double time_scale)
{
    world->store.game_time.tick_rate = tick_rate;
    world->store.game_time.time_scale = time_scale;
}

/* What goes from save to save, and is not state */

/* Whether a load has migrated the world since the last call. */
static inline bool lum_world_take_migrated(lum_world *world)
{
    const bool is_migrated = world->store.is_migrated;
    world->store.is_migrated = false;
    return is_migrated;
}

/* The bytes of the title and the picture that saves carry, or none. */
static inline lum_vector *lum_world_edit_preview(lum_world *world)
{
    return &world->store.preview;
}

/* Every value */

typedef struct lum_value_visitor lum_value_visitor;
struct lum_value_visitor {
    bool (*wants)(lum_value_visitor *visitor, const lum_type *type);

    /* The values are contiguous, and may be none. */
    void (*visit)(lum_value_visitor *visitor, const lum_type *type, const char *values, size_t count);
};

static inline void lum_visit_vector(lum_value_visitor *visitor, const lum_type *type, const lum_vector *values)
{
    if (values->length)
        visitor->visit(visitor, type, values->bytes, values->length / type->size);
}

static inline void lum_visit_storage(lum_value_visitor *visitor, const lum_type *type, const lum_storage *storage)
{
    lum_visit_vector(visitor, type, &storage->values);
    for (uint32_t i = 0; i < storage->slots.count; i++)
        lum_visit_vector(visitor, type, &lum_storage_body(storage, i)->values);
}

static inline void lum_visit_columns(lum_value_visitor *visitor, const lum_type *type, const lum_store *store)
{
    for (size_t i = 0; i < lum_store_table_count(store); i++) {
        lum_table *table = lum_store_table_in_order(store, i);
        const lum_column *column = lum_table_column(table, type->id);
        if (column)
            visitor->visit(visitor, type, column->values.bytes, table->count);
    }
}

/* Visits every value of each type that the visitor wants: first the declared types by id, then the unknown types and
 * fields, each of which comes with a type that describes it as it was saved. */
static inline void lum_world_visit_values(const lum_world *world, lum_value_visitor *visitor)
{
    const lum_store *store = &world->store;
    for (size_t id = 0; id < world->type_end; id++) {
        const lum_type *type = lum_world_type_at(world, id);
        if (!type || !visitor->wants(visitor, type))
            continue;
        if (type->kind == LUM_KIND_COMPONENT)
            lum_visit_columns(visitor, type, store);
        else
            lum_visit_storage(visitor, type, &store->storages[id]);
    }
    for (size_t i = 0; i < lum_store_unknown_count(store); i++) {
        const lum_unknown *unknown = lum_store_unknown(store, i);
        if (visitor->wants(visitor, unknown->type)) {
            lum_visit_storage(visitor, unknown->type, &unknown->storage);
            lum_visit_vector(visitor, unknown->type, &unknown->values);
        }
    }
}
