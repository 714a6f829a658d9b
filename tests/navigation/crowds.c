/* Agents among others. Even rounds of a test move transforms, and odd ones characters. */
#include "navigation/fixture.h"

static lum_entity crowd[1000];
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
        const float side = _i >= 2 && i % 2 ? -1 : 1, x = 2 + i / 6, z = i % 6 - 2.5f;
        join(V(-x * side, 0, z), V((x + 3) * side, 0, 1.5f * z), _i);
    }
    require_all_arrive_without_touching(_i >= 2 ? 30 : 20);
}

TEST_EACH(agents_back_out_of_a_passage_for_one_to_let_others_by, 2)
{
    begin();
    add_floor(24);
    add_box(V(-3, 0, -13), V(3, 3, -0.5f));
    add_box(V(-3, 0, 0.5f), V(3, 3, 13));
    for (int i = 0; i < 3; i++) {
        join(V(-5 - i, 0, 0), V(8, 0, i - 1), _i);
        join(V(5 + i, 0, 0), V(-8, 0, i - 1), _i);
    }
    require_all_arrive_without_touching(20);
}

TEST_EACH(crowd_with_one_goal_gathers_around_it_and_comes_to_rest, 2)
{
    begin();
    add_floor(24);
    for (int i = 0; i < 40; i++)
        join(V(i / 8 - 10, 0, i % 8 - 4), V(5, 0, 0), _i);
    require_all_arrive_without_touching(10);
    run(60);
    for (int i = 0; i < crowd_size; i++) {
        REQUIRE_NEAR(lum_vec3_distance(feet_of(crowd[i]), V(5, 0, 0)), 0, 4);
        REQUIRE_NEAR(lum_vec3_length(agent_of(crowd[i])->velocity), 0, 0.01);
    }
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
