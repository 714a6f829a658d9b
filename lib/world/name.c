/* The index is a hash table of entities, keyed by the names that they had when they were entered. Nothing is ever
 * taken out: an entry that is dead or renamed just fails to match, until the table fills up and is built again. */
#include "world/name.h"

#include "base/hash.h"
#include "world/caller.h"
#include "world/entity.h"

static const char *name_of(const lum_store *store, lum_entity entity)
{
    return lum_store_value(store, entity, LUM_NAME.id);
}

/* The entry of the entity with that name, or else an empty one. The index is not empty. */
static lum_entity *entry_for(const lum_store *store, const char *name)
{
    const size_t mask = LUM_ITEM_COUNT(&store->names, lum_entity) - 1;
    for (size_t at = lum_hash_string(name);; at++) {
        lum_entity *entry = &LUM_ITEMS(&store->names, lum_entity)[at & mask];
        const char *found = name_of(store, *entry);
        if (!entry->id || (found && strcmp(found, name) == 0))
            return entry;
    }
}

static lum_entity find(const lum_store *store, const char *name)
{
    return store->names.length ? *entry_for(store, name) : (lum_entity){ 0 };
}

static lum_status enter_table(lum_store *store, const lum_table *table)
{
    for (uint32_t row = 0; table->column_of[LUM_NAME.id] && row < table->count; row++) {
        const lum_entity entity = lum_table_entities(table)[row];
        const char *name = name_of(store, entity);
        lum_entity *entry = memchr(name, '\0', sizeof(lum_name)) ? entry_for(store, name) : NULL;
        if (!entry || entry->id)
            return lum_fail(LUM_ERROR_INVALID, "an entity's name has no end, or is another's too");
        *entry = entity;
    }
    return LUM_OK;
}

lum_status lum_names_rebuild(lum_store *store)
{
    size_t count = 0;
    for (size_t i = 0; i < lum_store_table_count(store); i++) {
        const lum_table *table = lum_store_table_in_order(store, i);
        count += table->column_of[LUM_NAME.id] ? table->count : 0;
    }
    if (!lum_vector_reserve(&store->names, (count + 1) * 4 * sizeof(lum_entity), "the index of names"))
        return lum_error_status();
    store->names.length = store->names.capacity;
    store->names_used = count;
    memset(store->names.bytes, 0, store->names.length);

    lum_status status = LUM_OK;
    for (size_t i = 0; status == LUM_OK && i < lum_store_table_count(store); i++)
        status = enter_table(store, lum_store_table_in_order(store, i));
    return status;
}

static lum_status set_name_now(lum_world *world, lum_entity entity, const lum_type *type, const void *name)
{
    lum_store *store = &world->store;
    const lum_entity holder = find(store, name);
    if (holder.id && holder.id == entity.id)
        return LUM_OK;
    if (holder.id && lum_slots_find(&store->entities, entity.id))
        return lum_fail(LUM_ERROR_INVALID, "another entity is already named \"%s\"", (const char *)name);
    if (store->names_used >= LUM_ITEM_COUNT(&store->names, lum_entity) / 2 && lum_names_rebuild(store) != LUM_OK)
        return lum_error_status();

    lum_entity *entry = entry_for(store, name);
    const lum_status status = lum_entity_set_now(world, entity, type, name);
    if (status == LUM_OK) {
        *entry = entity;
        store->names_used++;
    }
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
    return lum_caller_enter(&caller, world, __func__) && name ? find(&world->store, name) : (lum_entity){ 0 };
}
