/* An immutable copy of an array, in chunks that it shares with earlier copies. */
#pragma once

#include "world/radix_tree.h"
#include "world/versions.h"

typedef struct lum_chunk {
    lum_shared shared;
    uint64_t stamp; /* of a column's */
    size_t count;   /* of elements */
    char bytes[];
} lum_chunk;

/* All zeroes is empty. */
typedef struct lum_chunked_array {
    lum_radix_tree chunks;
    size_t count; /* of elements */
} lum_chunked_array;

/* The array that is copied, or copied back to. */
typedef struct lum_array_view {
    char *bytes;
    size_t count, element_size;
    size_t chunk_length;            /* in elements */
    const lum_versions *versions;   /* or NULL, to find the changes by comparing */
    const lum_version_cell *stamps; /* by chunk, or NULL */
} lum_array_view;

/* `base` is the copy that was right at version `since`. Returns false after lum_fail; free `copy` even then. */
bool lum_chunked_capture(lum_chunked_array *copy, const lum_chunked_array *base, const lum_array_view *view,
                         uint64_t since);

/* Makes an array that equals `present`, and has room, equal `target`. */
void lum_chunked_restore(const lum_chunked_array *present, const lum_chunked_array *target, const lum_array_view *view);

/* NULL past the last. */
static inline const lum_chunk *lum_chunked_at(const lum_chunked_array *array, size_t index)
{
    return lum_radix_get(&array->chunks, index);
}

static inline void lum_chunked_free(const lum_chunked_array *array)
{
    lum_radix_free(&array->chunks);
}
