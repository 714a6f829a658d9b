/* Copies what the ticks know of assets, and puts it back. Most ticks change none of it, so checkpoints share a copy. It
 * pins its versions, so a rewind never waits for the disk. */
#include "asset/checkpoint.h"

#include "asset/registry.h"
#include "base/memory.h"

#include <stdlib.h>

typedef struct asset_state {
    lum_asset_entry *entry;
    lum_asset_version *for_ticks; /* pinned, or NULL */
    uint32_t holds;
} asset_state;

typedef struct lum_assets_checkpoint {
    lum_assets *assets;
    size_t references;
    uint64_t tick_version, holds_version; /* the registry's, when it last had this state */
    size_t count;
    asset_state states[];
} checkpoint;

static bool is_state(const lum_asset_entry *entry)
{
    return entry->for_ticks || entry->saved_holds;
}

/* The caller of these two holds the lock. */
static bool is_current(const lum_assets *assets, const checkpoint *copy)
{
    return copy && copy->tick_version == assets->tick_version && copy->holds_version == assets->holds_version;
}

static checkpoint *copy_states(lum_assets *assets)
{
    size_t count = 0;
    for (const lum_asset_entry *entry = assets->residents; entry; entry = entry->next_resident)
        count += is_state(entry);
    checkpoint *copy = lum_allocate(1, sizeof *copy + count * sizeof *copy->states, "a checkpoint's assets");
    if (!copy)
        return NULL;
    *copy = (checkpoint){ assets, .tick_version = assets->tick_version, .holds_version = assets->holds_version };
    for (lum_asset_entry *entry = assets->residents; entry; entry = entry->next_resident) {
        if (entry->for_ticks)
            lum_version_pin(entry->for_ticks);
        if (is_state(entry))
            copy->states[copy->count++] = (asset_state){ entry, entry->for_ticks, entry->saved_holds };
    }
    return copy;
}

lum_status lum_assets_checkpoint(void *state, void **copy)
{
    lum_assets *assets = state;
    pthread_mutex_lock(&assets->lock);
    if (!is_current(assets, assets->checkpoint))
        assets->checkpoint = copy_states(assets);
    pthread_mutex_unlock(&assets->lock);
    if (!(*copy = assets->checkpoint))
        return lum_error_status();
    assets->checkpoint->references++;
    return LUM_OK;
}

/* Wanting it makes a later record tell of it, if it is no longer as the ticks see it. */
static void put_back(lum_assets *assets, const asset_state *saved)
{
    lum_entry_set_for_ticks(saved->entry, saved->for_ticks);
    lum_entry_set_saved_holds(assets, saved->entry, saved->holds);
    lum_entry_want(assets, saved->entry);
}

void lum_assets_rewind(void *state, void *copy)
{
    lum_assets *assets = state;
    checkpoint *saved = copy;
    pthread_mutex_lock(&assets->lock);
    if (!is_current(assets, saved)) {
        for (lum_asset_entry *entry = assets->residents; entry; entry = entry->next_resident)
            if (is_state(entry))
                put_back(assets, &(asset_state){ .entry = entry });
        for (size_t i = 0; i < saved->count; i++)
            put_back(assets, &saved->states[i]);
        saved->tick_version = ++assets->tick_version;
        saved->holds_version = assets->holds_version;
        assets->checkpoint = saved;
    }
    pthread_mutex_unlock(&assets->lock);
}

void lum_assets_release(void *copy)
{
    checkpoint *saved = copy;
    if (--saved->references)
        return;
    for (size_t i = 0; i < saved->count; i++)
        if (saved->states[i].for_ticks)
            lum_version_unpin(saved->states[i].for_ticks);
    if (saved->assets->checkpoint == saved)
        saved->assets->checkpoint = NULL;
    free(saved);
}
