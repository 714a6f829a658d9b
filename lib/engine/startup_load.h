/* The save that a run begins with: that of --replay, --load or --resume. For the main thread. */
#pragma once

#include "save/slots.h"

/* All zeroes is none. */
typedef struct lum_first_save {
    lum_snapshot *snapshot; /* the caller's to destroy; NULL for a new world */
    char path[PATH_MAX];
    char slot[LUM_SLOT_SIZE]; /* of an autosave, or "" */
} lum_first_save;

/* Before there is a world. Options that conflict with the save make the exit status that of a wrong call. */
lum_status lum_first_save_find(lum_first_save *first, lum_engine *engine);

/* Once the module has declared its types. In the place of an autosave that fails, it tries the one before. */
lum_status lum_first_save_restore(lum_first_save *first, lum_engine *engine);
