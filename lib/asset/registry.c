/* Takes an entry from its request to its publication. */
#include "asset/registry.h"

#include "asset/decode.h"
#include "asset/load.h"
#include "base/compiler.h"

#include <lumina/log.h>

#include <stdio.h>

enum {
    MAX_LOADERS = 16 /* enough to keep a disk busy, and a bound on the files that are in memory at once */
};

static lum_status run_loader(void *data);

void lum_entry_make_resident(lum_assets *assets, lum_asset_entry *entry)
{
    if (!entry->resident) {
        entry->resident = true;
        entry->next_resident = assets->residents;
        assets->residents = entry;
    }
}

static void retire(lum_assets *assets, lum_asset_version *version)
{
    if (version && version->entry) {
        version->next = assets->retired;
        assets->retired = version;
    }
}

static void mark_changed(lum_assets *assets, lum_asset_entry *entry)
{
    if (!entry->is_changed && atomic_load(&entry->wanted)) {
        entry->is_changed = true;
        entry->next_changed = assets->changed;
        assets->changed = entry;
    }
}

void lum_entry_set_live(lum_assets *assets, lum_asset_entry *entry, lum_asset_version *version)
{
    if (version && version->entry)
        version->serial = ++assets->serial;
    retire(assets, atomic_exchange(&entry->live, version));
    if (version)
        mark_changed(assets, entry);
    if (entry->has_settled)
        (version ? lum_event_set : lum_event_reset)(entry->has_settled);
}

static void enqueue(lum_assets *assets, lum_asset_entry *entry)
{
    entry->busy = true;
    entry->stale = false;
    entry->next_queued = NULL;
    *(assets->first_queued ? &assets->last_queued->next_queued : &assets->first_queued) = entry;
    assets->last_queued = entry;
    lum_entry_make_resident(assets, entry);
}

static lum_asset_entry *dequeue(lum_assets *assets)
{
    lum_asset_entry *entry = assets->first_queued;
    if (entry) {
        assets->first_queued = entry->next_queued;
        entry->stale = false;
    }
    return entry;
}

/* Makes an entry's draft live, and then those that waited only for it. A broken version leaves a good one in place. */
static void publish(lum_assets *assets, lum_asset_entry *first)
{
    lum_asset_entry *walk = NULL;
    assets->mark++;
    lum_walk_add(assets, &walk, first);
    for (lum_asset_entry *entry; (entry = lum_walk_take(&walk));) {
        if (entry->made || (entry->draft->status != LUM_OK && lum_version_state(entry->live) == LUM_ASSET_READY))
            retire(assets, entry->draft);
        else
            lum_entry_set_live(assets, entry, entry->draft);
        entry->draft = NULL;
        entry->busy = false;
        for (size_t i = 0; i < LUM_ITEM_COUNT(&entry->dependents, lum_asset_entry *); i++) {
            lum_asset_entry *dependent = LUM_ITEMS(&entry->dependents, lum_asset_entry *)[i];
            if (!--dependent->awaited)
                lum_walk_add(assets, &walk, dependent);
        }
        lum_vector_free(&entry->dependents);
        if (entry->stale)
            enqueue(assets, entry);
    }
}

/* Whether `from` is `target`, or its draft waits for it, however indirectly. */
static bool leads_to(lum_assets *assets, lum_asset_entry *from, const lum_asset_entry *target)
{
    lum_asset_entry *walk = NULL;
    assets->mark++;
    lum_walk_add(assets, &walk, from);
    for (const lum_asset_entry *entry; (entry = lum_walk_take(&walk));) {
        if (entry == target)
            return true;
        lum_walk_add_dependencies(assets, &walk, entry->draft);
    }
    return false;
}

/* Where files refer to each other in a ring, the one that closes it does not wait. */
static void finish(lum_assets *assets, lum_asset_entry *entry, lum_asset_version *version)
{
    entry->draft = version;
    for (size_t i = 0; i < lum_version_dependency_count(version); i++) {
        lum_asset_entry *dependency = lum_entry_find(assets, lum_version_dependency(version, i));
        if (!dependency || dependency->live)
            continue;
        if (!dependency->busy)
            enqueue(assets, dependency);
        if (leads_to(assets, dependency, entry))
            continue;
        lum_asset_entry **dependent = LUM_PUSH(&dependency->dependents, lum_asset_entry *, "an asset");
        if (dependent) {
            *dependent = entry;
            entry->awaited++;
        }
    }
    if (!entry->awaited)
        publish(assets, entry);
}

static void fail_queued(lum_assets *assets, lum_status status, const char *cause)
{
    for (lum_asset_entry *entry; (entry = dequeue(assets));) {
        lum_fail(status, "cannot load \"%s\": %s", entry->name, cause);
        finish(assets, entry, lum_version_of_failure(entry));
    }
}

static void start_loader(lum_assets *assets)
{
    if (assets->stopped) {
        fail_queued(assets, LUM_ERROR_CANCELLED, "the engine is stopping");
    } else if (assets->first_queued && assets->loaders < MAX_LOADERS) {
        const lum_status status = lum_job_submit(
            assets->scheduler,
            LUM_JOB(.name = "load assets", .run = run_loader, .data = assets, .counter = &assets->jobs,
                    .cancel = &assets->cancel, .stack_size = LUM_DECODE_STACK_SIZE, .priority = LUM_PRIORITY_LOW));
        assets->loaders += status == LUM_OK;
        if (!assets->loaders)
            fail_queued(assets, status, lum_status_text(status));
    }
}

