/* Keeps each folder's names sorted without regard to case, so that a search costs a stat and a binary search. A folder
 * is read again once its time of change differs. */
#include "asset/case_folding.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/value_parser.h"
#include "base/vector.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    MAX_SIZE = 256 << 20 /* past it, all are forgotten before the next is read */
};

typedef struct listing {
    struct stat folder;
    bool is_settled;    /* any later change will show in `folder` */
    lum_vector names;   /* end to end, each with its terminator */
    lum_vector offsets; /* of size_t, into `names`, in sorted order */
} listing;

void lum_listings_init(lum_listings *listings)
{
    *listings = (lum_listings){ 0 };
    pthread_mutex_init(&listings->lock, NULL);
}

static void destroy(void *value)
{
    listing *list = value;
    lum_vector_free(&list->names);
    lum_vector_free(&list->offsets);
    free(list);
}

void lum_listings_free(lum_listings *listings)
{
    lum_id_map_free(&listings->folders, destroy);
    listings->size = 0;
}

static int compare_folded(const char *a, const char *b)
{
    for (; *a && lum_fold_case(*a) == lum_fold_case(*b); a++)
        b++;
    return (uint8_t)lum_fold_case(*a) - (uint8_t)lum_fold_case(*b);
}

static int compare_names(const void *a, const void *b, void *names)
{
    const char *first = (char *)names + *(const size_t *)a, *second = (char *)names + *(const size_t *)b;
    const int order = compare_folded(first, second);
    return order ? order : strcmp(first, second);
}

static lum_time changed_at(const struct stat *folder)
{
    return lum_time_from_parts(folder->st_ctim.tv_sec, folder->st_ctim.tv_nsec);
}

/* Two changes within one step of the file system's clock get the same time. That is the kernel's tick, or up to two
 * seconds where times have no fraction. */
static bool has_settled(const struct stat *folder)
{
    const lum_time step = folder->st_ctim.tv_nsec ? LUM_MILLISECONDS(20) : LUM_SECONDS(2);
    const lum_time now = lum_clock_read(CLOCK_REALTIME);
    return changed_at(folder) < now - step || changed_at(folder) > now + step;
}

static bool is_current(const listing *list, const struct stat *folder)
{
    return list->is_settled && list->folder.st_dev == folder->st_dev && list->folder.st_ino == folder->st_ino &&
           changed_at(&list->folder) == changed_at(folder);
}

static bool read_names(listing *list, const char *path)
{
    DIR *folder = opendir(path);
    bool is_whole = folder;
    list->names.length = list->offsets.length = 0;
    for (const struct dirent *file; is_whole && (file = readdir(folder));)
        is_whole = lum_vector_append(&list->offsets, &list->names.length, sizeof(size_t), "a folder's names") &&
                   lum_vector_append(&list->names, file->d_name, strlen(file->d_name) + 1, "a folder's names");
    if (folder)
        closedir(folder);
    if (is_whole && list->offsets.length)
        qsort_r(list->offsets.bytes, LUM_ITEM_COUNT(&list->offsets, size_t), sizeof(size_t), compare_names,
                list->names.bytes);
    return is_whole;
}

static listing *add(lum_listings *listings, uint64_t id)
{
    if (listings->size > MAX_SIZE)
        lum_listings_free(listings);
    listing *list = lum_allocate(1, sizeof *list, "a folder's names");
    if (!list || !lum_id_map_add(&listings->folders, id, list, "a folder's names")) {
        free(list);
        return NULL;
    }
    listings->size += sizeof *list;
    return list;
}

/* Two paths with one hash only take turns, since a listing knows its inode. Returns NULL if it cannot be read. */
static const listing *listing_of(lum_listings *listings, const char *path, const struct stat *folder)
{
    const uint64_t id = lum_hash_string(path);
    listing *list = lum_id_map_find(&listings->folders, id);
    if (!list && !(list = add(listings, id)))
        return NULL;
    if (is_current(list, folder))
        return list;
    const size_t former_size = list->names.capacity + list->offsets.capacity;
    const bool is_settled = has_settled(folder), is_whole = read_names(list, path);
    list->folder = *folder;
    list->is_settled = is_settled && is_whole;
    listings->size += list->names.capacity + list->offsets.capacity - former_size;
    listings->reads++;
    return is_whole ? list : NULL;
}

static const char *find(const listing *list, const char *name)
{
    const size_t *offsets = LUM_ITEMS(&list->offsets, size_t), count = LUM_ITEM_COUNT(&list->offsets, size_t);
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (compare_folded(list->names.bytes + offsets[middle], name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const char *least = low < count ? list->names.bytes + offsets[low] : NULL;
    return least && compare_folded(least, name) == 0 ? least : NULL;
}

bool lum_listings_correct(lum_listings *listings, const char *folder, char *name)
{
    struct stat info;
    if (stat(folder, &info) != 0 || !S_ISDIR(info.st_mode))
        return false;
    pthread_mutex_lock(&listings->lock);
    const listing *list = listing_of(listings, folder, &info);
    const char *found = list ? find(list, name) : NULL;
    if (found)
        memcpy(name, found, strlen(name));
    pthread_mutex_unlock(&listings->lock);
    return found;
}
