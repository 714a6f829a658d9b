/* Inserts, removes and finds the leaves of a dynamic AABB tree.
 *
 * A new leaf descends toward the child that would gain less surface. On the way back up, rotations shrink the surface
 * further, and keep siblings' heights near each other, so that no order of insertion makes it deep. Balancing strictly,
 * as an AVL tree does, would make a search among scattered bodies twenty times slower. Node 0 is never used. */
#include "collision/aabb_tree.h"

enum {
    MAX_IMBALANCE = 8,
    SPARSE_NODES = 64,
};

typedef struct node {
    lum_aabb box;
    uint32_t children[2];
    uint32_t parent; /* in a free node, the next one */
    uint32_t height; /* 0 for a leaf */
    void *item;
    lum_layer_filter filter; /* the union of those of its leaves */
} node;

static const char what[] = "the broad phase";
static const float leaf_margin = 0.1f, moves_predicted = 6, longest_prediction = 1;

static node *nodes_of(const lum_aabb_tree *tree)
{
    return LUM_ITEMS(&tree->nodes, node);
}

static bool passes(lum_layer_filter a, lum_layer_filter b)
{
    return a.layers & b.mask && a.mask & b.layers;
}

static bool is_same_filter(lum_layer_filter a, lum_layer_filter b)
{
    return a.layers == b.layers && a.mask == b.mask;
}

/* There is room for it. */
static uint32_t take_node(lum_aabb_tree *tree)
{
    const uint32_t index = tree->first_free;
    if (index) {
        tree->first_free = nodes_of(tree)[index].parent;
        return index;
    }
    tree->nodes.length = LUM_MAX(tree->nodes.length, sizeof(node)) + sizeof(node);
    return (uint32_t)LUM_ITEM_COUNT(&tree->nodes, node) - 1;
}

static void release_node(lum_aabb_tree *tree, uint32_t index)
{
    nodes_of(tree)[index].parent = tree->first_free;
    tree->first_free = index;
}

static void replace_child(lum_aabb_tree *tree, uint32_t parent, uint32_t old_child, uint32_t child)
{
    node *nodes = nodes_of(tree);
    nodes[child].parent = parent;
    *(parent ? &nodes[parent].children[nodes[parent].children[1] == old_child] : &tree->root) = child;
}

/* Returns whether it has changed. */
static bool refit(node *nodes, uint32_t index)
{
    const node *a = &nodes[nodes[index].children[0]], *b = &nodes[nodes[index].children[1]], before = nodes[index];
    nodes[index].box = lum_aabb_union(a->box, b->box);
    nodes[index].height = 1 + LUM_MAX(a->height, b->height);
    nodes[index].filter = (lum_layer_filter){ a->filter.layers | b->filter.layers, a->filter.mask | b->filter.mask };
    return nodes[index].height != before.height || !is_same_filter(nodes[index].filter, before.filter) ||
           !lum_aabb_contains(before.box, nodes[index].box) || !lum_aabb_contains(nodes[index].box, before.box);
}

static uint32_t height_difference(uint32_t a, uint32_t b)
{
    return a > b ? a - b : b - a;
}

/* A rotation swaps a child with one of its sibling's children. Its cost is the surface that the sibling gains, and any
 * imbalance past the limit outweighs that. */
typedef struct rotation {
    uint32_t lowered, raised;
    uint32_t excess;
    float gain;
} rotation;

static uint32_t excess_of(uint32_t height, uint32_t other)
{
    return LUM_MAX(height_difference(height, other), MAX_IMBALANCE) - MAX_IMBALANCE;
}

static void consider_rotations(const node *nodes, uint32_t lowered, uint32_t sibling, rotation *best)
{
    for (int i = 0; i < 2 && nodes[sibling].height; i++) {
        const node *raised = &nodes[nodes[sibling].children[i]], *kept = &nodes[nodes[sibling].children[!i]];
        const rotation next = { lowered, nodes[sibling].children[i],
                                excess_of(nodes[lowered].height, kept->height) +
                                    excess_of(1 + LUM_MAX(nodes[lowered].height, kept->height), raised->height),
                                lum_aabb_area(lum_aabb_union(nodes[lowered].box, kept->box)) -
                                    lum_aabb_area(nodes[sibling].box) };
        if (next.excess < best->excess || (next.excess == best->excess && next.gain < best->gain))
            *best = next;
    }
}

static void rebalance_from(lum_aabb_tree *tree, uint32_t index)
{
    for (node *nodes = nodes_of(tree); index; index = nodes[index].parent) {
        const uint32_t first = nodes[index].children[0], second = nodes[index].children[1];
        rotation best = { .excess = excess_of(nodes[first].height, nodes[second].height) };
        consider_rotations(nodes, first, second, &best);
        consider_rotations(nodes, second, first, &best);
        if (best.lowered) {
            const uint32_t sibling = nodes[best.raised].parent;
            replace_child(tree, index, best.lowered, best.raised);
            replace_child(tree, sibling, best.raised, best.lowered);
            refit(nodes, sibling);
        }
        if (!refit(nodes, index))
            return;
    }
}

/* Where neither child would grow, the smaller is cheaper. */
static float cost_of_descent(const node *child, lum_aabb box)
{
    return lum_aabb_area(lum_aabb_union(child->box, box)) - 0.95f * lum_aabb_area(child->box);
}

