/* Finds the chunks of the world that the drain does not have as they are, and copies those. For the main thread. */
#pragma once

#include "render/copy.h"

/* All zeroes is ready for use. */
typedef struct lum_gatherer {
    lum_history history;
    lum_vector tables[LUM_BLOCK_KINDS]; /* of lum_vector, by the table's index: what has been sent of each chunk */
    lum_vector free_slots[LUM_BLOCK_KINDS];
    uint32_t slot_counts[LUM_BLOCK_KINDS];
    lum_vector tasks;
    uint64_t clock;    /* the store's, at the last gathering */
    uint64_t restores; /* the world's count, likewise */
    uint64_t tick;     /* the one that the history is from before, or 0 */
    bool warned;
} lum_gatherer;

/* Before the last tick of a frame that is to be interpolated. */
lum_status lum_gatherer_remember(lum_gatherer *gatherer, lum_world *world);

/* Fills the packet's changes and its setting. May park. */
lum_status lum_gather(lum_gatherer *gatherer, lum_world *world, float share, lum_block_pool *pool, lum_packet *packet);

void lum_gatherer_free(lum_gatherer *gatherer);
