/* Bodies, against what a textbook says of them. */
#include "physics/fixture.h"

static void drop_four(void)
{
    e[0] = moving(BALL(0.5f), V(0, 0, 0), BODY());
    e[1] = moving(BALL(0.5f), V(5, 0, 0), BODY(.mass = 1000, .gravity_scale = -0.5f));
    e[2] = moving(BALL(0.5f), V(10, 0, 0),
                  BODY(.flags = LUM_BODY_NO_GRAVITY, .velocity = { 0, 0, 4 }, .spin = { 0, 9, 0 }, .damping = 1,
                       .angular_damping = 2));
    e[3] = moving(BALL(0.5f), V(15, 0, 0), BODY(.kind = LUM_BODY_STATIC, .velocity = { 1, 1, 1 }));
}

/* Semi-implicit Euler is half a step ahead. */
static void check_one_second(void)
{
    REQUIRE_NEAR(state(e[0])->velocity.y, -G, 1e-3);
    REQUIRE_NEAR(place(e[0]).y, -G / 2 * (1 + 1.0 / 60), 1e-3);
    REQUIRE_NEAR(state(e[1])->velocity.y, G / 2, 1e-3);
    REQUIRE_NEAR(place(e[2]).y, 0, 0);
    REQUIRE_NEAR(state(e[2])->velocity.z, 4 * exp(-1), 1e-3);
    REQUIRE_NEAR(state(e[2])->spin.y, 9 * exp(-2), 1e-3);
    REQUIRE_NEAR(place(e[3]).y, 0, 0);
}

TEST_EACH(free_fall_and_damping_follow_their_formulas, WORKER_ROUNDS)
{
    prepare(_i);
    SIMULATE(60, drop_four, .end = check_one_second);
}

TEST(slow_ticks_are_cut_into_steps_of_the_same_length)
{
    SIMULATE(10, drop_four, .end = check_one_second, .options = "--fast --tick-rate 10");
}

static void freeze_for_a_while(void)
{
    if (now == 20 || now == 50)
        REQUIRE_OK(lum_world_set_time_scale(world, now == 50));
}

TEST(time_scale_of_zero_freezes_bodies)
{
    SIMULATE(90, drop_four, freeze_for_a_while, check_one_second);
}

static float peak;

static void drop_a_ball(void)
{
    add_floor();
    e[0] = moving(BALL(0.5f, .restitution = 0.8f), V(0, 5.5f, 0), BODY());
}

static void note_peak(void)
{
    peak = event_count ? fmaxf(peak, place(e[0]).y - 0.5f) : 0;
}

TEST(bounce_reaches_the_square_of_its_restitution)
{
    SIMULATE(150, drop_a_ball, note_peak);
    REQUIRE_NEAR(peak, 5 * 0.8 * 0.8, 0.16);
}

static float slope;

/* The pair's friction is the root of 0.9 x 0.4, whose angle is 31 degrees. */
static void rest_on_a_slope(void)
{
    const float angle = slope * LUM_PI / 180;
    tilt(fixed(BOX(60, 1, 10, .friction = 0.9f), V(0, 0, 0)), slope);
    tilt(e[0] = moving(BOX(2, 0.5f, 2, .friction = 0.4f), V(-0.75f * sinf(angle), 0.75f * cosf(angle), 0), BODY()),
         slope);
}

static void check_slide(void)
{
    const float angle = slope * LUM_PI / 180;
    REQUIRE_NEAR(lum_vec3_length(state(e[0])->velocity), fmax(2 * G * (sinf(angle) - 0.6 * cosf(angle)), 0), 0.05);
}

TEST_EACH(box_slides_once_the_slope_passes_the_angle_of_friction, 3)
{
    slope = (float[]){ 29.5f, 32.5f, 45 }[_i];
    SIMULATE(120, rest_on_a_slope, .end = check_slide);
}

static lum_shape dumbbell(void)
{
    const lum_buffer buffer = lum_buffer_create(world, LUM_SHAPES, 2, (lum_entity){ 0 });
    lum_shape *parts = lum_buffer_write(world, buffer, LUM_SHAPES, NULL);
    parts[0] = parts[1] = lum_shape_sphere(0.25f);
    parts[0].position.x = -1;
    parts[1].position.x = 1;
    return (lum_shape){ LUM_SHAPE_COMPOUND, .parts = buffer };
}

