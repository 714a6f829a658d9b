/* Builds a new store from a snapshot, trusting none of it, and only then puts it in the old one's place. */
#include "base/memory.h"
#include "base/sized_struct.h"
#include "world/access_check.h"
#include "world/buffer.h"
#include "world/entity_names.h"
#include "world/hierarchy.h"
#include "world/saved_schema.h"
#include "world/snapshot.h"
#include "world/value_loader.h"

#include <stdlib.h>

typedef struct restoration {
    const lum_world *world;
    struct restoration *local; /* NULL unless the local world is restored too */
    lum_reader reader;
    lum_store store;
    uint64_t version;     /* of all that is loaded */
    lum_reader last_runs; /* checked, and left until the end */
    size_t loader_count, type_count;
    lum_loader *types;                          /* the last of the loaders, after those of the unknown values */
    const lum_loader *loaded_by[LUM_MAX_TYPES]; /* by id */
    lum_loader loaders[LUM_MAX_UNKNOWN + LUM_MAX_TYPES];
} restoration;

/* With `values` NULL they are only checked, and kept if they are unknown. */
static void take_values(lum_reader *reader, lum_loader *loader, uint64_t key, void *values, uint32_t count)
{
    const char *packed = lum_take(reader, count, loader->migration.saved->packed_size);
    if (packed && !lum_loader_load(loader, key, packed, values, count))
        lum_reader_abandon(reader);
}

/* A slot is unclaimed while its generation is zero. Each must be claimed exactly once. */
static lum_slot *claim(lum_reader *reader, const lum_slots *slots, uint64_t handle)
{
    const uint64_t generation = (handle ^ slots->tag) >> 32;
    lum_slot *slot = (uint32_t)handle < slots->count ? lum_slots_at(slots, (uint32_t)handle) : NULL;
    if (!slot || slot->generation || !generation || generation > LUM_LAST_GENERATION) {
        lum_reader_refuse(reader, "a handle is impossible, or comes twice");
        return NULL;
    }
    slot->generation = (uint16_t)generation;
    return slot;
}

/* Returns how many there were. */
static uint32_t take_chain(lum_reader *reader, const lum_slots *slots, uint32_t *link)
{
    uint32_t count = 0;
    lum_slot *slot;
    for (uint64_t handle; (handle = lum_take_u64(reader)) && (slot = claim(reader, slots, handle)); count++) {
        *link = (uint32_t)handle + 1;
        link = &slot->row;
    }
    return count;
}

/* Leaves in `live` how many slots are still to be claimed. */
static bool take_unused_slots(lum_reader *reader, lum_slots *slots, lum_vector *bodies)
{
    const uint32_t count = lum_take_count(reader, sizeof(uint64_t));
    if (!lum_slots_reserve(slots, count, "handles") ||
        (bodies && !lum_vector_reserve(bodies, (count + 1) * sizeof(lum_buffer_body), "buffers")))
        return lum_reader_abandon(reader);
    slots->count = slots->live = count; /* NOLINT(clang-analyzer-core.NullDereference): `bodies` says nothing of it */
    slots->live -= take_chain(reader, slots, &slots->free);
    slots->live -= take_chain(reader, slots, &slots->retired);
    return !reader->failed;
}

static void take_buffers(restoration *work, lum_loader *loader, lum_storage *storage)
{
    const lum_migration *migration = &loader->migration;
    lum_reader *reader = &work->reader;
    if (!take_unused_slots(reader, &storage->slots, &storage->bodies))
        return;
    if (lum_take_u32(reader) != storage->slots.live)
        lum_reader_refuse(reader, "its buffers do not add up");
    for (uint32_t i = 0; !reader->failed && i < storage->slots.live; i++) {
        const uint64_t handle = lum_take_u64(reader);
        lum_slot *slot = claim(reader, &storage->slots, handle);
        if (!slot)
            return;
        slot->table = 1;
        lum_buffer_body *body = lum_storage_body(storage, (uint32_t)handle);
        body->owner.id = lum_take_u64(reader);
        body->serial = work->store.serial;
        lum_versions_raise_all(&body->versions, work->version);
        const uint32_t count = lum_take_value_count(reader, migration);
        if (!reader->failed && migration->type && !lum_buffer_body_resize(body, migration->type, count))
            lum_reader_abandon(reader);
        take_values(reader, loader, handle, body->values.bytes, count);
    }
}