static void link_leaf(lum_aabb_tree *tree, uint32_t leaf)
{
    node *nodes = nodes_of(tree);
    uint32_t sibling = tree->root;
    if (!sibling) {
        replace_child(tree, 0, 0, leaf);
        return;
    }
    while (nodes[sibling].height) {
        const uint32_t *children = nodes[sibling].children;
        sibling = children[cost_of_descent(&nodes[children[1]], nodes[leaf].box) <
                           cost_of_descent(&nodes[children[0]], nodes[leaf].box)];
    }
    const uint32_t parent = take_node(tree);
    nodes[parent] = (node){ .children = { sibling, leaf } };
    replace_child(tree, nodes[sibling].parent, sibling, parent);
    nodes[sibling].parent = nodes[leaf].parent = parent;
    rebalance_from(tree, parent);
}

static void unlink_leaf(lum_aabb_tree *tree, uint32_t leaf)
{
    const node *nodes = nodes_of(tree);
    const uint32_t parent = nodes[leaf].parent;
    if (!parent) {
        tree->root = 0;
        return;
    }
    const uint32_t grandparent = nodes[parent].parent;
    replace_child(tree, grandparent, parent, nodes[parent].children[nodes[parent].children[0] == leaf]);
    release_node(tree, parent);
    rebalance_from(tree, grandparent);
}

lum_tree_leaf lum_tree_insert(lum_aabb_tree *tree, lum_aabb box, lum_layer_filter filter, void *item)
{
    if (!lum_vector_reserve(&tree->nodes, tree->nodes.length + 2 * sizeof(node), what))
        return 0;
    const uint32_t leaf = take_node(tree);
    nodes_of(tree)[leaf] = (node){ box, .item = item, .filter = filter };
    link_leaf(tree, leaf);
    tree->leaf_count++;
    return leaf;
}

void lum_tree_remove(lum_aabb_tree *tree, lum_tree_leaf leaf)
{
    unlink_leaf(tree, leaf);
    release_node(tree, leaf);
    tree->leaf_count--;
}

void lum_tree_set_filter(lum_aabb_tree *tree, lum_tree_leaf leaf, lum_layer_filter filter)
{
    node *changed = &nodes_of(tree)[leaf];
    if (is_same_filter(changed->filter, filter))
        return;
    changed->filter = filter;
    rebalance_from(tree, changed->parent);
}

void lum_tree_move(lum_aabb_tree *tree, lum_tree_leaf leaf, lum_aabb box, lum_vec3a last_move)
{
    node *moved = &nodes_of(tree)[leaf];
    if (lum_aabb_contains(moved->box, box))
        return;
    unlink_leaf(tree, leaf);
    const lum_vec3a most = lum_floats_max(lum_floats_all(longest_prediction), box.max - box.min);
    const lum_vec3a ahead = lum_floats_max(lum_floats_min(last_move * moves_predicted, most), -most);
    moved->box = lum_aabb_grow(lum_aabb_union(box, (lum_aabb){ box.min + ahead, box.max + ahead }), leaf_margin);
    link_leaf(tree, leaf);
}

bool lum_tree_is_sparse(const lum_aabb_tree *tree)
{
    return LUM_ITEM_COUNT(&tree->nodes, node) > (size_t)8 * tree->leaf_count + SPARSE_NODES;
}

bool lum_tree_copy(lum_aabb_tree *to, const lum_aabb_tree *from)
{
    *to = (lum_aabb_tree){ to->nodes, from->root, from->first_free, from->leaf_count };
    to->nodes.length = 0;
    return lum_vector_append(&to->nodes, from->nodes.bytes, from->nodes.length, what);
}

void lum_tree_free(lum_aabb_tree *tree)
{
    lum_vector_free(&tree->nodes);
    *tree = (lum_aabb_tree){ 0 };
}

void lum_tree_query(const lum_aabb_tree *tree, lum_aabb box, lum_layer_filter filter, lum_tree_visitor *visit,
                    void *data)
{
    const node *nodes = nodes_of(tree);
    if (!tree->root || !lum_aabb_overlaps(nodes[tree->root].box, box))
        return;
    uint32_t stack[nodes[tree->root].height + 1];
    stack[0] = tree->root;
    for (size_t count = 1; count;) {
        const node *next = &nodes[stack[--count]];
        if (!passes(next->filter, filter))
            continue;
        if (!next->height) {
            visit(data, next->item);
            continue;
        }
        for (int i = 0; i < 2; i++) {
            stack[count] = next->children[i];
            count += lum_aabb_overlaps(nodes[next->children[i]].box, box);
        }
    }
}

/* The nearer child goes first, since a hit there may rule out the other. */
void lum_tree_cast(const lum_aabb_tree *tree, const lum_aabb_cast *cast, lum_layer_filter filter, const float *limit,
                   lum_tree_visitor *visit, void *data)
{
    const node *nodes = nodes_of(tree);
    if (!tree->root)
        return;
    uint32_t stack[nodes[tree->root].height + 1];
    stack[0] = tree->root;
    for (size_t count = 1; count;) {
        const node *next = &nodes[stack[--count]];
        if (!passes(next->filter, filter) || !(lum_aabb_cast_entry(cast, next->box) <= *limit))
            continue;
        if (!next->height) {
            visit(data, next->item);
            continue;
        }
        const lum_vec3a apart =
            lum_aabb_center(nodes[next->children[1]].box) - lum_aabb_center(nodes[next->children[0]].box);
        const bool is_second_nearer = lum_dot(apart, cast->way) < 0;
        stack[count++] = next->children[!is_second_nearer];
        stack[count++] = next->children[is_second_nearer];
    }
}
