/* The calls with which a game asks for assets, reads them, holds them and waits for them. */
#include "asset/map_codec.h"
#include "asset/registry.h"
#include "base/clock.h"
#include "base/sized_struct.h"
#include "world/access_check.h"

#include <inttypes.h>

static lum_asset_version unknown = { .reason = "no asset has that handle", .status = LUM_ERROR_NOT_FOUND };

bool lum_assets_caller_simulates(const lum_assets *assets)
{
    const lum_world *world = assets->world;
    return (lum_caller_is_owner(world) || lum_caller_visit(world)) && !world->outside_tick &&
           atomic_load(&assets->phase) != LUM_ASSETS_ENDING;
}

lum_status lum_assets_refuse_simulation(const lum_assets *assets, const char *function)
{
    if (!lum_assets_caller_simulates(assets))
        return LUM_OK;
    return lum_fail(LUM_ERROR_WRONG_PLACE,
                    "%s tells of the output, which the simulation must not depend on; call it in RENDER", function);
}

/* Only an asset that is new to the caller, or has been collected, needs the lock. */
static void ask_for(lum_assets *assets, lum_asset_entry *entry, bool simulating)
{
    if (simulating ? atomic_load(&entry->wanted) : atomic_load(&entry->live) != NULL)
        return;
    pthread_mutex_lock(&assets->lock);
    (simulating ? lum_entry_want : lum_entry_request)(assets, entry);
    pthread_mutex_unlock(&assets->lock);
}

static void use(lum_assets *assets, lum_asset_entry *entry, bool simulating)
{
    atomic_bool *flag = simulating ? &entry->used : &entry->touched;
    if (!atomic_load(flag))
        atomic_store(flag, true);
    ask_for(assets, entry, simulating);
}

/* As a reader it keeps the version from being freed until the pin does. */
lum_asset_version *lum_assets_pin(lum_assets *assets, lum_asset asset)
{
    lum_asset_entry *entry = lum_entry_find(assets, asset);
    if (entry) {
        use(assets, entry, false);
        atomic_fetch_add(&entry->readers, 1);
    }
    lum_asset_version *version = entry ? atomic_load(&entry->live) : &unknown;
    if (version)
        lum_version_pin(version);
    if (entry)
        atomic_fetch_sub(&entry->readers, 1);
    return version;
}

lum_asset_version *lum_assets_find_for_tick(lum_assets *assets, lum_asset asset)
{
    lum_asset_entry *entry = lum_entry_find(assets, asset);
    if (entry)
        use(assets, entry, true);
    return entry ? entry->for_ticks : &unknown;
}

/* An asset as the caller is to see it, which stays in memory until the read ends. */
typedef struct asset_read {
    lum_assets *assets;
    lum_asset_entry *entry;
    const lum_asset_version *version;
    bool counted;
} asset_read;

static asset_read begin_read(lum_engine *engine, lum_asset asset, const char *function)
{
    asset_read seen = { .assets = lum_engine_assets(engine, function), .version = &unknown };
    if (!seen.assets || !(seen.entry = lum_entry_find(seen.assets, asset)))
        return seen;
    seen.counted = !lum_assets_caller_simulates(seen.assets);
    use(seen.assets, seen.entry, !seen.counted);
    if (seen.counted)
        atomic_fetch_add(&seen.entry->readers, 1);
    seen.version = seen.counted ? atomic_load(&seen.entry->live) : seen.entry->for_ticks;
    return seen;
}

static void end_read(const asset_read *seen)
{
    if (seen->counted)
        atomic_fetch_sub(&seen->entry->readers, 1);
}

#define ASSET_READ __attribute__((cleanup(end_read))) const asset_read

