/* Finds the assets that nothing refers to, and frees the versions that nobody reads.
 *
 * The world holds plain handles, with no counts to keep, so this marks from the world as a garbage collector would. */
#include "asset/registry.h"

#include "world/raw_access.h"

static const lum_time time_to_keep = LUM_SECONDS(1);

static void walk_values(lum_assets *assets, lum_asset_entry **walk, const lum_type *type, const char *values,
                        size_t count)
{
    lum_asset last = { 0 };
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->leaves, lum_leaf); i++) {
        const lum_leaf *leaf = &LUM_ITEMS(&type->leaves, lum_leaf)[i];
        for (size_t row = 0; leaf->scalar == LUM_TYPE_ASSET && row < count; row++) {
            for (size_t k = 0; k < leaf->count; k++) {
                lum_asset asset;
                memcpy(&asset, values + row * type->size + leaf->offset + k * sizeof asset, sizeof asset);
                if (asset.id != last.id)
                    lum_walk_add(assets, walk, lum_entry_find(assets, asset));
                last = asset;
            }
        }
    }
}

static bool has_assets(const lum_type *type)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&type->leaves, lum_leaf); i++)
        if (LUM_ITEMS(&type->leaves, lum_leaf)[i].scalar == LUM_TYPE_ASSET)
            return true;
    return false;
}

typedef struct marker {
    lum_value_visitor visitor;
    lum_assets *assets;
    lum_asset_entry *walk;
} marker;

/* A load event is no reason to keep its asset. */
static bool keeps_assets(lum_value_visitor *visitor, const lum_type *type)
{
    const marker *self = (const marker *)visitor;
    return type != lum_world_type(self->assets->world, LUM_ASSET_CHANGED) && has_assets(type);
}

static void mark_values(lum_value_visitor *visitor, const lum_type *type, const char *values, size_t count)
{
    marker *self = (marker *)visitor;
    walk_values(self->assets, &self->walk, type, values, count);
}

/* Unknown fields count, since a later build needs the names behind their handles too. */
lum_asset_entry *lum_assets_walk_world(lum_assets *assets)
{
    marker self = { .visitor = { keeps_assets, mark_values }, .assets = assets };
    assets->mark++;
    lum_world_visit_values(assets->world, &self.visitor);
    return self.walk;
}

void lum_assets_walk_local(lum_assets *assets, lum_asset_entry **walk)
{
    marker self = { { keeps_assets, mark_values }, assets, *walk };
    lum_world_visit_values(assets->world->local, &self.visitor);
    *walk = self.walk;
}

lum_asset_entry *lum_assets_walk_input(lum_assets *assets)
{
    lum_asset_entry *walk = NULL;
    const lum_world *world = assets->world;
    assets->mark++;
    for (size_t id = 0; id < world->type_end; id++) {
        const size_t older = lum_world_events_until(world, id, lum_world_clock(world) - 1);
        const size_t count = lum_world_event_count(world, id) - older;
        const lum_type *type = lum_world_type_at(world, id);
        if (count)
            walk_values(assets, &walk, type, (const char *)lum_world_events(world, id) + older * type->size, count);
    }
    return walk;
}

/* This goes by the game's state alone. Ticks learn of it through the input record, as they do of all else. */
static lum_status forget_unneeded(lum_assets *assets)
{
    lum_asset_entry *walk = lum_assets_walk_world(assets);
    for (lum_asset_entry *entry = assets->residents; entry; entry = entry->next_resident)
        if (atomic_exchange(&entry->used, false) || entry->saved_holds || entry->declared || entry->made ||
            (entry->wanted && !entry->for_ticks))
            lum_walk_add(assets, &walk, entry);
    for (const lum_asset_entry *entry; (entry = lum_walk_take(&walk));)
        lum_walk_add_dependencies(assets, &walk, entry->for_ticks);

    lum_status status = LUM_OK;
    for (const lum_asset_entry *entry = assets->residents; entry && status == LUM_OK; entry = entry->next_resident)
        if (entry->for_ticks && entry->mark != assets->mark)
            status = lum_input_post(assets->input, LUM_ASSET_CHANGED, &(lum_asset_changed){ .asset = { entry->id } });
    return status;
}

/* Other threads go by the clock, which may see a thousand ticks between a job's wait and its read. */
static void mark_in_use(lum_assets *assets)
{
    const lum_time now = lum_clock_now();
    const uint64_t needed_by_ticks = assets->mark++;
    lum_asset_entry *walk = NULL;
    for (lum_asset_entry *entry = assets->residents; entry; entry = entry->next_resident) {
        if (atomic_exchange(&entry->touched, false) || entry->waiters)
            entry->kept_until = now + time_to_keep;
        if (entry->mark == needed_by_ticks || entry->holds || entry->busy || now < entry->kept_until)
            lum_walk_add(assets, &walk, entry);
    }
    lum_assets_walk_local(assets, &walk);
    for (const lum_asset_entry *entry; (entry = lum_walk_take(&walk));) {
        lum_walk_add_dependencies(assets, &walk, entry->live);
        lum_walk_add_dependencies(assets, &walk, entry->draft);
    }
}

lum_status lum_assets_collect(lum_assets *assets)
{
    if (!assets->residents)
        return LUM_OK;
    if (forget_unneeded(assets) != LUM_OK)
        return lum_error_status();
    mark_in_use(assets);
    for (lum_asset_entry **link = &assets->residents, *entry; (entry = *link);) {
        if (entry->mark == assets->mark) {
            link = &entry->next_resident;
            continue;
        }
        *link = entry->next_resident;
        entry->resident = false;
        lum_vector_free(&entry->watch_keys);
        lum_entry_set_live(assets, entry, NULL);
    }
    return LUM_OK;
}

static lum_status free_versions(void *list)
{
    for (lum_asset_version *version = list, *next; version; version = next) {
        next = version->next;
        lum_version_destroy(version);
    }
    return LUM_OK;
}

/* Giving back a large asset's pages takes milliseconds, so a job does it. A reader may pin before it leaves, so
 * readers are looked at first. */
void lum_assets_sweep(lum_assets *assets)
{
    lum_asset_version *unread = NULL;
    pthread_mutex_lock(&assets->lock);
    for (lum_asset_version **link = &assets->retired, *version; (version = *link);) {
        if (atomic_load(&version->entry->readers) || atomic_load(&version->pins) || version->entry->holds) {
            link = &version->next;
            continue;
        }
        *link = version->next;
        version->next = unread;
        unread = version;
    }
    pthread_mutex_unlock(&assets->lock);
    if (unread && lum_job_submit(assets->scheduler,
                                 LUM_JOB(.name = "free assets", .run = free_versions, .data = unread,
                                         .counter = &assets->jobs, .priority = LUM_PRIORITY_BACKGROUND)) != LUM_OK)
        free_versions(unread);
}
