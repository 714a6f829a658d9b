/* Finds the table for a set of components, and moves entities in and out. */
#include "world/entity_store.h"

#include "base/memory.h"
#include "base/status.h"
#include "world/radix_tree.h"
#include "world/unknown_fields.h"

#include <stdlib.h>

enum {
    SPARE_TABLES = 256 /* a game that moves among fewer sets of components than this never frees a table */
};

bool lum_slots_grow(lum_slots *slots, size_t count, const char *what)
{
    if (count > LUM_MAX_SLOTS - slots->count) {
        lum_fail(LUM_ERROR_LIMIT, "%zu more %s would pass the limit of %d", count, what, LUM_MAX_SLOTS);
        return false;
    }
    return lum_vector_grow(&slots->records, (slots->count + count) * sizeof(lum_slot), what);
}

/* The place of the first table whose signature is not less. */
static size_t place_of(const lum_store *store, uint64_t signature)
{
    size_t low = 0;
    for (size_t high = lum_store_table_count(store); low < high;) {
        const size_t middle = (low + high) / 2;
        if (lum_store_table_in_order(store, middle)->signature < signature)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void free_table(lum_store *store, lum_table *table)
{
    for (size_t id = 0; id < LUM_MAX_TYPES; id++)
        if (table->neighbours[id])
            lum_store_table(store, table->neighbours[id])->neighbours[id] = 0;
    LUM_ITEMS(&store->tables, lum_table *)[table->index] = NULL;
    store->first_vacant = LUM_MIN(store->first_vacant, table->index);
    lum_table_destroy(table);
}

/* The next time comes when their number has doubled, so this adds a constant to the cost of making a table. */
static void reclaim_empty_tables(lum_store *store, const lum_table *spared)
{
    size_t kept = 0;
    for (size_t i = 0; i < lum_store_table_count(store); i++) {
        lum_table *table = lum_store_table_in_order(store, i);
        if (table->count || table->is_pinned || table == spared || table == lum_store_bare_table(store))
            LUM_ITEMS(&store->order, lum_table *)[kept++] = table;
        else
            free_table(store, table);
    }
    store->order.length = kept * sizeof(lum_table *);
    store->reclaim_at = LUM_MIN(2 * kept + SPARE_TABLES, LUM_MAX_TABLES);
}

static void enter_index(lum_store *store, lum_table *table)
{
    while (lum_store_table(store, store->first_vacant))
        store->first_vacant++;
    table->index = (uint16_t)store->first_vacant;
    LUM_ITEMS(&store->tables, lum_table *)[table->index] = table;
    store->tables.length = LUM_MAX(store->tables.length, (table->index + 1u) * sizeof(lum_table *));
}

/* `spared` stays even if it is empty. */
static lum_table *add_table(lum_store *store, const lum_type *const *types, size_t count, const lum_table *spared)
{
    store->tables_made++;
    if (lum_store_table_count(store) >= store->reclaim_at)
        reclaim_empty_tables(store, spared);
    const size_t table_count = lum_store_table_count(store), room = (table_count + 2) * sizeof(lum_table *);
    if (table_count == LUM_MAX_TABLES) {
        lum_fail(LUM_ERROR_LIMIT, "entities have %d different sets of components, which is the limit", LUM_MAX_TABLES);
        return NULL;
    }
    const bool roomy =
        lum_vector_reserve(&store->tables, room, "a world") && lum_vector_reserve(&store->order, room, "a world");
    lum_table *table = roomy ? lum_table_create(types, count) : NULL;
    if (!table)
        return NULL;

    enter_index(store, table);
    lum_table **order = LUM_ITEMS(&store->order, lum_table *);
    const size_t place = place_of(store, table->signature);
    memmove(order + place + 1, order + place, (table_count - place) * sizeof(lum_table *));
    order[place] = table;
    store->order.length += sizeof(lum_table *);
    return table;
}

static lum_table *table_for(lum_store *store, const lum_type *const *types, size_t count, const lum_table *spared)
{
    uint64_t signature = 0;
    for (size_t i = 0; i < count; i++)
        signature += types[i]->name_hash;
    for (size_t place = place_of(store, signature); place < lum_store_table_count(store); place++) {
        lum_table *table = lum_store_table_in_order(store, place);
        if (table->signature != signature)
            break;
        size_t shared = 0;
        while (shared < count && table->column_of[types[shared]->id])
            shared++;
        if (shared == count && table->column_count == count + 1)
            return table;
    }
    return add_table(store, types, count, spared);
}

lum_table *lum_store_table_for(lum_store *store, const lum_type *const *types, size_t count)
{
    return table_for(store, types, count, NULL);
}

lum_table *lum_store_find_neighbour(lum_store *store, lum_table *table, const lum_type *type)
{
    const bool adding = !table->column_of[type->id];
    if (adding && table->column_count > LUM_MAX_COLUMNS) {
        lum_fail(LUM_ERROR_LIMIT, "cannot add %s: an entity can have %d components", type->name, LUM_MAX_COLUMNS);
        return NULL;
    }
    const lum_type *types[LUM_MAX_COLUMNS];
    size_t count = 0;
    for (size_t i = 1; i < table->column_count; i++)
        if (table->columns[i].type != type)
            types[count++] = table->columns[i].type;
    if (adding) {
        size_t at = count++;
        for (; at && strcmp(types[at - 1]->name, type->name) > 0; at--)
            types[at] = types[at - 1];
        types[at] = type;
    }

    lum_table *neighbour = table_for(store, types, count, table);
    if (neighbour) {
        table->neighbours[type->id] = neighbour->index;
        neighbour->neighbours[type->id] = table->index;
    }
    return neighbour;
}

/* The last row fills the gap. */
static LUM_INLINE void vacate(lum_store *store, lum_table *table, uint32_t row)
{
    const uint32_t last = --table->count;
    if (row == last)
        return;
    const lum_entity moved = lum_table_entities(table)[last];
    lum_table_entities(table)[row] = moved;
    lum_slots_at(&store->entities, (uint32_t)moved.id)->row = row;
    const lum_column *end = table->columns + table->column_count;
    for (const lum_column *column = table->columns + 1; column < end; column++)
        lum_copy_value(lum_column_value(column, row), lum_column_value(column, last), column->size);
    lum_store_stamp_filled(store, table, row);
}

void lum_store_move(lum_store *store, lum_slot *slot, lum_table *from, lum_table *to)
{
    const uint32_t old_row = slot->row, row = to->count++;
    *slot = (lum_slot){ row, to->index, slot->generation };
    lum_table_entities(to)[row] = lum_table_entities(from)[old_row];
    lum_store_stamp_filled(store, to, row);
    const lum_column *end = from->columns + from->column_count;
    for (const lum_column *column = from->columns + 1; column < end; column++) {
        const lum_column *kept = lum_table_column(to, column->type->id);
        if (kept)
            lum_copy_value(lum_column_value(kept, row), lum_column_value(column, old_row), column->size);
    }
    vacate(store, from, old_row);
}

void lum_store_erase(lum_store *store, lum_entity entity)
{
    const lum_slot slot = *lum_slots_at(&store->entities, (uint32_t)entity.id);
    lum_slots_release(&store->entities, entity.id);
    store->deaths = true;
    lum_store_note_slot(store, entity);
    vacate(store, lum_store_table(store, slot.table), slot.row);
}

bool lum_store_reserve_serials(lum_store *store, size_t count)
{
    lum_vector *serials = &store->serials;
    const size_t size = (store->entities.count + count) * sizeof(uint64_t),
                 more = size - LUM_MIN(serials->length, size);
    void *added = more ? lum_vector_push(serials, more, "entities") : NULL;
    if (added)
        memset(added, 0, more);
    return added || !more;
}

void lum_store_take_serials(lum_store *store, lum_store *from)
{
    lum_vector_free(&store->serials);
    store->serials = from->serials;
    store->first_serial = from->first_serial;
    from->serials = (lum_vector){ 0 };
    for (size_t id = 0; id < store->storage_end; id++) {
        const lum_storage *storage = &store->storages[id], *old = &from->storages[id];
        for (uint32_t i = 0; i < LUM_MIN(storage->slots.count, old->slots.count); i++)
            lum_storage_body(storage, i)->serial = lum_storage_body(old, i)->serial;
    }
}

uint64_t lum_store_serial_of(const lum_store *store, lum_entity entity)
{
    if (!lum_slots_find(&store->entities, entity.id))
        return 0;
    const uint32_t index = (uint32_t)entity.id;
    const uint64_t serial =
        index < LUM_ITEM_COUNT(&store->serials, uint64_t) ? LUM_ITEMS(&store->serials, uint64_t)[index] : 0;
    return serial ? serial : store->first_serial;
}

void lum_store_set_base(lum_store *store, const struct lum_world_checkpoint *checkpoint)
{
    const struct lum_world_checkpoint *old = store->base;
    store->base = lum_shared_retain(checkpoint);
    store->base_version = lum_store_advance_version(store);
    lum_shared_release(old);
}

lum_status lum_storage_init(lum_storage *storage, const lum_type *type)
{
    if (type->kind != LUM_KIND_SINGLETON)
        return LUM_OK;
    void *value = lum_vector_push(&storage->values, type->size, type->name);
    if (!value)
        return lum_error_status();
    lum_type_fill(type, value, 1);
    return LUM_OK;
}

lum_status lum_store_storage(lum_store *store, const lum_type *type)
{
    store->storage_end = LUM_MAX(store->storage_end, (size_t)type->id + 1);
    lum_versions_raise_all(&store->storages[type->id].versions, lum_store_version(store));
    return lum_storage_init(&store->storages[type->id], type);
}

lum_status lum_store_init(lum_store *store, double tick_rate)
{
    *store = (lum_store){ .first_vacant = 1, .clock = 1, .game_time = { .tick_rate = tick_rate, .time_scale = 1 } };
    store->serial = store->first_serial = 1;
    store->storages = lum_allocate(LUM_MAX_TYPES, sizeof *store->storages, "a world");
    return store->storages && add_table(store, NULL, 0, NULL) ? LUM_OK : lum_error_status();
}

void lum_buffer_body_free(lum_buffer_body *body)
{
    lum_vector_free(&body->values);
    lum_versions_free(&body->versions);
    lum_vector_free(&body->hashes.chunks);
    *body = (lum_buffer_body){ 0 };
}

void lum_storage_free(lum_storage *storage)
{
    for (uint32_t i = 0; i < storage->slots.count; i++)
        lum_buffer_body_free(lum_storage_body(storage, i));
    lum_versions_free(&storage->versions);
    lum_vector_free(&storage->bodies);
    lum_vector_free(&storage->slots.records);
    lum_vector_free(&storage->stamps);
    lum_vector_free(&storage->values);
    *storage = (lum_storage){ 0 };
}

void lum_store_free(lum_store *store)
{
    for (size_t i = 0; i < lum_store_table_count(store); i++)
        lum_table_destroy(lum_store_table_in_order(store, i));
    for (size_t id = 0; id < store->storage_end; id++)
        lum_storage_free(&store->storages[id]);
    for (size_t i = 0; i < lum_store_unknown_count(store); i++)
        lum_unknown_destroy(lum_store_unknown(store, i));
    free(store->storages);
    lum_shared_release(store->base);
    lum_versions_free(&store->slot_versions);
    lum_vector_free(&store->serials);
    lum_vector_free(&store->unknown);
    lum_vector_free(&store->preview);
    lum_vector_free(&store->names);
    lum_vector_free(&store->order);
    lum_vector_free(&store->tables);
    lum_vector_free(&store->entities.records);
}

lum_entity lum_store_entity_at(const lum_store *store, size_t index)
{
    for (size_t i = 0; i < lum_store_table_count(store); i++) {
        const lum_table *table = lum_store_table_in_order(store, i);
        if (index < table->count)
            return lum_table_entities(table)[index];
        index -= table->count;
    }
    return (lum_entity){ 0 };
}
