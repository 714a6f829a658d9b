/* Keeps the renderer's copy of the scene.
 *
 * A new block's batches are counted before the old one's are let go, so that a batch that both have stays. */
#include "render/proxies.h"

#include "base/memory.h"

#include <stdlib.h>

static const char what[] = "the scene";

/* So that neither taking an index nor giving it back can fail. */
static bool reserve_index(lum_proxies *proxies)
{
    const size_t count = LUM_ITEM_COUNT(&proxies->by_index, lum_draw_batch *) + 1;
    return lum_vector_reserve(&proxies->by_index, count * sizeof(lum_draw_batch *), what) &&
           lum_vector_reserve(&proxies->free_indices, count * sizeof(uint32_t), what);
}

static void take_index(lum_proxies *proxies, lum_draw_batch *batch)
{
    lum_vector *unused = &proxies->free_indices;
    if (unused->length) {
        unused->length -= sizeof(uint32_t);
        batch->index = LUM_ITEMS(unused, uint32_t)[LUM_ITEM_COUNT(unused, uint32_t)];
    } else {
        batch->index = (uint32_t)LUM_ITEM_COUNT(&proxies->by_index, lum_draw_batch *);
        proxies->by_index.length += sizeof(lum_draw_batch *);
    }
    LUM_ITEMS(&proxies->by_index, lum_draw_batch *)[batch->index] = batch;
}

static lum_draw_batch *batch_for(lum_proxies *proxies, const lum_block *block, const lum_run *run)
{
    const lum_key *key = &run->key;
    lum_draw_batch *batch = lum_id_map_find(&proxies->index, lum_key_hash(key));
    if (batch)
        return batch;
    if (!reserve_index(proxies) ||
        !(batch = lum_allocate(1, sizeof *batch + lum_key_has_filter(key) * sizeof *batch->filter, what)) ||
        !lum_id_map_add(&proxies->index, lum_key_hash(key), batch, what)) {
        free(batch);
        return NULL;
    }
    batch->key = *key;
    take_index(proxies, batch);
    if (lum_key_has_filter(key))
        batch->filter[0] = LUM_ITEMS(&block->filters, lum_node_filter)[run->filter];
    lum_list_append(&proxies->batches, &batch->link);
    return batch;
}

static void release(lum_proxies *proxies, lum_block *block, lum_block_pool *pool)
{
    for (uint32_t i = 0; block && i < block->run_count && block->runs[i].batch; i++) {
        lum_draw_batch *batch = block->runs[i].batch;
        proxies->count -= block->runs[i].count;
        if ((batch->count -= block->runs[i].count))
            continue;
        lum_id_map_remove(&proxies->index, lum_key_hash(&batch->key));
        lum_list_remove(&proxies->batches, &batch->link);
        LUM_ITEMS(&proxies->by_index, lum_draw_batch *)[batch->index] = NULL;
        lum_vector_append(&proxies->free_indices, &batch->index, sizeof batch->index, what);
        free(batch);
    }
    lum_block_give_back(pool, block);
}

lum_status lum_proxies_put(lum_proxies *proxies, uint32_t slot, lum_block *block, lum_block_pool *pool)
{
    const size_t size = (slot + 1) * sizeof block;
    bool whole = lum_vector_reserve(&proxies->blocks, size, what);
    for (uint32_t i = 0; whole && block && i < block->run_count; i++) {
        lum_run *run = &block->runs[i];
        if ((whole = (run->batch = batch_for(proxies, block, run)))) {
            run->batch->count += run->count;
            proxies->count += run->count;
        }
    }
    if (!whole) {
        release(proxies, block, pool);
        return lum_error_status();
    }
    proxies->blocks.length = LUM_MAX(proxies->blocks.length, size);
    release(proxies, lum_proxies_block(proxies, slot), pool);
    LUM_ITEMS(&proxies->blocks, lum_block *)[slot] = block;
    return LUM_OK;
}

void lum_proxies_free(lum_proxies *proxies, lum_block_pool *pool)
{
    for (size_t slot = 0; slot < lum_proxies_slot_count(proxies); slot++)
        release(proxies, lum_proxies_block(proxies, slot), pool);
    lum_vector_free(&proxies->blocks);
    lum_vector_free(&proxies->by_index);
    lum_vector_free(&proxies->free_indices);
    lum_id_map_free(&proxies->index, NULL);
}