static void take_events(restoration *work, lum_loader *loader, lum_storage *storage)
{
    const lum_migration *migration = &loader->migration;
    lum_reader *reader = &work->reader;
    const uint32_t count = lum_take_count(reader, sizeof(uint64_t) + migration->saved->packed_size);
    if (!count)
        return;
    const size_t size = migration->type ? (size_t)count * migration->type->size : 0;
    if (size > LUM_MAX_BUFFER_SIZE) {
        lum_reader_refuse(reader, "it has too many events");
        return;
    }
    uint64_t *stamps = lum_vector_push(&storage->stamps, count * sizeof *stamps, "events");
    if (!stamps || (size && !lum_vector_push(&storage->values, size, "events"))) {
        lum_reader_abandon(reader);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        stamps[i] = lum_take_u64(reader);
        if (stamps[i] > work->store.clock || (i && stamps[i] < stamps[i - 1]))
            lum_reader_refuse(reader, "its events are out of order");
    }
    take_values(reader, loader, 0, storage->values.bytes, count);
}

static void take_storage(restoration *work, lum_loader *loader, lum_storage *storage)
{
    const lum_type *type = loader->migration.type;
    const lum_component_kind kind = loader->migration.saved->kind;
    lum_storage_free(storage);
    lum_versions_raise_all(&storage->versions, work->version);
    if (type && lum_storage_init(storage, type) != LUM_OK)
        lum_reader_abandon(&work->reader);
    else if (kind == LUM_KIND_SINGLETON)
        take_values(&work->reader, loader, 0, storage->values.bytes, 1);
    else if (kind == LUM_KIND_EVENT)
        take_events(work, loader, storage);
    else if (kind == LUM_KIND_BUFFER)
        take_buffers(work, loader, storage);
}

/* All of a type that is not in the tables. One that is unknown loads as if its saved layout were declared, and one
 * that has been removed is only checked. */
static void take_type(restoration *work, lum_loader *loader)
{
    const lum_type *type = loader->migration.type;
    lum_storage dropped = { 0 };
    if (type) {
        loader->drops |= work->loaded_by[type->id] != NULL;
        work->loaded_by[type->id] = loader;
        take_storage(work, loader, &work->store.storages[type->id]);
    } else if (loader->leftover && lum_unknown_has_storage(loader->leftover)) {
        const lum_type *saved = loader->leftover->type;
        take_storage(work, &(lum_loader){ .migration = { .saved = saved, .type = saved } }, &loader->leftover->storage);
    } else {
        take_storage(work, loader, &dropped);
    }
    lum_storage_free(&dropped);
}

/* Reads a layout. Returns NULL after a failure. */
static lum_loader *open_loader(restoration *work, bool is_whole, bool is_unknown)
{
    lum_loader *loader = &work->loaders[work->loader_count++];
    if (!lum_migration_take(&loader->migration, &work->reader, work->world, is_unknown))
        return NULL;
    const lum_loader *end = is_unknown ? loader : work->types;
    if (lum_loader_open(loader, &work->store, is_whole, work->loaders, (size_t)(end - work->loaders)))
        return loader;
    lum_reader_abandon(&work->reader);
    return NULL;
}

static void take_types(restoration *work)
{
    lum_reader *reader = &work->reader;
    const uint32_t count = lum_take_u32(reader);
    if (count > LUM_MAX_TYPES)
        lum_reader_refuse(reader, "it has too many types");
    work->types = &work->loaders[work->loader_count];
    for (lum_loader *loader;
         work->type_count < count && !reader->failed && (loader = open_loader(work, true, false));) {
        const lum_type *type = loader->migration.type;
        if (work->type_count++ && strcmp(loader[-1].migration.saved->name, loader->migration.saved->name) >= 0) {
            lum_reader_refuse(reader, "its types are out of order");
        } else if (type && work->loaded_by[type->id] && work->loaded_by[type->id] >= work->types) {
            lum_fail(LUM_ERROR_INVALID, "it has both %s and what that was formerly called", type->name);
            lum_reader_abandon(reader);
        } else {
            take_type(work, loader);
        }
    }
}

