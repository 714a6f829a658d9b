/* Sets up the registry with its roots, and frees it. */
#include "asset/registry.h"

#include "asset/watch.h"
#include "base/memory.h"
#include "world/builtin.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* It is not tidied, since a ".." after a link has to stay as it is. */
static bool make_full(char full[LUM_NAME_SIZE], const char *path)
{
    char current[LUM_NAME_SIZE] = "";
    return (*path == '/' || getcwd(current, sizeof current)) &&
           snprintf(full, LUM_NAME_SIZE, "%s/%s", current, path) < LUM_NAME_SIZE;
}

static lum_status add_root(lum_assets *assets, const char *folder)
{
    char real[LUM_NAME_SIZE], given[LUM_NAME_SIZE];
    struct stat info;
    if (!realpath(folder, real) || stat(real, &info) != 0)
        return lum_fail_errno(errno, "cannot use \"%s\" as an asset root", folder);
    if (!S_ISDIR(info.st_mode))
        return lum_fail_errno(ENOTDIR, "cannot use \"%s\" as an asset root", folder);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&assets->roots, lum_root); i++)
        if (strcmp(LUM_ITEMS(&assets->roots, lum_root)[i].real, real) == 0)
            return LUM_OK;
    lum_root *root = LUM_PUSH(&assets->roots, lum_root, "an asset root");
    if (!root)
        return lum_error_status();
    root->given = lum_copy_string(make_full(given, folder) ? given : real, "an asset root");
    root->real = lum_copy_string(real, "an asset root");
    return root->given && root->real ? LUM_OK : lum_error_status();
}

static lum_status set_up(lum_assets *assets, const lum_list_option *roots, bool watch)
{
    for (size_t i = 0; i < roots->count; i++)
        if (add_root(assets, roots->values[i]) != LUM_OK)
            return lum_error_status();
    if (watch && lum_watch_start(assets) != LUM_OK)
        return lum_error_status();
    return lum_world_declare_builtin(
        assets->world, LUM_ASSET_CHANGED,
        LUM_BUILTIN(lum_asset_changed, LUM_KIND_EVENT, NULL, LUM_FIELD(lum_asset_changed, asset),
                    LUM_FIELD_AS(lum_asset_changed, state, LUM_TYPE_UINT32), LUM_FIELD(lum_asset_changed, reserved)),
        NULL);
}

lum_status lum_assets_init(lum_assets *assets, lum_engine *engine, const lum_list_option *roots)
{
    assets->save_extension = lum_assets_save_extension;
    assets->world = engine->world;
    assets->input = engine->input;
    assets->scheduler = engine->scheduler;
    assets->watcher = -1;
    pthread_mutex_init(&assets->lock, NULL);
    lum_listings_init(&assets->listings);
    if (set_up(assets, roots, engine->options.watch) != LUM_OK) {
        lum_assets_free(assets);
        return lum_error_status();
    }
    engine->world->save_extension = &assets->save_extension;
    return LUM_OK;
}

void lum_assets_free(lum_assets *assets)
{
    assets->world->save_extension = NULL;
    lum_watch_stop(assets);
    for (lum_asset_version *version; (version = assets->retired);) {
        assets->retired = version->next;
        lum_version_destroy(version);
    }
    lum_entries_destroy(assets);
    for (size_t i = 0; i < LUM_MAX_ASSET_TYPES; i++) {
        for (lum_own_type *type = assets->types[i], *replaced; type; type = replaced) {
            replaced = type->replaced;
            free(type);
        }
    }
    for (size_t i = 0; i < LUM_ITEM_COUNT(&assets->roots, lum_root); i++) {
        free(LUM_ITEMS(&assets->roots, lum_root)[i].given);
        free(LUM_ITEMS(&assets->roots, lum_root)[i].real);
    }
    lum_listings_free(&assets->listings);
    lum_vector_free(&assets->roots);
}

lum_world *lum_assets_world(const lum_assets *assets)
{
    return assets->world;
}
