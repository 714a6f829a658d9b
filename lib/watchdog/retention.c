/* Prunes the directory of reports, before each new one.
 *
 * Reports take at most a quarter of the room that would be free without them. A replay is about as large as a save, so
 * the room for two of those is set aside first, and the share shrinks as the world grows.
 *
 * Failures that follow each other closely are a series, such as a crash loop. The later ones may only be consequences,
 * so the first is never pruned. A symbolic link marks it, since pruning leaves gaps that would hide where it began. */
#include "watchdog/retention.h"

#include "base/compiler.h"
#include "base/directory_listing.h"
#include "base/disk_space.h"
#include "base/temp_file.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define FIRST_LINK ".first"
#define MAX_BYTES (UINT64_C(3) << 30) /* enough for two of the largest replays */

enum {
    SHARE_OF_ROOM = 4,
    SAVES_SET_ASIDE = 2,
    TRACE_SHARE = 16, /* of the budget is cleared for a new trace, whose size is not known beforehand */
    TEXT_SIZE = 64 << 10,
    SERIES_GAP_SECONDS = 3600
};

typedef struct inventory {
    int folder;
    char first[LUM_REPORT_NAME_SIZE]; /* or "" */
    size_t count;
    char others[LUM_REPORTS_KEPT][LUM_REPORT_NAME_SIZE]; /* the oldest first */
} inventory;

static const char *const companions[] = { LUM_TRACE_SUFFIX, LUM_REPLAY_SUFFIX };

void lum_report_name_companion(char *path, size_t size, const char *report, const char *suffix)
{
    snprintf(path, size, "%.*s%s", (int)(strlen(report) - strlen(LUM_REPORT_SUFFIX)), report, suffix);
}

static bool is_report(const char *name)
{
    int length = 0;
    return strlen(name) < LUM_REPORT_NAME_SIZE &&
           sscanf(name, "lumina-%*8[0-9]-%*6[0-9].%*3[0-9]-%*[0-9]-%*[a-z]" LUM_REPORT_SUFFIX "%n", &length) == 0 &&
           length > 0 && name[length] == '\0';
}

static uint64_t size_of(int folder, const char *report)
{
    char name[2 * LUM_REPORT_NAME_SIZE];
    uint64_t size = lum_disk_file_size(folder, report);
    for (size_t i = 0; i < LUM_COUNT_OF(companions); i++) {
        lum_report_name_companion(name, sizeof name, report, companions[i]);
        size += lum_disk_file_size(folder, name);
    }
    return size;
}

static void remove_companions(int folder, const char *report)
{
    char name[2 * LUM_REPORT_NAME_SIZE];
    for (size_t i = 0; i < LUM_COUNT_OF(companions); i++) {
        lum_report_name_companion(name, sizeof name, report, companions[i]);
        unlinkat(folder, name, 0);
    }
}

/* The text goes last, so that a kill in between leaves no file that belongs to no report. */
static void remove_oldest(inventory *found)
{
    remove_companions(found->folder, found->others[0]);
    unlinkat(found->folder, found->others[0], 0);
    memmove(found->others[0], found->others[1], --found->count * sizeof *found->others);
}

static void add_report(inventory *found, const char *name)
{
    size_t place = found->count++;
    for (; place > 0 && strcmp(name, found->others[place - 1]) < 0; place--)
        memcpy(found->others[place], found->others[place - 1], sizeof *found->others);
    memcpy(found->others[place], name, strlen(name) + 1);
}

static bool has_recent_failure(int folder)
{
    struct stat status;
    lum_listing listing = lum_listing_start(folder);
    for (const char *name; (name = lum_listing_next(&listing));)
        if (is_report(name) && !strstr(name, LUM_REQUESTED_KIND) && fstatat(folder, name, &status, 0) == 0 &&
            time(NULL) - status.st_mtime < SERIES_GAP_SECONDS)
            return true;
    return false;
}

/* Once a series is over, its first report is pruned like any other. */
static void find_first(inventory *found)
{
    if (readlinkat(found->folder, FIRST_LINK, found->first, sizeof found->first - 1) < 0)
        return;
    if (is_report(found->first) && faccessat(found->folder, found->first, F_OK, 0) == 0 &&
        has_recent_failure(found->folder))
        return;
    unlinkat(found->folder, FIRST_LINK, 0);
    found->first[0] = '\0';
}

/* Keeps one report fewer than the limit, for the new one. */
static void find_others(inventory *found)
{
    lum_listing listing = lum_listing_start(found->folder);
    for (const char *name; (name = lum_listing_next(&listing));) {
        if (is_report(name) && strcmp(name, found->first) != 0)
            add_report(found, name);
        if (found->count + (found->first[0] != '\0') == LUM_REPORTS_KEPT)
            remove_oldest(found);
    }
}

static uint64_t less(uint64_t amount, uint64_t taken)
{
    return amount - LUM_MIN(amount, taken);
}

static uint64_t size_of_others(const inventory *found)
{
    uint64_t size = 0;
    for (size_t i = 0; i < found->count; i++)
        size += size_of(found->folder, found->others[i]);
    return size;
}

/* Texts are small and tell the most, so they go only after all the traces and replays. */
static void shrink_others(inventory *found, uint64_t limit)
{
    for (size_t i = 0; i < found->count && size_of_others(found) > limit; i++)
        remove_companions(found->folder, found->others[i]);
    while (size_of_others(found) > limit)
        remove_oldest(found);
}

static lum_allowance share_out(inventory *found, uint64_t replay_size)
{
    const uint64_t first_size = found->first[0] ? size_of(found->folder, found->first) : 0;
    const uint64_t room = lum_disk_room(found->folder) + first_size + size_of_others(found);
    const uint64_t budget = LUM_MIN(less(room, SAVES_SET_ASIDE * replay_size) / SHARE_OF_ROOM, MAX_BYTES);
    uint64_t left = less(budget, first_size + TEXT_SIZE);
    const bool has_replay = replay_size <= left;
    left -= has_replay ? replay_size : 0;
    shrink_others(found, less(left, budget / TRACE_SHARE));
    return (lum_allowance){ .replay = has_replay, .trace_size = less(left, size_of_others(found)) };
}

lum_allowance lum_retention_make_room(const char *directory, uint64_t replay_size)
{
    inventory found = { .folder = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC) };
    if (found.folder < 0)
        return (lum_allowance){ 0 };
    lum_temp_files_remove_abandoned(found.folder);
    find_first(&found);
    find_others(&found);
    lum_allowance allowance = share_out(&found, replay_size);
    allowance.begins_series = !found.first[0];
    close(found.folder);
    return allowance;
}

bool lum_retention_mark_first(const char *directory, const char *name)
{
    char link[PATH_MAX];
    snprintf(link, sizeof link, "%s/" FIRST_LINK, directory);
    return symlink(name, link) == 0;
}
