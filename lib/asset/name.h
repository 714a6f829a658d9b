/* The names of assets, and the references to them that files hold. Nothing here looks at the disk or the locale. */
#pragma once

#include <lumina/status.h>

enum {
    LUM_NAME_SIZE = 4096, /* of a buffer for any name or path, with its terminator */
    LUM_SPELLINGS = 3,
};

/* Joins `path` to `folder`, unless it is a full path, and takes out each ".", each ".." that it can, and repeated
 * slashes. `name` may be neither of them. */
lum_status lum_name_join(char name[LUM_NAME_SIZE], const char *folder, const char *path);

/* Cuts the last part off a joined name. */
void lum_name_cut_to_folder(char *name);

/* One of the LUM_SPELLINGS of what the file `referrer` may mean by `reference`, the likeliest first. Returns false if
 * there is no such spelling. */
bool lum_name_spell(char name[LUM_NAME_SIZE], const char *referrer, const char *reference, int spelling);

/* Both are joined, full paths. */
bool lum_name_is_within(const char *path, const char *folder);

bool lum_name_same_but_for_case(const char *a, const char *b);

/* `extension` has no dot. */
bool lum_name_has_extension(const char *name, const char *extension);
