/* Writes a world's state, for a snapshot or for its hash; deserialize.c is the mirror image.
 *
 * Only what exists is written, in an order that follows from names. So declaring a type that nothing uses, or the same
 * types in another order, changes no hash. */
#include "world/buffer_hash.h"
#include "world/event.h"
#include "world/saved_schema.h"
#include "world/snapshot.h"
#include "world/unknown_fields.h"

#include <stdlib.h>

typedef struct roster {
    size_t count;
    const lum_type *types[LUM_MAX_TYPES];
    uint16_t place_of[LUM_MAX_TYPES]; /* by id */
} roster;

static size_t undelivered(const lum_world *world, const lum_type *type)
{
    const size_t count = lum_events_count(&world->store.storages[type->id]);
    return count ? count - lum_events_delivered(world, type, true) : 0;
}

static void list_used_types(roster *used, const lum_world *world, bool hashing)
{
    const lum_store *store = &world->store;
    bool in_a_table[LUM_MAX_TYPES] = { false };
    for (size_t i = 0; i < lum_store_table_count(store); i++) {
        const lum_table *table = lum_store_table_in_order(store, i);
        for (size_t j = 1; table->count && j < table->column_count; j++)
            in_a_table[table->columns[j].type->id] = true;
    }
    used->count = 0;
    for (size_t id = 0; id < world->type_end; id++) {
        const lum_type *type = lum_world_type_at(world, id);
        const lum_slots *buffers = &store->storages[id].slots;
        if (type && !(hashing && type->unhashed) &&
            (in_a_table[id] || type->kind == LUM_KIND_SINGLETON || (hashing ? buffers->live : buffers->count) ||
             undelivered(world, type)))
            used->types[used->count++] = type;
    }
    qsort(used->types, used->count, sizeof used->types[0], lum_types_by_name);
    for (size_t i = 0; i < used->count; i++)
        used->place_of[used->types[i]->id] = (uint16_t)i;
}

static void put_chain(lum_writer *writer, const lum_slots *slots, uint32_t first)
{
    for (uint32_t link = first; link; link = lum_slots_at(slots, link - 1)->row)
        lum_put_u64(writer, lum_slots_handle(slots, link - 1));
    lum_put_u64(writer, 0);
}

static void put_unused_slots(lum_writer *writer, const lum_slots *slots)
{
    if (writer->hashing)
        return;
    lum_put_u32(writer, slots->count);
    put_chain(writer, slots, slots->free);
    put_chain(writer, slots, slots->retired);
}

static void put_buffers(lum_writer *writer, const lum_type *type, const lum_storage *storage)
{
    put_unused_slots(writer, &storage->slots);
    lum_put_u32(writer, storage->slots.live);
    for (uint32_t i = 0; i < storage->slots.count; i++) {
        if (!lum_slots_at(&storage->slots, i)->table)
            continue;
        lum_buffer_body *body = lum_storage_body(storage, i);
        const size_t count = body->values.length / type->size;
        lum_put_u64(writer, lum_slots_handle(&storage->slots, i));
        lum_put_entity(writer, body->owner);
        lum_put_value_count(writer, type, count);
        if (writer->hashing && count * type->packed_size > LUM_LARGE_BUFFER_SIZE)
            lum_put_buffer_hash(writer, type, body);
        else
            lum_put_values(writer, type, body->values.bytes, count);
    }
}

static void put_events(lum_writer *writer, const lum_type *type, const lum_storage *storage, size_t count)
{
    const size_t first = lum_events_count(storage) - count;
    lum_put_u32(writer, count);
    if (!writer->hashing)
        lum_put(writer, LUM_ITEMS(&storage->stamps, uint64_t) + first, count * sizeof(uint64_t));
    lum_put_values(writer, type, storage->values.bytes + first * type->size, count);
}

static void put_type(lum_writer *writer, const lum_type *type, const lum_storage *storage, size_t event_count)
{
    lum_put_layout(writer, type);
    if (type->kind == LUM_KIND_SINGLETON)
        lum_put_values(writer, type, storage->values.bytes, 1);
    else if (type->kind == LUM_KIND_EVENT)
        put_events(writer, type, storage, event_count);
    else if (type->kind == LUM_KIND_BUFFER)
        put_buffers(writer, type, storage);
}

static size_t live_entry_count(const lum_store *store, const lum_unknown *unknown)
{
    size_t count = 0;
    for (size_t i = 0; i < lum_unknown_entry_count(unknown); i++)
        count += lum_unknown_is_live(store, unknown, lum_unknown_entry_at(unknown, i));
    return count;
}

static void put_entries(lum_writer *writer, const lum_store *store, const lum_unknown *unknown, size_t count)
{
    lum_put_layout(writer, unknown->type);
    lum_put_u32(writer, count);
    for (size_t i = 0; i < lum_unknown_entry_count(unknown); i++) {
        const lum_unknown_entry *entry = lum_unknown_entry_at(unknown, i);
        if (!lum_unknown_is_live(store, unknown, entry))
            continue;
        lum_put_u64(writer, entry->key);
        lum_put_value_count(writer, unknown->type, entry->count);
        lum_put(writer, unknown->values.bytes + entry->offset, (size_t)entry->count * unknown->type->packed_size);
    }
}

