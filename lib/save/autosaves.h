/* The autosaves among a game's slots: which one to load, and which ones may go. Any thread, but one writer at a time;
 * those with a scheduler may park. */
#pragma once

#include "save/slots.h"

#include <stdatomic.h>

/* All zeroes but for `slots` is a world that has come from no autosave. */
typedef struct lum_autosaves {
    const lum_save_slots *slots;
    _Atomic uint64_t ancestor;  /* the number of the one that the world was loaded from, or last saved to */
    atomic_bool has_resumed;    /* its last load has been of LUM_AUTOSAVE, and not of a save that somebody chose */
    atomic_bool keeps_ancestor; /* the world has been migrated since, so no later one can stand in for it */
} lum_autosaves;

/* Adds one, and removes those that it makes needless. With `has_failed` it takes the place of no good one. */
lum_status lum_autosaves_write(lum_autosaves *autosaves, lum_scheduler *scheduler, const lum_snapshot *snapshot,
                               bool has_failed);

/* Changes `slot` from LUM_AUTOSAVE to the first one to try, or from one of them to the next. Fails with
 * LUM_ERROR_NOT_FOUND only if there is none at all. */
lum_status lum_autosaves_next(const lum_autosaves *autosaves, char slot[LUM_SLOT_SIZE]);

/* The same, but goes on until it has read one, and logs each that it passes over. Returns NULL after lum_fail. */
lum_snapshot *lum_autosaves_read_next(const lum_autosaves *autosaves, lum_scheduler *scheduler,
                                      char slot[LUM_SLOT_SIZE]);

/* The world has been loaded from this slot, which need not be an autosave's. With `has_resumed`, lum_autosaves_next
 * has found it. */
void lum_autosaves_note_load(lum_autosaves *autosaves, const char *slot, bool has_resumed);
