/* The folder of a game's saves. Any thread; those with a scheduler may park. */
#pragma once

#include "world/snapshot.h"

#include <lumina/save.h>

#include <limits.h>

enum {
    LUM_AUTOSAVES_KEPT = 3
};

typedef struct lum_shelf {
    char folder[PATH_MAX - 2 * sizeof(lum_save_info)]; /* absolute, or "" if there is none */
} lum_shelf;

/* It changes no file. `folder`, unless NULL, exists, and is used instead of the user's own for that game. */
void lum_shelf_init(lum_shelf *shelf, const char *game, const char *folder);

lum_status lum_shelf_check_slot(const char *slot);

/* Makes the folder, and sees that it can be written. */
lum_status lum_shelf_prepare(const lum_shelf *shelf);

lum_status lum_shelf_write(const lum_shelf *shelf, lum_scheduler *scheduler, const char *slot,
                           const lum_snapshot *snapshot);
lum_status lum_shelf_delete(const lum_shelf *shelf, const char *slot);

/* `path` gets the file's name. Returns NULL after lum_fail, with LUM_ERROR_NOT_FOUND if there is no such save. */
lum_snapshot *lum_shelf_read(const lum_shelf *shelf, lum_scheduler *scheduler, const char *slot, char path[PATH_MAX]);

/* Appends a lum_save_info for each, in no order. */
lum_status lum_shelf_list(const lum_shelf *shelf, lum_vector *saves);
