/* A growable array of bytes, aligned to a cache line. All zeroes is an empty vector. */
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <string.h>

typedef struct lum_vector {
    char *bytes;
    size_t length; /* for the owner to use as it likes: growth keeps all of the capacity's bytes */
    size_t capacity;
} lum_vector;

bool lum_vector_grow(lum_vector *vector, size_t capacity, const char *what);
void lum_vector_free(lum_vector *vector);

/* Moves the bytes to pages of their own, and lets a write to them work or fault. One that is not writable may only be
 * read and freed. Returns false after lum_fail has named `what`. */
bool lum_vector_set_writable(lum_vector *vector, bool is_writable, const char *what);

/* Bytes that have never been written are zero. Returns false after lum_fail has named `what`. */
static inline bool lum_vector_reserve(lum_vector *vector, size_t capacity, const char *what)
{
    return LUM_LIKELY(capacity <= vector->capacity) || lum_vector_grow(vector, capacity, what);
}

/* Returns `size` new bytes at the end, not cleared, or NULL after lum_fail. `size` is not 0. */
static inline void *lum_vector_push(lum_vector *vector, size_t size, const char *what)
{
    if (!lum_vector_reserve(vector, vector->length + size, what))
        return NULL;
    vector->length += size;
    return vector->bytes + vector->length - size;
}

/* `size` may be 0. Returns false after lum_fail. */
static inline bool lum_vector_append(lum_vector *vector, const void *bytes, size_t size, const char *what)
{
    void *room = size ? lum_vector_push(vector, size, what) : NULL;
    if (room)
        memcpy(room, bytes, size);
    return room || !size;
}

static inline void lum_vector_swap(lum_vector *a, lum_vector *b)
{
    const lum_vector first = *a;
    *a = *b;
    *b = first;
}

#define LUM_ITEMS(vector, type) ((type *)(void *)(vector)->bytes)
#define LUM_ITEM_COUNT(vector, type) ((vector)->length / sizeof(type))
#define LUM_PUSH(vector, type, what) ((type *)lum_vector_push(vector, sizeof(type), what))
