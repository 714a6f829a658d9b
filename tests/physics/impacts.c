/* Hard cases for contacts: bodies that are fast, thin, spinning, crushed or struck, and what carries them. */
#include "physics/fixture.h"

enum {
    SHOTS = 40
};

static lum_random dice;
static int variant;

static lum_quat any_rotation(void)
{
    float parts[4];
    for (int i = 0; i < 4; i++)
        parts[i] = lum_random_between(&dice, -1, 1);
    return lum_quat_normalize((lum_quat){ parts[0], parts[1], parts[2], parts[3] });
}

/* They pass through each other. */
static lum_entity throw_askew(lum_shape shape, lum_vec3 from, lum_body body)
{
    const lum_entity entity = moving((lum_collider){ shape, .layers = 2, .mask = 1 }, from, body);
    edit_pose(entity)->rotation = any_rotation();
    return entity;
}

static lum_entity add_field(float scale)
{
    const lum_entity entity = fixed((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = field } }, V(0, 0, 0));
    edit_pose(entity)->scale = V(scale, 1, scale);
    return entity;
}

static void check_all_are_above(void)
{
    for (int i = 0; i < SHOTS; i++)
        REQUIRE_NEAR(fmin(place(e[i]).y, 0), 0, 0);
}

static void throw_darts(void)
{
    const float speed = (float[]){ 55, 100, 1000 }[variant / 2];
    const uint32_t flags = LUM_BODY_NO_GRAVITY | (speed > 60 ? LUM_BODY_CONTINUOUS : 0);
    variant % 2 ? add_field(50) : fixed(BOX(2000, 0.02f, 2000), V(0, 0, 0));
    for (int i = 0; i < SHOTS; i++)
        e[i] = throw_askew(lum_shape_capsule(0.02f, 0.3f), V(0, 2 + 0.05f * i, 0),
                           BODY(.flags = flags, .velocity.y = -speed));
}

TEST_EACH(dart_that_a_hit_sets_spinning_does_not_pass_a_plate_or_a_mesh, 6)
{
    variant = _i;
    SIMULATE(30, throw_darts, check_all_are_above, .declare = make_models);
}

static lum_vec3 last_places[SHOTS];

static void shoot_at_a_ball(void)
{
    fixed(BALL(1), V(0, 0, 0));
    for (int i = 0; i < SHOTS; i++)
        e[i] = throw_askew(lum_shape_box(0.1f, 0.1f, 0.1f), last_places[i] = V(0, 2 + 0.05f * i, 0),
                           BODY(.flags = LUM_BODY_NO_GRAVITY | (variant ? LUM_BODY_CONTINUOUS : 0),
                                .velocity.y = variant ? -300 : -55));
}

static void check_paths(void)
{
    for (int i = 0; i < SHOTS; last_places[i] = place(e[i]), i++)
        for (int j = 0; j <= 50; j++)
            REQUIRE(lum_vec3_length(lum_vec3_lerp(last_places[i], place(e[i]), j / 50.0f)) > 1);
}

TEST_EACH(box_that_hits_a_ball_with_a_corner_stays_out_of_it, 2)
{
    variant = _i;
    SIMULATE(12, shoot_at_a_ball, check_paths);
}

static void drop_thin_things(void)
{
    const lum_shape shapes[] = { lum_shape_box(2, 0.05f, 0.2f),
                                 lum_shape_box(1, 0.01f, 1),
                                 lum_shape_capsule(0.02f, 2),
                                 { LUM_SHAPE_HULL, .model = block } };
    variant ? add_field(variant == 1 ? 1 : 90) : fixed(BOX(200, 0.02f, 200), V(0, -0.01f, 0));
    for (int i = 0; i < SHOTS; i++) {
        e[i] = throw_askew(shapes[i % 4], V(0.3f * i - 6, 3, 0), BODY());
        edit_pose(e[i])->scale = i % 4 == 3 ? V(1.5f, 0.03f, 0.2f) : V(1, 1, 1);
    }
}

static void check_all_lie_flat(void)
{
    for (int i = 0; i < SHOTS; i++)
        REQUIRE_NEAR(place(e[i]).y, 0.015, 0.09);
}

TEST_EACH(plank_sheet_or_rod_that_lands_on_one_end_comes_to_lie_on_a_thin_floor_of_any_size, 3)
{
    variant = _i;
    SIMULATE(300, drop_thin_things, .end = check_all_lie_flat, .declare = make_models);
}

