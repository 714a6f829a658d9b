/* A slot is the file SLOT.sav. Autosaves are numbered, since the date may be set back, and an old one goes only once a
 * new one is on the disk. */
#include "engine/shelf.h"

#include "base/clock.h"
#include "base/folder.h"
#include "base/word.h"

#include <lumina/log.h>

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".sav"

void lum_shelf_init(lum_shelf *shelf, const char *game, const char *folder)
{
    char whole[PATH_MAX];
    lum_text text = LUM_TEXT_IN(shelf->folder);
    if (folder) {
        lum_text_add_string(&text, realpath(folder, whole) ? whole : folder);
        shelf->folder[text.cut ? 0 : text.length] = '\0';
        return;
    }
    const bool has_home = lum_folder_add_user(&text, "XDG_DATA_HOME", ".local/share");
    lum_text_add_string(&text, "/lumina/saves/");
    for (const char *next = game; *next; next++)
        lum_text_add(&text, *next == '/' || (*next == '.' && next == game) ? "_" : next, 1);
    shelf->folder[has_home && !text.cut ? text.length : 0] = '\0';
}

lum_status lum_shelf_check_slot(const char *slot)
{
    const size_t most = sizeof(lum_save_info){ 0 }.slot - 1;
    bool is_plain = *slot && *slot != '.' && strlen(slot) <= most;
    for (const char *next = slot; is_plain && *next; next++)
        is_plain = *next != '/' && (unsigned char)*next >= ' ';
    if (is_plain)
        return LUM_OK;
    return lum_fail(LUM_ERROR_INVALID,
                    "\"%.100s\" is no name for a slot: one has 1 to %zu bytes, with no slash, no control character, "
                    "and no dot in front",
                    slot, most);
}

static lum_status require_folder(const lum_shelf *shelf)
{
    if (*shelf->folder)
        return LUM_OK;
    return lum_fail(LUM_ERROR_DENIED, "there is no folder for saves: neither XDG_DATA_HOME nor HOME gives one");
}

lum_status lum_shelf_prepare(const lum_shelf *shelf)
{
    if (require_folder(shelf) != LUM_OK)
        return lum_error_status();
    const int error = lum_folder_make(shelf->folder, LUM_FOLDER_PRIVATE);
    return error ? lum_fail_errno(error, "cannot save to \"%s\"", shelf->folder) : LUM_OK;
}

static const char *path_of(const lum_shelf *shelf, const char *slot, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%.63s" SUFFIX, shelf->folder, slot);
    return path;
}

static bool describe(DIR *folder, const char *name, lum_save_info *info)
{
    struct stat file;
    const size_t length = strlen(name) - strlen(SUFFIX);
    if (length >= sizeof info->slot || *name == '.' || strcmp(name + length, SUFFIX) != 0 ||
        fstatat(dirfd(folder), name, &file, 0) != 0 || !S_ISREG(file.st_mode))
        return false;
    *info = (lum_save_info){ .modified = lum_time_from_parts(file.st_mtim.tv_sec, file.st_mtim.tv_nsec),
                             .length = (uint64_t)file.st_size };
    memcpy(info->slot, name, length);
    return true;
}

lum_status lum_shelf_list(const lum_shelf *shelf, lum_vector *saves)
{
    DIR *folder = opendir(shelf->folder);
    if (!folder)
        return errno == ENOENT ? LUM_OK : lum_fail_errno(errno, "cannot list the saves in \"%s\"", shelf->folder);
    bool listed = true;
    lum_save_info info;
    for (const struct dirent *entry; listed && (entry = readdir(folder));)
        listed = !describe(folder, entry->d_name, &info) || lum_vector_append(saves, &info, sizeof info, "saves");
    closedir(folder);
    return listed ? LUM_OK : lum_error_status();
}

/* 0 unless it is an autosave. */
static uint64_t number_of(const lum_save_info *info)
{
    static const char prefix[] = LUM_AUTOSAVE "-";
    const char *digits = info->slot + strlen(prefix);
    const bool is_numbered =
        strncmp(info->slot, prefix, strlen(prefix)) == 0 && strlen(digits) < 19 && lum_word_is_digits(digits);
    return is_numbered ? strtoull(digits, NULL, 10) : 0;
}

