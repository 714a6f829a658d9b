/* The mesh as a cache: what it builds again, when a change shows, and that its history never does. */
#include "base/hash.h"
#include "navigation/fixture.h"
#include "navigation/navigation_state.h"

enum {
    PILLARS = 60,
    TILES = 36, /* of 8 m, in a square */
    QUERIES = TILES * TILES,
};

static uint64_t builds(void)
{
    const lum_navigation *navigation = lum_subsystem_state(engine, &lum_navigation_subsystem);
    return navigation->source.cache.build_count;
}

static lum_entity add_pillar(int number)
{
    const float x = number * 37 % 29 - 14, z = number * 11 % 27 - 13;
    return add_box(V(x, 0, z), V(x + 1 + number % 3, 2, z + 1));
}

TEST(tiles_of_a_wide_floor_are_built_once_for_each_kind)
{
    begin();
    add_mesh((lum_nav_mesh){ 0 });
    add_floor(300);
    run(1);
    REQUIRE(builds() > 0 && builds() < 50);
}

TEST(door_builds_only_its_own_tile_and_a_rewind_or_its_return_builds_none)
{
    begin();
    add_floor(30);
    for (int i = 0; i < PILLARS; i++)
        add_pillar(i);
    run(1);
    lum_checkpoint *without_mesh = checkpoint();
    add_mesh((lum_nav_mesh){ 0 });
    run(1);
    lum_checkpoint *without_door = checkpoint();
    const uint64_t whole = builds();
    REQUIRE(whole >= 25);
    for (int i = 0; i < 3; i++) {
        const lum_entity door = add_box(V(2, 0, 2), V(4, 3, 2.2f));
        run(1);
        REQUIRE_EQUAL(builds(), whole + 1);
        if (i == 0)
            REQUIRE_OK(lum_entity_destroy(world, door));
        else
            rewind_to(i == 1 ? without_door : without_mesh);
        run(1);
    }
    add_mesh((lum_nav_mesh){ 0 });
    run(1);
    REQUIRE_EQUAL(builds(), whole + 1);
    lum_checkpoint_destroy(without_door);
    lum_checkpoint_destroy(without_mesh);
}

static lum_path_status seen[3];

static lum_status look(lum_batch *batch)
{
    lum_path path;
    REQUIRE_OK(lum_nav_find_path(batch->engine, LUM_PATH(.from = V(-3, 0, 0), .to = V(3, 0, 0)), NULL, 0, &path));
    *(lum_path_status *)batch->data = path.status;
    return LUM_OK;
}

static lum_status close_door(lum_batch *batch)
{
    if (batch->tick == 2)
        add_box(V(0, 0, -9), V(1, 3, 9));
    return look(batch);
}

static lum_status declare_lookers(lum_engine *own)
{
    (void)own;
    REQUIRE_OK(lum_system_add(
        world, LUM_SYSTEM(.name = "close", .run = close_door, .data = &seen[0], .flags = LUM_SYSTEM_MAIN_THREAD)));
    REQUIRE_OK(
        lum_system_add(world, LUM_SYSTEM(.name = "same", .run = look, .data = &seen[1], .reads = { LUM_PHYSICS })));
    return lum_system_add(world, LUM_SYSTEM(.name = "next", .run = look, .data = &seen[2], .stage = LUM_STAGE_ANIMATION,
                                            .reads = { LUM_PHYSICS }));
}

TEST_EACH(change_shows_from_the_next_stage_on, WORKER_ROUNDS)
{
    begin_with(workers(_i), declare_lookers);
    add_mesh((lum_nav_mesh){ 0 });
    add_floor(10);
    run(2);
    REQUIRE(seen[0] == LUM_PATH_COMPLETE && seen[1] == LUM_PATH_COMPLETE && seen[2] == LUM_PATH_PARTIAL);
}

static lum_status look_from_coroutine(void *done)
{
    const uint64_t tick = lum_world_tick(world);
    add_mesh((lum_nav_mesh){ 0 });
    REQUIRE_EQUAL(find_path(V(-14.5f, 0, -14.5f), V(-14.5f, 0, 14.5f)).status, LUM_PATH_COMPLETE);
    REQUIRE_EQUAL(lum_world_tick(world), tick);
    *(bool *)done = true;
    return LUM_OK;
}

