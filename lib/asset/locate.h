/* Finds the file that a name stands for. */
#pragma once

#include "asset/registry.h"

/* Where a name may lead. */
typedef struct lum_rights {
    bool anywhere;
    const char *home; /* a full path that counts as one more root, or NULL */
} lum_rights;

typedef struct lum_location {
    char path[LUM_NAME_SIZE]; /* a full one */
    uint64_t length;
} lum_location;

/* Tries each root, and then each again without regard to case. With --watch, a change to any of the places that it
 * tries reloads `watcher`, unless that is NULL. A failure's message is the cause alone. May park. */
lum_status lum_locate(lum_assets *assets, const char *name, lum_rights rights, lum_asset_entry *watcher,
                      lum_location *found);

/* The same for what the file `referrer` calls `reference`. It sets `name` even if no such file is found. */
lum_status lum_locate_reference(lum_assets *assets, const char *referrer, const char *reference, lum_rights rights,
                                lum_asset_entry *watcher, char name[LUM_NAME_SIZE], lum_location *found);
