/* Agents among others. Even rounds of a test move transforms, and odd ones characters. */
#include "navigation/fixture.h"

static lum_entity crowd[40];
static int crowd_size;
static float least_distance = INFINITY;

static void join(lum_vec3 from, lum_vec3 to, int round)
{
    crowd[crowd_size++] = add_agent(from, AGENT(.goal = to, .has_goal = true), round % 2);
}

static void measure_distances(void)
{
    lum_vec3 places[LUM_COUNT_OF(crowd)];
    for (int i = 0; i < crowd_size; i++) {
        places[i] = feet_of(crowd[i]);
        for (int j = 0; j < i; j++)
            least_distance = fminf(least_distance, lum_vec3_distance(places[i], places[j]));
    }
}

static int count_with(lum_nav_status status)
{
    int count = 0;
    for (int i = 0; i < crowd_size; i++)
        count += agent_of(crowd[i])->status == status;
    return count;
}

static bool is_at_rest(void)
{
    for (int i = 0; i < crowd_size; i++)
        if (agent_of(crowd[i])->corner_count || lum_vec3_length(agent_of(crowd[i])->velocity) > 0.01f)
            return false;
    return true;
}

static void require_all_arrive_without_touching(float seconds)
{
    RUN_UNTIL((measure_distances(), count_with(LUM_NAV_ARRIVED) == crowd_size), seconds);
    REQUIRE_NEAR(fminf(least_distance, 0.6f), 0.6, 0.01);
}

TEST_EACH(two_that_meet_head_on_pass_without_slowing, 2)
{
    begin();
    add_floor(20);
    join(V(-5, 0, 0), V(5, 0, 0), _i);
    join(V(5, 0, 0), V(-5, 0, 0), _i);
    require_all_arrive_without_touching(3.3f);
}

TEST_EACH(ring_of_agents_crosses_through_its_middle, 2)
{
    begin();
    add_floor(20);
    for (int i = 0; i < 24; i++) {
        const lum_vec3 place = V(6 * cosf(i * LUM_PI / 12), 0, 6 * sinf(i * LUM_PI / 12));
        join(place, lum_vec3_scale(place, -1), _i);
    }
    require_all_arrive_without_touching(10);
}

TEST_EACH(crowd_gets_through_a_door_for_one_from_one_side_or_both, 4)
{
    begin();
    add_floor(24);
    add_wall_with_door(0, 1);
    for (int i = 0; i < 30; i++) {
        const int row = i / 6;
        const float side = _i >= 2 && i % 2 ? -1 : 1, x = 2 + row, z = i % 6 - 2.5f;
        join(V(-x * side, 0, z), V((x + 3) * side, 0, 1.5f * z), _i);
    }
    require_all_arrive_without_touching(_i >= 2 ? 30 : 20);
}

TEST_EACH(agents_of_any_speed_back_out_of_a_passage_for_one_to_let_others_by, 4)
{
    begin();
    add_floor(24);
    const float half_width = _i < 2 ? 0.5f : 0.6f; /* in the second they stand zigzag */
    add_box(V(-3, 0, -13), V(3, 3, -half_width));
    add_box(V(-3, 0, half_width), V(3, 3, 13));
    for (int i = 0; i < 12; i++) {
        const float side = i % 2 ? 1 : -1;
        const int row = i / 2;
        join(V((5 + row) * side, 0, i % 3 - 1), V(-8 * side, 0, row - 3), _i);
        agent_of(crowd[i])->speed = 1.5f + i * 7 % 12 / 4.0f;
    }
    require_all_arrive_without_touching(25);
}

TEST_EACH(crowd_gathers_around_one_goal_or_before_a_wall_and_comes_to_rest, 3)
{
    begin();
    add_floor(24);
    if (_i == 2)
        add_box(V(5, 0, -13), V(6, 3, 13));
    for (int i = 0; i < 40; i++)
        join(V(i % 5 - 10, 0, i % 8 - 4), V(_i == 2 ? 9 : 5, 0, 0), _i);
    RUN_UNTIL(is_at_rest(), 20);
    run(30);
    REQUIRE(is_at_rest());
    REQUIRE_EQUAL(count_with(_i == 2 ? LUM_NAV_UNREACHABLE : LUM_NAV_ARRIVED), crowd_size);
    for (int i = 0; i < crowd_size; i++)
        REQUIRE_NEAR(lum_vec3_distance(feet_of(crowd[i]), V(5, 0, 0)), 0, 4.5);
}

