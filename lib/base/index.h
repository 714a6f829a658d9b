/* A hash table from ids to pointers. All zeroes is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct lum_index_entry {
    uint64_t id;
    void *value; /* NULL in an empty entry */
} lum_index_entry;

typedef struct lum_index {
    lum_index_entry *entries;
    size_t capacity, count;
} lum_index;

/* NULL if it is not there. */
void *lum_index_find(const lum_index *index, uint64_t id);

/* The id is not there yet, and `value` is not NULL. Returns false after lum_fail has named `what`. */
bool lum_index_add(lum_index *index, uint64_t id, void *value, const char *what);

/* The id is there. */
void lum_index_remove(lum_index *index, uint64_t id);

/* Gives each value to `release`, unless that is NULL, and leaves the index empty. */
void lum_index_free(lum_index *index, void (*release)(void *value));
