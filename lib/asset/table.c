/* Finds an entry by its handle, with no lock: entries are never removed, and a table that is outgrown is kept. */
#include "asset/registry.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 64
};

/* Saves hold handles, so this can never change. */
lum_asset lum_entry_handle_of(const char *name, bool raw)
{
    return (lum_asset){ (lum_hash_string(name) & ~UINT64_C(3)) | (raw ? 2 : 1) };
}

/* The slot that has the entry, or the empty one where it would go. */
static _Atomic(lum_asset_entry *) *slot_for(lum_asset_table *table, uint64_t id, lum_asset_entry **found)
{
    for (size_t at = id >> 2;; at++) {
        _Atomic(lum_asset_entry *) *slot = &table->slots[at & (table->capacity - 1)];
        *found = atomic_load(slot);
        if (!*found || (*found)->id == id)
            return slot;
    }
}

lum_asset_entry *lum_entry_find(const lum_assets *assets, lum_asset asset)
{
    lum_asset_table *table = atomic_load(&assets->table);
    lum_asset_entry *entry = NULL;
    if (table)
        slot_for(table, asset.id, &entry);
    return entry;
}

static void insert(lum_asset_table *table, lum_asset_entry *entry)
{
    lum_asset_entry *none;
    atomic_store(slot_for(table, entry->id, &none), entry);
}

static lum_asset_table *table_with_room(lum_assets *assets)
{
    lum_asset_table *old = atomic_load(&assets->table);
    if (old && assets->count < old->capacity / 2)
        return old;
    const size_t capacity = old ? old->capacity * 2 : FIRST_CAPACITY;
    lum_asset_table *table = lum_allocate(1, sizeof *table + capacity * sizeof *table->slots, "the table of assets");
    if (!table)
        return NULL;
    table->outgrown = old;
    table->capacity = capacity;
    for (size_t i = 0; old && i < old->capacity; i++)
        if (old->slots[i])
            insert(table, old->slots[i]);
    atomic_store(&assets->table, table);
    return table;
}

lum_asset_entry *lum_entry_intern(lum_assets *assets, const char *name, bool raw)
{
    const lum_asset handle = lum_entry_handle_of(name, raw);
    lum_asset_entry *entry = lum_entry_find(assets, handle);
    if (entry && strcmp(entry->name, name) == 0)
        return entry;
    if (entry) {
        lum_fail(LUM_ERROR_INVALID, "\"%s\" and \"%s\" have the same hash; rename one", name, entry->name);
        return NULL;
    }
    if (assets->count == LUM_MAX_ASSETS) {
        lum_fail(LUM_ERROR_LIMIT, "cannot load \"%s\": %d assets have been named, which is the limit", name,
                 LUM_MAX_ASSETS);
        return NULL;
    }

    const size_t size = strlen(name) + 1;
    lum_asset_table *table = table_with_room(assets);
    entry = table ? lum_allocate(1, sizeof *entry + size, "an asset") : NULL;
    if (!entry)
        return NULL;
    entry->id = handle.id;
    entry->raw = raw;
    memcpy(entry->name, name, size);
    insert(table, entry);
    assets->count++;
    return entry;
}

void lum_entries_destroy(lum_assets *assets)
{
    lum_asset_table *table = assets->table;
    for (size_t i = 0; table && i < table->capacity; i++) {
        lum_asset_entry *entry = table->slots[i];
        if (!entry)
            continue;
        lum_version_destroy(entry->live);
        lum_event_destroy(entry->has_settled);
        lum_vector_free(&entry->dependents);
        lum_vector_free(&entry->watch_keys);
        free(entry->home);
        free(entry);
    }
    for (lum_asset_table *outgrown; table; table = outgrown) {
        outgrown = table->outgrown;
        free(table);
    }
}
