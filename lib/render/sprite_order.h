/* The order in which a frame's sprites, tile maps and 2D particles cover one another. */
#pragma once

#include "render/particles.h"
#include "render/proxies.h"

/* What is drawn in one piece, unless other sprites come between those of a batch. It has one of the three pointers. */
typedef struct lum_layer_item {
    int32_t layer;
    const lum_seen_map *map;
    lum_draw_batch *batch;
    lum_particle_emitter *emitter;
} lum_layer_item;

/* A part of an item. Each batch has its own range of the frame's sprites, and these count from the start of that. */
typedef struct lum_layer_span {
    uint32_t item, first, count;
} lum_layer_span;

/* A sprite of a batch that is sorted, and its place in the batch. */
typedef struct lum_sorted_sprite {
    const lum_draw_batch *batch; /* NULL for an entry that is no sprite */
    const lum_block *block;
    uint32_t index, place;
} lum_sorted_sprite;

/* All zeroes is empty. The vectors keep their memory from frame to frame. */
typedef struct lum_sprite_order {
    lum_vector items;
    lum_vector spans;          /* from the bottom up */
    lum_vector entries, spare; /* that are sorted */
    size_t entry_count;
} lum_sprite_order;

/* Also sets each batch's `first_sprite` and `is_sorted`, and each run's `destination`, which is its place in a batch
 * that is not sorted. */
void lum_sprite_order_find(lum_sprite_order *order, lum_frame_plan *plan, const lum_proxies *sprites,
                           const lum_particle_scene *particles);

/* `index` is below `entry_count`. Any thread. */
lum_sorted_sprite lum_sprite_order_entry(const lum_sprite_order *order, const lum_proxies *sprites, size_t index);

void lum_sprite_order_free(lum_sprite_order *order);
