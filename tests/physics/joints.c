/* Each kind of joint. */
#include "physics/fixture.h"

static lum_entity join(lum_joint joint)
{
    return LUM_SPAWN(world, { LUM_JOINT, &joint });
}

#define JOIN(...) join((lum_joint){ __VA_ARGS__ })

static int kind;
static float last, level, first_crossing, last_crossing;
static int crossings;

static void note_crossing(float value)
{
    if (now > 1 && last < level && value >= level) {
        last_crossing = (now - (value - level) / (value - last)) / 60;
        first_crossing = crossings++ ? first_crossing : last_crossing;
    }
    last = value;
}

static double period(void)
{
    REQUIRE(crossings >= 4);
    return (last_crossing - first_crossing) / (crossings - 1);
}

static void hang_a_pendulum(void)
{
    const lum_vec3 bob = { 2 * sinf(0.1f), -2 * cosf(0.1f), 0 };
    e[0] = moving(BALL(0.1f), bob, BODY());
    if (kind == LUM_JOINT_SPRING)
        JOIN(kind, LUM_JOINT_LIMITED, e[0], .max = 2);
    else
        JOIN(kind, .body = e[0], .anchor = lum_vec3_scale(bob, -1));
}

static void time_swings(void)
{
    note_crossing(place(e[0]).x);
}

TEST_EACH(pendulum_has_the_period_of_its_length_on_a_hinge_a_ball_or_a_rope, 3)
{
    kind = (int[]){ LUM_JOINT_HINGE, LUM_JOINT_BALL, LUM_JOINT_SPRING }[_i];
    SIMULATE(900, hang_a_pendulum, time_swings);
    REQUIRE_NEAR(period(), 2 * LUM_PI * sqrtf(2 / G), 0.015);
}

static void hang_weights(void)
{
    for (int i = 0; i < 3; i++) {
        e[i] = moving(BALL(0.1f), V(5 * i, -1, 0), BODY(.mass = 2));
        JOIN(LUM_JOINT_SPRING, .body = e[i], .other_anchor = { 5 * i, 0, 0 }, .length = 1,
             .stiffness = i < 2 ? 50 : 1e12f, .damping = i ? 10 + 1e6f * (i - 1) : 0);
    }
    level = -1 - 2 * G / 50;
}

static void time_bounces(void)
{
    note_crossing(place(e[0]).y);
}

static void check_weights(void)
{
    REQUIRE_NEAR(place(e[1]).y, level, 0.002);
    REQUIRE_NEAR(place(e[2]).y, -1, 0.01);
}

TEST(spring_has_the_period_and_the_sag_of_its_stiffness_and_is_stable_at_any)
{
    SIMULATE(600, hang_weights, time_bounces, check_weights);
    REQUIRE_NEAR(period(), 2 * LUM_PI * sqrt(2.0 / 50), 0.01);
}

static void build_machines(void)
{
    const lum_body weightless = { .flags = LUM_BODY_NO_GRAVITY };
    for (int i = 0; i < 8; i++)
        e[i] = moving(CUBE(), V(10 * i, 0, 0), i < 3 ? weightless : BODY());
    JOIN(LUM_JOINT_HINGE, .body = e[0], .axis = { 0, 3, 0 }, .motor_speed = 2, .motor_strength = 100);
    JOIN(LUM_JOINT_HINGE, LUM_JOINT_LIMITED, e[1], .min = -0.2f, .max = 0.7f, .motor_speed = 2, .motor_strength = 5);
    JOIN(LUM_JOINT_SLIDER, LUM_JOINT_LIMITED, e[2], .axis = { -1, 0, 0 }, .min = -1, .max = 2, .motor_speed = 3,
         .motor_strength = 50);
    JOIN(LUM_JOINT_SLIDER, .body = e[3], .axis = { 0, 1, 0 }, .motor_speed = 1, .motor_strength = G + 1);
    JOIN(LUM_JOINT_SLIDER, .body = e[4], .axis = { 0, 1, 0 }, .motor_speed = 1, .motor_strength = G - 1);
    JOIN(LUM_JOINT_BALL, LUM_JOINT_LIMITED, e[5], .anchor = { -1, 0, 0 }, .axis = { 1, 0, 0 }, .max = 0.5f);
    edit_state(e[5])->damping = 3;
    tilt(e[6], 30);
    e[8] = moving(CUBE(), V(60.5f, 0.5f, 0), BODY(.kind = LUM_BODY_KINEMATIC));
    tilt(e[8], -70);
    JOIN(LUM_JOINT_FIXED, .body = e[6], .other = e[8]);
    e[9] = JOIN(LUM_JOINT_FIXED, .body = e[7]);
}

