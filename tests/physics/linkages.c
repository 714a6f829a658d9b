/* Joints among locks, in numbers and over time: what they leave free, their energy, their loads and their sleep. */
#include "physics/fixture.h"

#define JOIN(...) LUM_SPAWN(world, { LUM_JOINT, &(lum_joint){ __VA_ARGS__ } })

static const lum_entity nothing;
static int variant;
static lum_entity joints[256];
static int joint_count;
static float highest, widest_gap;

static void play_variant(int index, scene steps)
{
    variant = index;
    joint_count = 0;
    highest = -INFINITY;
    widest_gap = 0;
    simulate(steps);
}

#define RUN_VARIANT(index, ...) play_variant(index, (scene){ .ticks = __VA_ARGS__ })

static const lum_transform *pose_of(lum_entity entity)
{
    return lum_entity_read(world, entity, LUM_TRANSFORM);
}

static const lum_joint *joint_at(int index)
{
    return lum_entity_read(world, joints[index], LUM_JOINT);
}

static void note_gaps(void)
{
    for (int i = 0; i < joint_count && now > 1; i++) {
        const lum_joint *joint = joint_at(i);
        const lum_vec3 other =
            joint->other.id ? lum_transform_point(pose_of(joint->other), joint->other_anchor) : joint->other_anchor;
        widest_gap =
            fmaxf(lum_vec3_distance(lum_transform_point(pose_of(joint->body), joint->anchor), other), widest_gap);
    }
}

static lum_vec3 unit(int axis)
{
    return V(axis == 0, axis == 1, axis == 2);
}

static lum_joint_kind kind_of_variant(void)
{
    return (lum_joint_kind[]){ LUM_JOINT_FIXED, LUM_JOINT_HINGE,      LUM_JOINT_SLIDER,
                               LUM_JOINT_BALL,  LUM_JOINT_CONE_TWIST, LUM_JOINT_SPRING }[variant / 3];
}

static uint32_t locks_of(int index)
{
    const uint32_t locks[] = { LUM_BODY_LOCK_X,      LUM_BODY_LOCK_Y,      LUM_BODY_LOCK_Z,
                               LUM_BODY_LOCK_TURN_X, LUM_BODY_LOCK_TURN_Y, LUM_BODY_LOCK_TURN_Z };
    uint32_t flags = 0;
    for (int i = 0; i < 6; i++)
        flags |= index >> i & 1 ? locks[i] : 0;
    return flags;
}

/* Each is turned at random, so that its joint's axis is the world's only to within rounding. It spins about that axis,
 * and moves every way. */
static void lock_in_every_way(void)
{
    const lum_vec3 axis = unit(variant % 3);
    for (int i = 0; i < 64; i++) {
        e[i] = moving(BALL(0.5f, .mask = 2), V(0, 0, 0),
                      BODY(.flags = locks_of(i) | LUM_BODY_NO_GRAVITY, .velocity = { 1, 1, 1 }, .spin = axis));
        const lum_quat turn = lum_quat_normalize((lum_quat){ sinf(i), cosf(3 * i), sinf(7 * i), 0.5f });
        edit_pose(e[i])->rotation = turn;
        JOIN(kind_of_variant(), .body = e[i], .axis = lum_quat_rotate(lum_quat_inverse(turn), axis));
    }
}

static void check_freedoms(void)
{
    const lum_joint_kind kind = kind_of_variant();
    const int axis = variant % 3;
    for (int i = 0; i < 64; i++) {
        const bool turns = kind != LUM_JOINT_FIXED && kind != LUM_JOINT_SLIDER && !(i >> (3 + axis) & 1);
        REQUIRE_NEAR(lum_vec3_distance(state(e[i])->spin, lum_vec3_scale(unit(axis), turns)), 0, 0.001);
        for (int j = 0; j < 3; j++) {
            const bool moves = (kind == LUM_JOINT_SPRING || (kind == LUM_JOINT_SLIDER && j == axis)) && !(i >> j & 1);
            REQUIRE_NEAR(lum_vec3_dot(state(e[i])->velocity, unit(j)), moves, 0.001);
        }
    }
}