/* They wait in the loader's source. Fields that are still unknown are kept at once, and a whole component later. */
static void take_entries(lum_reader *reader, lum_loader *loader, bool is_whole)
{
    const lum_type *saved = loader->migration.saved;
    if (!(loader->source = lum_unknown_create(lum_layout_select(saved, NULL, NULL), is_whole)))
        lum_reader_abandon(reader);
    uint64_t least_key = 0;
    for (uint32_t left = lum_take_u32(reader); left && !reader->failed; left--) {
        const uint64_t key = lum_take_u64(reader);
        const uint32_t count = lum_take_value_count(reader, &loader->migration);
        const char *packed = lum_take(reader, count, saved->packed_size);
        char *room;
        if (!packed || key < least_key || key & LUM_PROVISIONAL || (count != 1 && saved->kind != LUM_KIND_BUFFER))
            lum_reader_refuse(reader, "its unknown values are impossible");
        else if (!(room = lum_unknown_push(loader->source, key, count)) ||
                 (!is_whole && !lum_loader_load(loader, key, packed, NULL, count)))
            lum_reader_abandon(reader);
        else
            memcpy(room, packed, (size_t)count * saved->packed_size);
        least_key = key + 1;
    }
}

static void take_unknown(restoration *work)
{
    lum_reader *reader = &work->reader;
    for (uint32_t tag; (tag = lum_take_u32(reader)) != LUM_UNKNOWN_END;) {
        const bool is_whole = tag == LUM_UNKNOWN_TYPE;
        lum_loader *loader = NULL;
        if (tag > LUM_UNKNOWN_TYPE || work->loader_count == LUM_MAX_UNKNOWN)
            lum_reader_refuse(reader, "its unknown values are impossible");
        else
            loader = open_loader(work, is_whole, true);
        if (loader && is_whole && loader->migration.saved->kind != LUM_KIND_COMPONENT)
            take_type(work, loader);
        else if (loader)
            take_entries(reader, loader, is_whole);
    }
}

/* Gives an entity a component back that an earlier build did not declare. */
static bool return_component(lum_store *store, lum_loader *loader, const lum_unknown_entry *entry)
{
    const lum_type *type = loader->migration.type;
    const char *packed = loader->source->values.bytes + entry->offset;
    lum_slot *slot = lum_slots_find(&store->entities, entry->key);
    if (!slot || !type)
        return !slot || lum_loader_load(loader, entry->key, packed, NULL, 1);
    lum_table *from = lum_store_table(store, slot->table);
    if (from->column_of[type->id])
        return loader->drops = true;
    lum_table *to = lum_store_neighbour(store, from, type);
    if (!to || !lum_table_reserve(to, 1) ||
        !lum_loader_load(loader, entry->key, packed, lum_column_value(lum_table_column(to, type->id), to->count), 1))
        return false;
    lum_store_move(store, slot, from, to);
    return true;
}

static void return_components(restoration *work)
{
    for (lum_loader *loader = work->loaders; loader < work->types; loader++) {
        const size_t count = loader->source && loader->source->is_whole ? lum_unknown_entry_count(loader->source) : 0;
        for (size_t i = 0; i < count && !work->reader.failed; i++)
            if (!return_component(&work->store, loader, lum_unknown_entry_at(loader->source, i)))
                lum_reader_abandon(&work->reader);
    }
}

