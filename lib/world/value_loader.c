/* Decides what a load keeps of the values that it cannot place, and gives back what an earlier one has kept.
 *
 * Nothing is dropped unless the game has said so: by a note that it is removed, or by raising a version. The unknown
 * fields of an event are the exception, since this build's systems are about to use it up. */
#include "world/value_loader.h"

#include "world/saved_schema.h"

#include <lumina/log.h>

static const char what[] = "saved state";

static bool is_kept(const void *data, size_t leaf)
{
    const lum_migration *migration = data;
    const lum_leaf_match *match = migration->type ? lum_migration_match(migration, leaf) : NULL;
    return !match || (!match->is_migrated && migration->type->kind != LUM_KIND_EVENT &&
                      (match->fate == LUM_LEAF_UNKNOWN || match->fate == LUM_LEAF_TRUNCATED));
}

static bool has_leftover(const lum_migration *migration)
{
    for (size_t i = 0; i < lum_migration_match_count(migration); i++)
        if (is_kept(migration, i))
            return true;
    return !migration->type && !migration->is_removed;
}

static bool has_fields_to_give(const lum_migration *migration)
{
    for (size_t i = 0; i < lum_migration_match_count(migration); i++)
        if (lum_migration_match(migration, i)->is_migrated ||
            lum_migration_match(migration, i)->fate <= LUM_LEAF_TRUNCATED)
            return true;
    return false;
}

/* A type that the game declares only after each load is unknown to each, and then the latest copy has to do. */
static void drop_older_copy(lum_loader *loader, const lum_store *store)
{
    const lum_type *saved = loader->migration.saved;
    for (size_t i = 0; i < lum_store_unknown_count(store); i++) {
        lum_unknown *older = lum_store_unknown(store, i);
        if (older->is_whole && older->type->name_hash == saved->name_hash && older->type->kind == saved->kind)
            older->is_superseded = loader->drops = true;
    }
}

static bool add_leftover(lum_loader *loader, lum_store *store, bool is_whole)
{
    const lum_migration *migration = &loader->migration;
    lum_unknown *leftover =
        lum_unknown_create(lum_layout_select(migration->saved, is_kept, migration), is_whole && !migration->type);
    if (leftover && leftover->is_whole)
        drop_older_copy(loader, store);
    if (!leftover || !lum_store_add_unknown(store, leftover))
        return false;
    leftover->owner = migration->type ? migration->type->id : 0;
    loader->leftover = leftover;
    return true;
}

bool lum_loader_open(lum_loader *loader, lum_store *store, bool is_whole, const lum_loader *others, size_t other_count)
{
    const lum_migration *migration = &loader->migration;
    loader->drops = migration->is_removed;
    for (size_t i = 0; i < lum_migration_match_count(migration); i++)
        loader->drops |= lum_migration_match(migration, i)->is_migrated ||
                         lum_migration_match(migration, i)->fate == LUM_LEAF_REMOVED;
    for (const lum_loader *other = others; is_whole && migration->type && other < others + other_count; other++)
        if (other->migration.type == migration->type && other->source && !other->source->is_whole &&
            has_fields_to_give(&other->migration) && !lum_vector_append(&loader->earlier, &other, sizeof other, what))
            return false;
    const size_t part_count = LUM_ITEM_COUNT(&loader->earlier, lum_loader *) + 1;
    return (part_count == 1 || lum_vector_reserve(&loader->parts, part_count * sizeof(lum_packed_value), what)) &&
           (!has_leftover(migration) || add_leftover(loader, store, is_whole));
}

void lum_loader_report(const lum_loader *loader)
{
    const lum_migration *migration = &loader->migration;
    const lum_type *saved = migration->saved, *kept = loader->leftover ? loader->leftover->type : NULL;
    if (migration->type && migration->type->version != saved->version)
        LUM_LOG_INFO("world", "the saved %s migrates from version %u to %u", saved->name, saved->version,
                     migration->type->version);
    const size_t count = kept && migration->type ? lum_type_leaf_count(kept) : 0;
    if (count > 1)
        LUM_LOG_WARNING(
            "world",
            "the saved %s.%s and %zu more field%s have no place in this build; later saves keep them for one that has",
            saved->name, lum_type_leaf(kept, 0)->path, count - 1, count > 2 ? "s" : "");
    else if (kept)
        LUM_LOG_WARNING("world", "the saved %s%s%s has no place in this build; later saves keep it for one that has",
                        saved->name, count ? "." : "", count ? lum_type_leaf(kept, 0)->path : "");
}

static bool keep(const lum_loader *loader, uint64_t key, const char *packed, uint32_t count)
{
    const lum_type *saved = loader->migration.saved;
    char *room = lum_unknown_push(loader->leftover, key, count);
    for (uint32_t i = 0; room && i < count; i++, packed += saved->packed_size)
        for (size_t j = 0; j < lum_type_leaf_count(saved); j++)
            if (is_kept(&loader->migration, j))
                room = mempcpy(room, packed + lum_type_leaf(saved, j)->offset, lum_leaf_size(lum_type_leaf(saved, j)));
    return room;
}

/* The value at `index` among those of its key. */
static bool join(const lum_loader *loader, uint64_t key, uint32_t index, const char *packed, void *value,
                 lum_entity entity)
{
    lum_packed_value *parts = LUM_ITEMS(&loader->parts, lum_packed_value);
    size_t count = 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&loader->earlier, lum_loader *); i++) {
        const lum_loader *other = LUM_ITEMS(&loader->earlier, const lum_loader *)[i];
        const lum_unknown_entry *entry = lum_unknown_find(other->source, key);
        if (entry && index < entry->count)
            parts[count++] =
                (lum_packed_value){ &other->migration, other->source->values.bytes + entry->offset +
                                                           (size_t)index * other->source->type->packed_size };
    }
    parts[count++] = (lum_packed_value){ &loader->migration, packed };
    return lum_convert_parts(parts, count, value, entity);
}

bool lum_loader_load(lum_loader *loader, uint64_t key, const char *packed, void *values, uint32_t count)
{
    const lum_migration *migration = &loader->migration;
    const lum_entity entity = { migration->saved->kind == LUM_KIND_COMPONENT ? key : 0 };
    if (loader->leftover && !keep(loader, key, packed, count))
        return false;
    if (!values)
        return true;
    if (!loader->earlier.length)
        return lum_convert_values(migration, packed, values, entity.id ? &entity : NULL, count);
    for (uint32_t i = 0; i < count; i++)
        if (!join(loader, key, i, packed + (size_t)i * migration->saved->packed_size,
                  (char *)values + (size_t)i * migration->type->size, entity))
            return false;
    return true;
}

bool lum_loader_load_column(lum_loader *loader, const lum_entity *entities, const char *packed, void *values,
                            size_t count)
{
    const lum_migration *migration = &loader->migration;
    if (!loader->leftover && !loader->earlier.length)
        return !values || lum_convert_values(migration, packed, values, entities, count);
    for (size_t i = 0; i < count; i++)
        if (!lum_loader_load(loader, entities[i].id, packed + i * migration->saved->packed_size,
                             values ? (char *)values + i * migration->type->size : NULL, 1))
            return false;
    return true;
}

void lum_loader_close(lum_loader *loader)
{
    lum_migration_free(&loader->migration);
    lum_unknown_destroy(loader->source);
    lum_vector_free(&loader->earlier);
    lum_vector_free(&loader->parts);
}
