/* What a snapshot says of assets: the name behind each handle, and what the ticks know. See lumina-save(5). */
#include "asset/registry.h"

#include <stdlib.h>

enum {
    STATE = 3, /* a lum_asset_state */
    RAW = 1 << 2,
    WANTED = 1 << 3,
    USED = 1 << 4,
    LEAST_RECORD_SIZE = 8,
};

typedef struct record {
    lum_asset_entry *entry;
    uint32_t flags, holds;
} record;

static int compare_records(const void *a, const void *b)
{
    const record *first = a, *second = b;
    return (first->entry->id > second->entry->id) - (first->entry->id < second->entry->id);
}

static bool list_entries(lum_assets *assets, lum_vector *records)
{
    lum_asset_entry *walk = lum_assets_walk_world(assets);
    lum_assets_walk_local(assets, &walk);
    for (lum_asset_entry *entry = assets->residents; entry; entry = entry->next_resident)
        if (entry->for_ticks || entry->saved_holds || atomic_load(&entry->wanted))
            lum_walk_add(assets, &walk, entry);
    for (lum_asset_entry *entry; (entry = lum_walk_take(&walk));) {
        record *saved = LUM_PUSH(records, record, "a snapshot's assets");
        if (!saved)
            return false;
        const uint32_t flags = (entry->raw ? RAW : 0) | (entry->wanted ? WANTED : 0) | (entry->used ? USED : 0);
        *saved = (record){ entry, flags | lum_version_state(entry->for_ticks), entry->saved_holds };
    }
    return true;
}

static void put(lum_save_extension *save_extension, lum_writer *writer)
{
    lum_assets *assets = LUM_CONTAINER_OF(save_extension, lum_assets, save_extension);
    lum_vector records = { 0 };
    pthread_mutex_lock(&assets->lock);
    writer->failed |= assets->count && !list_entries(assets, &records);
    pthread_mutex_unlock(&assets->lock);

    const size_t count = LUM_ITEM_COUNT(&records, record);
    if (count) {
        qsort(records.bytes, count, sizeof(record), compare_records);
        lum_put_u32(writer, count);
    }
    for (size_t i = 0; i < count; i++) {
        const record *saved = &LUM_ITEMS(&records, record)[i];
        lum_put_string(writer, saved->entry->name);
        lum_put_u32(writer, saved->flags);
        lum_put_u32(writer, saved->holds);
    }
    lum_vector_free(&records);
}

static void take_record(lum_assets *assets, lum_reader *reader, lum_vector *records)
{
    char joined[LUM_NAME_SIZE];
    const char *name = lum_take_string(reader);
    const uint32_t flags = lum_take_u32(reader), holds = lum_take_u32(reader);
    if (reader->failed)
        return;
    if (lum_name_join(joined, "", name) != LUM_OK || strcmp(joined, name) != 0 || (flags & STATE) > LUM_ASSET_FAILED ||
        holds > LUM_MAX_HOLDS) {
        lum_reader_refuse(reader, "an asset's record makes no sense");
        return;
    }
    lum_asset_entry *entry = lum_entry_intern(assets, name, flags & RAW);
    record *saved = entry ? LUM_PUSH(records, record, "a snapshot's assets") : NULL;
    if (saved)
        *saved = (record){ entry, flags, holds };
    else
        lum_reader_abandon(reader);
}

/* Waits for those that the game itself has named, or for the others. */
static void load(lum_assets *assets, const record *records, size_t count, bool trusted)
{
    pthread_mutex_lock(&assets->lock);
    for (const record *saved = records; saved < records + count; saved++)
        if (saved->entry->trusted == trusted)
            lum_entry_request(assets, saved->entry);
    pthread_mutex_unlock(&assets->lock);
    for (const record *saved = records; saved < records + count; saved++)
        if (saved->entry->trusted == trusted && (saved->flags & STATE))
            lum_entry_wait_on_main(assets, saved->entry);
}

static void commit(lum_assets *assets, const record *records, size_t count)
{
    pthread_mutex_lock(&assets->lock);
    for (lum_asset_entry *entry = assets->residents; entry; entry = entry->next_resident) {
        lum_entry_set_saved_holds(assets, entry, 0);
        atomic_store(&entry->used, false);
        if (!entry->made)
            lum_entry_set_tick_state(assets, entry, LUM_ASSET_LOADING);
    }
    for (const record *saved = records; saved < records + count; saved++) {
        saved->entry->waiters--;
        lum_entry_set_saved_holds(assets, saved->entry, saved->holds);
        atomic_store(&saved->entry->used, saved->flags & USED);
        (saved->flags & WANTED ? lum_entry_want : lum_entry_request)(assets, saved->entry);
    }
    pthread_mutex_unlock(&assets->lock);
    for (const record *saved = records; saved < records + count; saved++)
        if (!saved->entry->made && (saved->flags & STATE))
            lum_entry_set_tick_state(assets, saved->entry, saved->flags & STATE);
}

/* All the waiting comes before any change, since the old world goes on ticking while a coroutine waits. The game's own
 * assets go first, because a model outside the roots makes its textures reachable as it loads. */
static void take(lum_save_extension *save_extension, lum_reader *reader)
{
    lum_assets *assets = LUM_CONTAINER_OF(save_extension, lum_assets, save_extension);
    lum_vector list = { 0 };
    pthread_mutex_lock(&assets->lock);
    for (uint32_t left = reader->left ? lum_take_count(reader, LEAST_RECORD_SIZE) : 0; left && !reader->failed; left--)
        take_record(assets, reader, &list);
    if (reader->left)
        lum_reader_refuse(reader, "something follows its assets");
    static const record none;
    const size_t count = LUM_ITEM_COUNT(&list, record);
    const record *records = count ? LUM_ITEMS(&list, record) : &none;
    for (size_t i = 0; !reader->failed && i < count; i++)
        records[i].entry->waiters++;
    pthread_mutex_unlock(&assets->lock);

    if (!reader->failed) {
        load(assets, records, count, true);
        load(assets, records, count, false);
        commit(assets, records, count);
    }
    lum_vector_free(&list);
}

const lum_save_extension lum_assets_save_extension = { put, take };