/* Reads which components a table has. Returns today's table for them, or NULL. */
static lum_table *take_components(restoration *work, lum_loader **components, uint32_t count)
{
    const lum_type *types[LUM_MAX_COLUMNS];
    size_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t place = lum_take_u32(&work->reader);
        components[i] = &work->types[place < work->type_count ? place : 0];
        if (place >= work->type_count || components[i]->migration.saved->kind != LUM_KIND_COMPONENT ||
            (i && components[i] <= components[i - 1])) {
            lum_reader_refuse(&work->reader, "a table has impossible components");
            return NULL;
        }
        if (components[i]->migration.type)
            types[kept++] = components[i]->migration.type;
    }
    qsort(types, kept, sizeof *types, lum_types_by_name); /* one may have been renamed */
    lum_table *table = work->reader.failed ? NULL : lum_store_table_for(&work->store, types, kept);
    if (!table)
        lum_reader_abandon(&work->reader);
    return table;
}

/* Tables that differed only in an unknown component become one. Their chunks no longer line up, so the later ones count
 * as changed. */
static void take_stamps(restoration *work, lum_column *column, uint32_t first, uint32_t count)
{
    for (size_t chunk = 0; chunk < lum_chunks_for(count); chunk++) {
        const uint64_t stamp = lum_take_u64(&work->reader);
        if (stamp > work->store.clock)
            lum_reader_refuse(&work->reader, "a change lies in the future");
        if (column && !first)
            lum_column_set_chunks(column, chunk, chunk + 1, stamp, work->version);
    }
    if (column && first)
        lum_store_stamp_rows(&work->store, column, first, count);
}

/* Returns its number of rows. */
static uint32_t take_table(restoration *work)
{
    lum_reader *reader = &work->reader;
    lum_loader *components[LUM_MAX_COLUMNS];
    const uint32_t component_count = lum_take_u32(reader);
    if (component_count > LUM_MAX_COLUMNS)
        return lum_reader_refuse(reader, "a table has too many components");
    lum_table *table = take_components(work, components, component_count);
    const uint32_t count = lum_take_count(reader, sizeof(lum_entity));
    if (!table || !count || count > work->store.entities.live - table->count)
        return lum_reader_refuse(reader, "a table has an impossible number of entities");
    if (!lum_table_reserve(table, count))
        return lum_reader_abandon(reader);

    const uint32_t first = table->count;
    for (lum_slot *slot; table->count < first + count; table->count++) {
        const uint64_t handle = lum_take_u64(reader);
        if (!(slot = claim(reader, &work->store.entities, handle)))
            return 0;
        *slot = (lum_slot){ table->count, table->index, slot->generation };
        lum_table_entities(table)[table->count].id = handle;
    }
    take_stamps(work, &table->columns[0], first, count);
    for (uint32_t i = 0; i < component_count; i++) {
        const lum_migration *migration = &components[i]->migration;
        lum_column *column = migration->type ? lum_table_column(table, migration->type->id) : NULL;
        const char *packed = lum_take(reader, count, migration->saved->packed_size);
        if (packed && !lum_loader_load_column(components[i], lum_table_entities(table) + first, packed,
                                              column ? lum_column_value(column, first) : NULL, count))
            lum_reader_abandon(reader);
        take_stamps(work, column, first, count);
    }
    return count;
}

static void take_tables(restoration *work)
{
    lum_reader *reader = &work->reader;
    size_t rows = 0;
    take_unused_slots(reader, &work->store.entities, NULL);
    for (uint32_t left = lum_take_u32(reader); left && !reader->failed; left--)
        rows += take_table(work);
    if (rows != work->store.entities.live)
        lum_reader_refuse(reader, "its entities do not add up");
    return_components(work);
    if (!reader->failed && !lum_family_is_sound(&work->store))
        lum_reader_refuse(reader, "its parents and children do not agree");
    if (!reader->failed && lum_names_rebuild(&work->store) != LUM_OK)
        lum_reader_abandon(reader);
}