static lum_asset_entry *name_entry(lum_assets *assets, const char *name, uint32_t flags, bool simulating)
{
    const bool raw = flags & LUM_ASSET_RAW, trusted = !(flags & LUM_ASSET_CONFINED);
    const bool declared = simulating && atomic_load(&assets->phase) == LUM_ASSETS_DECLARING;
    lum_asset_entry *entry = lum_entry_find(assets, lum_entry_handle_of(name, raw));
    if (entry && !declared && (!trusted || atomic_load(&entry->trusted)) && strcmp(entry->name, name) == 0)
        return entry;

    pthread_mutex_lock(&assets->lock);
    entry = lum_entry_intern(assets, name, raw);
    if (entry && trusted && !atomic_exchange(&entry->trusted, true))
        lum_entry_forget_refusal(assets, entry);
    if (entry) {
        entry->declared |= declared;
        lum_entry_request(assets, entry);
    }
    pthread_mutex_unlock(&assets->lock);
    return entry;
}

lum_asset lum_asset_load_with(lum_engine *engine, const char *path, uint32_t flags)
{
    LUM_REQUIRE_ARGUMENT(path, (lum_asset){ 0 });
    if (flags & ~(uint32_t)(LUM_ASSET_RAW | LUM_ASSET_CONFINED)) {
        lum_fail(LUM_ERROR_INVALID, "%s: unknown flags %#x", __func__, flags);
        return (lum_asset){ 0 };
    }
    char name[LUM_NAME_SIZE];
    lum_assets *assets = lum_engine_assets(engine, __func__);
    if (!assets || lum_name_join(name, "", path) != LUM_OK)
        return (lum_asset){ 0 };
    const bool simulating = lum_assets_caller_simulates(assets);
    lum_asset_entry *entry = name_entry(assets, name, flags, simulating);
    if (entry)
        use(assets, entry, simulating);
    return (lum_asset){ entry ? entry->id : 0 };
}

lum_asset lum_asset_load(lum_engine *engine, const char *path)
{
    return lum_asset_load_with(engine, path, 0);
}

static lum_asset_entry *require_entry(const lum_assets *assets, lum_asset asset, const char *function)
{
    lum_asset_entry *entry = assets ? lum_entry_find(assets, asset) : NULL;
    if (assets && !entry)
        lum_fail(LUM_ERROR_NOT_FOUND, "%s: no asset has the handle %#" PRIx64, function, asset.id);
    return entry;
}

const char *lum_asset_name(lum_engine *engine, lum_asset asset)
{
    const lum_asset_entry *entry = require_entry(lum_engine_assets(engine, __func__), asset, __func__);
    return entry ? entry->name : NULL;
}

lum_asset_state lum_asset_get_state(lum_engine *engine, lum_asset asset)
{
    ASSET_READ seen = begin_read(engine, asset, __func__);
    return lum_version_state(seen.version);
}

const char *lum_asset_reason(lum_engine *engine, lum_asset asset)
{
    ASSET_READ seen = begin_read(engine, asset, __func__);
    return lum_version_state(seen.version) == LUM_ASSET_FAILED ? seen.version->reason : NULL;
}

static const char *kind_name(const lum_assets *assets, uint64_t kind)
{
    static const char *const names[] = { "no type", "an image", "a sound", "a model", "plain bytes", "a map" };
    if (kind < LUM_ASSET_KIND_FIRST_OWN)
        return names[kind];
    kind -= LUM_ASSET_KIND_FIRST_OWN;
    const lum_own_type *type = kind < LUM_MAX_ASSET_TYPES ? atomic_load(&assets->types[kind]) : NULL;
    return type ? type->desc.name : names[0];
}

static const void *value_seen(const asset_read *seen, uint64_t kind)
{
    if (!seen->assets)
        return NULL;
    if (!seen->version)
        lum_fail(LUM_ERROR_TIMEOUT, "\"%s\" is still loading", seen->entry->name);
    else if (seen->version->status != LUM_OK)
        lum_fail(seen->version->status, "%s", seen->version->reason);
    else if (seen->version->kind != kind)
        lum_fail(LUM_ERROR_INVALID, "\"%s\" is %s, not %s", seen->entry->name,
                 kind_name(seen->assets, seen->version->kind), kind_name(seen->assets, kind));
    else
        return seen->version->value;
    lum_error_message(); /* trying each kind is how a game learns which it is, so that is no overlooked mistake */
    return NULL;
}

