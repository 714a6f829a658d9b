/* Finds the folder, and lists, reads and writes its slots. A slot is the file SLOT.sav. */
#include "save/slots.h"

#include "base/clock.h"
#include "base/paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".sav"

void lum_save_slots_init(lum_save_slots *slots, const char *game, const char *folder)
{
    char whole[PATH_MAX];
    lum_text text = LUM_TEXT_IN(slots->folder);
    if (folder) {
        lum_text_add_string(&text, realpath(folder, whole) ? whole : folder);
        slots->folder[text.cut ? 0 : text.length] = '\0';
        return;
    }
    const bool has_home = lum_folder_add_user(&text, "XDG_DATA_HOME", ".local/share");
    lum_text_add_string(&text, "/lumina/saves/");
    lum_path_add_name(&text, game);
    slots->folder[has_home && !text.cut ? text.length : 0] = '\0';
}

lum_status lum_save_slot_check(const char *slot)
{
    const size_t most = LUM_SLOT_SIZE - 1;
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

static lum_status require_folder(const lum_save_slots *slots)
{
    if (*slots->folder)
        return LUM_OK;
    return lum_fail(LUM_ERROR_DENIED, "there is no folder for saves: neither XDG_DATA_HOME nor HOME gives one");
}

lum_status lum_save_slots_prepare(const lum_save_slots *slots)
{
    if (require_folder(slots) != LUM_OK)
        return lum_error_status();
    const int error = lum_folder_make(slots->folder, LUM_FOLDER_PRIVATE);
    return error ? lum_fail_errno(error, "cannot save to \"%s\"", slots->folder) : LUM_OK;
}

lum_status lum_save_slots_path(const lum_save_slots *slots, const char *slot, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%.63s" SUFFIX, slots->folder, slot);
    return require_folder(slots);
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

lum_status lum_save_slots_list(const lum_save_slots *slots, lum_vector *saves)
{
    DIR *folder = opendir(slots->folder);
    if (!folder)
        return errno == ENOENT ? LUM_OK : lum_fail_errno(errno, "cannot list the saves in \"%s\"", slots->folder);
    bool listed = true;
    lum_save_info info;
    for (const struct dirent *entry; listed && (entry = readdir(folder));)
        listed = !describe(folder, entry->d_name, &info) || lum_vector_append(saves, &info, sizeof info, "saves");
    closedir(folder);
    return listed ? LUM_OK : lum_error_status();
}

lum_status lum_save_slots_write(const lum_save_slots *slots, lum_scheduler *scheduler, const char *slot,
                                const lum_snapshot *snapshot)
{
    char path[PATH_MAX];
    if (lum_save_slots_path(slots, slot, path) != LUM_OK || lum_save_slots_prepare(slots) != LUM_OK)
        return lum_error_status();
    return lum_snapshot_save(snapshot, scheduler, path);
}

lum_status lum_save_slots_delete(const lum_save_slots *slots, const char *slot)
{
    char path[PATH_MAX];
    if (lum_save_slots_path(slots, slot, path) != LUM_OK)
        return lum_error_status();
    return unlink(path) == 0 ? LUM_OK : lum_fail_errno(errno, "cannot delete \"%s\"", path);
}

lum_snapshot *lum_save_slots_read(const lum_save_slots *slots, lum_scheduler *scheduler, const char *slot)
{
    char path[PATH_MAX];
    return lum_save_slots_path(slots, slot, path) == LUM_OK ? lum_snapshot_load(scheduler, path) : NULL;
}
