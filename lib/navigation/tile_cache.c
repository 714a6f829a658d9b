/* Builds each distinct tile once, and keeps the latest of those that no mesh uses. */
#include "navigation/tile_cache.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdlib.h>

enum {
    MAX_IDLE_BYTES = 32 << 20
};

static const char what[] = "a tile of a navigation mesh";

static uint64_t key_of(const lum_tile_input *input)
{
    lum_hasher hasher = { 0 };
    lum_hasher_add(&hasher, &input->grid, sizeof input->grid);
    lum_hasher_add(&hasher, input->triangles, input->triangle_count * sizeof *input->triangles);
    return lum_hasher_result(&hasher);
}

static size_t size_of(const lum_built_tile *tile)
{
    return sizeof *tile + tile->data.size;
}

static void end_idling(lum_tile_cache *cache, const lum_built_tile *tile)
{
    lum_list_remove(&cache->idle, &tile->idle_link);
    cache->idle_bytes -= size_of(tile);
}

static lum_built_tile *add(lum_tile_cache *cache, uint64_t key)
{
    lum_built_tile *tile = lum_allocate(1, sizeof *tile, what);
    if (!tile || !lum_id_map_add(&cache->index, key, tile, what)) {
        free(tile);
        return NULL;
    }
    *tile = (lum_built_tile){ .key = key, .users = 1 };
    cache->build_count++;
    return tile;
}

lum_built_tile *lum_tile_cache_take(lum_tile_cache *cache, const lum_navigation_driver *driver,
                                    const lum_tile_input *input)
{
    const uint64_t key = key_of(input);
    lum_spinlock_lock(&cache->lock);
    lum_built_tile *known = lum_id_map_find(&cache->index, key), *tile = known ? known : add(cache, key);
    if (known && !known->users++)
        end_idling(cache, known);
    lum_spinlock_unlock(&cache->lock);
    if (known || !tile)
        return tile;
    const lum_status status = driver->build_tile(input, &tile->data);
    tile->is_too_intricate = status == LUM_ERROR_LIMIT;
    return status == LUM_OK || tile->is_too_intricate ? tile : NULL;
}

static void destroy(void *tile)
{
    free(((lum_built_tile *)tile)->data.bytes);
    free(tile);
}

void lum_tile_cache_give_back(lum_tile_cache *cache, lum_built_tile *tile)
{
    if (!tile || --tile->users)
        return;
    lum_list_append(&cache->idle, &tile->idle_link);
    for (cache->idle_bytes += size_of(tile); cache->idle_bytes > MAX_IDLE_BYTES;) {
        lum_built_tile *oldest = LUM_CONTAINER_OF(cache->idle.first, lum_built_tile, idle_link);
        end_idling(cache, oldest);
        lum_id_map_remove(&cache->index, oldest->key);
        destroy(oldest);
    }
}

void lum_tile_cache_free(lum_tile_cache *cache)
{
    lum_id_map_free(&cache->index, destroy);
}
