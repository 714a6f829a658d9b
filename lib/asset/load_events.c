/* Tells the ticks of assets that have loaded, through the input record.
 *
 * A tick that asks about an asset makes it wanted. Before each tick, every wanted asset that has changed is posted as
 * an event, and only when that event comes back out of the input record do ticks see the change. A replay has the same
 * events, and so waits here for the same assets. */
#include "asset/registry.h"

#include "input/input_record.h"
#include "world/event.h"

#include <lumina/log.h>
#include <lumina/watchdog.h>

enum {
    COLLECTION_PERIOD = 64 /* in ticks */
};

static const lum_time time_to_load = LUM_SECONDS(60);

void lum_entry_set_for_ticks(lum_asset_entry *entry, lum_asset_version *version)
{
    if (version)
        lum_version_pin(version);
    if (entry->for_ticks)
        lum_version_unpin(entry->for_ticks);
    entry->for_ticks = version;
}

void lum_entry_show_to_ticks(lum_assets *assets, lum_asset_entry *entry)
{
    lum_asset_entry *walk = NULL;
    assets->tick_version++;
    pthread_mutex_lock(&assets->lock);
    assets->mark++;
    for (lum_walk_add(assets, &walk, entry); (entry = lum_walk_take(&walk));) {
        lum_asset_version *version = entry->live;
        if (version && version != entry->for_ticks) {
            atomic_store(&entry->wanted, true);
            lum_entry_set_for_ticks(entry, version);
            lum_walk_add_dependencies(assets, &walk, version);
        }
    }
    pthread_mutex_unlock(&assets->lock);
}

void lum_entry_wait_on_main(lum_assets *assets, lum_asset_entry *entry)
{
    if (atomic_load(&entry->live))
        return;
    const lum_watchdog_extension extension = lum_watchdog_extend("loading an asset", time_to_load);
    lum_entry_wait(assets, entry, LUM_FOREVER);
    lum_watchdog_extension_end(extension);
}

void lum_entry_compare(lum_asset_entry *entry)
{
    if (lum_version_state(entry->for_ticks) != LUM_ASSET_READY)
        return;
    if (entry->recorded && entry->recorded != entry->for_ticks->fingerprint)
        LUM_LOG_WARNING("asset", "\"%s\" has changed since this was recorded, so the game may now go differently",
                        entry->name);
    entry->recorded = 0;
}

void lum_entry_set_tick_state(lum_assets *assets, lum_asset_entry *entry, lum_asset_state state)
{
    static lum_asset_version had_failed = { .reason = "the asset had failed when this was recorded",
                                            .status = LUM_ERROR_FAILED };
    assets->tick_version++;
    if (state == LUM_ASSET_LOADING) {
        lum_entry_set_for_ticks(entry, NULL);
        atomic_store(&entry->wanted, false);
        return;
    }
    lum_entry_wait_on_main(assets, entry);
    lum_asset_version *version = atomic_load(&entry->live);
    if (state == LUM_ASSET_READY && lum_version_state(version) != state)
        LUM_LOG_WARNING("asset", "\"%s\" was ready when this was recorded, so the game may now go differently",
                        entry->name);
    lum_entry_set_for_ticks(entry,
                            state == LUM_ASSET_FAILED && lum_version_state(version) != state ? &had_failed : version);
    lum_entry_compare(entry);
    if (!atomic_exchange(&entry->wanted, true) || entry->for_ticks != atomic_load(&entry->live)) {
        pthread_mutex_lock(&assets->lock);
        lum_entry_want(assets, entry);
        pthread_mutex_unlock(&assets->lock);
    }
}

/* A merge sort, since the order in which parallel systems asked must not reach the record. */
static lum_asset_entry *sort_changed(lum_asset_entry *list)
{
    if (!list || !list->next_changed)
        return list;
    lum_asset_entry *halves[2] = { NULL, NULL };
    for (size_t i = 0; list; i++) {
        lum_asset_entry *entry = list;
        list = entry->next_changed;
        entry->next_changed = halves[i % 2];
        halves[i % 2] = entry;
    }
    halves[0] = sort_changed(halves[0]);
    halves[1] = sort_changed(halves[1]);
    lum_asset_entry **tail = &list;
    while (halves[0] && halves[1]) {
        lum_asset_entry **least = &halves[halves[1]->id < halves[0]->id];
        *tail = *least;
        tail = &(*least)->next_changed;
        *least = *tail;
    }
    *tail = halves[0] ? halves[0] : halves[1];
    return list;
}

/* An asset comes before those that it depends on: in a replay, their names are not known until it has loaded. */
static lum_status post_changes(lum_assets *assets)
{
    lum_status status = LUM_OK;
    assets->mark++;
    for (lum_asset_entry *next = sort_changed(assets->changed); next; next = next->next_changed) {
        next->is_changed = false;
        lum_asset_entry *walk = NULL;
        lum_walk_add(assets, &walk, atomic_load(&next->wanted) ? next : NULL);
        for (const lum_asset_entry *entry; status == LUM_OK && (entry = lum_walk_take(&walk));) {
            const lum_asset_version *version = entry->live;
            if (!version || version == entry->for_ticks)
                continue;
            status =
                lum_input_post(assets->input, LUM_ASSET_CHANGED,
                               &(lum_asset_changed){ .asset = { entry->id }, .state = lum_version_state(version) });
            if (assets->on_post)
                assets->on_post(
                    assets->on_post_data,
                    &(lum_asset_note){ entry->name, entry->raw,
                                       lum_version_state(version) == LUM_ASSET_READY ? version->fingerprint : 0 });
            lum_walk_add_dependencies(assets, &walk, version);
        }
    }
    assets->changed = NULL;
    return status;
}

/* Others add to the changed entries only at its head, so the rest can be walked without the lock. */
lum_status lum_assets_post_load_events(lum_assets *assets, bool waits)
{
    pthread_mutex_lock(&assets->lock);
    lum_asset_entry *awaited = waits ? assets->changed : NULL;
    pthread_mutex_unlock(&assets->lock);
    for (; awaited; awaited = awaited->next_changed)
        if (atomic_load(&awaited->wanted))
            lum_entry_wait_on_main(assets, awaited);

    pthread_mutex_lock(&assets->lock);
    lum_status status = assets->world->tick % COLLECTION_PERIOD ? LUM_OK : lum_assets_collect(assets);
    if (status == LUM_OK)
        status = post_changes(assets);
    pthread_mutex_unlock(&assets->lock);
    return status;
}

void lum_assets_take_load_events(lum_assets *assets)
{
    size_t count;
    const lum_asset_changed *changes = lum_input_applied(assets->input, LUM_ASSET_CHANGED, &count);
    for (size_t i = 0; i < count; i++) {
        const lum_asset_changed *change = &changes[i];
        lum_asset_entry *entry = lum_entry_find(assets, change->asset);
        if (entry) {
            lum_entry_set_tick_state(assets, entry, change->state);
            atomic_store(&entry->used, change->state != LUM_ASSET_LOADING);
        }
    }
}

uint64_t lum_assets_tick_version(const lum_assets *assets)
{
    return assets->tick_version;
}
