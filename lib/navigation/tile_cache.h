/* Built tiles, by a hash of their input. A door that closes again, a rewind and a load find theirs here. */
#pragma once

#include "base/id_map.h"
#include "base/list.h"
#include "base/spinlock.h"
#include "navigation/navigation_driver.h"

typedef struct lum_built_tile {
    uint64_t key;
    lum_tile_data data;
    bool is_too_intricate;
    size_t users;
    lum_link idle_link; /* while it has no user */
} lum_built_tile;

/* All zeroes is empty. */
typedef struct lum_tile_cache {
    lum_spinlock lock;
    lum_id_map index;
    lum_list idle; /* the oldest first */
    size_t idle_bytes;
    uint64_t build_count;
} lum_tile_cache;

/* Any number of jobs at once. The first to ask for a tile builds it, so it may be read only when they have all ended,
 * and none has failed. Returns NULL after lum_fail. */
lum_built_tile *lum_tile_cache_take(lum_tile_cache *cache, const lum_navigation_driver *driver,
                                    const lum_tile_input *input);

/* Accepts NULL. While no job is taking one. */
void lum_tile_cache_give_back(lum_tile_cache *cache, lum_built_tile *tile);

/* Those that are in use too. */
void lum_tile_cache_free(lum_tile_cache *cache);
