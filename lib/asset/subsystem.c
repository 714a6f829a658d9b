/* The assets as a subsystem, with the roots that the command line implies. */
#include "asset/checkpoint.h"
#include "asset/reload.h"
#include "asset/watch.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* That of the program, for a module that is part of it. Links to folders stay in it, for --watch to follow. */
static bool find_module_folder(const lum_engine *engine, char folder[LUM_NAME_SIZE])
{
    const char *path = engine->module_path;
    Dl_info symbol;
    struct link_map *object = NULL;
    struct stat file;
    if (!*path && dladdr1(engine->module_code, &symbol, (void **)&object, RTLD_DL_LINKMAP))
        path = *object->l_name ? object->l_name : "/proc/self/exe";
    if (*path == '/' && lstat(path, &file) == 0 && !S_ISLNK(file.st_mode))
        snprintf(folder, LUM_NAME_SIZE, "%s", path);
    else if (!realpath(path, folder))
        return false;
    lum_name_cut_to_folder(folder);
    return true;
}

static lum_status create(void *assets, lum_engine *engine)
{
    char folder[LUM_NAME_SIZE];
    lum_list_option roots = engine->options.assets;
    if (!roots.count) {
        if (find_module_folder(engine, folder))
            roots.values[roots.count++] = folder;
        char *current = getcwd(NULL, 0); /* it may have been removed */
        if (current && access(current, X_OK) == 0)
            roots.values[roots.count++] = ".";
        free(current);
    }
    return lum_assets_init(assets, engine, &roots);
}

static lum_status declared(void *assets)
{
    lum_assets_enter_phase(assets, LUM_ASSETS_RUNNING);
    return LUM_OK;
}

static void end_ticks(void *assets)
{
    lum_assets_enter_phase(assets, LUM_ASSETS_ENDING);
}

static void stop_jobs(void *assets)
{
    lum_assets_stop(assets);
}

static void destroy(void *assets)
{
    lum_assets_free(assets);
}

static void reload_edited(lum_assets *assets, lum_asset_entry *entry)
{
    assets->edits += entry->for_ticks != NULL;
    lum_entry_reload(assets, entry);
}

uint64_t lum_assets_edits(const lum_assets *assets)
{
    return assets->edits;
}

static void begin_frame(void *assets)
{
    lum_assets_sweep(assets);
    lum_watch_poll(assets, reload_edited);
}

static lum_status gather_input(void *assets)
{
    return lum_assets_post_load_events(assets, lum_engine_is_repeatable(lum_assets_world(assets)->engine));
}

static lum_status take_input(void *assets)
{
    lum_assets_take_load_events(assets);
    return LUM_OK;
}

static lum_status begin_reload(void *assets)
{
    return lum_assets_set_aside(assets);
}

static void commit_reload(void *assets)
{
    lum_assets_settle(assets, true);
}

static void abort_reload(void *assets)
{
    lum_assets_settle(assets, false);
}

const lum_subsystem lum_assets_subsystem = {
    .name = "the registry of assets",
    .size = sizeof(lum_assets),
    .create = create,
    .declared = declared,
    .close = end_ticks,
    .stop_jobs = stop_jobs,
    .destroy = destroy,
    .begin_frame = begin_frame,
    .gather_input = gather_input,
    .take_input = take_input,
    .checkpoint = lum_assets_checkpoint,
    .rewind = lum_assets_rewind,
    .release = lum_assets_release,
    .begin_reload = begin_reload,
    .commit_reload = commit_reload,
    .abort_reload = abort_reload,
};