TEST(no_tick_runs_while_a_coroutine_waits_for_the_mesh)
{
    begin_with("--workers 2", NULL);
    add_floor(40);
    bool done = false;
    REQUIRE_OK(lum_coroutine_start(engine, LUM_COROUTINE(.run = look_from_coroutine, .data = &done)));
    run(1);
    REQUIRE(done);
}

/* Each entity's transform holds a question, and gets a digest of the answer. */
static lum_status answer(lum_batch *batch)
{
    lum_transform *questions = lum_batch_write(batch, LUM_TRANSFORM);
    for (size_t i = 0; i < batch->count; i++) {
        lum_vec3 found[64] = { 0 };
        lum_path path;
        REQUIRE_OK(lum_nav_find_path(batch->engine, LUM_PATH(.from = questions[i].position, .to = questions[i].scale),
                                     found, LUM_COUNT_OF(found), &path));
        questions[i].rotation.x = path.length;
        for (size_t j = 0; j < LUM_COUNT_OF(found); j++)
            questions[i].rotation.x += found[j].x * j;
    }
    return LUM_OK;
}

static lum_status declare_answer(lum_engine *own)
{
    (void)own;
    return lum_system_add(world, LUM_SYSTEM(.name = "answer", .run = answer, .batch_size = 16, .reads = { LUM_PHYSICS },
                                            .writes = { LUM_TRANSFORM }, .with = { LUM_PERSISTENT }));
}

static lum_vec3 middle_of_tile(int tile)
{
    const int row = tile / 6;
    return V(8 * (tile % 6) - 20, 0, 8 * row - 20);
}

/* A crate comes and goes on each tile, so that the tiles are put in again in another order. */
static void reorder_tiles(int stride)
{
    for (int i = 0; i < TILES; i++) {
        const lum_entity crate = add_shape(lum_shape_box(1, 1, 1), middle_of_tile(i * stride % TILES));
        run(1);
        REQUIRE_OK(lum_entity_destroy(world, crate));
    }
}

/* With round numbers, the two ways around the post are equally long to the last bit. */
TEST(order_in_which_tiles_came_and_the_thread_that_asks_never_show_in_a_path)
{
    static float answers[QUERIES];
    static lum_entity questions[QUERIES];
    for (int round = 0; round < 3; round++) {
        begin_with(workers(round ? round + 1 : 0), declare_answer);
        add_mesh((lum_nav_mesh){ .cell_size = 0.125f });
        add_floor(52);
        add_shape(lum_shape_box(2, 4, 2), V(0, 0, 0));
        if (round)
            reorder_tiles(1 + 6 * round);
        for (int i = 0; i < QUERIES; i++) {
            const lum_transform question = { middle_of_tile(i / TILES), .scale = middle_of_tile(i % TILES) };
            questions[i] = LUM_SPAWN(world, { LUM_TRANSFORM, &question }, { LUM_PERSISTENT, NULL });
        }
        run(1);
        for (int i = 0; i < QUERIES; i++) {
            if (round)
                REQUIRE_NEAR(transform_of(questions[i])->rotation.x, answers[i], 0);
            answers[i] = transform_of(questions[i])->rotation.x;
        }
    }
}

/* They also have more runs of cells in a row than Recast's partitioning by layers has room for. */
TEST(tile_with_too_many_polygons_is_reported_and_a_narrower_mesh_has_room_for_it)
{
    begin();
    const lum_entity mesh = add_mesh((lum_nav_mesh){ .width = 1600 });
    for (int i = 0; i < 80; i++)
        add_box(V(1 + i % 2 * 2.5f, i - 0.1f, 1), V(3 + i % 2 * 2.5f, i, 4));
    REQUIRE_STATUS(lum_engine_step(engine, 1), LUM_ERROR_FAILED);
    REQUIRE_CONTAINS(captured(), "hole around x = 3.2, z = 3.2: that tile does not fit in 64 polygons");
    REQUIRE_OK(lum_entity_set(world, mesh, LUM_NAV_MESH, NULL));
    REQUIRE_EQUAL(find_path(V(2, 78, 2), V(2, 78, 3)).status, LUM_PATH_COMPLETE);
}

TEST(fingerprint_that_peers_compare_is_of_a_real_tile_and_of_nothing_else)
{
    needs_drivers("recast");
    const uint64_t first = lum_navigation_fingerprint();
    REQUIRE(first && first != lum_hash_bytes("", 0));
    begin();
    add_mesh((lum_nav_mesh){ .radius = 0.5f });
    add_floor(10);
    run(1);
    REQUIRE(lum_navigation_fingerprint() == first);
}
