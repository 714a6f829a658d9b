/* A pairing heap: a tree in which no child is less than its parent. Insertion links two roots. Removal links the
 * orphans in pairs from the left, and then the pairs from the right, which keeps its amortised cost logarithmic. */
#include "base/pairing_heap.h"

#include <stdbool.h>
#include <stddef.h>

static bool precedes(const lum_heap_node *a, const lum_heap_node *b)
{
    return a->key != b->key ? a->key < b->key : a->sequence < b->sequence;
}

/* Either root may be NULL. The result's `sibling` and `previous` mean nothing. */
static lum_heap_node *link_roots(lum_heap_node *a, lum_heap_node *b)
{
    if (!a || !b)
        return a ? a : b;
    lum_heap_node *parent = precedes(a, b) ? a : b;
    lum_heap_node *child = parent == a ? b : a;
    child->previous = parent;
    child->sibling = parent->child;
    if (parent->child)
        parent->child->previous = child;
    parent->child = child;
    return parent;
}

static lum_heap_node *link_siblings(lum_heap_node *first)
{
    lum_heap_node *pairs = NULL; /* the rightmost first */
    while (first) {
        lum_heap_node *second = first->sibling;
        lum_heap_node *rest = second ? second->sibling : NULL;
        lum_heap_node *pair = link_roots(first, second);
        pair->sibling = pairs;
        pairs = pair;
        first = rest;
    }
    lum_heap_node *root = NULL;
    while (pairs) {
        lum_heap_node *next = pairs->sibling;
        root = link_roots(root, pairs);
        pairs = next;
    }
    return root;
}

void lum_heap_insert(lum_heap *heap, lum_heap_node *node, int64_t key)
{
    *node = (lum_heap_node){ .key = key, .sequence = heap->insertions++ };
    heap->least = link_roots(heap->least, node);
}

void lum_heap_remove(lum_heap *heap, lum_heap_node *node)
{
    lum_heap_node *orphans = link_siblings(node->child);
    if (node == heap->least) {
        heap->least = orphans;
        return;
    }
    *(node->previous->child == node ? &node->previous->child : &node->previous->sibling) = node->sibling;
    if (node->sibling)
        node->sibling->previous = node->previous;
    heap->least = link_roots(heap->least, orphans);
}