static void spin_rods(void)
{
    fixed(BOX(200, 0.02f, 200), V(0, -0.01f, 0));
    for (int i = 0; i < SHOTS; i++) {
        e[i] = throw_askew(lum_shape_capsule(0.01f, 1), V(0, 0.6f, 0), BODY(.velocity.y = -10));
        edit_state(e[i])->spin = lum_quat_rotate(edit_pose(e[i])->rotation, V(0, 100 + 30 * i, 0));
    }
}

static void check_ends(void)
{
    for (int i = 0; i < 2 * SHOTS; i++) {
        const lum_transform *pose = lum_entity_read(world, e[i / 2], LUM_TRANSFORM);
        REQUIRE_NEAR(fmin(lum_transform_point(pose, V(0, i % 2 ? 0.49f : -0.49f, 0)).y, 0), 0, 0);
    }
}

TEST(rod_that_spins_about_its_own_axis_does_not_drill_into_a_floor)
{
    SIMULATE(120, spin_rods, check_ends);
}

static void swing_a_bat(void)
{
    e[0] = moving(BALL(0.1f), V(1.2f, 1, 0), BODY(.flags = LUM_BODY_NO_GRAVITY));
    moving(BOX(4, 0.1f, 1), V(0, 0, 0),
           BODY(.flags = LUM_BODY_NO_GRAVITY | LUM_BODY_CONTINUOUS, .mass = 1000, .spin.z = 30));
}

static void check_hit(void)
{
    REQUIRE_NEAR(lum_vec3_length(state(e[0])->velocity), 30 * hypotf(1.2f, 1), 12);
}

TEST(continuous_bat_that_only_turns_hits_a_ball)
{
    SIMULATE(5, swing_a_bat, .end = check_hit);
}

static void shoot_through_triggers(void)
{
    ((lum_physics_settings *)lum_singleton_write(world, LUM_PHYSICS))->longest_step = variant ? 0.005f : 0;
    e[0] = fixed(BOX(0.05f, 5, 5, .flags = LUM_COLLIDER_TRIGGER), V(7, 0, 0));
    fixed(BOX(0.05f, 5, 5, .flags = LUM_COLLIDER_TRIGGER, .mask = 2), V(7.2f, 0, 0));
    fixed(BOX(0.05f, 5, 5), V(12, 0, 0));
    fixed(BOX(0.05f, 5, 5, .flags = LUM_COLLIDER_TRIGGER), V(12.2f, 0, 0));
    e[1] = moving(BALL(0.05f), V(0, 0, 0), BODY(.flags = LUM_BODY_NO_GRAVITY | LUM_BODY_CONTINUOUS, .velocity.x = 300));
}

TEST_EACH(continuous_body_enters_and_leaves_a_thin_trigger_but_not_one_behind_a_wall, 2)
{
    variant = _i;
    SIMULATE(10, shoot_through_triggers);
    REQUIRE_EQUAL(count_events(LUM_TRIGGER_ENTERED), 1);
    REQUIRE_EQUAL(count_events(LUM_TRIGGER_LEFT), 1);
    REQUIRE(events[0].type.id == LUM_TRIGGER_ENTERED.id && events[0].contact.a.id == e[0].id && events[0].tick == 2);
    REQUIRE_NEAR(events[0].contact.point.x, 6.975, 0.01);
}

static void load_a_light_box(void)
{
    add_floor();
    e[0] = moving(CUBE(), V(0, 0.5f, 0), BODY());
    e[1] = moving(CUBE(), V(0, variant % 2 ? 2.5f : 1.5f, 0), BODY(.mass = variant < 2 ? 1e3f : 1e4f));
}

static void check_it_bears(void)
{
    REQUIRE_NEAR(lum_vec3_length(state(e[0])->velocity), 0, 5);
    if (now < 400)
        return;
    REQUIRE_NEAR(place(e[1]).y, 1.5, 0.01);
    REQUIRE(state(e[0])->is_asleep);
}

TEST_EACH(light_box_bears_one_that_is_thousands_of_times_heavier, 4)
{
    variant = _i;
    SIMULATE(400, load_a_light_box, check_it_bears);
}

static void ride_on_a_heavy_box(void)
{
    add_floor();
    moving(BOX(9, 1, 9), V(0, 0.5f, 0), BODY(.mass = 1e4f));
    e[0] = moving(CUBE(), V(0, 1.5f, 0), BODY());
}

static void kick_the_rider(void)
{
    if (now == 30)
        REQUIRE_OK(lum_body_apply_impulse(engine, e[0], V(0, 5, 0), NULL));
    if (now == 31)
        REQUIRE_NEAR(state(e[0])->velocity.y, 5 - G / 60, 0.01);
}

