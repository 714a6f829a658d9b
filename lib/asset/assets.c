/* Making and destroying the registry. */
#include "asset/registry.h"

#include "asset/watch.h"
#include "base/memory.h"
#include "world/builtin.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

static lum_status add_root(lum_assets *assets, const char *folder)
{
    char real[LUM_NAME_SIZE];
    struct stat info;
    if (!realpath(folder, real) || stat(real, &info) != 0)
        return lum_fail_errno(errno, "cannot use \"%s\" as an asset root", folder);
    if (!S_ISDIR(info.st_mode))
        return lum_fail_errno(ENOTDIR, "cannot use \"%s\" as an asset root", folder);
    for (size_t i = 0; i < LUM_ITEM_COUNT(&assets->roots, char *); i++)
        if (strcmp(LUM_ITEMS(&assets->roots, char *)[i], real) == 0)
            return LUM_OK;
    char **root = LUM_PUSH(&assets->roots, char *, "an asset root");
    return root && (*root = lum_copy_string(real, "an asset root")) ? LUM_OK : lum_error_status();
}

static lum_status set_up(lum_assets *assets, const lum_assets_desc *desc)
{
    for (size_t i = 0; i < desc->root_count; i++)
        if (add_root(assets, desc->roots[i]) != LUM_OK)
            return lum_error_status();
    if (desc->watch && lum_watch_start(assets) != LUM_OK)
        return lum_error_status();
    return lum_world_declare_builtin(
        assets->world, LUM_ASSET_CHANGED,
        LUM_BUILTIN(lum_asset_changed, LUM_KIND_EVENT, NULL, LUM_FIELD(lum_asset_changed, asset),
                    LUM_FIELD_AS(lum_asset_changed, state, LUM_TYPE_UINT32), LUM_FIELD(lum_asset_changed, reserved)),
        NULL);
}

lum_assets *lum_assets_create(const lum_assets_desc *desc)
{
    lum_assets *assets = lum_allocate(1, sizeof *assets, "the registry of assets");
    if (!assets)
        return NULL;
    assets->appendix = lum_assets_appendix;
    assets->world = desc->world;
    assets->input = desc->input;
    assets->scheduler = desc->world->scheduler;
    assets->watcher = -1;
    pthread_mutex_init(&assets->lock, NULL);
    if (set_up(assets, desc) != LUM_OK) {
        lum_assets_destroy(assets);
        return NULL;
    }
    desc->world->appendix = &assets->appendix;
    return assets;
}

void lum_assets_begin_frame(lum_assets *assets)
{
    lum_assets_sweep(assets);
    lum_watch_poll(assets);
}

void lum_assets_destroy(lum_assets *assets)
{
    if (!assets)
        return;
    assets->world->appendix = NULL;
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
    for (size_t i = 0; i < LUM_ITEM_COUNT(&assets->roots, char *); i++)
        free(LUM_ITEMS(&assets->roots, char *)[i]);
    lum_vector_free(&assets->roots);
    free(assets);
}

lum_world *lum_assets_world(const lum_assets *assets)
{
    return assets->world;
}