TEST_EACH(each_joint_leaves_free_just_what_it_and_any_locks_of_its_body_both_do, 18)
{
    RUN_VARIANT(_i, 30, lock_in_every_way, NULL, check_freedoms);
}

/* The same arm and car twice: free, and in 2D. */
static void build_twins(void)
{
    add_floor();
    for (int i = 0; i < 2; i++) {
        const uint32_t flags = i ? LUM_BODY_2D : 0;
        e[i] = moving(BOX(1, 0.1f, 0.1f), V(0.5f, 9, 5 * i), BODY(.flags = flags));
        JOIN(LUM_JOINT_HINGE, LUM_JOINT_LIMITED, e[i], .anchor.x = -0.5f, .min = -0.5f, .max = 0.5f);
        e[2 + i] = moving(BOX(3, 0.4f, 1), V(0, 0.7f, 5 * i), BODY(.flags = flags, .mass = 100));
        for (int j = -1; j < 2; j += 2) {
            const lum_entity wheel = moving(BALL(0.5f), V(1.2f * j, 0.5f, 5 * i), BODY(.flags = flags, .mass = 10));
            JOIN(LUM_JOINT_HINGE, .body = wheel, .other = e[2 + i], .motor_speed = -6, .motor_strength = 200);
        }
    }
}

static void check_twins(void)
{
    REQUIRE_NEAR(place(e[1]).y, 9 - sin(0.5) / 2, 0.002);
    REQUIRE_NEAR(state(e[3])->velocity.x, 3, 0.02);
    REQUIRE_NEAR(place(e[3]).x, place(e[2]).x, 0.05);
}

TEST(hinges_swing_and_drive_in_2d_as_in_3d)
{
    RUN_VARIANT(0, 100, build_twins, NULL, check_twins);
}

/* A ball, a metre from the origin. */
static void tether(lum_body body)
{
    e[0] = moving(BALL(0.1f), V(1, 0, 0), body);
    if (variant == 2)
        JOIN(LUM_JOINT_SPRING, LUM_JOINT_LIMITED, e[0], .max = 1);
    else
        JOIN(variant ? LUM_JOINT_BALL : LUM_JOINT_HINGE, .body = e[0], .anchor.x = -1);
}

static void hold_out_a_pendulum(void)
{
    tether(BODY());
}

static void note_height(void)
{
    if (now > 450)
        highest = fmaxf(place(e[0]).y, highest);
}

TEST_EACH(pendulum_swings_back_up_to_its_height_and_no_higher_on_a_hinge_a_ball_or_a_rope, 3)
{
    RUN_VARIANT(_i, 600, hold_out_a_pendulum, note_height);
    REQUIRE_NEAR(highest, -0.02, 0.02);
}

static void whirl(void)
{
    tether(BODY(.flags = LUM_BODY_NO_GRAVITY, .velocity.y = 3, .spin.z = 3));
}

static void check_whirl(void)
{
    REQUIRE_NEAR(lum_vec3_length(state(e[0])->velocity), 2.98, 0.02);
}

TEST_EACH(whirling_ball_keeps_its_speed_on_a_hinge_a_ball_or_a_rope, 3)
{
    RUN_VARIANT(_i, 300, whirl, NULL, check_whirl);
}

static void spin_a_rail(void)
{
    for (int i = 0; i < 2; i++)
        e[i] = moving(BALL(0.1f), V(2 * i - 1, 0, 0),
                      BODY(.flags = LUM_BODY_NO_GRAVITY, .velocity.y = 6 * i - 3, .spin.z = 3));
    JOIN(variant ? LUM_JOINT_SLIDER : LUM_JOINT_FIXED, .body = e[0], .other = e[1], .anchor.x = 1);
}

TEST_EACH(whirling_pair_keeps_its_speed_when_fixed_or_on_a_slider, 2)
{
    RUN_VARIANT(_i, 300, spin_a_rail, NULL, check_whirl);
}

static void tumble(void)
{
    e[0] = moving(BOX(0.2f, 1, 2), V(0, 0, 0), BODY(.flags = LUM_BODY_NO_GRAVITY, .spin = { 2, 4, 1 }));
}

