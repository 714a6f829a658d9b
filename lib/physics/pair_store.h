/* Keeps the pairs in the world, where they are saved, hashed and rewound, and each proxy's list equal to them.
 *
 * They are in one buffer, where a pair keeps its slot, so those of sleepers are never written. A new pair takes the
 * lowest free slot, so the layout depends on the state alone. */
#pragma once

#include "physics/proxy.h"

/* All zeroes is empty. */
typedef struct lum_pair_store {
    lum_vector owners; /* of pointers to proxies, by slot; NULL where that is free */
    lum_vector taken;  /* of uint64_t, with a bit for each slot */
    size_t first_free; /* no lower slot is */
    lum_vector slots;  /* of uint32_t; scratch */
} lum_pair_store;

/* Follows a rewind or a load. `since` is the world's version when the two were last equal, or 0. The owners of the
 * pairs that differ become dirty. */
lum_status lum_pair_store_load(lum_pair_store *store, lum_proxy_store *proxies, lum_world *world, uint64_t since);

/* Makes `pairs` the owner's, and gives that vector the old ones. */
lum_status lum_pair_store_replace(lum_pair_store *store, lum_world *world, lum_proxy *owner, lum_vector *pairs);

/* Drops the free slots at the end. */
lum_status lum_pair_store_trim(lum_pair_store *store, lum_world *world);

void lum_pair_store_free(lum_pair_store *store);