TEST(agent_arrives_next_to_a_target_that_takes_up_room)
{
    begin();
    add_floor(20);
    const lum_entity target = add_agent(V(3, 0, 0), AGENT(), true);
    crowd[crowd_size++] = add_agent(V(-3, 0, 0), AGENT(.target = target), false);
    run(180);
    REQUIRE_EQUAL(count_with(LUM_NAV_ARRIVED), 1);
    REQUIRE_NEAR(lum_vec3_distance(feet_of(crowd[0]), V(3, 0, 0)), 0.75, 0.15);
}

TEST_EACH(idle_agent_makes_way_in_a_door_unless_it_holds_its_ground, 4)
{
    begin();
    add_floor(20);
    add_wall_with_door(0, 1);
    const lum_entity idler = add_agent(V(0, 0, 0), AGENT(.flags = _i >= 2 ? LUM_NAV_HOLDS_GROUND : 0), _i % 2);
    join(V(-4, 0, 0), V(4, 0, 0), _i);
    run(300);
    REQUIRE_EQUAL(count_with(LUM_NAV_ARRIVED), _i < 2);
    if (_i >= 2)
        REQUIRE(fabsf(feet_of(idler).x) < 0.01f && agent_of(crowd[0])->stuck_time > 3);
}

TEST(agent_walks_around_a_character_that_is_no_agent_even_beside_a_wall)
{
    begin();
    add_floor(20);
    add_box(V(-9, 0, 0.5f), V(9, 3, 1));
    join(V(-4, 0, 0), V(4, 0, 0), 0);
    const lum_entity player = crowd[crowd_size++] = add_agent(V(0, 0, 0), AGENT(), true);
    REQUIRE_OK(lum_entity_remove(world, player, LUM_NAV_AGENT));
    RUN_UNTIL((measure_distances(), agent_of(crowd[0])->status == LUM_NAV_ARRIVED), 3);
    REQUIRE(least_distance >= 0.6f);
}

TEST_EACH(agents_do_not_avoid_those_on_another_storey_or_with_the_flag, 2)
{
    begin();
    add_floor(20);
    add_box(V(-8, 2, -3), V(8, 2.1f, 3));
    const float height = _i ? 0 : 2.1f;
    join(V(-5, 0, 0), V(5, 0, 0), 0);
    add_agent(V(5, height, 0), AGENT(.goal = { -5, height, 0 }, .flags = _i ? LUM_NAV_NO_AVOIDANCE : 0), false);
    RUN_UNTIL(count_with(LUM_NAV_ARRIVED) || feet_of(crowd[0]).z != 0, 4);
    REQUIRE(count_with(LUM_NAV_ARRIVED));
}

TEST(agents_spawned_at_one_point_spread_out)
{
    begin();
    add_floor(20);
    for (int i = 0; i < 30; i++)
        crowd[crowd_size++] = add_agent(V(1, 0, 1), AGENT(), false);
    run(180);
    measure_distances();
    REQUIRE_NEAR(least_distance, 0.6, 0.05);
}

TEST(goal_on_top_of_a_crate_costs_no_search_of_the_whole_level)
{
    begin();
    add_floor(200);
    add_box(V(4, 0, -1), V(6, 1, 1));
    for (int i = 0; i < 20; i++)
        join(V(0, 0, i - 10), V(5.3f, 1, 0), 0);
    run(1);
    REQUIRE_EQUAL(count_with(LUM_NAV_UNREACHABLE), crowd_size);
    REQUIRE_NEAR(lum_vec3_distance(find_path(V(0, 0, 0), V(5.3f, 1, 0)).end, V(6.35f, 0, 0)), 0, 0.15);
}

TEST(long_searches_are_spread_over_ticks_and_each_agent_gets_its_turn)
{
    begin();
    add_floor(200);
    add_box(V(90, 0, -101), V(91, 3, 101));
    for (int i = 0; i < 40; i++)
        join(V(0, 0, 2 * i - 40), V(95, 0, 0), 0);
    run(1);
    REQUIRE(count_with(LUM_NAV_UNREACHABLE) > 0 && count_with(LUM_NAV_MOVING) > 30);
    RUN_UNTIL(count_with(LUM_NAV_UNREACHABLE) == crowd_size, 1);
}