static void put_unknown(lum_writer *writer, const lum_store *store)
{
    for (size_t i = 0; i < lum_store_unknown_count(store); i++) {
        const lum_unknown *unknown = lum_store_unknown(store, i);
        const size_t count = live_entry_count(store, unknown);
        if (unknown->is_superseded || (!count && !lum_unknown_has_storage(unknown)))
            continue;
        lum_put_u32(writer, unknown->is_whole ? LUM_UNKNOWN_TYPE : LUM_UNKNOWN_FIELDS);
        if (lum_unknown_has_storage(unknown))
            put_type(writer, unknown->type, &unknown->storage, lum_events_count(&unknown->storage));
        else
            put_entries(writer, store, unknown, count);
    }
    lum_put_u32(writer, LUM_UNKNOWN_END);
}

static void put_table(lum_writer *writer, const lum_table *table, const roster *used)
{
    lum_put_u32(writer, table->column_count - 1u);
    for (size_t i = 1; i < table->column_count; i++)
        lum_put_u32(writer, used->place_of[table->columns[i].type->id]);
    lum_put_u32(writer, table->count);
    for (const lum_column *column = table->columns; column < table->columns + table->column_count; column++) {
        if (column->type)
            lum_put_values(writer, column->type, column->values.bytes, table->count);
        else
            lum_put(writer, column->values.bytes, table->count * sizeof(lum_entity));
        if (!writer->hashing)
            lum_put(writer, column->stamps.bytes, lum_chunks_for(table->count) * sizeof(uint64_t));
    }
}

static void put_tables(lum_writer *writer, const lum_store *store, const roster *used)
{
    size_t occupied = 0;
    for (size_t i = 0; i < lum_store_table_count(store); i++)
        occupied += lum_store_table_in_order(store, i)->count > 0;
    put_unused_slots(writer, &store->entities);
    lum_put_u32(writer, occupied);
    for (size_t i = 0; i < lum_store_table_count(store); i++)
        if (lum_store_table_in_order(store, i)->count)
            put_table(writer, lum_store_table_in_order(store, i), used);
}

/* When each system of a tick last ran tells which events and changes it has yet to see. */
static void put_clocks(lum_writer *writer, const lum_world *world)
{
    lum_put_double(writer, world->store.game_time.time);
    lum_put_u64(writer, world->store.clock);
    LUM_FOR_EACH_SYSTEM(system, &world->schedule) {
        if (lum_stage_is_of_tick(system->stage)) {
            lum_put_string(writer, system->name);
            lum_put_u64(writer, system->last_run);
        }
    }
    lum_put_string(writer, "");
}

/* Its size goes first, so that a world with no such layer can skip it. An empty one takes no room. */
static void put_save_extension(lum_writer *writer, lum_save_extension *save_extension)
{
    lum_put_u64(writer, 0);
    const size_t start = writer->bytes->length;
    save_extension->put(save_extension, writer);
    if (writer->failed)
        return;
    const size_t size = writer->bytes->length - start;
    writer->bytes->length = start - sizeof(uint64_t);
    if (size) {
        lum_put_u64(writer, size);
        writer->bytes->length += size;
    }
}

static void put_store(lum_writer *writer, const lum_world *world)
{
    const lum_game_time *game_time = &world->store.game_time;
    lum_put_double(writer, game_time->time_scale);
    lum_put_u32(writer, game_time->level_ends);
    lum_put_u64(writer, game_time->next_level);
    if (!writer->hashing) {
        put_clocks(writer, world);
        put_unknown(writer, &world->store);
    }

    roster used;
    list_used_types(&used, world, writer->hashing);
    lum_put_u32(writer, used.count);
    for (size_t i = 0; i < used.count; i++)
        put_type(writer, used.types[i], &world->store.storages[used.types[i]->id], undelivered(world, used.types[i]));
    put_tables(writer, &world->store, &used);
}

static bool is_unused(const lum_world *world)
{
    roster used;
    list_used_types(&used, world, false);
    return !used.count && !world->store.entities.count && !world->store.unknown.length;
}

/* Its size goes first, so that a rewind or a comparison can skip it. */
static void put_local_state(lum_writer *writer, const lum_world *local)
{
    lum_put_u64(writer, 0);
    if (!local || is_unused(local))
        return;
    const size_t start = writer->bytes->length;
    put_store(writer, local);
    const uint64_t size = writer->bytes->length - start;
    if (!writer->failed)
        memcpy(writer->bytes->bytes + start - sizeof size, &size, sizeof size);
}

void lum_put_state(lum_writer *writer, const lum_world *world)
{
    put_store(writer, world);
    if (writer->hashing)
        return;
    put_local_state(writer, writer->is_for_peer ? NULL : world->local);
    if (world->save_extension)
        put_save_extension(writer, world->save_extension);
}
