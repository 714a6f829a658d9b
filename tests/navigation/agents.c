/* One agent at a time. Round 0 of a test moves a transform, and round 1 a character. */
#include "navigation/fixture.h"

static bool has_arrived(lum_entity entity)
{
    return agent_of(entity)->status == LUM_NAV_ARRIVED;
}

static void require_at(lum_entity entity, lum_vec3 place, float tolerance)
{
    REQUIRE_NEAR(lum_vec3_distance(feet_of(entity), place), 0, tolerance);
}

TEST_EACH(agent_walks_through_a_door_at_its_speed_faces_its_way_and_reports_once, 2)
{
    begin();
    add_floor(20);
    add_wall_with_door(4, 1);
    const lum_entity walker = add_agent(V(-5, 0, 0), AGENT(.goal = { 5, 0, 0 }, .speed = 2), _i);
    run(60);
    const lum_vec3 before = feet_of(walker);
    run(30);
    const lum_vec3 way = lum_vec3_subtract(feet_of(walker), before);
    REQUIRE_NEAR(lum_vec3_length(way), 1, 0.02);
    REQUIRE_NEAR(lum_vec3_dot(lum_quat_rotate(transform_of(walker)->rotation, V(0, 0, -1)), way), 1, 0.02);
    REQUIRE_NEAR(agent_of(walker)->distance, 10, 0.4);
    RUN_UNTIL(has_arrived(walker), 5.5);
    run(30);
    require_at(walker, V(5, 0, 0), 0.06f);
    REQUIRE(event_counts[LUM_NAV_ARRIVED] == 1 && lum_vec3_length(agent_of(walker)->velocity) == 0);
}

TEST_EACH(agent_goes_up_stairs_to_the_storey_above_and_down_a_ramp, 4)
{
    begin();
    add_floor(30);
    const float rise = _i < 2 ? 0.18f : 0.3f, tread = _i < 2 ? 0.26f : 0.5f;
    const int count = _i < 2 ? 15 : 9;
    for (int i = 1; i <= count; i++)
        add_box(V(-3, 0, 3), V(-3 + (count + 1 - i) * tread, i * rise, 4.5f));
    add_box(V(-6, 2.5f, -5), V(-3, 2.7f, 4.5f));
    const lum_entity walker = add_agent(V(-5, 0, -4), AGENT(.goal = { -5, 2.7f, -4 }), _i % 2);
    RUN_UNTIL(has_arrived(walker), 9);
    require_at(walker, V(-5, 2.7f, -4), 0.08f);

    const lum_entity ramp = add_shape(lum_shape_box(4.5f, 0.02f, 2), V(-1.2f, 1.34f, -4));
    transform_of(ramp)->rotation = lum_quat_turn(LUM_QUAT_IDENTITY, V(0, 0, 1), -atan2f(2.7f, 3.6f));
    lum_nav_agent_go(agent_of(walker), V(3, 0, -4));
    RUN_UNTIL(feet_of(walker).x > -1.2f, 1.5);
    REQUIRE_NEAR(feet_of(walker).y, 1.4, 0.15);
    RUN_UNTIL(has_arrived(walker), 1.5);
}

TEST_EACH(agent_waits_at_a_closed_door_and_goes_on_when_it_opens, 2)
{
    begin();
    add_floor(20);
    add_wall_with_door(0, 2);
    const lum_entity walker = add_agent(V(-8, 0, 0), AGENT(.goal = { 5, 0, 0 }), _i);
    run(30);
    const lum_entity door = add_box(V(-0.1f, 0, -1), V(0.1f, 3, 1));
    run(1);
    REQUIRE_EQUAL(agent_of(walker)->status, LUM_NAV_UNREACHABLE);
    run(200);
    require_at(walker, V(-0.5f, 0, 0), 0.2f);
    REQUIRE(agent_of(walker)->status == LUM_NAV_UNREACHABLE && event_counts[LUM_NAV_UNREACHABLE] == 1);
    transform_of(door)->position.y += 3;
    run(1);
    REQUIRE_EQUAL(agent_of(walker)->status, LUM_NAV_MOVING);
    RUN_UNTIL(has_arrived(walker), 2.5);
}

