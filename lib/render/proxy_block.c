/* Allocates blocks of proxies from a pool.
 *
 * The pool keeps as many blocks as a frame in which everything moves can want, and frees the rest. */
#include "render/proxy_block.h"

#include "base/memory.h"

#include <stdlib.h>

enum {
    LEAST_KEPT = 16
};

lum_block *lum_block_take(lum_block_pool *pool)
{
    lum_spinlock_lock(&pool->lock);
    lum_block *block = pool->free;
    if (block) {
        pool->free = block->next;
        pool->free_count--;
    }
    pool->taken_count++;
    lum_spinlock_unlock(&pool->lock);
    return block ? block : lum_allocate_aligned(sizeof *block, "what is to be drawn");
}

void lum_block_give_back(lum_block_pool *pool, lum_block *block)
{
    if (!block)
        return;
    lum_spinlock_lock(&pool->lock);
    block->next = pool->free;
    pool->free = block;
    pool->free_count++;
    pool->taken_count--;
    lum_block *spare = NULL;
    while (pool->free_count > 2 * pool->taken_count + LEAST_KEPT) {
        block = pool->free;
        pool->free = block->next;
        pool->free_count--;
        block->next = spare;
        spare = block;
    }
    lum_spinlock_unlock(&pool->lock);
    lum_block_pool_free(&(lum_block_pool){ .free = spare });
}

void lum_block_pool_free(lum_block_pool *pool)
{
    for (lum_block *block; (block = pool->free); free(block)) {
        pool->free = block->next;
        lum_vector_free(&block->pose_inputs);
        lum_vector_free(&block->filters);
        lum_vector_free(&block->parameter_sections);
    }
}
