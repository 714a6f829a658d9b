/* The user's folders, and the parts of a path. Nothing here allocates or locks. */
#pragma once

#include "base/text.h"

/* Appends what an XDG variable holds, or else `fallback` within the home folder. Returns false if there is neither. */
bool lum_folder_add_user(lum_text *path, const char *variable, const char *fallback);

/* Appends any name as one part of a path, which is not hidden. */
void lum_path_add_name(lum_text *path, const char *name);

typedef enum lum_folder_mode {
    LUM_FOLDER_PRIVATE = 0700,
    LUM_FOLDER_BY_UMASK = 0777,
} lum_folder_mode;

/* Makes a folder and those above it, and sees that it can be written. Returns an error number, or 0. */
int lum_folder_make(const char *folder, lum_folder_mode mode);

/* What follows the last slash of a path, or all of one that has none. */
const char *lum_base_name(const char *path);