static const void *value_of(lum_engine *engine, lum_asset asset, uint64_t kind, const char *function)
{
    ASSET_READ seen = begin_read(engine, asset, function);
    return value_seen(&seen, kind);
}

const lum_image_data *lum_asset_image(lum_engine *engine, lum_asset asset)
{
    return value_of(engine, asset, LUM_ASSET_KIND_IMAGE, __func__);
}

const lum_sound_data *lum_asset_sound(lum_engine *engine, lum_asset asset)
{
    return value_of(engine, asset, LUM_ASSET_KIND_SOUND, __func__);
}

const lum_model_data *lum_asset_model(lum_engine *engine, lum_asset asset)
{
    return value_of(engine, asset, LUM_ASSET_KIND_MODEL, __func__);
}

const lum_map_data *lum_asset_map(lum_engine *engine, lum_asset asset)
{
    const lum_map_file *map = value_of(engine, asset, LUM_ASSET_KIND_MAP, __func__);
    return map ? &map->data : NULL;
}

const lum_bytes *lum_asset_bytes(lum_engine *engine, lum_asset asset)
{
    return value_of(engine, asset, LUM_ASSET_KIND_BYTES, __func__);
}

const void *lum_asset_value(lum_engine *engine, lum_asset asset, lum_asset_type type)
{
    return value_of(engine, asset, type.id, __func__);
}

const lum_image_data *lum_asset_texture(lum_engine *engine, lum_asset model, uint32_t index)
{
    ASSET_READ seen = begin_read(engine, model, __func__);
    const lum_model_data *data = value_seen(&seen, LUM_ASSET_KIND_MODEL);
    if (!data)
        return NULL;
    if (index >= data->texture_count) {
        lum_fail(LUM_ERROR_INVALID, "\"%s\" has no texture %u: it has %u", seen.entry->name, index,
                 data->texture_count);
        return NULL;
    }
    const lum_image_data *image = data->textures[index].image;
    image = image ? image : lum_asset_image(engine, lum_version_dependency(seen.version, index));
    return image ? image : lum_image_placeholder();
}

/* A hold that `start` or a tick makes is part of the game's state, so a snapshot keeps it. */
static lum_status change_holds(lum_engine *engine, lum_asset asset, bool adding, const char *function)
{
    lum_assets *assets = lum_engine_assets(engine, function);
    lum_asset_entry *entry = require_entry(assets, asset, function);
    if (!entry)
        return lum_error_status();
    const bool simulating = lum_assets_caller_simulates(assets);
    const bool saved = simulating && atomic_load(&assets->phase) == LUM_ASSETS_RUNNING;

    pthread_mutex_lock(&assets->lock);
    assets->holds_version += saved || entry->saved_holds;
    const bool possible = adding ? entry->holds < LUM_MAX_HOLDS : entry->holds > 0;
    if (possible && adding) {
        entry->holds++;
        entry->saved_holds += saved;
        (simulating ? lum_entry_want : lum_entry_request)(assets, entry);
    } else if (possible) {
        entry->saved_holds -= entry->saved_holds && (saved || entry->saved_holds == entry->holds);
        entry->holds--;
    }
    pthread_mutex_unlock(&assets->lock);

    if (possible)
        return LUM_OK;
    if (adding)
        return lum_fail(LUM_ERROR_LIMIT, "\"%s\" is held %d times, which is the limit", entry->name, LUM_MAX_HOLDS);
    return lum_fail(LUM_ERROR_INVALID, "cannot release \"%s\": it is not held", entry->name);
}