TEST_EACH(agent_follows_a_maze_with_more_corners_than_it_holds_even_if_it_is_fast, 4)
{
    begin_with(_i == 3 ? "--workers 0 --tick-rate 10" : "--workers 0", NULL);
    add_floor(16);
    for (int i = 0; i < 9; i++)
        add_box(V(1.5f * i - 6, 0, i % 2 ? -9 : -2), V(1.5f * i - 5.95f, 2, i % 2 ? 2 : 9));
    const float speed = _i < 2 ? 3.5f : 20;
    const lum_entity walker = add_agent(V(-7, 0, 0), AGENT(.goal = { 7, 0, 0 }, .speed = speed), _i == 1);
    RUN_UNTIL(agent_of(walker)->distance < 20, 12);
    REQUIRE_NEAR(feet_of(walker).x, 1.5, 1.5);
    RUN_UNTIL(has_arrived(walker), 8);
    require_at(walker, V(7, 0, 0), 0.1f);
}

TEST_EACH(agent_follows_a_target_to_its_stop_distance_and_idles_when_that_is_gone, 2)
{
    begin();
    add_floor(40);
    const lum_entity leader = add_agent(V(0, 0, 0), AGENT(.goal = { 10, 0, 10 }, .speed = 2), true);
    const lum_entity follower = add_agent(V(-5, 0, 3), AGENT(.target = leader, .stop_distance = 2), _i);
    RUN_UNTIL(has_arrived(leader) && has_arrived(follower), 8);
    run(30);
    REQUIRE_NEAR(lum_vec3_distance(feet_of(leader), feet_of(follower)), 2, 0.4);
    REQUIRE_OK(lum_entity_destroy(world, leader));
    run(1);
    REQUIRE_EQUAL(agent_of(follower)->status, LUM_NAV_IDLE);
}

TEST(goal_of_zeroes_is_none_until_it_is_given_and_stop_takes_it_back)
{
    begin();
    add_floor(12);
    const lum_entity walker = add_agent(V(4, 0, 0), AGENT(), false);
    run(10);
    REQUIRE(agent_of(walker)->status == LUM_NAV_IDLE && feet_of(walker).x == 4);
    lum_nav_agent_go(agent_of(walker), V(0, 0, 0));
    run(30);
    lum_nav_agent_stop(agent_of(walker));
    run(60);
    REQUIRE(agent_of(walker)->status == LUM_NAV_IDLE && feet_of(walker).x > 2);
    lum_nav_agent_go(agent_of(walker), V(0, 0, 0));
    agent_of(walker)->speed = 0;
    run(60);
    REQUIRE(agent_of(walker)->status == LUM_NAV_MOVING && feet_of(walker).x > 2);
    agent_of(walker)->speed = 3;
    RUN_UNTIL(has_arrived(walker), 2);
    lum_nav_agent_go(agent_of(walker), V(0, 0, 0));
    run(1);
    REQUIRE_EQUAL(event_counts[LUM_NAV_ARRIVED], 2);
}

TEST(agent_that_is_teleported_finds_its_way_again_even_after_it_has_arrived)
{
    begin();
    add_floor(20);
    add_wall_with_door(6, 1);
    const lum_entity walker = add_agent(V(8, 0, 0), AGENT(.goal = { 2, 0, -2 }), false);
    for (int i = 0; i < 2; i++) {
        run(20);
        transform_of(walker)->position = V(-3, 0, -2);
        run(1);
        RUN_UNTIL(has_arrived(walker), 6);
        require_at(walker, V(2, 0, -2), 0.06f);
    }
}

TEST(agent_off_the_mesh_says_so_and_waits_for_ground)
{
    begin();
    const lum_entity walker = add_agent(V(0, 0.5f, 0), AGENT(.goal = { 3, 0, 0 }), false);
    run(10);
    require_at(walker, V(0, 0.5f, 0), 0);
    REQUIRE(agent_of(walker)->status == LUM_NAV_OFF_MESH && event_counts[LUM_NAV_OFF_MESH] == 1);
    add_floor(10);
    RUN_UNTIL(has_arrived(walker), 2);
    require_at(walker, V(3, 0, 0), 0.06f);
}