static void take_clocks(restoration *work)
{
    lum_reader *reader = &work->reader;
    lum_game_time *game_time = &work->store.game_time;
    game_time->time_scale = lum_take_double(reader);
    game_time->level_ends = lum_take_u32(reader);
    game_time->next_level = lum_take_u64(reader);
    game_time->time = lum_take_double(reader);
    const uint64_t clock = work->store.clock = lum_take_u64(reader);
    lum_store_set_version(&work->store, work->version + 1);
    bool possible =
        lum_time_scale_is_valid(game_time->time_scale) && isfinite(game_time->time) && clock && clock <= INT64_MAX;

    work->last_runs = *reader;
    size_t count = 0;
    for (const char *name; (name = lum_take_string(reader)) && *name;)
        possible &= lum_take_u64(reader) < clock && ++count <= LUM_MAX_SYSTEMS;
    if (!possible)
        lum_reader_refuse(reader, "its clocks are impossible");
}

static lum_status init_store(restoration *work, const lum_preface *preface)
{
    lum_status status = lum_world_init_store(work->world, &work->store, preface->tick_rate);
    work->version = lum_store_version(&work->world->store) + 1;
    lum_store_set_version(&work->store, work->version);
    work->store.serial = work->store.first_serial = work->world->store.serial + 1;
    if (status == LUM_OK &&
        !lum_vector_append(&work->store.preview, preface->preview, preface->preview_size, "a preview"))
        status = lum_error_status();
    for (size_t id = 0; status == LUM_OK && id < work->world->type_end; id++)
        if (lum_world_type_at(work->world, id))
            status = lum_store_storage(&work->store, lum_world_type_at(work->world, id));
    return status;
}

static void take_store(restoration *work, const lum_preface *preface)
{
    take_clocks(work);
    if (preface->version > 1)
        take_unknown(work);
    take_types(work);
    if (!work->reader.failed)
        take_tables(work);
}

/* The local world has no seed, tick or preview. */
static lum_preface local_preface(const lum_preface *preface)
{
    return (lum_preface){ .version = preface->version, .tick_rate = preface->tick_rate };
}

/* A save without local state leaves that store empty. */
static void take_local_state(restoration *work, const lum_preface *preface)
{
    const size_t size = preface->version > 1 ? lum_take_u64(&work->reader) : 0;
    const char *bytes = lum_take(&work->reader, size, 1);
    restoration *local = work->local;
    if (!local || work->reader.failed)
        return;
    const lum_preface own = local_preface(preface);
    local->reader = (lum_reader){ bytes, size, false };
    if (init_store(local, &own) != LUM_OK)
        lum_reader_abandon(&local->reader);
    else if (size)
        take_store(local, &own);
    if (local->reader.left)
        lum_reader_refuse(&local->reader, "something follows its local state");
    if (local->reader.failed)
        lum_reader_abandon(&work->reader);
}

static lum_status build(restoration *work, const lum_preface *preface, lum_save_extension *save_extension)
{
    if (init_store(work, preface) != LUM_OK)
        return lum_error_status();
    take_store(work, preface);
    take_local_state(work, preface);
    if (work->reader.left) {
        const uint64_t size = lum_take_u64(&work->reader);
        if (!size || size != work->reader.left)
            lum_reader_refuse(&work->reader, "something follows its tables");
    }
    if (!work->reader.failed && save_extension)
        save_extension->take(save_extension, &work->reader);
    return work->reader.failed ? lum_error_status() : LUM_OK;
}

/* Leaves the old store in `work`. A system that the snapshot does not know sees everything as new. */
static void commit(lum_world *world, restoration *work, const lum_preface *preface)
{
    const lum_store old = world->store;
    work->store.is_migrated |= old.is_migrated || preface->version < LUM_SAVE_VERSION;
    for (const lum_loader *loader = work->loaders; loader < work->loaders + work->loader_count; loader++) {
        work->store.is_migrated |= loader->drops;
        if (loader->leftover)
            lum_unknown_sort(loader->leftover);
        if (loader >= work->types)
            lum_loader_report(loader);
    }
    world->store = work->store;
    world->store.deaths = true;
    work->store = old;
    atomic_store(&world->seed, preface->seed);
    atomic_store(&world->tick, preface->tick);
    lum_vector_free(&world->deferral.births);

    LUM_FOR_EACH_SYSTEM(system, &world->schedule)
        system->last_run = system->tables_seen = 0;
    for (const char *name; work->last_runs.left && (name = lum_take_string(&work->last_runs)) && *name;) {
        lum_system *system = lum_schedule_find(&world->schedule, name);
        const uint64_t last_run = lum_take_u64(&work->last_runs);
        if (system && lum_stage_is_of_tick(system->stage))
            system->last_run = last_run;
    }
}