static void shoot(void)
{
    const lum_body fast = { .flags = LUM_BODY_CONTINUOUS | LUM_BODY_NO_GRAVITY, .velocity = { 0, 0, -400 } };
    fixed(BOX(20, 10, 0.02f), V(0, 0, -10));
    tilt(fixed((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = field } }, V(50, 0, 0)), 90);
    e[0] = moving(BALL(0.02f), V(-6, 0, 0), BODY(.flags = LUM_BODY_NO_GRAVITY, .velocity = fast.velocity));
    e[1] = moving(BALL(0.02f), V(-3, 0, 0), fast);
    e[2] = moving(BALL(0.02f, .restitution = 0.5f), V(0, 0, 0), fast);
    e[3] = moving((lum_collider){ .shape = dumbbell() }, V(4, 0, 0), fast);
    e[4] = moving(BOX(0.1f, 0.1f, 0.1f), V(20, 3, 1), BODY(.flags = fast.flags, .velocity = { 400, 0, 0 }));
}

static void check_shots(void)
{
    REQUIRE(place(e[0]).z < -100);
    REQUIRE_NEAR(place(e[1]).z, -9.97, 0.05);
    REQUIRE_NEAR(state(e[2])->velocity.z, 200, 1);
    REQUIRE(place(e[3]).z > -10 && place(e[4]).x < 50);
    REQUIRE(count_events(LUM_CONTACT_BEGUN) >= 4);
}

TEST(continuous_bullet_does_not_pass_a_thin_wall_that_a_plain_one_does)
{
    SIMULATE(30, shoot, .end = check_shots, .declare = make_models);
}

static uint32_t stack_flags;

static void stack_ten(void)
{
    add_floor();
    for (int i = 0; i < 10; i++)
        e[i] = moving(CUBE(), V(0, 0.5f + i, 0), BODY(.flags = stack_flags));
}

static void check_stack(void)
{
    REQUIRE_NEAR(place(e[9]).y, 9.5, 0.1);
    REQUIRE_NEAR(hypotf(place(e[9]).x, place(e[9]).z), 0, 0.25);
    REQUIRE_EQUAL(state(e[9])->is_asleep, !stack_flags);
    for (size_t i = 0; i < event_count; i++)
        REQUIRE(events[i].tick < 60);
}

TEST_EACH(stack_of_ten_stands_through_four_checkpoints_and_tells_of_no_new_contact, 2)
{
    stack_flags = _i ? LUM_BODY_NEVER_SLEEPS : 0;
    SIMULATE(4 * 1800 + 100, stack_ten, .end = check_stack);
}

static void drop_every_shape(void)
{
    fixed((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = field } }, V(0, 0, 0));
    e[0] = moving(BOX(1, 0.5f, 1), V(-10, 2, 0), BODY());
    e[1] = moving(BALL(0.25f), V(-5, 2, 0), BODY());
    edit_pose(e[1])->scale = V(3, 3, 3);
    tilt(e[2] = moving((lum_collider){ .shape = lum_shape_capsule(0.3f, 2) }, V(0, 2, 0), BODY(.angular_damping = 1)),
         80);
    e[3] = moving((lum_collider){ .shape = { LUM_SHAPE_HULL, .model = block } }, V(5, 2, 0), BODY());
    e[4] = moving((lum_collider){ .shape = dumbbell() }, V(10, 2, 3), BODY());
    e[5] = moving(CUBE(.flags = LUM_COLLIDER_NO_FRICTION), V(-18, 0.5f, 7), BODY(.velocity = { 7, 0, 0 }));
}

static void check_heights(void)
{
    const float heights[] = { 0.25f, 0.75f, 0.3f, 0.01f, 0.25f };
    for (int i = 0; i < 5; i++)
        REQUIRE_NEAR(place(e[i]).y, heights[i], 0.01);
    REQUIRE_NEAR(place(e[5]).x, 17, 0.2);    /* no seam has tripped it */
    REQUIRE_NEAR(place(e[5]).y, 0.47, 0.03); /* what slides fast on a mesh gets one contact a step */
}

TEST(every_shape_comes_to_rest_on_a_mesh_at_its_own_height)
{
    SIMULATE(300, drop_every_shape, .end = check_heights, .declare = make_models);
}

