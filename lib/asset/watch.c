/* Watches folders, never files: an editor may save by renaming, and an exporter may make the whole folder anew.
 *
 * An entry has a key for each part of each of its paths, which is a hash of the folder's watch and the part's name. */
#include "asset/watch.h"

#include "base/hash.h"
#include "base/throttle.h"
#include "base/word.h"

#include <lumina/log.h>

#include <errno.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <unistd.h>

enum {
    READ_SIZE = 16 * 1024, /* what a frame takes; the rest waits for the next */
    MAX_EVENTS = READ_SIZE / sizeof(struct inotify_event),
};

lum_status lum_watch_start(lum_assets *assets)
{
    assets->watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    return assets->watcher < 0 ? lum_fail_errno(errno, "cannot watch the assets") : LUM_OK;
}

void lum_watch_stop(lum_assets *assets)
{
    if (assets->watcher >= 0)
        close(assets->watcher);
}

static uint64_t key_of(int watch, const char *name, size_t length)
{
    uint64_t key = (uint64_t)watch;
    for (size_t i = 0; i < length; i++)
        key = lum_hash_step(key, (uint8_t)lum_fold_case(name[i]));
    return key;
}

static void add_key(lum_assets *assets, lum_asset_entry *entry, uint64_t key)
{
    pthread_mutex_lock(&assets->lock);
    size_t at = 0;
    while (at < LUM_ITEM_COUNT(&entry->watch_keys, uint64_t) && LUM_ITEMS(&entry->watch_keys, uint64_t)[at] != key)
        at++;
    if (at == LUM_ITEM_COUNT(&entry->watch_keys, uint64_t) && LUM_PUSH(&entry->watch_keys, uint64_t, "a watch"))
        LUM_ITEMS(&entry->watch_keys, uint64_t)[at] = key;
    pthread_mutex_unlock(&assets->lock);
}

/* The folders above a root are left out, since some of them are busy. */
static size_t unwatched_length(const lum_assets *assets, const char *path)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&assets->roots, char *); i++) {
        const char *root = LUM_ITEMS(&assets->roots, char *)[i];
        if (root[1] && lum_name_is_within(path, root))
            return strlen(root);
    }
    return (size_t)(strrchr(path, '/') - path);
}

static void watch_parts(lum_assets *assets, lum_asset_entry *entry, const char *path)
{
    static lum_throttle complaints;
    for (const char *slash = path + unwatched_length(assets, path); *slash; slash = strchrnul(slash + 1, '/')) {
        char folder[LUM_NAME_SIZE];
        snprintf(folder, sizeof folder, "%.*s/", (int)(slash - path), path);
        const int watch = inotify_add_watch(assets->watcher, folder, IN_CLOSE_WRITE | IN_MOVED_TO | IN_CREATE);
        if (watch >= 0)
            add_key(assets, entry, key_of(watch, slash + 1, strcspn(slash + 1, "/")));
        else if (errno == ENOSPC && lum_throttle_admit(&complaints, &(uint64_t){ 0 }))
            LUM_LOG_WARNING("asset", "cannot watch \"%s\": raise fs.inotify.max_user_watches", folder);
    }
}

void lum_watch_add(lum_assets *assets, lum_asset_entry *entry, const char *path)
{
    char real[LUM_NAME_SIZE];
    if (assets->watcher < 0 || !entry)
        return;
    watch_parts(assets, entry, path);
    if (realpath(path, real) && strcmp(real, path) != 0)
        watch_parts(assets, entry, real);
}

static int compare_keys(const void *a, const void *b)
{
    const uint64_t *first = a, *second = b;
    return (*first > *second) - (*first < *second);
}

static bool has_any(const lum_asset_entry *entry, const uint64_t *keys, size_t count)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&entry->watch_keys, uint64_t); i++)
        if (bsearch(&LUM_ITEMS(&entry->watch_keys, uint64_t)[i], keys, count, sizeof *keys, compare_keys))
            return true;
    return false;
}

void lum_watch_poll(lum_assets *assets)
{
    alignas(struct inotify_event) char events[READ_SIZE];
    const ssize_t size = assets->watcher < 0 ? 0 : read(assets->watcher, events, sizeof events);
    uint64_t keys[MAX_EVENTS];
    size_t count = 0;
    bool lost_some = false;
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const void *)(events + at);
        at += (ssize_t)(sizeof *event + event->len);
        lost_some |= (event->mask & IN_Q_OVERFLOW) != 0;
        /* A new file is still empty; its writer's close follows. */
        if (event->len && (event->mask & (IN_CLOSE_WRITE | IN_MOVED_TO | IN_ISDIR)))
            keys[count++] = key_of(event->wd, event->name, strlen(event->name));
    }
    if (!count && !lost_some)
        return;

    qsort(keys, count, sizeof *keys, compare_keys);
    pthread_mutex_lock(&assets->lock);
    for (lum_asset_entry *entry = assets->residents; entry; entry = entry->next_resident)
        if (!entry->made && (entry->live || entry->busy) && (lost_some || has_any(entry, keys, count)))
            lum_entry_reload(assets, entry);
    pthread_mutex_unlock(&assets->lock);
}
