/* Gives the engine its registry of assets, with the roots that the command line implies. */
#include "asset/name.h"
#include "engine/engine.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* That of the program, for a module that is part of it. Links to folders stay in it, for --watch to follow. */
static bool find_module_folder(const lum_engine *engine, char folder[LUM_NAME_SIZE])
{
    const char *path = engine->watch.path;
    Dl_info symbol;
    struct link_map *object = NULL;
    struct stat file;
    if (!*path && dladdr1(lum_module_code(&engine->module), &symbol, (void **)&object, RTLD_DL_LINKMAP))
        path = *object->l_name ? object->l_name : "/proc/self/exe";
    if (*path == '/' && lstat(path, &file) == 0 && !S_ISLNK(file.st_mode))
        snprintf(folder, LUM_NAME_SIZE, "%s", path);
    else if (!realpath(path, folder))
        return false;
    lum_name_cut_to_folder(folder);
    return true;
}

lum_status lum_engine_make_assets(lum_engine *engine)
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
    engine->assets = lum_assets_create(
        &(lum_assets_desc){ engine->world, engine->input, roots.values, roots.count, engine->options.watch });
    return engine->assets ? LUM_OK : lum_error_status();
}