static int by_falling_number(const void *a, const void *b)
{
    return (number_of(a) < number_of(b)) - (number_of(a) > number_of(b));
}

/* The newest first. */
static lum_status list_autosaves(const lum_shelf *shelf, lum_vector *saves)
{
    const lum_status status = lum_shelf_list(shelf, saves);
    size_t count = LUM_ITEM_COUNT(saves, lum_save_info);
    if (count)
        qsort(saves->bytes, count, sizeof(lum_save_info), by_falling_number);
    while (count && !number_of(&LUM_ITEMS(saves, lum_save_info)[count - 1]))
        count--;
    saves->length = count * sizeof(lum_save_info);
    return status;
}

static lum_status write_autosave(const lum_shelf *shelf, lum_scheduler *scheduler, const lum_snapshot *snapshot)
{
    char slot[64], path[PATH_MAX];
    lum_vector list = { 0 };
    lum_status status = list_autosaves(shelf, &list);
    const lum_save_info *older = LUM_ITEMS(&list, lum_save_info);
    snprintf(slot, sizeof slot, LUM_AUTOSAVE "-%" PRIu64, list.length ? number_of(older) + 1 : 1);
    if (status == LUM_OK)
        status = lum_snapshot_save(snapshot, scheduler, path_of(shelf, slot, path));
    for (size_t i = LUM_AUTOSAVES_KEPT - 1; status == LUM_OK && i < LUM_ITEM_COUNT(&list, lum_save_info); i++)
        unlink(path_of(shelf, older[i].slot, path));
    lum_vector_free(&list);
    return status;
}

lum_status lum_shelf_write(const lum_shelf *shelf, lum_scheduler *scheduler, const char *slot,
                           const lum_snapshot *snapshot)
{
    char path[PATH_MAX];
    if (lum_shelf_prepare(shelf) != LUM_OK)
        return lum_error_status();
    if (strcmp(slot, LUM_AUTOSAVE) == 0)
        return write_autosave(shelf, scheduler, snapshot);
    return lum_snapshot_save(snapshot, scheduler, path_of(shelf, slot, path));
}

lum_status lum_shelf_delete(const lum_shelf *shelf, const char *slot)
{
    char path[PATH_MAX];
    if (require_folder(shelf) != LUM_OK)
        return lum_error_status();
    return unlink(path_of(shelf, slot, path)) == 0 ? LUM_OK : lum_fail_errno(errno, "cannot delete \"%s\"", path);
}

/* Only damage is passed over. One that cannot be read for another cause may be whole, and would soon be pruned. */
static lum_snapshot *read_autosave(const lum_shelf *shelf, lum_scheduler *scheduler, char path[PATH_MAX])
{
    lum_vector list = { 0 };
    lum_snapshot *snapshot = NULL;
    bool goes_on = list_autosaves(shelf, &list) == LUM_OK;
    for (size_t i = 0; goes_on && i < LUM_ITEM_COUNT(&list, lum_save_info); i++) {
        snapshot = lum_snapshot_load(scheduler, path_of(shelf, LUM_ITEMS(&list, lum_save_info)[i].slot, path));
        if ((goes_on = !snapshot && lum_error_status() == LUM_ERROR_INVALID))
            LUM_LOG_WARNING("save", "%s", lum_error_message());
    }
    if (goes_on)
        lum_fail(list.length ? LUM_ERROR_INVALID : LUM_ERROR_NOT_FOUND, "there is no whole autosave in \"%s\"",
                 shelf->folder);
    lum_vector_free(&list);
    return snapshot;
}

lum_snapshot *lum_shelf_read(const lum_shelf *shelf, lum_scheduler *scheduler, const char *slot, char path[PATH_MAX])
{
    if (require_folder(shelf) != LUM_OK)
        return NULL;
    if (strcmp(slot, LUM_AUTOSAVE) == 0)
        return read_autosave(shelf, scheduler, path);
    return lum_snapshot_load(scheduler, path_of(shelf, slot, path));
}
