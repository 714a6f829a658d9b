/* A draft is a file that gets its real name once it is whole. Nothing here allocates or waits for a lock. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum {
    LUM_DRAFT_PATH_SIZE = PATH_MAX + 32
};

typedef struct lum_draft {
    int descriptor;
    char path[LUM_DRAFT_PATH_SIZE];
} lum_draft;

/* Both return 0 or an error number. The second closes the draft, and with a NULL `path`, or on failure, removes it. */
int lum_draft_create(lum_draft *draft, const char *folder, mode_t mode);
int lum_draft_finish(lum_draft *draft, const char *path);

/* Removes from an open folder the drafts whose writers have died. Returns how many entries it had to read. */
size_t lum_drafts_remove_abandoned(int folder);

/* For a caller that opens the file itself: a new name, and the lock that shows its writer to be alive. The lock lasts
 * until the file is closed. It returns false if the file is being removed, and then another name is needed. */
void lum_draft_choose_name(char path[LUM_DRAFT_PATH_SIZE], const char *folder);
bool lum_draft_lock(int descriptor);

/* For a draft that had its name before its lock: whether it has lost the name in between. */
bool lum_draft_is_unlinked(int descriptor);
