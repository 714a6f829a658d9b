/* Records when each chunk of an array last changed, for checkpoints and caches.
 *
 * A version is not state: it only grows, and a rewind raises it like any other change. Each group of chunks, and the
 * whole array, also has the greatest version within it, so that a search skips what has not changed. */
#pragma once

#include "base/vector.h"

#include <stdatomic.h>
#include <stdint.h>

/* Relaxed, unless stated: batches that share one store the same value, and a barrier comes before a search. */
typedef _Atomic uint64_t lum_version_cell;

/* All zeroes is an array that has never changed. */
typedef struct lum_versions {
    lum_vector chunks, groups; /* of lum_version_cell */
    lum_version_cell latest;
    uint64_t whole; /* when every chunk last changed at once */
} lum_versions;

/* Returns false after lum_fail. */
bool lum_versions_reserve(lum_versions *versions, size_t chunk_count);
void lum_versions_free(lum_versions *versions);

/* Chunks from `first` up to `end` have changed. Threads may share an array whose chunks have been reserved. It cannot
 * fail: without memory, every chunk counts as changed. */
void lum_versions_raise(lum_versions *versions, size_t first, size_t end, uint64_t version);
void lum_versions_raise_all(lum_versions *versions, uint64_t version);

/* The first chunk from `first` on whose version is above `since`, or `end` if none is before that. */
size_t lum_versions_next(const lum_versions *versions, uint64_t since, size_t first, size_t end);

static inline uint64_t lum_versions_latest(const lum_versions *versions)
{
    return atomic_load_explicit(&versions->latest, memory_order_relaxed);
}

/* Of a chunk that has been reserved, without regard to `whole`. The acquire pairs with lum_versions_raise, so that a
 * batch which finds a chunk already raised also sees its stamp. */
static inline uint64_t lum_versions_at(const lum_versions *versions, size_t chunk)
{
    return atomic_load_explicit(&LUM_ITEMS(&versions->chunks, lum_version_cell)[chunk], memory_order_acquire);
}

/* lum_versions_raise for one chunk, without a call if that has been done. */
static inline void lum_versions_raise_one(lum_versions *versions, size_t chunk, uint64_t version)
{
    if (LUM_UNLIKELY(chunk >= versions->chunks.length || lum_versions_at(versions, chunk) != version))
        lum_versions_raise(versions, chunk, chunk + 1, version);
}