static void tamper(void)
{
    if (now == 150) {
        REQUIRE(state(e[6])->is_asleep && state(e[7])->is_asleep);
        REQUIRE_NEAR(edit_pose(e[6])->rotation.z, sinf(LUM_PI / 12), 0.003);
        REQUIRE_OK(lum_entity_destroy(world, e[9]));
    }
    if (now > 150 && now <= 170)
        edit_pose(e[8])->position.z += 0.05f;
}

static void check_machines(void)
{
    REQUIRE_NEAR(state(e[0])->spin.y, 2, 0.01);
    REQUIRE_NEAR(2 * asinf(edit_pose(e[1])->rotation.z), 0.7, 0.02);
    REQUIRE_NEAR(place(e[2]).x, 18, 0.02);
    REQUIRE_NEAR(state(e[3])->velocity.y, 1, 0.01);
    REQUIRE_NEAR(state(e[4])->velocity.y, -3.5, 0.05);
    REQUIRE_NEAR(place(e[5]).y, -sin(0.5), 0.03);
    REQUIRE_NEAR(place(e[6]).z, 1, 0.02);
    REQUIRE_NEAR(state(e[7])->velocity.y, -G, 0.01);
    REQUIRE_EQUAL(event_count, 0); /* the two that are fixed together overlap */
}

TEST(motors_keep_to_their_speed_and_strength_and_limits_and_fixed_joints_hold)
{
    SIMULATE(210, build_machines, tamper, check_machines);
}

static void hold_out_arms(void)
{
    for (int i = 0; i < 2; i++) {
        e[i] = moving(CUBE(), V(10 * i, 0, 0), BODY(.damping = 3));
        JOIN(LUM_JOINT_BALL, LUM_JOINT_LIMITED, e[i], .anchor = { -1, 0, 0 }, .axis = { 1, 0, 0 }, .max = 0.04f * i);
    }
}

static void check_arms(void)
{
    REQUIRE_NEAR(place(e[0]).y, 0, 0.005);
    REQUIRE_NEAR(place(e[1]).y, -0.04, 0.005);
}

TEST(ball_joint_swings_to_a_narrow_limit)
{
    SIMULATE(120, hold_out_arms, NULL, check_arms);
}

static void make_a_chain(void)
{
    for (int i = 0; i < 4; i++) {
        e[i] = moving(BALL(0.2f), V(0, -1 - i, 0), BODY());
        JOIN(LUM_JOINT_BALL, .body = e[i], .other = i ? e[i - 1] : (lum_entity){ 0 }, .anchor = { 0, 0.5f, 0 });
    }
}

static void cut_the_chain(void)
{
    if (now == 10)
        edit_state(e[0])->mass = 3;
    if (now == 200)
        REQUIRE_OK(lum_entity_destroy(world, e[1]));
}

static void check_chain(void)
{
    REQUIRE_NEAR(place(e[0]).y, -1, 0.01);
    REQUIRE(place(e[2]).y < -7);
    REQUIRE_NEAR(place(e[2]).y - place(e[3]).y, 1, 0.01);
}

TEST(joint_outlasts_a_change_to_its_body_and_lets_go_when_one_dies)
{
    SIMULATE(260, make_a_chain, cut_the_chain, check_chain);
}

static void twist_and_swing(void)
{
    for (int i = 0; i < 4; i++) {
        e[i] = moving(BOX(1, 0.3f, 0.3f), V(10 * i, 0, 0),
                      BODY(.flags = i ? LUM_BODY_NO_GRAVITY : 0, .damping = 3, .angular_damping = 3));
        JOIN(LUM_JOINT_CONE_TWIST, i < 3 ? LUM_JOINT_LIMITED : 0, e[i], .anchor = { -1, 0, 0 }, .axis = { 1, 0, 0 },
             .min = -0.3f, .max = 0.8f, .swing = 0.5f);
    }
}

static void apply_torques(void)
{
    for (int i = 1; i < 4; i++)
        edit_state(e[i])->torque.x = i == 2 ? -0.1f : 0.1f;
}

