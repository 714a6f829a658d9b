/* Temporary files for atomic writes: each gets its real name once it is complete. Nothing here allocates or waits for a
 * lock. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum {
    LUM_TEMP_PATH_SIZE = PATH_MAX + 32
};

typedef struct lum_temp_file {
    int descriptor;
    char path[LUM_TEMP_PATH_SIZE];
} lum_temp_file;

/* Both return 0 or an error number. The second closes the temporary file, and with a NULL `path`, or on failure,
 * removes it. */
int lum_temp_file_create(lum_temp_file *temp_file, const char *folder, mode_t mode);
int lum_temp_file_finish(lum_temp_file *temp_file, const char *path);

/* Removes from an open folder the temporary files whose writers have died. Returns how many entries it had to read. */
size_t lum_temp_files_remove_abandoned(int folder);

/* For a caller that opens the file itself: a new name, and the lock that shows its writer to be alive. The lock lasts
 * until the file is closed. It returns false if the file is being removed, and then another name is needed. */
void lum_temp_file_choose_name(char path[LUM_TEMP_PATH_SIZE], const char *folder);
bool lum_temp_file_lock(int descriptor);

/* For a temporary file that had its name before its lock: whether it has lost the name in between. */
bool lum_temp_file_is_unlinked(int descriptor);