static void log_outcome(const lum_asset_entry *entry, const lum_asset_version *version, lum_asset_state before)
{
    if (version->status == LUM_OK && before != LUM_ASSET_LOADING)
        LUM_LOG_INFO("asset", "reloaded \"%s\"", entry->name);
    else if (version->status != LUM_OK && !lum_cancelled())
        LUM_LOG_WARNING("asset", "%s%s", version->reason, before == LUM_ASSET_READY ? "; the old version stays" : "");
}

/* Whoever waits for the asset runs first. A failure is left for the first user of what is derived, who tries again. */
static void finish_then_derive(lum_assets *assets, lum_asset_entry *entry, lum_asset_version *version)
{
    lum_version_pin(version);
    finish(assets, entry, version);
    pthread_mutex_unlock(&assets->lock);
    lum_yield();
    if (!lum_cancelled())
        version->derive_later(version);
    lum_version_unpin(version);
    pthread_mutex_lock(&assets->lock);
}

/* Each loader starts another while there is a queue, so their number follows the work. */
static lum_status run_loader(void *data)
{
    lum_assets *assets = data;
    pthread_mutex_lock(&assets->lock);
    for (lum_asset_entry *entry; (entry = dequeue(assets));) {
        start_loader(assets);
        const bool trusted = entry->trusted, had_home = entry->home;
        pthread_mutex_unlock(&assets->lock);
        lum_asset_version *version = lum_entry_load(assets, entry, NULL, lum_entry_request_dependency);
        lum_yield();
        pthread_mutex_lock(&assets->lock);

        if (version->status == LUM_ERROR_DENIED && (entry->trusted != trusted || (entry->home && !had_home))) {
            retire(assets, version);
            enqueue(assets, entry);
            continue;
        }
        if (!entry->made)
            log_outcome(entry, version, lum_version_state(entry->live));
        (version->derive_later ? finish_then_derive : finish)(assets, entry, version);
    }
    assets->loaders--;
    pthread_mutex_unlock(&assets->lock);
    return LUM_OK;
}

void lum_entry_reload(lum_assets *assets, lum_asset_entry *entry)
{
    if (entry->busy)
        entry->stale = true;
    else
        enqueue(assets, entry);
    if (atomic_load(&assets->phase) != LUM_ASSETS_DECLARING)
        start_loader(assets);
}

void lum_entry_request(lum_assets *assets, lum_asset_entry *entry)
{
    if (!entry->live && !entry->busy)
        lum_entry_reload(assets, entry);
}

void lum_entry_want(lum_assets *assets, lum_asset_entry *entry)
{
    atomic_store(&entry->wanted, true);
    mark_changed(assets, entry);
    lum_entry_make_resident(assets, entry);
    lum_entry_request(assets, entry);
}

void lum_entry_set_saved_holds(lum_assets *assets, lum_asset_entry *entry, uint32_t holds)
{
    assets->holds_version += holds != entry->saved_holds;
    entry->holds = entry->holds - entry->saved_holds + holds;
    entry->saved_holds = holds;
}

void lum_entry_forget_refusal(lum_assets *assets, lum_asset_entry *entry)
{
    const lum_asset_version *version = entry->live;
    if (version && version->status == LUM_ERROR_DENIED) {
        lum_entry_set_live(assets, entry, NULL);
        mark_changed(assets, entry);
    }
}

void lum_entry_request_dependency(lum_assets *assets, lum_asset_entry *entry, bool has_new_rights)
{
    if (has_new_rights)
        lum_entry_forget_refusal(assets, entry);
    lum_entry_request(assets, entry);
}

lum_status lum_entry_wait(lum_assets *assets, lum_asset_entry *entry, lum_time deadline)
{
    lum_status status = LUM_OK;
    while (status == LUM_OK && !atomic_load(&entry->live)) {
        char name[128];
        snprintf(name, sizeof name, "asset %.120s", entry->name);
        pthread_mutex_lock(&assets->lock);
        if (!entry->has_settled && (entry->has_settled = lum_event_create(name)) && entry->live)
            lum_event_set(entry->has_settled);
        lum_event *has_settled = entry->has_settled;
        lum_entry_request(assets, entry);
        if (!assets->loaders)
            start_loader(assets);
        pthread_mutex_unlock(&assets->lock);

        const lum_time left = deadline == LUM_FOREVER ? LUM_FOREVER : LUM_MAX(deadline - lum_clock_now(), 0);
        status = has_settled ? lum_event_wait_for(has_settled, left) : LUM_ERROR_NO_MEMORY;
    }
    if (status != LUM_OK)
        return lum_fail(status, "gave up waiting for \"%s\": %s", entry->name, lum_status_text(status));
    return LUM_OK;
}

void lum_assets_enter_phase(lum_assets *assets, lum_assets_phase phase)
{
    pthread_mutex_lock(&assets->lock);
    atomic_store(&assets->phase, phase);
    start_loader(assets);
    pthread_mutex_unlock(&assets->lock);
}

void lum_assets_stop(lum_assets *assets)
{
    pthread_mutex_lock(&assets->lock);
    assets->stopped = true;
    pthread_mutex_unlock(&assets->lock);
    lum_cancel(&assets->cancel);
    lum_assets_enter_phase(assets, LUM_ASSETS_ENDING);
    lum_counter_wait(&assets->jobs);
}
