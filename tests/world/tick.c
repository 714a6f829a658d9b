/* What a tick does by itself: transforms, lifetimes, time, levels and random streams. */
#include "world/fixture.h"

static lum_entity spawn_at(float x)
{
    lum_transform transform = LUM_TRANSFORM_IDENTITY;
    transform.position.x = x;
    return LUM_SPAWN(world, { LUM_TRANSFORM, &transform });
}

static lum_vec3 global_position(lum_entity entity)
{
    return GET(lum_transform, entity, LUM_GLOBAL_TRANSFORM)->position;
}

TEST_IN_WORLDS(children_follow_their_parents)
{
    lum_entity hands[600];
    for (size_t i = 0; i < LUM_COUNT_OF(hands); i++) {
        const lum_entity body = spawn_at((float)i), arm = spawn_at(1);
        lum_transform *pose = lum_entity_write(world, body, LUM_TRANSFORM);
        pose->rotation = lum_quat_turn(pose->rotation, lum_vec3_make(0, 0, 1), LUM_PI / 2);
        pose->scale = lum_vec3_make(2, 2, 2);
        REQUIRE_OK(lum_entity_set_parent(world, hands[i] = spawn_at(3), arm));
        REQUIRE_OK(lum_entity_set_parent(world, arm, body));
    }
    step(1);
    for (size_t i = 0; i < LUM_COUNT_OF(hands); i++)
        REQUIRE(lum_vec3_distance(global_position(hands[i]), lum_vec3_make((float)i, 8, 0)) < 1e-3);
    REQUIRE_OK(lum_entity_set_parent(world, hands[5], nobody));
    step(1);
    REQUIRE_EQUAL(global_position(hands[5]).x, 3);
}

TEST_IN_A_WORLD(cycle_is_refused_and_a_deep_family_dies_with_its_root)
{
    const lum_entity root = spawn_at(1), stranger = spawn_at(0);
    lum_entity last = root;
    for (int i = 1; i < 100000; i++) {
        const lum_entity child = spawn_at(1);
        REQUIRE_OK(lum_entity_set_parent(world, child, last));
        last = child;
    }
    REQUIRE_FAILURE(lum_entity_set_parent(world, root, last), LUM_ERROR_INVALID, "cycle");
    REQUIRE_FAILURE(lum_entity_set_parent(world, stranger, stranger), LUM_ERROR_INVALID, "cycle");
    step(1);
    REQUIRE_EQUAL(global_position(last).x, 100000);
    REQUIRE_OK(lum_entity_destroy(world, root));
    REQUIRE(lum_entity_count(world) == 1 && lum_entity_alive(world, stranger));
}

static lum_batch latest;

static lum_status remember(lum_batch *batch)
{
    latest = *batch;
    return LUM_OK;
}

TEST_IN_A_WORLD(lifetime_runs_out_in_scaled_time)
{
    const lum_entity spark = LUM_SPAWN(world, { LUM_LIFETIME, &(lum_lifetime){ .seconds = 1 } });
    ADD_SYSTEM(remember);
    step(30);
    REQUIRE_OK(lum_world_set_time_scale(world, 0));
    step(100);
    REQUIRE(latest.tick == 130 && latest.dt == 0 && fabs(latest.time - 0.5) < 1e-9);
    REQUIRE_OK(lum_world_set_time_scale(world, 2));
    step(14);
    REQUIRE(lum_entity_alive(world, spark) && latest.dt == 1.0f / 30);
    step(1);
    REQUIRE(!lum_entity_alive(world, spark));
    REQUIRE_FAILURE(lum_world_set_time_scale(world, NAN), LUM_ERROR_INVALID, "the limits are");
}

static lum_status leave_level(lum_batch *batch)
{
    size_t count;
    const lum_level_begun *begun = lum_batch_events(batch, LUM_LEVEL_BEGUN, &count);
    note(count ? (char)begun->level : '-');
    return batch->tick == 2 ? lum_world_change_level(world, 'L') : LUM_OK;
}

static lum_status count_entities(lum_batch *batch)
{
    note((char)('0' + lum_entity_count(batch->world)));
    return LUM_OK;
}

TEST_IN_WORLDS(level_change_clears_all_but_the_persistent_at_the_end_of_the_tick)
{
    const lum_entity raft = spawn_at(10), player = spawn_at(1);
    REQUIRE_OK(lum_entity_set(world, player, LUM_PERSISTENT, NULL));
    REQUIRE_OK(lum_entity_set_parent(world, player, raft));
    spawn(1);
    ADD_SYSTEM(leave_level, .reads = { LUM_LEVEL_BEGUN });
    ADD_SYSTEM(count_entities, .stage = LUM_STAGE_LIFECYCLE);
    step(4);
    REQUIRE_TEXT(notes(), "-3-3L1-1");
    REQUIRE_EQUAL(GET(lum_transform, player, LUM_TRANSFORM)->position.x, 11);
}

static uint64_t first_draw(uint64_t seed, size_t ticks, uint64_t purpose)
{
    REQUIRE(world = lum_world_create(LUM_WORLD(.seed = seed)));
    step(ticks);
    lum_random random = lum_world_random(world, purpose);
    stop_world();
    return lum_random_bits(&random);
}

TEST(random_stream_follows_from_the_seed_the_tick_and_its_purpose)
{
    const uint64_t draw = first_draw(1, 1, 1);
    REQUIRE(draw == first_draw(1, 1, 1));
    REQUIRE(draw != first_draw(2, 1, 1) && draw != first_draw(1, 2, 1) && draw != first_draw(1, 1, 2));

    /* The generator's published first value. */
    REQUIRE(lum_random_bits(&(lum_random){ 0 }) == UINT64_C(0xe220a8397b1dcdaf));
}

TEST(facing_turns_forward_into_any_direction)
{
    const lum_vec3 directions[] = { { 0, 0, -1 }, { 0, 0, 5 }, { 1, 0, 0 }, { 0, -2, 0 }, { 1, 2, 3 } };
    for (size_t i = 0; i < LUM_COUNT_OF(directions); i++) {
        const lum_quat facing = lum_quat_facing(directions[i]);
        const lum_vec3 forward = lum_quat_rotate(facing, lum_vec3_make(0, 0, -1));
        REQUIRE(lum_vec3_dot(forward, lum_vec3_normalize(directions[i])) > 0.9999f);
        REQUIRE(lum_quat_rotate(lum_quat_inverse(facing), forward).z < -0.9999f);

        const lum_quat looking = lum_quat_looking(directions[i]);
        REQUIRE(lum_vec3_dot(lum_quat_rotate(looking, lum_vec3_make(0, 0, -1)), forward) > 0.9999f);
        REQUIRE(fabsf(lum_quat_rotate(looking, lum_vec3_make(1, 0, 0)).y) < 1e-6f);
    }
}

TEST(small_helpers_clamp_blend_and_shorten)
{
    REQUIRE(lum_clamp(-1, 2, 5) == 2 && lum_clamp(3, 2, 5) == 3 && lum_clamp(9, 2, 5) == 5);
    REQUIRE(lum_lerp(2, 6, 0.25f) == 3);
    REQUIRE(lum_vec3_limit(lum_vec3_make(6, 0, 8), 5).z == 4 && lum_vec3_limit(lum_vec3_make(6, 0, 8), 11).z == 8);
    const lum_color faded = lum_color_with_alpha(LUM_RGB(0xff0000), 0.5f);
    REQUIRE(faded.r == 1 && faded.a == 0.5f);
}
