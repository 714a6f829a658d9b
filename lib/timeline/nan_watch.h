/* Finds the floats of the state that become NaN. */
#pragma once

#include "base/id_map.h"
#include "world/world.h"

/* All zeroes has yet to begin. */
typedef struct lum_nan_watch {
    uint64_t version;
    lum_id_map known; /* those that were NaN from the start */
} lum_nan_watch;

/* Notes those that are NaN already, which a game may mean, and which never count. Appends the path of the first. */
lum_status lum_nan_watch_begin(lum_nan_watch *watch, lum_world *world, lum_text *path);

/* Searches what has changed since the last call. If there is a new one, appends its path and returns true. Both are for
 * the owner, while no batch runs. */
bool lum_nan_watch_find(lum_nan_watch *watch, lum_world *world, lum_text *path);

void lum_nan_watch_free(lum_nan_watch *watch);
