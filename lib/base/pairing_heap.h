/* An intrusive priority queue that never allocates. The least key comes first, and equal keys in order of insertion.
 * All zeroes is an empty heap. */
#pragma once

#include <stdint.h>

typedef struct lum_heap_node {
    int64_t key;
    uint64_t sequence;
    struct lum_heap_node *child;    /* the first of them */
    struct lum_heap_node *sibling;  /* the next child of the same parent */
    struct lum_heap_node *previous; /* the sibling before, or else the parent */
} lum_heap_node;

typedef struct lum_heap {
    lum_heap_node *least; /* NULL if empty */
    uint64_t insertions;
} lum_heap;

void lum_heap_insert(lum_heap *heap, lum_heap_node *node, int64_t key);
void lum_heap_remove(lum_heap *heap, lum_heap_node *node);