static void check_limits(void)
{
    REQUIRE_NEAR(place(e[0]).y, -sin(0.5), 0.005);
    REQUIRE_NEAR(2 * asinf(edit_pose(e[1])->rotation.x), 0.8, 0.005);
    REQUIRE_NEAR(2 * asinf(edit_pose(e[2])->rotation.x), -0.3, 0.005);
    REQUIRE_NEAR(state(e[3])->spin.x, 0.1 / 0.015 / 3, 0.1);
}

TEST(cone_twist_keeps_within_its_cone_and_between_its_limits_of_twist)
{
    SIMULATE(180, twist_and_swing, apply_torques, check_limits);
}

static lum_joint_broken breaks[8];
static int break_count;

static lum_status note_breaks(lum_batch *batch)
{
    size_t count;
    const lum_joint_broken *broken = lum_batch_events(batch, LUM_JOINT_BROKEN, &count);
    for (size_t i = 0; i < count && break_count < 8; i++)
        breaks[break_count++] = broken[i];
    return LUM_OK;
}

static void watch_breaks(void)
{
    lum_system_add(world, LUM_SYSTEM(.name = "breaks", .run = note_breaks, .reads = { LUM_JOINT_BROKEN }));
}

/* Each weighs 19.62 N, two metres from its anchor. The last is a target for a ball. */
static void load_brackets(void)
{
    for (int i = 0; i < 5; i++) {
        e[i] = moving(CUBE(), V(0, 0, 10 * i), BODY(.mass = 2));
        e[10 + i] =
            JOIN(LUM_JOINT_FIXED, .body = e[i], .anchor.x = -2, .break_force = (float[]){ 19.4f, 19.8f, 0, 0, 100 }[i],
                 .break_torque = (float[]){ 0, 0, 39, 39.5f, 0 }[i]);
    }
    e[5] = moving(BALL(0.2f), V(0, 0, 38), BODY(.flags = LUM_BODY_NO_GRAVITY, .mass = 18, .velocity.z = 10));
}

static lum_joint *joint_of(lum_entity entity)
{
    return lum_entity_write(world, entity, LUM_JOINT);
}

static void mend_one(void)
{
    if (now == 20)
        REQUIRE(state(e[5])->velocity.z > 8.9f);
    if (now != 30)
        return;
    joint_of(e[10])->is_broken = joint_of(e[10])->is_bound = false;
    joint_of(e[10])->break_force = 0;
}

static void check_brackets(void)
{
    REQUIRE_NEAR(place(e[0]).y, -G / 8, 0.1);
    for (int i = 1; i < 5; i++)
        REQUIRE(joint_of(e[10 + i])->is_broken == (i % 2 == 0) && (place(e[i]).y < -2) == (i % 2 == 0));
}

TEST_EACH(joint_breaks_just_past_its_force_or_its_torque_says_so_once_and_can_be_mended, 2)
{
    SIMULATE(60, load_brackets, mend_one, check_brackets, watch_breaks, .options = _i ? "--fast --chaos 1" : NULL);
    REQUIRE_EQUAL(break_count, 3);
    REQUIRE(breaks[0].joint.id == e[10].id && breaks[0].body.id == e[0].id && breaks[1].joint.id == e[12].id);
    REQUIRE_NEAR(breaks[0].force, 2 * G, 0.01);
    REQUIRE_NEAR(breaks[1].torque, 4 * G, 0.02);
}

static void hang_a_long_chain(void)
{
    for (int i = 0; i < 30; i++) {
        e[i] = moving(BOX(0.4f, 0.1f, 0.1f), V(0.25f + 0.5f * i, 0, 0), BODY(.mass = i == 29 ? 5 : 1, .damping = 0.5f));
        JOIN(LUM_JOINT_BALL, .body = e[i], .other = i ? e[i - 1] : (lum_entity){ 0 }, .anchor.x = -0.25f);
    }
}

static void check_length(void)
{
    REQUIRE(lum_vec3_length(place(e[29])) < 14.75f * 1.03f);
    if (now == 1200)
        REQUIRE_NEAR(place(e[29]).y, -14.75, 0.05);
}

TEST(long_chain_with_a_weight_swings_down_without_stretching)
{
    SIMULATE(1200, hang_a_long_chain, check_length);
}
