/* What a step leaves alone, and scenes of many. These count the work, and time nothing. */
#include "physics/fixture.h"
#include "physics/physics_state.h"
#include "world/buffer.h"
#include "world/checkpoint.h"

enum {
    SIDE = 60
};

static uint64_t version;

static void lay_out_a_level(void)
{
    for (int i = 0; i < SIDE * SIDE; i++) {
        const float x = i % SIDE * 2, z = (i - i % SIDE) * 2.0f / SIDE;
        fixed(BOX(2, 1, 2), V(x, -0.5f, z));
        fixed(BALL(0.3f, .flags = LUM_COLLIDER_TRIGGER), V(x, 1, z));
        moving(CUBE(), V(x, 0.5f, z), BODY(.flags = i % 900 ? 0 : LUM_BODY_NEVER_SLEEPS, .rest_time = 1.9f));
    }
}

static size_t count_changed_rows(void)
{
    size_t rows = 0;
    for (size_t i = 0; i < lum_world_table_count(world); i++) {
        const lum_table *table = lum_world_table_in_order(world, i);
        for (size_t row = 0; row < table->count; row++)
            for (size_t column = 0; column < table->column_count; column++)
                rows += lum_column_changed_since(&table->columns[column], row / LUM_CHUNK_ROWS, version);
    }
    return rows;
}

static void count_the_work(void)
{
    if (now == 20)
        version = lum_world_version_advance(world);
    if (now < 30)
        return;
    const lum_step *step = &lum_engine_physics(engine, "test")->step;
    REQUIRE_EQUAL(lum_step_body_count(step), 4);
    REQUIRE_EQUAL(step->idle.length, 0);
    REQUIRE(step->tree.nodes.length < 4096);
    REQUIRE_EQUAL(count_changed_rows(), 4 * 2);
    const lum_buffer_body *pairs = lum_buffer_sole(world, LUM_PAIRS);
    const size_t end = pairs->values.length / LUM_CHUNK_BYTES;
    size_t chunks = 0;
    for (size_t at = 0; (at = lum_buffer_next_changed(pairs, version, at, end)) < end; at++)
        chunks++;
    REQUIRE(end > 200 && chunks >= 1 && chunks <= 8);
}

TEST(step_neither_visits_nor_writes_the_statics_triggers_and_sleepers_among_which_bodies_are_awake)
{
    SIMULATE(30, lay_out_a_level, count_the_work);
}

static void lay_a_sleeping_row(void)
{
    for (int i = 0; i < 50; i++)
        e[49 - i] = moving(CUBE(), V(i, 0, 0), BODY(.flags = LUM_BODY_NO_GRAVITY, .is_asleep = true));
    e[50] = moving(CUBE(), V(60, 0, 0), BODY(.is_asleep = true));
    e[51] = moving(CUBE(), V(49, 5, 0), BODY(.is_asleep = true));
    LUM_SPAWN(world, { LUM_JOINT, &(lum_joint){ LUM_JOINT_BALL, .body = e[51], .other = e[0] } });
}

static void push_the_end(void)
{
    if (now == 3)
        REQUIRE_OK(lum_body_apply_impulse(engine, e[49], V(1, 0, 0), NULL));
    for (int i = 0; i < 52; i++)
        REQUIRE_EQUAL(state(e[i])->is_asleep, i == 50 || now < 4);
}

TEST_EACH(whole_island_wakes_in_one_step_through_contacts_and_joints, WORKER_ROUNDS)
{
    prepare(_i);
    SIMULATE(5, lay_a_sleeping_row, push_the_end);
}

static void stack_unevenly(void)
{
    add_floor();
    for (int i = 0; i < 12; i++) {
        e[i] = moving(CUBE(), V(0.05f * sinf(7 * i), 0.5f + 1.02f * i, 0.05f * cosf(3 * i)),
                      BODY(.flags = LUM_BODY_NEVER_SLEEPS));
        edit_pose(e[i])->rotation = lum_quat_turn(LUM_QUAT_IDENTITY, V(0, 1, 0), 0.2f * i);
    }
}

static void check_stack(void)
{
    REQUIRE_NEAR(place(e[11]).y, 11.5, 0.05);
    REQUIRE_NEAR(lum_vec3_length(state(e[11])->velocity), 0, 0.01);
}

TEST(uneven_stack_of_twelve_that_is_kept_awake_comes_to_rest)
{
    SIMULATE(1800, stack_unevenly, .end = check_stack);
}

static void make_a_mesh_early(void)
{
    make_models();
    const lum_triangle_mesh *mesh = lum_assets_find_for_tick(lum_engine_assets(engine, "test"), field)->derived;
    REQUIRE(mesh && mesh->triangle_count == 32 && mesh->bvh.nodes.length);
}

static void place_it_twice(void)
{
    e[0] = fixed((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = field } }, V(0, 0, 0));
    e[1] = fixed((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = field } }, V(100, 0, 0));
    edit_pose(e[1])->scale = V(-0.5f, 0, 2);
}

static void check_sharing(void)
{
    const lum_proxy_store *proxies = &lum_engine_physics(engine, "test")->proxies;
    REQUIRE(lum_proxy_geometry(lum_proxy_find(proxies, e[0]))->mesh ==
            lum_proxy_geometry(lum_proxy_find(proxies, e[1]))->mesh);
    lum_hit hit;
    REQUIRE_OK(lum_physics_cast(engine, LUM_CAST({ 109, 3, 39 }, { 109, -3, 39 }), &hit));
    REQUIRE(hit.entity.id == e[1].id && hit.distance == 3 && hit.normal.y == 1);
    REQUIRE_OK(lum_physics_cast(engine, LUM_CAST({ 111, 3, 0 }, { 111, -3, 0 }), &hit));
    REQUIRE(!hit.entity.id);
}

static void take_the_tree_away(void)
{
    make_models();
    lum_asset_version *loaded = lum_assets_find_for_tick(lum_engine_assets(engine, "test"), field);
    lum_triangle_mesh_destroy(atomic_exchange(&loaded->derived, NULL));
}

TEST(collider_that_comes_before_the_tree_of_its_model_builds_it)
{
    SIMULATE(1, place_it_twice, .end = check_sharing, .declare = take_the_tree_away);
}

TEST(model_has_its_tree_once_it_has_loaded_and_colliders_of_any_scale_share_it)
{
    SIMULATE(1, place_it_twice, .end = check_sharing, .declare = make_a_mesh_early);
}
