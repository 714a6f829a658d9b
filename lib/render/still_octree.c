/* An octree of the spheres' centres, whose nodes have the bounds of what is in them.
 *
 * The cells are fixed, so neither the order of insertion nor a large model can unbalance it. What lies outside the
 * root's cell goes to the nearest, which only makes that one's bounds larger. */
#include "render/still_octree.h"

#include "base/memory.h"

#include <stdlib.h>

enum {
    LEAF_SIZE = 128,
    ALL_PLANES = (1 << 6) - 1,
};

static const char what[] = "the scene";
static const float root_reach = 0x1p24f, least_reach = 0x1p-8f;

typedef struct octree_node node;
struct octree_node {
    lum_bounds bounds;
    uint32_t count; /* of all spheres beneath it */
    bool is_split, is_loose;
    lum_vector quads; /* of a leaf */
    node *children[8], *parent;
    lum_vec3 middle; /* of its cell */
    float reach;     /* from there to each side */
};

typedef struct location {
    node *leaf;
    uint32_t index;
} location;

typedef struct item {
    lum_sphere sphere;
    uint32_t instance, batch;
} item;

static item item_at(const lum_vector *quads, uint32_t index)
{
    const lum_sphere_quad *all = LUM_ITEMS(quads, lum_sphere_quad);
    return (item){ lum_quads_sphere(all, index), all[index / 4].instances[index % 4],
                   all[index / 4].batches[index % 4] };
}

static void put(lum_still_octree *tree, node *leaf, uint32_t index, item own)
{
    lum_quads_set(LUM_ITEMS(&leaf->quads, lum_sphere_quad), index, own.sphere, own.instance, own.batch);
    LUM_ITEMS(&tree->locations, location)[own.instance] = (location){ leaf, index };
}

/* Returns NULL after lum_fail. */
static node *make_node(node *parent, lum_vec3 middle, float reach)
{
    node *made = lum_allocate(1, sizeof *made, what);
    if (made)
        *made = (node){ LUM_NO_BOUNDS, .parent = parent, middle, reach };
    return made;
}

/* Returns NULL after lum_fail. */
static node *child_for(node *parent, lum_vec3 point)
{
    const lum_vec3 middle = parent->middle;
    const bool x = point.x >= middle.x, y = point.y >= middle.y, z = point.z >= middle.z;
    node **child = &parent->children[x | y << 1 | z << 2];
    const lum_vec3 way = { x ? 1 : -1, y ? 1 : -1, z ? 1 : -1 };
    if (!*child)
        *child = make_node(parent, lum_vec3_add_scaled(middle, way, parent->reach / 2), parent->reach / 2);
    return *child;
}

static bool add_beneath(lum_still_octree *tree, node *at, item own);

static bool split(lum_still_octree *tree, node *leaf)
{
    bool is_whole = true;
    leaf->is_split = true;
    for (uint32_t i = 0; is_whole && i < leaf->count; i++) {
        const item own = item_at(&leaf->quads, i);
        node *child = child_for(leaf, own.sphere.center);
        is_whole = child && add_beneath(tree, child, own);
    }
    lum_vector_free(&leaf->quads);
    return is_whole;
}

static bool add_beneath(lum_still_octree *tree, node *at, item own)
{
    for (; at; at = child_for(at, own.sphere.center)) {
        if (!at->is_split && at->count >= LEAF_SIZE && at->reach > least_reach && !split(tree, at))
            return false;
        lum_bounds_add_sphere(&at->bounds, own.sphere);
        if (!at->is_split)
            break;
        at->count++;
    }
    if (!at || !lum_vector_reserve(&at->quads, (at->count / 4 + 1) * sizeof(lum_sphere_quad), what))
        return false;
    put(tree, at, at->count++, own);
    return true;
}

bool lum_still_octree_add(lum_still_octree *tree, uint32_t instance, uint32_t batch, lum_sphere sphere)
{
    return lum_vector_reserve(&tree->locations, (instance + (size_t)1) * sizeof(location), what) &&
           (tree->root || (tree->root = make_node(NULL, lum_vec3_make(0, 0, 0), root_reach))) &&
           add_beneath(tree, tree->root, (item){ sphere, instance, batch });
}

static void destroy(node *unwanted)
{
    for (int i = 0; unwanted && i < 8; i++)
        destroy(unwanted->children[i]);
    if (unwanted)
        lum_vector_free(&unwanted->quads);
    free(unwanted);
}

void lum_still_octree_remove(lum_still_octree *tree, uint32_t instance)
{
    const location place = LUM_ITEMS(&tree->locations, location)[instance];
    put(tree, place.leaf, place.index, item_at(&place.leaf->quads, place.leaf->count - 1));
    for (node *at = place.leaf; at; at = at->parent) {
        at->count--;
        at->is_loose = true;
    }
}

void lum_still_octree_free(lum_still_octree *tree)
{
    destroy(tree->root);
    lum_vector_free(&tree->locations);
    tree->root = NULL;
}

/* Returns NULL in the place of one that is empty. */
static node *refit(node *at)
{
    if (!at || !at->is_loose)
        return at;
    if (!at->count) {
        destroy(at);
        return NULL;
    }
    at->is_loose = false;
    at->bounds = LUM_NO_BOUNDS;
    for (uint32_t i = 0; !at->is_split && i < at->count; i++)
        lum_bounds_add_sphere(&at->bounds, item_at(&at->quads, i).sphere);
    for (int i = 0; at->is_split && i < 8; i++)
        if ((at->children[i] = refit(at->children[i])))
            lum_bounds_add(&at->bounds, at->children[i]->bounds);
    return at;
}

lum_bounds lum_still_octree_refit(lum_still_octree *tree)
{
    tree->root = refit(tree->root);
    return tree->root ? tree->root->bounds : LUM_NO_BOUNDS;
}

/* Takes the planes that the box is wholly inside of out of `planes`. Returns false if it is outside one. */
static bool clip(const lum_frustum *frustum, lum_bounds box, uint32_t *planes)
{
    const lum_vec3 middle = lum_vec3_lerp(box.min, box.max, 0.5f), half = lum_vec3_subtract(box.max, middle);
    for (uint32_t left = *planes; left; left &= left - 1) {
        const lum_vec4 plane = frustum->planes[__builtin_ctz(left)];
        const float depth = lum_row_apply(plane, middle);
        const float reach = fabsf(plane.x) * half.x + fabsf(plane.y) * half.y + fabsf(plane.z) * half.z;
        if (depth < -reach)
            return false;
        if (depth >= reach)
            *planes &= ~(left & -left);
    }
    return true;
}

static bool collect(const node *at, const lum_frustum *frustum, uint32_t planes, lum_vector *groups)
{
    if (!clip(frustum, at->bounds, &planes))
        return true;
    if (!at->is_split) {
        const lum_sphere_group group = { LUM_ITEMS(&at->quads, lum_sphere_quad), at->count, .planes = planes };
        return lum_vector_append(groups, &group, sizeof group, "the visible models");
    }
    for (int i = 0; i < 8; i++)
        if (at->children[i] && !collect(at->children[i], frustum, planes, groups))
            return false;
    return true;
}

bool lum_still_octree_collect(const lum_still_octree *tree, const lum_frustum *frustum, lum_vector *groups)
{
    return !tree->root || collect(tree->root, frustum, ALL_PLANES, groups);
}