TEST(light_box_on_a_heavy_one_keeps_its_own_mass)
{
    SIMULATE(31, ride_on_a_heavy_box, kick_the_rider);
}

static void set_up_a_cradle(void)
{
    const float gap = (float[]){ 0.002f, 0.01f, 0.03f }[variant];
    for (int i = 0; i < 5; i++)
        e[i] = moving(BALL(0.5f, .restitution = 1), V(i ? i * (1 + gap) : -2, 0, 0),
                      BODY(.flags = LUM_BODY_NO_GRAVITY, .velocity.x = i ? 0 : 3));
}

static void check_cradle(void)
{
    for (int i = 0; i < 5; i++)
        REQUIRE_NEAR(state(e[i])->velocity.x, i == 4 ? 3 : 0, 0.01);
}

TEST_EACH(newtons_cradle_passes_all_of_the_speed_to_its_last_ball, 3)
{
    variant = _i;
    SIMULATE(100, set_up_a_cradle, .end = check_cradle);
}

static void hang_a_platform_deep(void)
{
    lum_entity parent = e[0] = LUM_SPAWN(world, { LUM_TRANSFORM, NULL });
    for (int i = 1; i <= variant; i++) {
        const lum_entity child = i < variant ? LUM_SPAWN(world, { LUM_TRANSFORM, NULL })
                                             : moving(BOX(9, 1, 9), V(0, -0.5f, 0), BODY(.kind = LUM_BODY_KINEMATIC));
        REQUIRE_OK(lum_entity_set_parent(world, child, parent));
        parent = child;
    }
    e[1] = fixed((lum_collider){ .shape = lum_shape_capsule(0.3f, 1.8f) }, V(0, 0.91f, 0));
    REQUIRE_OK(lum_entity_set(world, e[1], LUM_CHARACTER, NULL));
}

static void raise_the_root(void)
{
    REQUIRE_NEAR(place(e[1]).y - place(e[0]).y, 0.91, 0.002);
    if (now > 5)
        edit_pose(e[0])->position.y += 0.03f;
}

TEST_EACH(platform_carries_its_rider_in_the_same_tick_at_any_depth, 3)
{
    variant = (int[]){ 16, 17, 2000 }[_i];
    SIMULATE(20, hang_a_platform_deep, raise_the_root);
}

static void load_a_belt(void)
{
    e[0] = moving(BOX(9, 1, 9), V(0, -0.5f, 0), BODY(.kind = LUM_BODY_KINEMATIC));
    e[1] = moving(CUBE(), V(0, 0.5f, 0), BODY());
}

static void write_a_velocity(void)
{
    edit_state(e[0])->velocity.x = 1;
    REQUIRE_NEAR(place(e[1]).x, 0, 0.001);
}

TEST(velocity_that_a_system_writes_to_a_kinematic_body_does_nothing)
{
    SIMULATE(30, load_a_belt, write_a_velocity);
}

TEST(velocity_that_is_written_to_a_kinematic_body_between_ticks_does_nothing)
{
    needs_drivers("bullet");
    start_module(MODULE(), "%s", workers(1));
    world = lum_engine_world(engine);
    load_a_belt();
    for (now = 0; now < 30; now++) {
        write_a_velocity();
        REQUIRE_OK(lum_engine_step(engine, 1));
    }
    lum_engine_destroy(engine);
}

static void run_the_belt(void)
{
    if (now % 30)
        edit_pose(e[0])->position.x += 1.0f / 60;
    else
        REQUIRE_OK(lum_body_teleport(engine, e[0], V(0, -0.5f, 0), NULL));
    if (now == 180)
        REQUIRE_NEAR(place(e[1]).x, 2.9, 0.05);
}

TEST(kinematic_body_that_is_moved_and_teleported_back_is_a_conveyor)
{
    SIMULATE(180, load_a_belt, run_the_belt);
}

static void drop_on_other_layers(void)
{
    add_floor();
    e[0] = moving(CUBE(.layers = 2, .mask = 1), V(0, 0.5f, 0), BODY());
    e[1] = moving(CUBE(.layers = 2, .mask = 1), V(0, 9, 0), BODY());
}

static void change_layers(void)
{
    for (int i = 0; now == 10 && i < 2; i++)
        ((lum_collider *)lum_entity_write(world, e[i], LUM_COLLIDER))->mask = 3;
    if (now == 150)
        REQUIRE_NEAR(place(e[1]).y, 1.5, 0.02);
}

TEST(awake_bodies_collide_once_their_masks_are_changed)
{
    SIMULATE(150, drop_on_other_layers, change_layers);
}
