/* Reloads an asset when anything on the way to one of its files changes.
 *
 * It watches folders, never files: an editor may save by renaming, and a build may make a whole tree anew. A path is
 * followed from "/" as the kernel would, links included, and every folder on the way is watched. An entry has a key for
 * each step, which is a hash of the folder's watch and the name that was looked up in it. Whatever is deleted, renamed
 * or linked elsewhere, its return is an event in a folder that has stayed, and the reload then watches the new way. */
#include "asset/watch.h"

#include "base/hash.h"
#include "base/log_throttle.h"
#include "base/memory.h"
#include "base/value_parser.h"

#include <lumina/log.h>

#include <errno.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_SIZE = 16 * 1024, /* what a frame takes; the rest waits for the next */
    MAX_EVENTS = READ_SIZE / sizeof(struct inotify_event),
    MAX_LINKS = 40, /* in one path, as in the kernel */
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
    lum_id_map_free(&assets->watched, free);
}

static uint64_t key_of(int watch, const char *name, size_t length)
{
    uint64_t key = (uint64_t)watch;
    for (size_t i = 0; i < length; i++)
        key = lum_hash_step(key, (uint8_t)lum_fold_case(name[i]));
    return key;
}

/* The caller of these three holds the lock. */
static void add_key(lum_asset_entry *entry, uint64_t key)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&entry->watch_keys, uint64_t); i++)
        if (LUM_ITEMS(&entry->watch_keys, uint64_t)[i] == key)
            return;
    lum_vector_append(&entry->watch_keys, &key, sizeof key, "a watch");
}

static void forget_folder(lum_assets *assets, int watch)
{
    char *path = lum_id_map_find(&assets->watched, (uint64_t)watch);
    if (path)
        lum_id_map_remove(&assets->watched, (uint64_t)watch);
    free(path);
}

static void note_folder(lum_assets *assets, int watch, const char *path)
{
    const char *known = lum_id_map_find(&assets->watched, (uint64_t)watch);
    if (known && strcmp(known, path) == 0)
        return;
    forget_folder(assets, watch);
    char *copy = lum_copy_string(path, "a watch");
    if (copy && !lum_id_map_add(&assets->watched, (uint64_t)watch, copy, "a watch"))
        free(copy);
}

/* Writes are asked for only where the file itself lies, since a folder such as /tmp is busy. */
static void watch_step(lum_assets *assets, lum_asset_entry *entry, const char *folder, const char *rest)
{
    static lum_throttle complaints;
    const size_t length = strcspn(rest, "/");
    const uint32_t events = IN_MASK_ADD | IN_MOVED_TO | IN_CREATE | (rest[length] ? 0 : IN_CLOSE_WRITE);
    const int watch = inotify_add_watch(assets->watcher, folder, events);
    if (watch >= 0) {
        pthread_mutex_lock(&assets->lock);
        note_folder(assets, watch, folder);
        add_key(entry, key_of(watch, rest, length));
        pthread_mutex_unlock(&assets->lock);
    } else if (errno == ENOSPC && lum_throttle_admit(&complaints, &(uint64_t){ 0 })) {
        LUM_LOG_WARNING("asset", "cannot watch \"%s\": raise fs.inotify.max_user_watches", folder);
    }
}

/* A path that is being followed. */
typedef struct route {
    char folder[LUM_NAME_SIZE]; /* that has been reached; it has no link in it */
    char rest[LUM_NAME_SIZE];
    int links;
} route;

/* Enters the first part of the rest, or puts a link's target in its place. Returns false if it leads nowhere. */
static bool advance(route *way)
{
    char part[LUM_NAME_SIZE], next[LUM_NAME_SIZE];
    const size_t length = strcspn(way->rest, "/");
    snprintf(part, sizeof part, "%.*s", (int)length, way->rest);
    if (lum_name_join(next, way->folder, part) != LUM_OK)
        return false;
    const ssize_t size = readlink(next, part, sizeof part);
    if (size < 0 && errno != EINVAL)
        return false;
    const size_t target_length = size < 0 ? 0 : (size_t)size, tail_size = strlen(way->rest + length) + 1;
    if (target_length + tail_size > sizeof way->rest || (target_length && ++way->links > MAX_LINKS))
        return false;
    memmove(way->rest + target_length, way->rest + length, tail_size);
    memcpy(way->rest, part, target_length);
    if (!target_length)
        memcpy(way->folder, next, strlen(next) + 1);
    else if (*part == '/')
        memcpy(way->folder, "/", sizeof "/");
    return true;
}

/* Each step is watched before it is taken, so no change falls between the two. */
void lum_watch_add(lum_assets *assets, lum_asset_entry *entry, const char *path)
{
    if (assets->watcher < 0 || !entry)
        return;
    route way = { .folder = "/" };
    snprintf(way.rest, sizeof way.rest, "%s", path);
    do {
        const char *part = way.rest + strspn(way.rest, "/");
        memmove(way.rest, part, strlen(part) + 1);
        if (*way.rest)
            watch_step(assets, entry, way.folder, way.rest);
    } while (*way.rest && advance(&way));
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

/* A new file is still empty, and its writer's close follows. A new link, of either kind, is whole at once. */
static bool is_whole(const lum_assets *assets, const struct inotify_event *event)
{
    if (event->mask & (IN_CLOSE_WRITE | IN_MOVED_TO | IN_ISDIR))
        return true;
    char path[2 * LUM_NAME_SIZE];
    struct stat file;
    const char *folder = lum_id_map_find(&assets->watched, (uint64_t)event->wd);
    return folder && snprintf(path, sizeof path, "%s/%s", folder, event->name) > 0 && lstat(path, &file) == 0 &&
           (S_ISLNK(file.st_mode) || file.st_nlink > 1);
}

void lum_watch_poll(lum_assets *assets, void (*reload)(lum_assets *assets, lum_asset_entry *entry))
{
    alignas(struct inotify_event) char events[READ_SIZE];
    const ssize_t size = assets->watcher < 0 ? 0 : read(assets->watcher, events, sizeof events);
    if (size <= 0)
        return;
    uint64_t keys[MAX_EVENTS];
    size_t count = 0;
    bool lost_some = false;
    pthread_mutex_lock(&assets->lock);
    for (ssize_t at = 0; at < size;) {
        const struct inotify_event *event = (const void *)(events + at);
        at += (ssize_t)(sizeof *event + event->len);
        lost_some |= (event->mask & IN_Q_OVERFLOW) != 0;
        if (event->mask & IN_IGNORED)
            forget_folder(assets, event->wd);
        else if (event->len && is_whole(assets, event))
            keys[count++] = key_of(event->wd, event->name, strlen(event->name));
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (lum_asset_entry *entry = count || lost_some ? assets->residents : NULL; entry; entry = entry->next_resident)
        if (!entry->made && (entry->live || entry->busy) && (lost_some || has_any(entry, keys, count)))
            reload(assets, entry);
    pthread_mutex_unlock(&assets->lock);
}
