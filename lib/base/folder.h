/* The user's folders, and the parts of a path. Nothing here allocates or locks. */
#pragma once

#include "base/text.h"

/* Appends what an XDG variable holds, or else `fallback` within the home folder. Returns false if there is neither. */
bool lum_folder_add_user(lum_text *path, const char *variable, const char *fallback);

/* Makes a folder and those above it, for their owner alone, and sees that it can be written. Returns an error number,
 * or 0. */
int lum_folder_make(const char *folder);

/* What follows the last slash of a path, or all of one that has none. */
const char *lum_base_name(const char *path);
