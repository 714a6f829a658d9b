/* Copies the world after its last tick, and writes it where the options say. */
#include "save/final_save.h"

#include "base/paths.h"
#include "save/saves.h"

#include <lumina/log.h>
#include <lumina/watchdog.h>

#include <errno.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static lum_status check_writable(const char *path, const char *action)
{
    char folder[PATH_MAX];
    struct stat file;
    snprintf(folder, sizeof folder, "%s", path);
    const bool exists = stat(path, &file) == 0;
    if (exists && S_ISDIR(file.st_mode))
        return lum_fail_errno(EISDIR, "cannot %s to \"%s\"", action, path);
    if ((!exists && errno != ENOENT) ||
        ((!exists || S_ISREG(file.st_mode)) && access(dirname(folder), W_OK | X_OK) != 0))
        return lum_fail_errno(errno, "cannot %s to \"%s\"", action, path);
    return LUM_OK;
}

lum_status lum_final_save_check_paths(const lum_options *options)
{
    if (options->save && check_writable(options->save, "save") != LUM_OK)
        return lum_error_status();
    return options->screenshot ? check_writable(options->screenshot, "write the screenshot") : LUM_OK;
}

/* The autosave is written at once, so that a `stop` which crashes or a job which never ends cannot cost it. */
lum_final_save lum_final_save_take(lum_engine *engine)
{
    const lum_watchdog_extension extension = lum_watchdog_extend("saving", 2 * LUM_TIME_TO_SAVE);
    const bool autosaves = engine->options.autosave.given;
    lum_final_save last = { .tick = lum_world_tick(engine->world) };
    last.is_hashed = engine->options.hash && lum_world_hash(engine->world, &last.hash) == LUM_OK;
    if ((engine->options.save || autosaves) && !(last.snapshot = lum_snapshot_create(engine->world)))
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    else if (autosaves && lum_saves_write_last(engine, last.snapshot) != LUM_OK)
        lum_engine_check_output(engine, lum_error_status());
    lum_watchdog_extension_end(extension);
    return last;
}

/* Makes world.failed.sav of world.sav. Returns false for a pipe or a device, which has no place beside it. */
static bool name_failed_save(char beside[PATH_MAX], const char *path)
{
    struct stat file;
    char resolved[PATH_MAX];
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return false;
    if (lstat(path, &file) == 0 && S_ISLNK(file.st_mode) && realpath(path, resolved))
        path = resolved;
    const char *dot = strrchr(lum_base_name(path) + 1, '.'), *ending = dot ? dot : "";
    return snprintf(beside, PATH_MAX, "%.*s.failed%s", (int)(strlen(path) - strlen(ending)), path, ending) < PATH_MAX;
}

/* A run that has failed may have left its world in any state, which is not worth a good save. */
static void save_to_file(lum_engine *engine, const lum_snapshot *snapshot, const char *path)
{
    char beside[PATH_MAX];
    const bool has_failed = atomic_load(&engine->status);
    if (has_failed && !name_failed_save(beside, path)) {
        LUM_LOG_WARNING("engine", "the run has failed, so nothing is written to \"%s\"", path);
        return;
    }
    const lum_watchdog_extension extension = lum_watchdog_extend("saving", LUM_TIME_TO_SAVE);
    if (lum_snapshot_save(snapshot, engine->scheduler, has_failed ? beside : path) != LUM_OK)
        lum_engine_fail(engine, LUM_EXIT_FAILURE);
    else if (has_failed)
        LUM_LOG_WARNING("engine", "the run has failed, so \"%s\" is left as it was, and the world is in \"%s\"", path,
                        beside);
    lum_watchdog_extension_end(extension);
}

void lum_final_save_write(lum_engine *engine, const lum_final_save *last)
{
    if (last->snapshot && engine->options.save)
        save_to_file(engine, last->snapshot, engine->options.save);
    lum_snapshot_destroy(last->snapshot);
}
