/* Notes the assets of a recording, and checks those of a replay or of a match's host.
 *
 * A name that comes from a recording gets no more trust than one from a save, and so stays within the roots. */
#include "asset/replay_check.h"

#include "asset/registry.h"

void lum_assets_take_notes(lum_assets *assets, bool all, lum_asset_note_visitor *visit, void *data)
{
    pthread_mutex_lock(&assets->lock);
    for (const lum_asset_entry *entry = all ? assets->residents : lum_assets_walk_input(assets); entry;
         entry = all ? entry->next_resident : entry->next_to_walk)
        if (entry->for_ticks || !all)
            visit(data,
                  &(lum_asset_note){ entry->name, entry->raw, entry->for_ticks ? entry->for_ticks->fingerprint : 0 });
    pthread_mutex_unlock(&assets->lock);
}

/* Returns NULL after lum_fail. */
static lum_asset_entry *entry_of(lum_assets *assets, const lum_asset_note *note)
{
    char joined[LUM_NAME_SIZE];
    if (lum_name_join(joined, "", note->name) != LUM_OK)
        return NULL;
    pthread_mutex_lock(&assets->lock);
    lum_asset_entry *entry = lum_entry_intern(assets, joined, note->raw);
    pthread_mutex_unlock(&assets->lock);
    return entry;
}

lum_asset_note lum_assets_note_of(const lum_assets *assets, lum_asset asset)
{
    const lum_asset_entry *entry = lum_entry_find(assets, asset);
    return (lum_asset_note){ entry ? entry->name : "", entry && entry->raw, 0 };
}

lum_status lum_assets_learn_name(lum_assets *assets, const lum_asset_note *note)
{
    return entry_of(assets, note) ? LUM_OK : lum_error_status();
}

void lum_assets_watch_posts(lum_assets *assets, lum_asset_note_visitor *visit, void *data)
{
    assets->on_post = visit;
    assets->on_post_data = data;
}

lum_status lum_assets_require_same(lum_assets *assets, const lum_asset_note *note, bool is_trusted)
{
    lum_asset_entry *entry = entry_of(assets, note);
    if (!entry)
        return lum_error_status();
    if (!note->fingerprint || atomic_load(&entry->trusted) != is_trusted)
        return LUM_OK;
    pthread_mutex_lock(&assets->lock);
    lum_entry_request(assets, entry);
    pthread_mutex_unlock(&assets->lock);
    lum_entry_wait_on_main(assets, entry);
    const lum_asset_version *version = atomic_load(&entry->live);
    if (lum_version_state(version) != LUM_ASSET_READY)
        return lum_fail(LUM_ERROR_INVALID, "the host has asset \"%s\", which does not load here", entry->name);
    return version->fingerprint == note->fingerprint
               ? LUM_OK
               : lum_fail(LUM_ERROR_INVALID, "asset \"%s\" is not the same as the host's", entry->name);
}

lum_status lum_assets_check_note(lum_assets *assets, const lum_asset_note *note)
{
    lum_asset_entry *entry = entry_of(assets, note);
    if (!entry)
        return lum_error_status();
    entry->recorded = note->fingerprint;
    lum_entry_compare(entry);
    return LUM_OK;
}
