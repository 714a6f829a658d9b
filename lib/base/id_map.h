/* A hash table from ids to pointers. All zeroes is empty. */
#pragma once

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

/* NULL if it is not there. */
void *lum_id_map_find(const lum_id_map *index, uint64_t id);

/* The id is not there yet, and `value` is not NULL. Returns false after lum_fail has named `what`. */
bool lum_id_map_add(lum_id_map *index, uint64_t id, void *value, const char *what);

/* The id is there. */
void lum_id_map_remove(lum_id_map *index, uint64_t id);

/* Gives each value to `release`, unless that is NULL, and leaves the index empty. */
void lum_id_map_free(lum_id_map *index, void (*release)(void *value));
