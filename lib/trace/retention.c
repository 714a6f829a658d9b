/* Prunes the traces of slow frames. They take a small share of the room that would be free without them, since saves
 * may need the same disk. */
#include "trace/retention.h"

#include "base/clock.h"
#include "base/directory_listing.h"
#include "base/disk_space.h"
#include "base/temp_file.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MAX_BYTES (UINT64_C(1) << 30)

enum {
    MAX_FILES = 64,
    SHARE_OF_ROOM = 16,
    NEW_FILE_SHARE = 4, /* of the budget is cleared for the new file */
    NAME_SIZE = 48
};

typedef struct trace_file {
    lum_time written_at;
    uint64_t size;
    char name[NAME_SIZE];
} trace_file;

typedef struct inventory {
    int folder;
    uint64_t size;
    size_t count;
    trace_file files[MAX_FILES]; /* the oldest first */
} inventory;

static bool is_slow_frame(const char *name)
{
    int length = 0;
    return strlen(name) < NAME_SIZE && sscanf(name, LUM_SLOW_FRAME_PREFIX "%*[0-9]-%*[0-9].json%n", &length) == 0 &&
           length > 0 && name[length] == '\0';
}

static void remove_oldest(inventory *found)
{
    unlinkat(found->folder, found->files[0].name, 0);
    found->size -= found->files[0].size;
    memmove(found->files, found->files + 1, --found->count * sizeof *found->files);
}

/* Keeps one file fewer than the limit, for the new one. */
static void add_file(inventory *found, const char *name)
{
    struct stat status;
    if (fstatat(found->folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    trace_file added = { .written_at = lum_time_from_parts(status.st_mtim.tv_sec, status.st_mtim.tv_nsec),
                         .size = (uint64_t)status.st_size };
    memcpy(added.name, name, strlen(name) + 1);
    size_t place = found->count++;
    for (; place > 0 && added.written_at < found->files[place - 1].written_at; place--)
        found->files[place] = found->files[place - 1];
    found->files[place] = added;
    found->size += added.size;
    if (found->count == MAX_FILES)
        remove_oldest(found);
}

uint64_t lum_slow_frames_make_room(const char *directory)
{
    inventory found = { .folder = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC) };
    if (found.folder < 0)
        return MAX_BYTES / NEW_FILE_SHARE;
    lum_temp_files_remove_abandoned(found.folder);
    lum_listing listing = lum_listing_start(found.folder);
    for (const char *name; (name = lum_listing_next(&listing));)
        if (is_slow_frame(name))
            add_file(&found, name);
    const uint64_t budget = LUM_MIN((lum_disk_room(found.folder) + found.size) / SHARE_OF_ROOM, MAX_BYTES);
    while (found.size > budget - budget / NEW_FILE_SHARE)
        remove_oldest(&found);
    close(found.folder);
    return budget - found.size;
}
