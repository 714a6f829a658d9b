/* Finds entities by name.
 *
 * The index is a hash table of entities' slots, keyed by the names that they had when they were entered. Nothing is
 * ever taken out: an entry that is dead or renamed just fails to match, until its name is given again or the table
 * fills up and is built anew. */
#include "world/entity_names.h"

#include "base/hash.h"
#include "world/access_check.h"
#include "world/entity.h"

#include <inttypes.h>

typedef struct entry {
    uint32_t hash;
    uint32_t slot; /* its index + 1, or 0 in an empty entry */
} entry;

static uint32_t hash_of(const char *name)
{
    return (uint32_t)lum_hash_string(name);
}

static lum_entity entity_of(const lum_store *store, const entry *known)
{
    return (lum_entity){ lum_slots_handle(&store->entities, known->slot - 1) };
}

/* Returns the entity with that name, or else the zero handle, and then `place` is where to enter it. */
static lum_entity search(const lum_store *store, const char *name, entry **place)
{
    const size_t count = LUM_ITEM_COUNT(&store->names, entry);
    const uint32_t hash = hash_of(name);
    *place = NULL;
    for (size_t at = hash; count; at++) {
        entry *next = &LUM_ITEMS(&store->names, entry)[at & (count - 1)];
        if (!next->slot) {
            *place = *place ? *place : next;
            break;
        }
        if (next->hash != hash)
            continue;
        const char *found = lum_store_value(store, entity_of(store, next), LUM_NAME.id);
        if (found && strcmp(found, name) == 0)
            return entity_of(store, next);
        if (!found || hash_of(found) != hash)
            *place = next;
    }
    return (lum_entity){ 0 };
}

static void enter(lum_store *store, entry *place, lum_entity entity, const char *name)
{
    store->names_used += !place->slot;
    *place = (entry){ hash_of(name), (uint32_t)entity.id + 1 };
}

static lum_status enter_table(lum_store *store, lum_table *table)
{
    const lum_column *names = lum_table_column(table, LUM_NAME.id);
    for (uint32_t row = 0; names && row < table->count; row++) {
        const char *name = lum_column_value(names, row);
        entry *place = NULL;
        if (!memchr(name, '\0', sizeof(lum_name)) || search(store, name, &place).id || !place)
            return lum_fail(LUM_ERROR_INVALID, "it is damaged: an entity's name has no end, or is another's too");
        enter(store, place, lum_table_entities(table)[row], name);
    }
    return LUM_OK;
}

bool lum_names_reserve(lum_store *store, size_t count)
{
    return lum_vector_reserve(&store->names, (count + 1) * 2 * sizeof(entry), "the index of names");
}

static bool is_full(const lum_store *store)
{
    return store->names_used >= LUM_ITEM_COUNT(&store->names, entry) / 4 * 3;
}

void lum_names_index_chunk(lum_store *store, lum_table *table, size_t chunk)
{
    const lum_column *names = lum_table_column(table, LUM_NAME.id);
    for (size_t row = chunk * LUM_CHUNK_ROWS; row < LUM_MIN((chunk + 1) * LUM_CHUNK_ROWS, table->count); row++) {
        entry *place;
        if (is_full(store))
            lum_names_rebuild(store);
        if (!search(store, lum_column_value(names, row), &place).id && place)
            enter(store, place, lum_table_entities(table)[row], lum_column_value(names, row));
    }
}

lum_status lum_names_rebuild(lum_store *store)
{
    size_t count = 0;
    for (size_t i = 0; i < lum_store_table_count(store); i++) {
        const lum_table *table = lum_store_table_in_order(store, i);
        count += table->column_of[LUM_NAME.id] ? table->count : 0;
    }
    if (!lum_names_reserve(store, count))
        return lum_error_status();
    store->names.length = store->names.capacity;
    store->names_used = 0;
    memset(store->names.bytes, 0, store->names.length);

    lum_status status = LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < lum_store_table_count(store); i++)
        status = enter_table(store, lum_store_table_in_order(store, i));
    return status;
}

static lum_status set_name_now(lum_world *world, lum_entity entity, const lum_type *type, const void *name)
{
    lum_store *store = &world->store;
    if (!lum_slots_find(&store->entities, entity.id))
        return lum_entity_refuse_dead(entity, "set", "a name");
    if (is_full(store) && lum_names_rebuild(store) != LUM_OK)
        return lum_error_status();
    entry *place;
    const lum_entity holder = search(store, name, &place);
    if (holder.id == entity.id)
        return LUM_OK;
    if (holder.id || !place)
        return lum_fail(LUM_ERROR_INVALID, "another entity is already named \"%s\"", (const char *)name);
    const lum_status status = lum_entity_set_now(world, entity, type, name);
    if (status == LUM_OK)
        enter(store, place, entity, name);
    return status;
}

lum_status lum_entity_set_name(lum_world *world, lum_entity entity, const char *name)
{
    lum_caller caller;
    if (!lum_caller_enter(&caller, world, __func__))
        return lum_error_status();
    const lum_type *type = lum_world_type(world, LUM_NAME);
    if (!name)
        return lum_caller_change(&caller, lum_entity_remove_now, entity, type, NULL, 0);

    lum_name padded = { "" };
    const size_t length = strlen(name);
    if (!length || length >= sizeof padded.text)
        return lum_fail(length ? LUM_ERROR_LIMIT : LUM_ERROR_INVALID, "the name \"%.100s\" is not of 1 to %zu bytes",
                        name, sizeof padded.text - 1);
    memcpy(padded.text, name, length);
    return lum_caller_change(&caller, set_name_now, entity, type, &padded, sizeof padded);
}

lum_entity lum_entity_find(lum_world *world, const char *name)
{
    lum_caller caller;
    entry *unused;
    return lum_caller_enter(&caller, world, __func__) && name ? search(&world->store, name, &unused)
                                                              : (lum_entity){ 0 };
}

lum_entity_label lum_entity_label_of(const lum_store *store, lum_entity entity)
{
    lum_entity_label label;
    const lum_name *name = lum_store_value(store, entity, LUM_NAME.id);
    if (name)
        snprintf(label.text, sizeof label.text, "entity \"%s\"", name->text);
    else
        snprintf(label.text, sizeof label.text, "entity %#" PRIx64, entity.id);
    return label;
}
