/* The module's file, and the copies of it that run. For the main thread.
 *
 * A build may overwrite the file in place, which would change running code, so code runs only from a copy.
 *
 * The first build is loaded by its own name, for the sake of $ORIGIN, gdb, perf and core files, and its pages are then
 * moved to a copy in memory. A later one cannot be, since the loader would take a known name or inode for the library
 * that it has. It is loaded from a copy beside the module, or in memory where that folder takes none. */
#pragma once

#include "module/loaded_builds.h"
#include "module/module.h"
#include "world/reload.h"

#include <lumina/clock.h>

#include <sys/stat.h>

/* All zeroes is none. */
typedef struct lum_module_copy {
    char path[PATH_MAX];
    int file;   /* reports read symbols through it; its lock tells it from one that a crash has left */
    int folder; /* that holds it, under whatever name that has by now; -1 for a copy in memory */
    lum_build *build;
} lum_module_copy;

typedef struct lum_module_watch {
    const char *name;    /* as it was given */
    char path[PATH_MAX]; /* "" for a module that is part of the program */
    lum_module_copy copy;
    struct stat tried; /* the file, as it was when it was last copied */
    lum_time next_poll;
    uint64_t declared; /* how many sinks and reporters the reloads' calls of `declare` have added */
    lum_type_expiry expiry;
} lum_module_watch;

/* Whether the file is another than the last that was tried, and nobody is still writing it. Cheap to ask often. */
bool lum_module_has_changed(lum_module_watch *watch);

/* Fills `copy`, which starts as none, and is the caller's to remove even after a failure. */
lum_status lum_module_load_copy(lum_module_watch *watch, lum_module *module, lum_module_copy *copy);

/* Removes its file, and forgets its builds. The code stays mapped. */
void lum_module_copy_remove(lum_module_copy *copy);
