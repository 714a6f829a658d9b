/* Sets aside a module's asset types and made assets for a reload, and drops them or puts them back.
 *
 * A version that is replaced is only retired, and none is freed before the next frame, so it can be brought back. */
#include "asset/reload.h"

lum_status lum_assets_set_aside(lum_assets *assets)
{
    lum_former_assets *former = &assets->former;
    bool listed = true;
    pthread_mutex_lock(&assets->lock);
    for (const lum_asset_entry *entry = assets->residents; entry && listed; entry = entry->next_resident)
        listed = !entry->made || lum_vector_append(&former->made, &(lum_asset_version *){ entry->live },
                                                   sizeof(lum_asset_version *), "a reload");
    pthread_mutex_unlock(&assets->lock);
    if (!listed) {
        lum_vector_free(&former->made);
        return lum_error_status();
    }
    for (size_t i = 0; i < LUM_MAX_ASSET_TYPES; i++)
        former->types[i] = atomic_load(&assets->types[i]);
    assets->declaration++;
    lum_assets_enter_phase(assets, LUM_ASSETS_DECLARING);
    return LUM_OK;
}

void lum_assets_decode_again(lum_assets *assets, uint32_t kind)
{
    pthread_mutex_lock(&assets->lock);
    for (lum_asset_entry *entry = assets->residents; entry; entry = entry->next_resident) {
        const lum_asset_version *version = entry->live;
        if (version && version->kind == kind && !entry->made) {
            lum_entry_set_live(assets, entry, NULL);
            lum_entry_request(assets, entry);
        }
    }
    pthread_mutex_unlock(&assets->lock);
}

static void bring_back(lum_assets *assets, lum_asset_version *version)
{
    pthread_mutex_lock(&assets->lock);
    lum_asset_version **link = &assets->retired;
    while (*link && *link != version)
        link = &(*link)->next;
    if (*link) {
        lum_asset_version *newer = atomic_exchange(&version->entry->live, version);
        newer->next = version->next;
        *link = newer;
        lum_entry_set_for_ticks(version->entry, version);
    }
    pthread_mutex_unlock(&assets->lock);
}

/* The newer ones go behind the former, to be freed with it. */
static void put_type_back(lum_assets *assets, size_t index, lum_own_type *former)
{
    lum_own_type *newest = atomic_exchange(&assets->types[index], former), *oldest = newest;
    while (oldest->replaced != former)
        oldest = oldest->replaced;
    oldest->replaced = former->replaced;
    former->replaced = newest;
    lum_assets_decode_again(assets, LUM_ASSET_KIND_FIRST_OWN + (uint32_t)index);
}

/* Entries join the residents only at their head, and only the main thread takes any out. */
static void update_values(lum_assets *assets, uint32_t first_kind)
{
    pthread_mutex_lock(&assets->lock);
    lum_asset_entry *entry = assets->residents;
    pthread_mutex_unlock(&assets->lock);
    for (; entry; entry = entry->next_resident) {
        if (entry->for_ticks && entry->for_ticks->kind >= first_kind && entry->for_ticks != atomic_load(&entry->live)) {
            lum_entry_wait_on_main(assets, entry);
            lum_entry_show_to_ticks(assets, entry);
        }
    }
}

void lum_assets_settle(lum_assets *assets, bool keeps_new)
{
    lum_former_assets *former = &assets->former;
    for (size_t i = 0; !keeps_new && i < LUM_ITEM_COUNT(&former->made, lum_asset_version *); i++)
        bring_back(assets, LUM_ITEMS(&former->made, lum_asset_version *)[i]);
    lum_vector_free(&former->made);
    for (size_t i = 0; i < LUM_MAX_ASSET_TYPES; i++) {
        lum_own_type *type = atomic_load(&assets->types[i]);
        if (!keeps_new && former->types[i] && type != former->types[i])
            put_type_back(assets, i, former->types[i]);
        else if (type && keeps_new == (type == former->types[i]))
            atomic_store(&type->is_withdrawn, true);
    }
    lum_assets_enter_phase(assets, LUM_ASSETS_RUNNING);
    update_values(assets, LUM_ASSET_KIND_FIRST_OWN);
}

void lum_assets_show_latest(lum_assets *assets)
{
    update_values(assets, 0);
}

bool lum_assets_have_values_of(const lum_assets *assets, uint64_t declaration)
{
    for (size_t i = 0; i < LUM_MAX_ASSET_TYPES; i++)
        for (const lum_own_type *type = atomic_load(&assets->types[i]); type; type = type->replaced)
            if (type->declaration == declaration && atomic_load(&type->values))
                return true;
    return false;
}