static void float_three(void)
{
    ((lum_physics_settings *)lum_singleton_write(world, LUM_PHYSICS))->gravity = V(0, 0, 0);
    e[0] = moving(BALL(1), V(0, 0, 0), BODY(.mass = 2));
    lum_collider offset = BALL(1);
    offset.shape.position.y = 3;
    e[1] = moving(offset, V(10, 0, 0), BODY(.mass = 5));
    e[2] = moving(CUBE(), V(20, 0, 0), BODY(.flags = LUM_BODY_2D, .velocity = { 1, 1, 1 }, .spin = { 1, 1, 1 }));
    REQUIRE_OK(lum_body_apply_impulse(engine, e[1], V(0, 0, 10), &(lum_vec3){ 11, 3, 0 }));
}

static void push(void)
{
    if (now <= 30)
        REQUIRE_OK(lum_body_apply_force(engine, e[0], V(8, 0, 0), NULL));
    REQUIRE_NEAR(state(e[0])->velocity.x, 4 * fmin(now - 1, 30) / 60, 1e-4); /* a tick late */
    REQUIRE_OK(lum_body_apply_impulse(engine, e[2], V(0, 0, 1), &(lum_vec3){ 21, 1, 0 }));
}

static void check_pushes(void)
{
    REQUIRE_NEAR(state(e[1])->velocity.z, 2, 1e-4);
    REQUIRE_NEAR(state(e[1])->spin.y, -10 / (0.4 * 5), 1e-3);
    REQUIRE_NEAR(state(e[1])->spin.x, 0, 1e-3);
    REQUIRE(place(e[2]).z == 0 && edit_pose(e[2])->rotation.x == 0 && edit_pose(e[2])->rotation.y == 0);
    REQUIRE_NEAR(edit_pose(e[2])->rotation.z, sin(0.5), 1e-3);
    REQUIRE_NEAR(place(e[2]).y, 1, 1e-3);
}

TEST(forces_and_impulses_act_about_the_centre_of_mass_and_locks_hold)
{
    SIMULATE(60, float_three, push, check_pushes);
}

static void load_a_cart(void)
{
    e[0] = moving(BOX(6, 1, 6), V(0, -0.5f, 0), BODY(.kind = LUM_BODY_KINEMATIC));
    e[1] = moving(CUBE(), V(0, 0.5f, 0), BODY());
}

static void drive(void)
{
    if (now == 1700)
        REQUIRE(state(e[1])->is_asleep);
    if (now > 1700 && now <= 1880)
        edit_pose(e[0])->position.x += 1.0f / 60;
    if (now > 1750 && now <= 1880) {
        REQUIRE_NEAR(state(e[0])->velocity.x, 1, 1e-3);
        REQUIRE_NEAR(state(e[1])->velocity.x, 1, 0.05);
    }
    if (now == 1950)
        REQUIRE_OK(lum_body_teleport(engine, e[0], V(4, -0.5f, 0), NULL));
}

static void check_cart(void)
{
    REQUIRE_NEAR(place(e[1]).x, 3, 0.1);
    REQUIRE(state(e[0])->velocity.x == 0 && !state(e[0])->has_jumped);
}

TEST(kinematic_body_carries_a_box_through_a_checkpoint_but_not_through_a_teleport)
{
    SIMULATE(2000, load_a_cart, drive, check_cart);
}

static void sort_by_layers(void)
{
    fixed(BOX(40, 1, 40, .layers = 2, .mask = 1 | 4), V(0, -0.5f, 0));
    e[0] = moving(CUBE(), V(0, 0.5f, 0), BODY());
    e[1] = moving(CUBE(.layers = 8), V(3, 0.5f, 0), BODY());
    e[2] = moving(CUBE(.layers = 4, .mask = 1), V(6, 0.5f, 0), BODY());
}

static void check_layers(void)
{
    REQUIRE(place(e[0]).y > 0.45f && place(e[1]).y < -3 && place(e[2]).y < -3);
}

TEST(two_colliders_meet_only_if_each_is_in_the_others_mask)
{
    SIMULATE(60, sort_by_layers, .end = check_layers);
}

static void drop_an_ideal_ball(void)
{
    add_floor();
    e[0] = moving(BALL(0.2f, .restitution = 1), V(0, 3.2f, 0), BODY());
}

static void note_late_peak(void)
{
    peak = now > 1600 ? fmaxf(peak, place(e[0]).y - 0.2f) : 0;
}

TEST(ball_that_keeps_all_of_its_speed_neither_gains_nor_loses_height_in_twenty_bounces)
{
    SIMULATE(1800, drop_an_ideal_ball, note_late_peak);
    REQUIRE_NEAR(peak, 3, 0.25);
}
