/* Searches the roots, forgives the case of letters, and keeps paths from outside the game within the roots. */
#include "asset/locate.h"

#include "asset/watch.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static size_t root_count(const lum_assets *assets)
{
    return LUM_ITEM_COUNT(&assets->roots, char *);
}

static const char *root_at(const lum_assets *assets, size_t index)
{
    return LUM_ITEMS(&assets->roots, char *)[index];
}

/* A path that exists is judged by where its links lead, and any other by its spelling. */
static bool is_allowed(const lum_assets *assets, const char *path, lum_rights rights)
{
    char real[LUM_NAME_SIZE], real_home[LUM_NAME_SIZE];
    if (rights.anywhere)
        return true;
    const bool exists = realpath(path, real);
    for (size_t i = 0; i < root_count(assets); i++)
        if (lum_name_is_within(exists ? real : path, root_at(assets, i)))
            return true;
    if (!rights.home)
        return false;
    return exists ? realpath(rights.home, real_home) && lum_name_is_within(real, real_home)
                  : lum_name_is_within(path, rights.home);
}

/* Gives `part`, the last of `path`, the case of a file in its folder. Of several, the order of the folder must not
 * decide, so it takes the least. */
static bool correct_part(char *path, char *part)
{
    part[-1] = '\0';
    DIR *folder = opendir(part == path + 1 ? "/" : path);
    part[-1] = '/';
    if (!folder)
        return false;
    bool found = false;
    for (const struct dirent *file; (file = readdir(folder));) {
        if (lum_name_same_but_for_case(file->d_name, part) && (!found || strcmp(file->d_name, part) < 0)) {
            memcpy(part, file->d_name, strlen(part));
            found = true;
        }
    }
    closedir(folder);
    return found;
}

/* Returns whether the whole path then exists. io_uring cannot list a folder, so this blocks. */
static bool correct_case(char *path)
{
    for (char *part = path + 1, *end;; part = end + 1) {
        end = strchrnul(part, '/');
        const char after = *end;
        *end = '\0';
        const bool exists = access(path, F_OK) == 0 || correct_part(path, part);
        *end = after;
        if (!exists || !after)
            return exists;
    }
}

static lum_status examine(lum_assets *assets, lum_location *found)
{
    lum_file_info info = { .size = sizeof info };
    const lum_status status = lum_file_stat(assets->scheduler, found->path, &info);
    if (status != LUM_OK)
        return status;
    if (info.kind == LUM_FILE_KIND_FOLDER)
        return lum_fail(LUM_ERROR_INVALID, "it is a folder");
    if (info.kind != LUM_FILE_KIND_REGULAR)
        return lum_fail(LUM_ERROR_INVALID, "it is a pipe, a socket or a device, not a file");
    found->length = info.length;
    return LUM_OK;
}

lum_status lum_locate(lum_assets *assets, const char *name, lum_rights rights, lum_asset_entry *watcher,
                      lum_location *found)
{
    char buffer[LUM_MESSAGE_SIZE];
    lum_text tried = LUM_TEXT_IN(buffer);
    bool refused = false;
    const size_t places = *name == '/' ? 1 : root_count(assets);
    for (size_t attempt = 0; attempt < 2 * places; attempt++) {
        const bool exact = attempt < places;
        const char *root = *name == '/' ? "/" : root_at(assets, exact ? attempt : attempt - places);
        if (lum_name_join(found->path, root, name) != LUM_OK)
            return lum_error_status();
        const bool exists = exact || correct_case(found->path);
        if (!is_allowed(assets, found->path, rights)) {
            refused |= exists;
            continue;
        }
        lum_watch_add(assets, watcher, found->path);
        const lum_status status = exists ? examine(assets, found) : LUM_ERROR_NOT_FOUND;
        if (status != LUM_ERROR_NOT_FOUND)
            return status;
        if (exact) {
            lum_text_add_string(&tried, tried.length ? ", \"" : "\"");
            lum_text_add_string(&tried, found->path);
            lum_text_add_string(&tried, "\"");
        }
    }
    if (refused)
        return lum_fail(LUM_ERROR_DENIED, "it is outside the asset roots; allow its folder with --assets");
    return lum_fail(LUM_ERROR_NOT_FOUND, "there is no such file; tried %s", lum_text_string(&tried));
}

lum_status lum_locate_reference(lum_assets *assets, const char *referrer, const char *reference, lum_rights rights,
                                lum_asset_entry *watcher, char name[LUM_NAME_SIZE], lum_location *found)
{
    lum_error first = { 0 };
    for (int spelling = 0; spelling < LUM_SPELLINGS; spelling++) {
        char spelt[LUM_NAME_SIZE];
        if (!lum_name_spell(spelt, referrer, reference, spelling))
            continue;
        const lum_status status = lum_locate(assets, spelt, rights, watcher, found);
        if (status == LUM_OK || first.status == LUM_OK)
            memcpy(name, spelt, LUM_NAME_SIZE);
        if (status == LUM_OK)
            return LUM_OK;
        if (first.status == LUM_OK)
            lum_error_keep(&first, status);
    }
    if (first.status != LUM_OK)
        return lum_error_raise(&first);
    *name = '\0';
    return lum_fail(LUM_ERROR_INVALID, "it is no path: it is empty, or past the limit of %d bytes", LUM_NAME_SIZE - 1);
}
