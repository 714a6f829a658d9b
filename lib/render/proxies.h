/* The scene as the render queue has it: blocks of one kind by their slots, and the batches that their runs share. */
#pragma once

#include "render/gpu_resources.h"

/* All that have one key, and so can be drawn together. */
typedef struct lum_draw_batch {
    lum_key key;
    lum_link link;
    size_t count;   /* of those that have it; it goes with the last */
    uint32_t index; /* in `by_index` */

    /* Of models, in the frame that is being drawn. */
    lum_source *source;
    const lum_made_material *material; /* or NULL */
    lum_sphere bounds;
    float margin;
    bool is_measured, has_grown;         /* the second if those two have just changed */
    uint32_t palette;                    /* of a model at rest, which its instances share; otherwise 0 */
    uint32_t parameters;                 /* the material's own */
    uint64_t palette_frame, parts_frame; /* for which each holds */
    uint32_t first_part, part_count;

    /* Of sprites. */
    uint32_t first_sprite, sprite_count;
    lum_sprite_sequence sequence;
    bool is_sorted;                     /* sprite by sprite */
    uint32_t first_entry, placed_count; /* while the order is found */
    bool has_own_parameters;            /* some of them */

    lum_node_filter filter[]; /* one, if the key has it */
} lum_draw_batch;

/* All zeroes is empty. */
typedef struct lum_proxies {
    lum_vector blocks; /* of pointers, which may be NULL */
    lum_id_map index;
    lum_list batches;
    lum_vector by_index, free_indices; /* of pointers to batches, which may be NULL; of uint32_t */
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

static inline lum_draw_batch *lum_proxies_batch(const lum_proxies *proxies, uint32_t index)
{
    return LUM_ITEMS(&proxies->by_index, lum_draw_batch *)[index];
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

#define LUM_BATCH_OF(entry) LUM_CONTAINER_OF(entry, lum_draw_batch, link)