static restoration *create_restoration(const lum_world *world)
{
    restoration *work = lum_allocate(1, sizeof *work, "restoring a snapshot");
    if (work)
        work->world = world;
    return work;
}

/* Its store goes to `kept`, or is freed if that is NULL. */
static void destroy_restoration(restoration *work, lum_store *kept)
{
    for (size_t i = 0; i < work->loader_count; i++)
        lum_loader_close(&work->loaders[i]);
    if (kept)
        *kept = work->store;
    else
        lum_store_free(&work->store);
    free(work);
}

static void commit_local(lum_world *world, restoration *work, const lum_preface *preface)
{
    const lum_preface own = local_preface(preface);
    commit(world->local, work->local, &own);
    work->store.is_migrated = world->local->store.is_migrated;
    world->local->store.is_migrated = false;
}

/* The store that the world does not end up with goes to `other`. If that is NULL the whole save is loaded, with the
 * local state and what higher layers add. */
static lum_status unpack(const lum_snapshot *snapshot, lum_world *world, bool replaces, lum_store *other)
{
    restoration *work = create_restoration(world);
    if (!work || (!other && !(work->local = create_restoration(world->local)))) {
        free(work);
        return lum_error_status();
    }
    work->reader = snapshot->state;
    const lum_status status = build(work, &snapshot->preface, other ? NULL : world->save_extension);
    if (status == LUM_OK && work->local)
        commit_local(world, work, &snapshot->preface);
    if (status == LUM_OK && replaces)
        commit(world, work, &snapshot->preface);
    if (status == LUM_OK && !other && world->on_restore)
        world->on_restore(world);
    if (work->local)
        destroy_restoration(work->local, NULL);
    destroy_restoration(work, other);
    return status;
}

lum_status lum_snapshot_unpack(const lum_snapshot *snapshot, lum_world *world, lum_store *store)
{
    return unpack(snapshot, world, false, store);
}

lum_status lum_snapshot_bring_back(const lum_snapshot *snapshot, lum_world *world)
{
    return unpack(snapshot, world, true, NULL);
}

lum_status lum_snapshot_adopt(const lum_snapshot *snapshot, lum_world *world)
{
    lum_local_references references = { 0 };
    restoration *work = create_restoration(world);
    if (!work)
        return lum_error_status();
    work->reader = snapshot->state;
    lum_status status = build(work, &snapshot->preface, world->save_extension);
    if (status == LUM_OK && (status = lum_local_references_collect(&references, world)) == LUM_OK) {
        commit(world, work, &snapshot->preface);
        lum_local_references_validate(&references, world);
        if (world->on_restore)
            world->on_restore(world);
    }
    destroy_restoration(work, NULL);
    return status;
}

lum_status lum_snapshot_replace_store(const lum_snapshot *snapshot, lum_world *world, lum_store *replaced)
{
    return unpack(snapshot, world, true, replaced);
}

lum_status lum_snapshot_restore(const lum_snapshot *snapshot, lum_world *world)
{
    LUM_REQUIRE_ARGUMENT(snapshot, LUM_ERROR_INVALID);
    if (lum_caller_require_rest(world, __func__) != LUM_OK ||
        !lum_caller_may_write(&(lum_caller){ .world = world, .function = __func__ }, NULL))
        return lum_error_status();
    const lum_status status = lum_snapshot_bring_back(snapshot, world);
    return status == LUM_OK ? LUM_OK : lum_fail(status, "cannot restore the snapshot: %s", lum_error_message());
}
