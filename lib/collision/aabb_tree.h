/* A dynamic AABB tree, for the broad phase.
 *
 * Its form depends on its history, and so does the order in which a search finds items. No result may. */
#pragma once

#include "base/vector.h"
#include "collision/aabb.h"

/* It stays the same for as long as its item is in the tree, and holds in a copy too. 0 is none. */
typedef uint32_t lum_tree_leaf;

/* Two things pass each other's filters if each has one of its layers in the other's mask. */
typedef struct lum_layer_filter {
    uint32_t layers, mask;
} lum_layer_filter;

#define LUM_ALL_LAYERS ((lum_layer_filter){ UINT32_MAX, UINT32_MAX })

/* All zeroes is empty. */
typedef struct lum_aabb_tree {
    lum_vector nodes;
    uint32_t root, first_free, leaf_count;
} lum_aabb_tree;

/* Returns 0 after lum_fail. */
lum_tree_leaf lum_tree_insert(lum_aabb_tree *tree, lum_aabb box, lum_layer_filter filter, void *item);
void lum_tree_remove(lum_aabb_tree *tree, lum_tree_leaf leaf);
void lum_tree_set_filter(lum_aabb_tree *tree, lum_tree_leaf leaf, lum_layer_filter filter);

/* Does nothing if the leaf still contains `box`, and otherwise gives it that with room for more such moves. */
void lum_tree_move(lum_aabb_tree *tree, lum_tree_leaf leaf, lum_aabb box, lum_vec3a last_move);

/* Whether most of its nodes are free, so that a new tree would be cheaper to copy. */
bool lum_tree_is_sparse(const lum_aabb_tree *tree);

/* Returns false after lum_fail. */
bool lum_tree_copy(lum_aabb_tree *to, const lum_aabb_tree *from);
void lum_tree_free(lum_aabb_tree *tree);

/* These visit the items that pass the filter and whose leaves overlap a box, or are entered by the time `*limit`, which
 * the visitor may lower. */
typedef void lum_tree_visitor(void *data, void *item);
void lum_tree_query(const lum_aabb_tree *tree, lum_aabb box, lum_layer_filter filter, lum_tree_visitor *visit,
                    void *data);
void lum_tree_cast(const lum_aabb_tree *tree, const lum_aabb_cast *cast, lum_layer_filter filter, const float *limit,
                   lum_tree_visitor *visit, void *data);