TEST(agent_on_a_mesh_that_is_refused_waits_until_that_is_mended)
{
    begin();
    add_floor(10);
    const lum_entity mesh = add_mesh((lum_nav_mesh){ .radius = -1 });
    const lum_entity walker = add_agent(V(0, 0, 0), AGENT(.goal = { 3, 0, 0 }), false);
    REQUIRE_STATUS(lum_engine_step(engine, 1), LUM_ERROR_FAILED);
    REQUIRE_CONTAINS(captured(), "its .radius is -1");
    run(5);
    REQUIRE_EQUAL(agent_of(walker)->status, LUM_NAV_OFF_MESH);
    REQUIRE_OK(lum_entity_set(world, mesh, LUM_NAV_MESH, NULL));
    RUN_UNTIL(has_arrived(walker), 2);
}

TEST(agent_with_a_parent_walks_and_turns_in_the_world)
{
    begin();
    add_floor(20);
    const lum_transform pose = { { 1, 2, 3 }, lum_quat_turn(LUM_QUAT_IDENTITY, V(0, 1, 0), 2), .scale = { 2, 2, 2 } };
    const lum_entity walker = add_agent(V(0, -1, 0), AGENT(.goal = { 6, 0, 3 }), false);
    REQUIRE_OK(lum_entity_set_parent(world, walker, LUM_SPAWN(world, { LUM_TRANSFORM, &pose })));
    RUN_UNTIL(has_arrived(walker), 2);
    const lum_transform *global = lum_entity_read(world, walker, LUM_GLOBAL_TRANSFORM);
    REQUIRE_NEAR(lum_vec3_distance(global->position, V(6, 0, 3)), 0, 0.06);
    REQUIRE_NEAR(lum_quat_rotate(global->rotation, V(0, 0, -1)).x, 1, 0.01);
}

TEST(flags_leave_the_moving_or_the_turning_to_the_game)
{
    begin();
    add_floor(20);
    const lum_entity manual = add_agent(V(0, 0, 5), AGENT(.goal = { 6, 0, 5 }, .flags = LUM_NAV_MANUAL), false);
    const lum_entity crab = add_agent(V(0, 0, 0), AGENT(.goal = { 6, 0, 0 }, .flags = LUM_NAV_NO_TURNING), false);
    run(30);
    require_at(manual, V(0, 0, 5), 0);
    REQUIRE_NEAR(agent_of(manual)->velocity.x, 3.5, 0.01);
    REQUIRE(feet_of(crab).x > 1 && transform_of(crab)->rotation.w == 1 && transform_of(manual)->rotation.w == 1);
}

TEST_EACH(agent_that_cannot_be_moved_is_named_with_the_cause_and_its_neighbor_goes_on, 7)
{
    static const char *const causes[] = { "its .speed is -1",      "its goal is (nan",     "its collider is static",
                                          "its body is dynamic",   "its position is past", "had no LUM_NAV_MESH",
                                          "its .corner_count is 9" };
    begin();
    const lum_entity floor = add_floor(20), good = add_agent(V(0, 0, 2), AGENT(.goal = { 5, 0, 2 }), false);
    const lum_entity bad = add_agent(V(_i == 4 ? NAN : 0, 0, 0),
                                     AGENT(.speed = _i == 0 ? -1 : 1, .goal.x = _i == 1 ? NAN : 5,
                                           .mesh.id = _i == 5 ? floor.id : 0, .corner_count = _i == 6 ? 9 : 0),
                                     false);
    REQUIRE_OK(lum_entity_set_name(world, bad, "guard"));
    if (_i == 2 || _i == 3)
        REQUIRE_OK(lum_entity_set(world, bad, LUM_COLLIDER, &(lum_collider){ .shape = lum_shape_sphere(0.3f) }));
    if (_i == 3)
        REQUIRE_OK(lum_entity_set(world, bad, LUM_BODY, NULL));
    REQUIRE_STATUS(lum_engine_step(engine, 1), LUM_ERROR_FAILED);
    const char *log = captured();
    REQUIRE_CONTAINS(log, "guard");
    REQUIRE_CONTAINS(log, causes[_i]);
    REQUIRE(feet_of(good).x > 0);
}
