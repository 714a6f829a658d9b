/* Contact and trigger events. */
#include "physics/fixture.h"

static void require_event(size_t index, lum_component type, lum_entity a, lum_entity b)
{
    REQUIRE(index < event_count);
    REQUIRE_EQUAL(events[index].type.id, type.id);
    REQUIRE(events[index].contact.a.id == a.id && events[index].contact.b.id == b.id);
}

static void throw_at_a_wall(void)
{
    e[0] = moving(BALL(0.5f, .restitution = 1), V(0, 1, 2),
                  BODY(.mass = 3, .flags = LUM_BODY_NO_GRAVITY, .velocity = { 2, 0, 0 }));
    e[1] = fixed(BOX(1, 10, 10), V(2, 0, 0));
}

TEST(contact_has_its_point_its_normal_and_its_impulse_and_then_ends)
{
    SIMULATE(60, throw_at_a_wall);
    REQUIRE_EQUAL(event_count, 2);
    require_event(0, LUM_CONTACT_BEGUN, e[0], e[1]);
    require_event(1, LUM_CONTACT_ENDED, e[0], e[1]);
    const lum_contact *hit = &events[0].contact;
    REQUIRE_NEAR(events[0].tick, 31, 1);
    REQUIRE_NEAR(lum_vec3_distance(hit->point, V(1.5f, 1, 2)), 0, 0.04);
    REQUIRE_NEAR(hit->normal.x, 1, 1e-3);
    REQUIRE_NEAR(hit->impulse, 2 * 3 * 2, 0.2);
}

static void lay_out_a_row(void)
{
    for (int i = 0; i < 40; i++)
        e[i] = moving(CUBE(), V(i * 17 % 40 * 2 - 40, 0.6f, 0), BODY());
    e[40] = add_floor();
}

static void take_the_floor(void)
{
    if (now == 300) {
        REQUIRE(state(e[0])->is_asleep);
        REQUIRE_OK(lum_entity_destroy(world, e[40]));
    }
    if (now == 330)
        REQUIRE(place(e[0]).y < -0.5f && place(e[39]).y < -0.5f);
}

TEST_EACH(events_go_by_their_handles_and_a_death_ends_contacts_and_wakes_what_slept_there, WORKER_ROUNDS)
{
    prepare(_i);
    SIMULATE(330, lay_out_a_row, take_the_floor);
    REQUIRE_EQUAL(event_count, 80);
    for (int i = 0; i < 80; i++)
        require_event(i, i < 40 ? LUM_CONTACT_BEGUN : LUM_CONTACT_ENDED, e[i % 40], e[40]);
    REQUIRE(events[40].tick == 301 && events[79].tick == 301);
}

static void drop_through_a_trigger(void)
{
    e[0] = moving(BALL(0.25f), V(0, 5, 0), BODY());
    e[1] = add_floor();
    e[2] = fixed(CUBE(.flags = LUM_COLLIDER_TRIGGER), V(0, 3, 0));
}

static void move_the_trigger(void)
{
    if (now == 400 || now == 1900) {
        REQUIRE(state(e[0])->is_asleep);
        edit_pose(e[2])->position.y = now == 400 ? 0 : 9;
    }
}

TEST(trigger_stops_nothing_and_notices_even_a_sleeper_once_across_a_checkpoint)
{
    SIMULATE(1910, drop_through_a_trigger, move_the_trigger);
    REQUIRE_EQUAL(event_count, 5);
    require_event(0, LUM_TRIGGER_ENTERED, e[2], e[0]);
    require_event(1, LUM_TRIGGER_LEFT, e[2], e[0]);
    require_event(2, LUM_CONTACT_BEGUN, e[0], e[1]);
    require_event(3, LUM_TRIGGER_ENTERED, e[2], e[0]);
    require_event(4, LUM_TRIGGER_LEFT, e[2], e[0]);
    REQUIRE_NEAR(events[2].tick, 60 * sqrt(2 * 4.75 / G), 1.5);
    REQUIRE(events[3].tick == 401 && events[4].tick == 1901);
}

static void crowd_the_floor(void)
{
    e[0] = add_floor();
    REQUIRE_OK(lum_entity_set(world, e[0], LUM_PERSISTENT, NULL));
    for (int i = 0; i < 300; i++)
        e[1] = moving(CUBE(), V(i % 20 * 2, 0.5f, (i - i % 20) * 0.1f), BODY());
    e[2] = moving(CUBE(), lum_vec3_add(place(e[1]), V(0, 1, 0)), BODY());
    REQUIRE_OK(lum_entity_set(world, e[2], LUM_PERSISTENT, NULL));
}

static void end_the_level(void)
{
    if (now == 150) {
        REQUIRE(state(e[2])->is_asleep);
        REQUIRE_OK(lum_world_change_level(world, 1));
    }
    if (now == 220)
        REQUIRE_NEAR(place(e[2]).y, 0.5, 0.01);
}

TEST(many_deaths_at_once_end_every_contact_and_leave_the_survivors_falling)
{
    SIMULATE(220, crowd_the_floor, end_the_level);
    REQUIRE_EQUAL(count_events(LUM_CONTACT_BEGUN), 302);
    REQUIRE_EQUAL(count_events(LUM_CONTACT_ENDED), 301);
}

static void stack_two(void)
{
    add_floor();
    for (int i = 0; i < 2; i++)
        e[i] = moving(CUBE(), V(0, 1.5f - i, 0), BODY());
}

static void pick_up_and_put_down(void)
{
    if (now % 10 == 0)
        edit_state(e[0])->kind = now % 20 ? LUM_BODY_KINEMATIC : LUM_BODY_DYNAMIC;
}

TEST(body_that_changes_its_kind_keeps_its_contact_with_no_event)
{
    SIMULATE(45, stack_two, pick_up_and_put_down);
    REQUIRE_EQUAL(event_count, 2);
}

static void fly_through_a_trigger(void)
{
    e[0] = moving(BALL(0.2f), V(0, 0, 0), BODY(.flags = LUM_BODY_NO_GRAVITY, .velocity.x = 20));
    e[1] = fixed(BOX(0.3f, 2, 2, .flags = LUM_COLLIDER_TRIGGER), V(2.7f, 0, 0));
}

TEST(trigger_that_is_crossed_within_one_ticks_substeps_is_entered_and_then_left)
{
    SIMULATE(5, fly_through_a_trigger, .options = "--fast --tick-rate 10");
    REQUIRE_EQUAL(event_count, 2);
    require_event(0, LUM_TRIGGER_ENTERED, e[1], e[0]);
    require_event(1, LUM_TRIGGER_LEFT, e[1], e[0]);
    REQUIRE(events[0].tick == 2 && events[1].tick == 3);
}

static void throw_from_every_distance(void)
{
    fixed(BOX(1, 10, 100), V(1, 0, 0));
    for (int i = 0; i < 20; i++)
        moving(CUBE(), V(-0.1f - 0.0015f * i, 0, 2 * i),
               BODY(.mass = 3, .flags = LUM_BODY_NO_GRAVITY, .velocity.x = 1.5f));
}

TEST(impact_has_the_whole_impulse_wherever_in_a_step_it_falls)
{
    SIMULATE(20, throw_from_every_distance);
    REQUIRE_EQUAL(event_count, 20);
    for (size_t i = 0; i < event_count; i++)
        REQUIRE_NEAR(events[i].contact.impulse, 3 * 1.5, 0.02);
}
