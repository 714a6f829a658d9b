/* The dynamic tree and the BVH, against looking at every box. */
#include "collision/aabb_tree.h"
#include "collision/bvh.h"
#include "support/test.h"

enum {
    COUNT = 20000,
    ORDERS = 4
};

static lum_aabb boxes[COUNT], wanted;
static size_t visits, hits;
static lum_random dice = { 1 };

static lum_vec3a anywhere(float reach)
{
    lum_vec3a point = { 0 };
    for (int i = 0; i < 3; i++)
        point[i] = lum_random_between(&dice, -reach, reach);
    return point;
}

/* Scattered, in a row, all at one spot, and ever farther apart. */
static void make_boxes(int order)
{
    for (int i = 0; i < COUNT; i++) {
        const lum_vec3a centers[] = { anywhere(40), { i }, { 0 }, { powf(1.002f, i) } };
        boxes[i] = lum_aabb_around(centers[order], lum_floats_all(0.5f));
    }
}

static size_t count_overlaps(void)
{
    size_t count = 0;
    for (int i = 0; i < COUNT; i++)
        count += lum_aabb_overlaps(boxes[i], wanted);
    return count;
}

static void count_item(void *data, void *item)
{
    (void)data;
    visits++;
    hits += lum_aabb_overlaps(*(const lum_aabb *)item, wanted);
}

/* The size of a search's stack is the only sign of the height from outside, so the test reads the root. */
static uint32_t height_of(const lum_aabb_tree *tree)
{
    return ((const uint32_t *)(tree->nodes.bytes + tree->root * 64))[11];
}

TEST_EACH(tree_stays_shallow_and_finds_every_overlap_in_any_order_and_after_moves, ORDERS)
{
    static lum_tree_leaf leaves[COUNT];
    lum_aabb_tree tree = { 0 };
    make_boxes(_i);
    for (int i = 0; i < COUNT; i++)
        leaves[i] = lum_tree_insert(&tree, boxes[i], LUM_ALL_LAYERS, &boxes[i]);
    REQUIRE(height_of(&tree) >= 15 && height_of(&tree) < 64);
    for (int i = 0; i < COUNT; i++) {
        const lum_vec3a move = anywhere(2);
        boxes[i] = i % 3 ? (lum_aabb){ boxes[i].min + move, boxes[i].max + move } : lum_aabb_empty();
        i % 3 ? lum_tree_move(&tree, leaves[i], boxes[i], move) : lum_tree_remove(&tree, leaves[i]);
    }
    REQUIRE(height_of(&tree) < 64);
    for (int i = 1; i < COUNT; i += 999) {
        wanted = lum_aabb_grow(boxes[i], 1);
        hits = 0;
        lum_tree_query(&tree, wanted, LUM_ALL_LAYERS, count_item, NULL);
        REQUIRE_EQUAL(hits, count_overlaps());
        const lum_aabb_cast cast = lum_aabb_cast_at_rest(wanted);
        hits = 0;
        lum_tree_cast(&tree, &cast, LUM_ALL_LAYERS, &(float){ 1 }, count_item, NULL);
        REQUIRE_EQUAL(hits, count_overlaps());
    }
    lum_tree_free(&tree);
}

static size_t count_visits(const lum_aabb_tree *tree, lum_layer_filter filter)
{
    const lum_aabb_cast cast = lum_aabb_cast_at_rest(boxes[0]);
    visits = 0;
    lum_tree_query(tree, boxes[0], filter, count_item, NULL);
    lum_tree_cast(tree, &cast, filter, &(float){ 1 }, count_item, NULL);
    return visits / 2;
}

TEST(tree_visits_only_what_passes_the_filter_and_follows_a_change_of_layers)
{
    const lum_layer_filter debris = { 2, 1 };
    lum_aabb_tree tree = { 0 };
    lum_tree_leaf chosen = 0;
    make_boxes(2);
    for (int i = 0; i < COUNT; i++) {
        const lum_tree_leaf leaf = lum_tree_insert(&tree, boxes[i], debris, &boxes[i]);
        chosen = i == COUNT / 2 ? leaf : chosen;
    }
    REQUIRE_EQUAL(count_visits(&tree, debris), 0);
    REQUIRE_EQUAL(count_visits(&tree, LUM_ALL_LAYERS), COUNT);
    lum_tree_set_filter(&tree, chosen, (lum_layer_filter){ 1, 2 });
    REQUIRE_EQUAL(count_visits(&tree, debris), 1);
    lum_tree_remove(&tree, chosen);
    REQUIRE_EQUAL(count_visits(&tree, debris), 0);
    lum_tree_free(&tree);
}

static lum_aabb box_at(const void *data, uint32_t index)
{
    return ((const lum_aabb *)data)[index];
}

static void count_index(void *data, uint32_t index)
{
    count_item(data, &boxes[index]);
}

TEST_EACH(bvh_finds_every_overlap_and_little_else_in_any_order, ORDERS)
{
    lum_bvh bvh = { 0 };
    make_boxes(_i);
    REQUIRE_OK(lum_bvh_build(&bvh, COUNT, box_at, boxes));
    for (int i = 0; i < COUNT; i += 999) {
        wanted = boxes[i];
        const lum_aabb_cast cast = lum_aabb_cast_at_rest(wanted);
        hits = visits = 0;
        lum_bvh_cast(&bvh, &cast, &(float){ 1 }, count_index, NULL);
        REQUIRE_EQUAL(hits, count_overlaps());
        REQUIRE(visits < 2 * hits + 40);
    }
    lum_bvh_free(&bvh);
}