/* The inertias are in twelfths. */
static void check_tumble(void)
{
    const lum_vec3 spin = lum_quat_rotate(lum_quat_inverse(pose_of(e[0])->rotation), state(e[0])->spin);
    const lum_vec3 momentum = V(5 * spin.x, 4.04f * spin.y, 1.04f * spin.z);
    REQUIRE_NEAR(lum_vec3_dot(spin, momentum), 85.68, 0.1);
    REQUIRE_NEAR(lum_vec3_length(momentum), 19.03, 0.1);
}

TEST(tumbling_body_keeps_its_energy_and_its_angular_momentum)
{
    RUN_VARIANT(0, 900, tumble, check_tumble);
}

static float mass_of_link(int index)
{
    return index < 19 ? 1 : (float[]){ 1, 30, 1000 }[variant % 3];
}

static void hold_out_a_chain(void)
{
    const bool is_2d = variant >= 3;
    for (int i = 0; i < 20; i++) {
        e[i] = moving(BOX(0.5f, 0.1f, 0.1f, .mask = 2), V(0.25f + 0.5f * i, 0, 0),
                      BODY(.flags = is_2d ? LUM_BODY_2D : 0, .mass = mass_of_link(i)));
        joints[joint_count++] = JOIN(is_2d ? LUM_JOINT_HINGE : LUM_JOINT_BALL, .body = e[i],
                                     .other = i ? e[i - 1] : nothing, .anchor.x = -0.25f);
    }
}

/* Its energy is counted as the height to which that would lift it. */
static void watch_chain(void)
{
    float energy = 0;
    for (int i = 0; i < 20; i++)
        energy +=
            mass_of_link(i) * (place(e[i]).y + lum_vec3_dot(state(e[i])->velocity, state(e[i])->velocity) / (2 * G));
    highest = fmaxf(energy / (19 + mass_of_link(19)), highest);
    REQUIRE(lum_vec3_length(place(e[19])) < 9.75f * 1.01f);
    note_gaps();
}

TEST_EACH(whipping_chain_neither_stretches_nor_gains_energy_under_any_weight_in_2d_or_3d, 6)
{
    RUN_VARIANT(_i, 900, hold_out_a_chain, watch_chain);
    REQUIRE_NEAR(highest, 0, 0.1);
    REQUIRE_NEAR(widest_gap, 0, 0.02);
}

/* Of ten kilograms. The last two variants are just too weak. */
static void hang_a_breakable_chain(void)
{
    const float strength = variant < 2 ? 10.5f * G : 9.9f * G;
    for (int i = 0; i < 10; i++) {
        e[i] = moving(BALL(0.2f), V(0, -1 - i, 0), BODY());
        const lum_entity above = i ? e[i - 1] : nothing;
        joints[i] = variant % 2
                        ? JOIN(LUM_JOINT_SPRING, LUM_JOINT_LIMITED, e[i], above, .max = 1, .break_force = strength)
                        : JOIN(LUM_JOINT_BALL, .body = e[i], .other = above, .anchor.y = 0.5f, .break_force = strength);
    }
}

static void check_breaks(void)
{
    for (int i = 0; i < 10; i++)
        REQUIRE(joint_at(i)->is_broken == (variant >= 2 && i == 0));
}

TEST_EACH(chain_or_rope_that_is_hung_at_rest_breaks_only_if_its_weight_is_too_much, 4)
{
    RUN_VARIANT(_i, 60, hang_a_breakable_chain, NULL, check_breaks);
}

/* Slack, or taut. */
static void build_a_bridge(void)
{
    for (int i = 0; i < 20; i++) {
        const float x = i - 9.5f;
        e[i] = moving(BOX(0.9f, 0.1f, 2), V(x, variant ? 0 : x * x / 50, 0), BODY(.mass = 10));
        joints[joint_count++] = JOIN(LUM_JOINT_HINGE, .body = e[i], .other = i ? e[i - 1] : nothing, .anchor.x = -0.5f);
    }
    joints[joint_count++] = JOIN(LUM_JOINT_HINGE, .body = e[19], .anchor.x = 0.5f);
}

static void check_asleep(void)
{
    REQUIRE(state(e[0])->is_asleep);
}

TEST_EACH(bridge_without_damping_holds_together_and_falls_asleep, 2)
{
    RUN_VARIANT(_i, 2700, build_a_bridge, note_gaps, check_asleep);
    REQUIRE_NEAR(widest_gap, 0, 0.005);
}

