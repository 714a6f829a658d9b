/* The module's file, and the copies of it that are loaded. For the main thread.
 *
 * A build may overwrite the file in place, which would change running code; and the loader would take a known name for
 * the library that it has. So each build is loaded from a copy under a new name. That is a real file, for the sake of
 * gdb and the reports, and lies beside the module if it can, for the sake of $ORIGIN. */
#pragma once

#include "engine/module.h"

#include <lumina/clock.h>

#include <sys/stat.h>

/* All zeroes is none. */
typedef struct lum_module_copy {
    char path[PATH_MAX];
    int lock; /* held while it is in use, which tells it from one that a crash has left */
} lum_module_copy;

typedef struct lum_module_watch {
    const char *name;    /* as it was given */
    char path[PATH_MAX]; /* "" for a module that is part of the program */
    lum_module_copy copy;
    struct stat tried; /* the file, as it was when it was last copied */
    lum_time next_look;
} lum_module_watch;

/* Whether the file is another than the last that was tried, and nobody is still writing it. Cheap to ask often. */
bool lum_module_has_changed(lum_module_watch *watch);

/* Fills `copy`, which a failure leaves as none. */
lum_status lum_module_load_copy(lum_module_watch *watch, lum_module *module, lum_module_copy *copy);

/* Removes its file. The code stays mapped. */
void lum_module_copy_remove(lum_module_copy *copy);