lum_status lum_asset_hold(lum_engine *engine, lum_asset asset)
{
    return change_holds(engine, asset, true, __func__);
}

lum_status lum_asset_release(lum_engine *engine, lum_asset asset)
{
    return change_holds(engine, asset, false, __func__);
}

/* The waiter's hold keeps the first of a group from being collected while the last loads. */
static void hold_group(lum_assets *assets, const lum_asset *group, size_t count, bool holding)
{
    pthread_mutex_lock(&assets->lock);
    for (size_t i = 0; i < count; i++) {
        lum_asset_entry *entry = lum_entry_find(assets, group[i]);
        if (!entry)
            continue;
        entry->waiters = holding ? entry->waiters + 1 : entry->waiters - 1;
        atomic_store(&entry->touched, true);
        lum_entry_request(assets, entry);
    }
    pthread_mutex_unlock(&assets->lock);
}

static lum_status wait_for_group(lum_engine *engine, const lum_asset *group, size_t count, lum_time timeout,
                                 const char *function)
{
    lum_assets *assets = lum_engine_assets(engine, function);
    if (!assets)
        return lum_error_status();
    const bool simulating = lum_assets_caller_simulates(assets);
    if (simulating && (assets->world->started || !lum_caller_is_owner(assets->world)))
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s: a tick cannot wait for an asset; ask for its state in each tick",
                        function);
    for (size_t i = 0; i < count; i++)
        if (group[i].id && !require_entry(assets, group[i], function))
            return lum_error_status();

    lum_status status = LUM_OK;
    const lum_time deadline = lum_deadline_after(timeout);
    atomic_fetch_add(&assets->start_waits, simulating);
    hold_group(assets, group, count, true);
    for (size_t i = 0; status == LUM_OK && i < count; i++) {
        lum_asset_entry *entry = lum_entry_find(assets, group[i]);
        status = entry ? lum_entry_wait(assets, entry, deadline) : LUM_OK;
        if (entry && simulating)
            lum_entry_show_to_ticks(assets, entry);
    }
    for (size_t i = 0; status == LUM_OK && i < count; i++) {
        ASSET_READ seen = begin_read(engine, group[i], function);
        if (seen.entry && lum_version_state(seen.version) == LUM_ASSET_FAILED)
            status = lum_fail(seen.version->status, "%s", seen.version->reason);
    }
    hold_group(assets, group, count, false);
    atomic_fetch_sub(&assets->start_waits, simulating);
    return status;
}

lum_status lum_asset_wait(lum_engine *engine, lum_asset asset)
{
    if (!asset.id)
        return lum_fail(LUM_ERROR_NOT_FOUND, "%s: the handle is zero", __func__);
    return wait_for_group(engine, &asset, 1, LUM_FOREVER, __func__);
}

lum_status lum_asset_group_wait(lum_engine *engine, const lum_asset *assets, size_t count, lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(assets || !count, LUM_ERROR_INVALID);
    return wait_for_group(engine, assets, count, timeout, __func__);
}

lum_status lum_asset_group_progress(lum_engine *engine, const lum_asset *assets, size_t count,
                                    lum_asset_progress *progress)
{
    LUM_REQUIRE_ARGUMENT(assets || !count, LUM_ERROR_INVALID);
    if (!lum_engine_assets(engine, __func__))
        return lum_error_status();
    size_t in_state[LUM_ASSET_FAILED + 1] = { 0 };
    for (size_t i = 0; i < count; i++)
        in_state[lum_asset_get_state(engine, assets[i])] += assets[i].id != 0;
    lum_asset_progress own = { sizeof own, in_state[LUM_ASSET_LOADING], in_state[LUM_ASSET_READY],
                               in_state[LUM_ASSET_FAILED], 1 };
    if (own.loading)
        own.fraction = (float)(own.ready + own.failed) / (float)(own.loading + own.ready + own.failed);
    return LUM_DESCRIPTOR_WRITE(progress, &own);
}
