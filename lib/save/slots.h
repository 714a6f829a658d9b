/* The folder of a game's saves. Any thread; those with a scheduler may park. */
#pragma once

#include "world/snapshot.h"

#include <lumina/save.h>

#include <limits.h>

enum {
    LUM_SLOT_SIZE = sizeof(lum_save_info){ 0 }.slot
};

typedef struct lum_save_slots {
    char folder[PATH_MAX - 2 * sizeof(lum_save_info)]; /* absolute, or "" if there is none */
} lum_save_slots;

/* It changes no file. `folder`, unless NULL, exists, and is used instead of the user's own for that game. */
void lum_save_slots_init(lum_save_slots *slots, const char *game, const char *folder);

lum_status lum_save_slot_check(const char *slot);

/* Makes the folder, and sees that it can be written. */
lum_status lum_save_slots_prepare(const lum_save_slots *slots);

/* Fails if there is no folder. */
lum_status lum_save_slots_path(const lum_save_slots *slots, const char *slot, char path[PATH_MAX]);

lum_status lum_save_slots_write(const lum_save_slots *slots, lum_scheduler *scheduler, const char *slot,
                                const lum_snapshot *snapshot);
lum_status lum_save_slots_delete(const lum_save_slots *slots, const char *slot);

/* Returns NULL after lum_fail, with LUM_ERROR_NOT_FOUND if there is no such save. */
lum_snapshot *lum_save_slots_read(const lum_save_slots *slots, lum_scheduler *scheduler, const char *slot);

/* Appends a lum_save_info for each, in no order. */
lum_status lum_save_slots_list(const lum_save_slots *slots, lum_vector *saves);
