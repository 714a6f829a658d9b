/* Keeps unknown values by the handle that they belong to. A handle never comes back, so an entry whose entity has died
 * needs no removing: it is only left out of the next snapshot. */
#include "world/unknown_fields.h"

#include "base/memory.h"
#include "base/status.h"

#include <stdlib.h>

static const char what[] = "saved fields that this build does not declare";

lum_unknown *lum_unknown_create(lum_type *type, bool is_whole)
{
    lum_unknown *unknown = type ? lum_allocate(1, sizeof *unknown, what) : NULL;
    if (unknown)
        *unknown = (lum_unknown){ .type = type, .is_whole = is_whole };
    else
        lum_type_destroy(type);
    return unknown;
}

void lum_unknown_destroy(lum_unknown *unknown)
{
    if (!unknown || unknown->sharers--)
        return;
    lum_type_destroy(unknown->type);
    lum_vector_free(&unknown->entries);
    lum_versions_free(&unknown->versions);
    lum_vector_free(&unknown->values);
    lum_storage_free(&unknown->storage);
    free(unknown);
}

char *lum_unknown_push(lum_unknown *unknown, uint64_t key, uint32_t count)
{
    const lum_unknown_entry entry = { key, unknown->values.length, count };
    const size_t size = (size_t)count * unknown->type->packed_size;
    if (!lum_vector_reserve(&unknown->values, entry.offset + size + 1, what) ||
        !lum_vector_append(&unknown->entries, &entry, sizeof entry, what))
        return NULL;
    unknown->values.length += size;
    return unknown->values.bytes + entry.offset;
}

static int by_key(const void *a, const void *b)
{
    const lum_unknown_entry *first = a, *second = b;
    return (first->key > second->key) - (first->key < second->key);
}

void lum_unknown_sort(lum_unknown *unknown)
{
    if (unknown->entries.length)
        qsort(unknown->entries.bytes, lum_unknown_entry_count(unknown), sizeof(lum_unknown_entry), by_key);
}

lum_unknown_entry *lum_unknown_find(const lum_unknown *unknown, uint64_t key)
{
    return unknown->entries.length ? bsearch(&(lum_unknown_entry){ .key = key }, unknown->entries.bytes,
                                             lum_unknown_entry_count(unknown), sizeof(lum_unknown_entry), by_key)
                                   : NULL;
}

bool lum_store_add_unknown(lum_store *store, lum_unknown *unknown)
{
    if (lum_store_unknown_count(store) == LUM_MAX_UNKNOWN)
        lum_fail(LUM_ERROR_LIMIT,
                 "it has %d types that this build declares only in part or not at all, which is the limit; drop some "
                 "with LUM_REMOVED_TYPE or LUM_REMOVED_FIELD",
                 LUM_MAX_UNKNOWN);
    else if (lum_vector_append(&store->unknown, &unknown, sizeof unknown, what))
        return true;
    lum_unknown_destroy(unknown);
    return false;
}

void lum_store_forget_unknown(const lum_store *store, const lum_type *type, uint64_t key, size_t kept)
{
    for (size_t i = 0; i < lum_store_unknown_count(store); i++) {
        lum_unknown *unknown = lum_store_unknown(store, i);
        lum_unknown_entry *entry = unknown->owner == type->id ? lum_unknown_find(unknown, key) : NULL;
        if (!entry || kept >= entry->count)
            continue;
        entry->count = (uint32_t)kept;
        const size_t index = (size_t)(entry - lum_unknown_entry_at(unknown, 0));
        lum_versions_raise_one(&unknown->versions, index / LUM_CHUNK_ROWS, lum_store_version(store));
    }
}

bool lum_unknown_is_live(const lum_store *store, const lum_unknown *unknown, const lum_unknown_entry *entry)
{
    if (!entry->count)
        return false;
    if (unknown->type->kind == LUM_KIND_COMPONENT)
        return lum_slots_find(&store->entities, entry->key);
    return unknown->type->kind != LUM_KIND_BUFFER || !unknown->owner ||
           lum_slots_find(&store->storages[unknown->owner].slots, entry->key);
}