typedef struct limb {
    int parent;
    float height, side, length, radius, mass;
} limb;

static void throw_a_ragdoll_downstairs(void)
{
    static const limb limbs[] = {
        { 0, 0, 0, 0.5f, 0.15f, 30 },         { 0, 0.4f, 0, 0.3f, 0.1f, 5 },
        { 0, -0.45f, 0.1f, 0.4f, 0.06f, 8 },  { 2, -0.85f, 0.1f, 0.4f, 0.05f, 4 },
        { 0, -0.45f, -0.1f, 0.4f, 0.06f, 8 }, { 4, -0.85f, -0.1f, 0.4f, 0.05f, 4 },
        { 0, 0.05f, 0.24f, 0.3f, 0.04f, 2 },  { 6, -0.25f, 0.24f, 0.3f, 0.04f, 1 },
        { 0, 0.05f, -0.24f, 0.3f, 0.04f, 2 }, { 8, -0.25f, -0.24f, 0.3f, 0.04f, 1 },
    };
    add_floor();
    for (int i = 0; i < 12; i++)
        fixed(BOX(0.4f, 3 - 0.25f * i, 8), V(0.4f * i, 1.5f - 0.125f * i, 0));
    for (int i = 0; i < 10; i++) {
        const limb *each = &limbs[i];
        e[i] = moving((lum_collider){ .shape = lum_shape_capsule(each->radius, each->length) },
                      V(0, 4.5f + each->height, each->side),
                      BODY(.mass = each->mass, .velocity = { 2 + variant, 0, 0.3f }, .spin.y = 2));
        if (i)
            joints[joint_count++] =
                JOIN(LUM_JOINT_CONE_TWIST, LUM_JOINT_LIMITED, e[i], e[each->parent],
                     .anchor.y = each->length / (i == 1 ? -2 : 2), .axis.y = 1, .min = -0.3f, .max = 0.3f, .swing = 1);
    }
}

static void watch_limbs(void)
{
    note_gaps();
    for (int i = 0; i < joint_count; i++) {
        const lum_vec3 own = lum_quat_rotate(pose_of(joint_at(i)->body)->rotation, unit(1));
        REQUIRE(lum_vec3_dot(own, lum_quat_rotate(pose_of(joint_at(i)->other)->rotation, unit(1))) > cosf(1.25f));
    }
}

TEST_EACH(ragdoll_falls_downstairs_in_one_piece_and_falls_asleep, 4)
{
    RUN_VARIANT(_i, 900, throw_a_ragdoll_downstairs, watch_limbs, check_asleep);
    REQUIRE_NEAR(widest_gap, 0, 0.05);
}

/* A slow slider, a slow hinge, a heavy wheel on a weak motor, and a slider that comes to its limit. */
static void start_slow_motors(void)
{
    for (int i = 0; i < 4; i++)
        e[i] = moving(CUBE(), V(0, 5 * i, 0), BODY(.mass = i == 2 ? 600 : 1));
    JOIN(LUM_JOINT_SLIDER, .body = e[0], .motor_speed = 0.05f, .motor_strength = 50);
    JOIN(LUM_JOINT_HINGE, .body = e[1], .motor_speed = -0.0005f, .motor_strength = 50);
    JOIN(LUM_JOINT_HINGE, .body = e[2], .motor_speed = 5, .motor_strength = 1);
    JOIN(LUM_JOINT_SLIDER, LUM_JOINT_LIMITED, e[3], .max = 0.15f, .motor_speed = 0.05f, .motor_strength = 50);
}

static void check_motors(void)
{
    REQUIRE_NEAR(place(e[0]).z, 0.25, 0.002);
    REQUIRE_NEAR(state(e[1])->spin.z, -0.0005, 0.00002);
    REQUIRE_NEAR(state(e[2])->spin.z, 0.05, 0.001);
    REQUIRE_NEAR(place(e[3]).z, 0.15, 0.002);
    REQUIRE(state(e[3])->is_asleep);
}

TEST(motor_stays_awake_however_slowly_it_moves_and_sleeps_once_it_stalls)
{
    RUN_VARIANT(0, 300, start_slow_motors, NULL, check_motors);
}
