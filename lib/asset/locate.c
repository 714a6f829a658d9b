/* Searches the roots, forgives the case of letters, and keeps paths from outside the game within the roots. */
#include "asset/locate.h"

#include "asset/watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static size_t root_count(const lum_assets *assets)
{
    return LUM_ITEM_COUNT(&assets->roots, lum_root);
}

/* Its real path, which may be in `room`. Under --watch a root follows its links as they are now. */
static const char *root_at(const lum_assets *assets, size_t index, char room[LUM_NAME_SIZE])
{
    const lum_root *root = &LUM_ITEMS(&assets->roots, lum_root)[index];
    return assets->watcher >= 0 && realpath(root->given, room) ? room : root->real;
}

/* The way to the root is watched with a last slash, which says that no file is written there. */
static lum_status join_to_root(lum_assets *assets, size_t index, const char *name, lum_asset_entry *watcher,
                               char path[LUM_NAME_SIZE])
{
    char room[LUM_NAME_SIZE];
    if (*name == '/')
        return lum_name_join(path, "/", name);
    if (snprintf(room, sizeof room, "%s/", LUM_ITEMS(&assets->roots, lum_root)[index].given) < LUM_NAME_SIZE)
        lum_watch_add(assets, watcher, room);
    return lum_name_join(path, root_at(assets, index, room), name);
}

/* A path that exists is judged by where its links lead, and any other by its spelling. */
static bool is_allowed(const lum_assets *assets, const char *path, lum_rights rights)
{
    char real[LUM_NAME_SIZE], room[LUM_NAME_SIZE];
    if (rights.anywhere)
        return true;
    const bool exists = realpath(path, real);
    for (size_t i = 0; i < root_count(assets); i++)
        if (lum_name_is_within(exists ? real : path, root_at(assets, i, room)))
            return true;
    if (!rights.home)
        return false;
    return exists ? realpath(rights.home, room) && lum_name_is_within(real, room)
                  : lum_name_is_within(path, rights.home);
}

/* Gives `part`, the last of `path`, the case of a file in its folder. */
static bool correct_part(lum_assets *assets, char *path, char *part)
{
    part[-1] = '\0';
    const bool found = lum_listings_correct(&assets->listings, part == path + 1 ? "/" : path, part);
    part[-1] = '/';
    return found;
}

/* Returns whether the whole path then exists. Each folder is watched before it is searched. */
static bool correct_case(lum_assets *assets, lum_asset_entry *watcher, char *path)
{
    for (char *part = path + 1, *end;; part = end + 1) {
        end = strchrnul(part, '/');
        const char after = *end;
        *end = '\0';
        const bool is_exact = access(path, F_OK) == 0, exists = is_exact || correct_part(assets, path, part);
        *end = after;
        if (!exists || !after)
            return exists;
        if (!is_exact)
            lum_watch_add(assets, watcher, path);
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
        if (join_to_root(assets, attempt % places, name, exact ? watcher : NULL, found->path) != LUM_OK)
            return lum_error_status();
        const bool exists = exact || correct_case(assets, watcher, found->path);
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
