/* The octree of still models, against looking at each. */
#include "render/fixture.h"
#include "render/still_octree.h"

enum {
    COUNT = 6000
};

static struct {
    bool is_there;
    lum_sphere sphere;
} items[COUNT];

/* Scattered, in a row, all at one place, and past the root's cell. */
static lum_vec3 place_for(int layout, int i, lum_random *random)
{
    const float x = lum_random_between(random, -100, 100), y = lum_random_between(random, -100, 100);
    const lum_vec3 places[] = { { x, y / 10, lum_random_between(random, -100, 100) },
                                { i * 0.1f - 50, 0, -20 },
                                { 1, 2, -30 },
                                { x * 1e7f, y * 1e7f, -1e9f } };
    return places[layout];
}

static void require_none_missed(const lum_still_octree *tree, const lum_frustum *frustum, size_t *looked_at)
{
    lum_vector groups = { 0 };
    bool found[COUNT] = { false };
    REQUIRE(lum_still_octree_collect(tree, frustum, &groups));
    for (size_t i = 0; i < LUM_ITEM_COUNT(&groups, lum_sphere_group); i++) {
        const lum_sphere_group *group = &LUM_ITEMS(&groups, lum_sphere_group)[i];
        for (uint32_t k = 0; k < group->count; k++) {
            const uint32_t instance = group->quads[k / 4].instances[k % 4];
            if (!items[instance].is_there || found[instance] || group->quads[k / 4].batches[k % 4] != instance % 7 ||
                (!group->planes && !lum_frustum_touches(frustum, items[instance].sphere)))
                ck_abort_msg("instance %u is wrong", instance);
            found[instance] = true;
        }
        *looked_at += group->count;
    }
    for (int i = 0; i < COUNT; i++)
        if (!found[i] && items[i].is_there && lum_frustum_touches(frustum, items[i].sphere))
            ck_abort_msg("instance %d is missed", i);
    lum_vector_free(&groups);
}

TEST_EACH(octree_misses_nothing_in_view_as_spheres_come_and_go_and_skips_most_of_the_rest, 4)
{
    lum_still_octree tree = { 0 };
    lum_random random = { 1 };
    size_t looked_at = 0;
    for (int round = 0; round < 20; round++) {
        for (int i = 0; i < COUNT; i++) {
            if (round % 19 && lum_random_index(&random, 4))
                continue;
            if (items[i].is_there)
                lum_still_octree_remove(&tree, i);
            items[i].sphere = (lum_sphere){ place_for(_i, i, &random), i % 1000 ? 0.5f : 20 };
            if ((items[i].is_there = !items[i].is_there && round < 19) &&
                !lum_still_octree_add(&tree, i, i % 7, items[i].sphere))
                ck_abort_msg("%s", lum_error_message());
        }
        REQUIRE_EQUAL(lum_sphere_around(lum_still_octree_refit(&tree)).radius >= 0, round < 19);
        const lum_basis eye = lum_basis_facing(lum_vec3_make(0, 0, 0), lum_vec3_make(0.05f * round, 0, 1));
        const lum_projection to_clip = lum_perspective(&eye, 0.3f, 0.3f, 0.1f, _i < 3 ? 60 : INFINITY);
        const lum_frustum frustum = lum_frustum_of(&to_clip);
        require_none_missed(&tree, &frustum, &looked_at);
    }
    REQUIRE(looked_at > 0 && (_i >= 2 || looked_at < 20 * COUNT / 8));
    lum_still_octree_free(&tree);
}

static lum_entity mover;

/* 16 x 12 of them are in view, and they are made in no order. */
static void tile_a_wide_wall(void)
{
    stage_flat_on();
    put(LUM_LIGHT, &(lum_light){ .flags = LUM_DRAW_HIDDEN }, 0, 0, 0, 1);
    const lum_material white = unlit("white", LUM_RGB(0xffffff), 0);
    for (int i = 0; i < 64 * 64; i++) {
        const int cell = i * 1021 % (64 * 64);
        const lum_entity wall = put_wall(white, cell % 64 - 31.5f, floorf(cell / 64.0f) - 31.5f, 0, 0.4f);
        mover = cell == 0 ? wall : mover;
    }
}

static void bring_one_into_view(lum_batch *batch)
{
    if (batch->tick == 10)
        transform_of(mover)->position = lum_vec3_make(0, 0, 0);
}

static void count_the_visible(void)
{
    WAIT_TICKS(7);
    REQUIRE(last_frame().visible_models == 16 * 12 && !last_frame().copied);
    WAIT_TICKS(7);
    for (int tick = 0; tick < 36; tick++) {
        REQUIRE_EQUAL(last_frame().visible_models, 16 * 12 + 1);
        WAIT_TICKS(1);
    }
}

TEST_EACH(model_is_drawn_once_as_it_settles_moves_and_settles_again, WORKER_ROUNDS)
{
    prepare(_i);
    LOOK(.start = tile_a_wide_wall, bring_one_into_view, count_the_visible, "--offscreen --fast");
    for (int i = 0; i < 16 * 12; i++)
        REQUIRE_PIXEL(i % 16 * 10 + 5, i / 16 * 10 + 5, 0xffffff, 0);
    REQUIRE_PIXEL(80, 60, 0xffffff, 0);
    REQUIRE_PIXEL(90, 60, 0, 0);
}
