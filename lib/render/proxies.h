/* The scene as the render queue has it: blocks of one kind by their slots, and the batches that their runs share. */
#pragma once

#include "render/gpu_resources.h"

/* All that have one key, and so can be drawn together. */
typedef struct lum_draw_batch {
    lum_key key;
    lum_link link;
    size_t count; /* of those that have it; it goes with the last */

    /* Of the frame that is being drawn. */
    lum_source *source;
    lum_sphere bounds; /* of a model */
    bool is_measured;
    uint32_t palette;         /* of a model at rest, which its instances share; otherwise 0 */
    lum_vector seen, casting; /* of uint32_t: the numbers of its instances that the camera and the sun see */
    size_t next;              /* where its next sprite goes */

    lum_node_filter filter[]; /* one, if the key has it */
} lum_draw_batch;

/* All zeroes is empty. */
typedef struct lum_proxies {
    lum_vector blocks; /* of pointers, which may be NULL */
    lum_id_map index;
    lum_list batches;
    size_t count;
} lum_proxies;

/* Takes the block over, which may be NULL. */
lum_status lum_proxies_put(lum_proxies *proxies, uint32_t slot, lum_block *block, lum_block_pool *pool);
void lum_proxies_free(lum_proxies *proxies, lum_block_pool *pool);

static inline size_t lum_proxies_slot_count(const lum_proxies *proxies)
{
    return LUM_ITEM_COUNT(&proxies->blocks, lum_block *);
}

static inline lum_block *lum_proxies_block(const lum_proxies *proxies, size_t slot)
{
    return LUM_ITEMS(&proxies->blocks, lum_block *)[slot];
}

/* Once its source has been found. */
static inline bool lum_draw_batch_is_animated(const lum_draw_batch *batch)
{
    return batch->key.flags & LUM_KEY_ANIMATED && batch->source->skin_starts;
}

/* One at rest needs a palette too if it is skinned or morphed. */
static inline bool lum_draw_batch_has_palette(const lum_draw_batch *batch)
{
    const lum_source *source = batch->source;
    return source->skin_starts &&
           (batch->key.flags & LUM_KEY_ANIMATED || source->model->skin_count || source->model->weight_count);
}

#define LUM_LOOK_OF(entry) LUM_CONTAINER_OF(entry, lum_draw_batch, link)
