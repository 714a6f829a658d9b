/* A hash table from ids to pointers. All zeroes is empty. */
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct lum_id_map_entry {
    uint64_t id;
    void *value; /* NULL in an empty entry */
} lum_id_map_entry;

typedef struct lum_id_map {
    lum_id_map_entry *entries;
    size_t capacity, count;
} lum_id_map;

/* Where the search for an id begins, in a table that is not empty. */
static inline size_t lum_id_map_home(const lum_id_map *index, uint64_t id)
{
    return (id * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (index->capacity - 1);
}

/* Unless it is inlined early, gcc drops the call as having no effect. */
static LUM_INLINE void lum_id_map_prefetch(const lum_id_map *index, uint64_t id)
{
    if (index->count)
        __builtin_prefetch(&index->entries[lum_id_map_home(index, id)]);
}

/* NULL if it is not there. */
void *lum_id_map_find(const lum_id_map *index, uint64_t id);

/* The id is not there yet, and `value` is not NULL. Returns false after lum_fail has named `what`. */
bool lum_id_map_add(lum_id_map *index, uint64_t id, void *value, const char *what);

/* The id is there. */
void lum_id_map_remove(lum_id_map *index, uint64_t id);

/* Gives each value to `release`, unless that is NULL, and leaves the index empty. */
void lum_id_map_free(lum_id_map *index, void (*release)(void *value));
