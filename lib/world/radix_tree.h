/* A persistent radix tree, which maps indices to reference-counted objects.
 *
 * A copy shares all its nodes, and a change copies only the path to its index. So two trees that descend from one are
 * compared in time that follows their differences. Counts are not atomic: only a world's owner changes them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The first member of an object on the heap. */
typedef struct lum_shared {
    size_t references;
    void (*clear)(void *object); /* releases what it holds; or NULL */
} lum_shared;

/* Zeroed, with one reference. Returns NULL after lum_fail. */
void *lum_shared_create(size_t size, void (*clear)(void *object));

/* The same, but only the header is set. */
void *lum_shared_create_uninitialized(size_t size);

/* The memory that the calling thread's objects take. */
size_t lum_shared_bytes(void);

/* Both accept NULL. The first returns its argument. */
void *lum_shared_retain(const void *object);
void lum_shared_release(const void *object);

/* All zeroes is empty. */
typedef struct lum_radix_tree {
    void *root;
    unsigned height; /* at 0 the root is the object at index 0 */
} lum_radix_tree;

/* NULL if it has none. */
const void *lum_radix_get(const lum_radix_tree *tree, size_t index);

/* Takes over a reference to `object`, which may be NULL, even if it returns false after lum_fail. */
bool lum_radix_set(lum_radix_tree *tree, size_t index, void *object);

/* The first index from `first` on at which they have different objects, or SIZE_MAX. */
size_t lum_radix_next_difference(const lum_radix_tree *a, const lum_radix_tree *b, size_t first);

static inline lum_radix_tree lum_radix_copy(const lum_radix_tree *tree)
{
    return (lum_radix_tree){ tree->root ? lum_shared_retain(tree->root) : NULL, tree->height };
}

static inline void lum_radix_free(const lum_radix_tree *tree)
{
    if (tree->root)
        lum_shared_release(tree->root);
}

#define LUM_FOR_EACH_DIFFERENCE(index, a, b)                                     \
    for (size_t index = lum_radix_next_difference(a, b, 0); (index) != SIZE_MAX; \
         (index) = lum_radix_next_difference(a, b, (index) + 1))
