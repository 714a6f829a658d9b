/* Counts references, and reads, changes and compares persistent radix trees. */
#include "world/radix_tree.h"

#include "base/compiler.h"
#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    BITS = 4,
    FANOUT = 1 << BITS,
};

typedef struct node {
    lum_shared shared;
    void *children[FANOUT];
} node;

static _Thread_local size_t live_bytes;

static void *adopt(lum_shared *shared, void (*clear)(void *object))
{
    if (shared)
        *shared = (lum_shared){ 1, clear };
    live_bytes += malloc_usable_size(shared);
    return shared;
}

void *lum_shared_create(size_t size, void (*clear)(void *object))
{
    return adopt(lum_allocate(1, size, "a checkpoint"), clear);
}

void *lum_shared_create_uninitialized(size_t size)
{
    return adopt(lum_reallocate(NULL, 1, size, "a checkpoint"), NULL);
}

size_t lum_shared_bytes(void)
{
    return live_bytes;
}

void *lum_shared_retain(const void *object)
{
    lum_shared *shared = (lum_shared *)object;
    if (shared)
        shared->references++;
    return shared;
}

void lum_shared_release(const void *object)
{
    lum_shared *shared = (lum_shared *)object;
    if (!shared || --shared->references)
        return;
    if (shared->clear)
        shared->clear(shared);
    live_bytes -= malloc_usable_size(shared);
    free(shared);
}

static void clear_node(void *object)
{
    const node *parent = object;
    for (size_t i = 0; i < FANOUT; i++)
        lum_shared_release(parent->children[i]);
}

static size_t span_of(unsigned height)
{
    return (size_t)1 << (BITS * height);
}

static size_t digit_of(size_t index, unsigned height)
{
    return (index >> (BITS * (height - 1))) % FANOUT;
}

/* The subtree that holds `index`. A tree that is lower than `height` counts as the first child of empty nodes. */
static lum_radix_tree descend(lum_radix_tree tree, unsigned height, size_t index)
{
    const size_t digit = digit_of(index, height);
    if (tree.height < height)
        return digit ? (lum_radix_tree){ 0 } : tree;
    return (lum_radix_tree){ tree.root ? ((const node *)tree.root)->children[digit] : NULL, height - 1 };
}

const void *lum_radix_get(const lum_radix_tree *tree, size_t index)
{
    const void *object = index < span_of(tree->height) ? tree->root : NULL;
    for (unsigned height = tree->height; object && height; height--)
        object = ((const node *)object)->children[digit_of(index, height)];
    return object;
}

/* Makes the node at `link` this tree's alone. Returns NULL after lum_fail. */
static node *unshare(void **link)
{
    node *old = *link;
    if (old && old->shared.references == 1)
        return old;
    node *copy = lum_shared_create(sizeof *copy, clear_node);
    if (!copy)
        return NULL;
    for (size_t i = 0; old && i < FANOUT; i++)
        copy->children[i] = lum_shared_retain(old->children[i]);
    lum_shared_release(old);
    return *link = copy;
}

static void **find_link(lum_radix_tree *tree, size_t index)
{
    while (index >= span_of(tree->height)) {
        node *root = lum_shared_create(sizeof *root, clear_node);
        if (!root)
            return NULL;
        root->children[0] = tree->root;
        *tree = (lum_radix_tree){ root, tree->height + 1 };
    }
    void **link = &tree->root;
    for (unsigned height = tree->height; link && height; height--) {
        node *parent = unshare(link);
        link = parent ? &parent->children[digit_of(index, height)] : NULL;
    }
    return link;
}

bool lum_radix_set(lum_radix_tree *tree, size_t index, void *object)
{
    void **link = find_link(tree, index);
    lum_shared_release(link ? *link : object);
    if (link)
        *link = object;
    return link;
}

/* Each turn goes down toward `index` until the subtrees are the same, and then skips them. */
size_t lum_radix_next_difference(const lum_radix_tree *a, const lum_radix_tree *b, size_t first)
{
    const unsigned top = LUM_MAX(a->height, b->height);
    for (size_t index = first; index < span_of(top);) {
        lum_radix_tree left = *a, right = *b;
        unsigned height = top;
        for (; left.root != right.root; height--) {
            if (!height)
                return index;
            left = descend(left, height, index);
            right = descend(right, height, index);
        }
        index = (index | (span_of(height) - 1)) + 1;
    }
    return SIZE_MAX;
}
