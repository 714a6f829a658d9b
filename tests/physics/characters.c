/* The character controller. Each character's origin is at its feet, which keep a centimetre off the ground. */
#include "physics/fixture.h"

static lum_entity walker(lum_vec3 feet, float speed)
{
    lum_collider collider = { .shape = lum_shape_capsule(0.3f, 1.8f) };
    collider.shape.position.y = 0.9f;
    const lum_entity entity = fixed(collider, feet);
    REQUIRE_OK(lum_entity_set(world, entity, LUM_CHARACTER, &(lum_character){ .walk.x = speed }));
    return entity;
}

static lum_character *character(lum_entity entity)
{
    return lum_entity_write(world, entity, LUM_CHARACTER);
}

/* It rises toward +X from the floor at x = 2. */
static void add_ramp(float degrees, float z)
{
    lum_collider ramp = BOX(20, 1, 3);
    ramp.shape.position = V(10, -0.5f, 0);
    tilt(fixed(ramp, V(2, 0, z)), degrees);
}

static bool on_a_mesh;

static void lay_out_a_course(void)
{
    e[10] = on_a_mesh ? fixed((lum_collider){ .shape = { LUM_SHAPE_MESH, .model = field } }, V(0, 0, 0)) : add_floor();
    for (int i = 0; i < 7; i++)
        e[i] = walker(V(0, 0.01f, 4 * i - 12), i == 4 ? 1 : 3);
    add_ramp(40, -8);
    add_ramp(60, -4);
    for (int step = 0; step < 5; step++)
        fixed(BOX(20, 0.25f, 7), V(12 + 0.4f * step, 0.125f + 0.25f * step, 2));
    e[11] = fixed(BOX(20, 0.4f, 3), V(12, 0.2f, 8));
    fixed(BOX(1, 3, 4), V(2.5f, 1.5f, 12));
    character(e[6])->walk.z = 0.3f;
}

static void keep_grounded(void)
{
    for (int i = 0; now > 2 && i < 7; i++)
        if (!character(e[i])->ground.id)
            ck_abort_msg("walker %d is in the air in tick %d", i, now);
    if (now == 181) {
        REQUIRE_NEAR(place(e[0]).x, 9, 0.01);
        REQUIRE_NEAR(place(e[0]).y, 0.01, 0.003);
        REQUIRE(character(e[0])->ground.id == e[10].id && !character(e[0])->obstacle.id);
        REQUIRE_NEAR(place(e[1]).x, 9, 0.1);
        REQUIRE_NEAR(place(e[1]).y, 7 * tanf(40 * LUM_PI / 180), 0.2);
        REQUIRE(place(e[2]).x < 2 && place(e[2]).y < 0.1f);
        REQUIRE_NEAR(place(e[3]).y, 1.26, 0.005);
        REQUIRE_NEAR(place(e[3]).x, 9, 0.3);
        REQUIRE(place(e[4]).x > 2.9f && place(e[4]).y > 0.7f);
        REQUIRE(place(e[5]).x < 1.75f && place(e[5]).y < 0.02f && character(e[5])->obstacle.id == e[11].id);
        REQUIRE_NEAR(place(e[6]).x, 1.69, 0.003);
        REQUIRE_NEAR(place(e[6]).z, 12.9, 0.01);
        for (int i = 0; i < 7; i++)
            character(e[i])->walk.x *= -1;
    }
    for (int i = 0; now == 370 && i < 7; i++)
        REQUIRE_NEAR(place(e[i]).y, 0.01, 0.003);
}

TEST_EACH(character_climbs_slopes_and_steps_within_its_limits_and_keeps_to_the_ground_on_the_way_down, 2)
{
    on_a_mesh = _i;
    SIMULATE(370, lay_out_a_course, keep_grounded, .declare = make_models);
}

static float peaks[2];

static void stand_ready(void)
{
    add_floor();
    e[0] = walker(V(0, -0.2f, 0), 0); /* it starts in the floor */
    e[1] = walker(V(5, 0.01f, 0), 0);
    fixed(BOX(2, 1, 2), V(5, 2.8f, 0));
    add_ramp(60, 10);
    e[2] = walker(V(4, 5, 10), 0);
}

static void jump(void)
{
    for (int i = 0; i < 2; i++) {
        character(e[i])->jump = now == 5 || now == 15 ? 5 : 0; /* the second is in the air */
        peaks[i] = fmaxf(peaks[i], place(e[i]).y - 0.01f);
    }
    if (now == 65 || now == 69)
        REQUIRE_EQUAL(character(e[0])->ground.id != 0, now == 69);
    if (now == 120)
        REQUIRE(place(e[2]).x < 2 && character(e[2])->ground.id);
}

TEST(jump_has_the_height_and_the_time_of_its_speed_unless_a_ceiling_stops_it)
{
    SIMULATE(120, stand_ready, jump);
    REQUIRE_NEAR(peaks[0], 25 / (2 * G), 0.005);
    REQUIRE_NEAR(peaks[1], 0.48, 0.005);
}

static void board_platforms(void)
{
    for (int i = 0; i < 2; i++) {
        e[i] = walker(V(1 + 20 * i, 0.01f, 0), 0);
        e[2 + i] = moving(BOX(4, 1, 4), V(20 * i, -0.5f, 0), BODY(.kind = LUM_BODY_KINEMATIC));
    }
    fixed(BOX(10, 1, 10), V(40, -0.5f, 0));
    e[4] = walker(V(40, 0.01f, 0), 0);
    e[5] = moving(BOX(1, 3, 3), V(38, 1.5f, 0), BODY(.kind = LUM_BODY_KINEMATIC));
}

static void move_platforms(void)
{
    if (now > 2) {
        REQUIRE_NEAR(lum_vec3_distance(place(e[0]), lum_vec3_add(place(e[2]), V(1, 0.51f, 0))), 0, 0.005);
        REQUIRE(character(e[0])->ground.id == e[2].id);
    }
    if (now == 122) {
        REQUIRE_NEAR(place(e[1]).z, -1, 0.01);
        REQUIRE_NEAR(place(e[4]).x, place(e[5]).x + 0.81, 0.01);
    }
    if (now == 1)
        return;
    edit_pose(e[2])->position = V(0, 3 * sinf((now - 1) / 10.0f) - 0.5f, (now - 1) * 0.1f);
    edit_pose(e[3])->rotation = lum_quat_turn(LUM_QUAT_IDENTITY, V(0, 1, 0), (now - 1) * LUM_PI / 240);
    edit_pose(e[5])->position.x += 0.03f;
}

TEST(character_rides_what_moves_or_turns_under_it_and_is_shoved_by_a_wall)
{
    SIMULATE(122, board_platforms, move_platforms);
}

static void face_crates(void)
{
    add_floor();
    for (int i = 0; i < 2; i++) {
        e[i] = walker(V(0, 0.01f, 5 * i), 2);
        e[2 + i] = moving(CUBE(), V(2, 0.5f, 5 * i), BODY(.mass = i ? 500 : 10));
    }
    e[4] = fixed(BALL(0.2f, .flags = LUM_COLLIDER_TRIGGER), V(0.7f, 1, 0));
}

static void check_crates(void)
{
    REQUIRE(place(e[2]).x > 5 && place(e[2]).x < 7);
    REQUIRE_NEAR(place(e[3]).x, 2, 0.02);
    REQUIRE(count_events(LUM_TRIGGER_ENTERED) == 1 && count_events(LUM_TRIGGER_LEFT) == 1);
}

TEST_EACH(character_pushes_a_light_crate_but_not_a_heavy_one_and_sets_off_a_trigger, WORKER_ROUNDS)
{
    prepare(_i);
    SIMULATE(180, face_crates, .end = check_crates);
}

static void board_a_lift(void)
{
    e[0] = walker(V(1, 0.01f, 0), 0);
    e[1] = moving(CUBE(), V(-1, 0.5f, 0), BODY());
    e[2] = moving(BOX(6, 1, 6), V(0, -0.5f, 0), BODY(.kind = LUM_BODY_KINEMATIC));
    for (int i = 3; i < 6; i++) {
        e[i] = LUM_SPAWN(world, { LUM_TRANSFORM, NULL });
        REQUIRE_OK(lum_entity_set_parent(world, e[i - 1], e[i]));
    }
}

static void move_an_ancestor(void)
{
    const float height = edit_pose(e[5])->position.y;
    REQUIRE_NEAR(place(e[0]).y, height + 0.01, 0.002);
    if (now > 30)
        REQUIRE_NEAR(state(e[1])->velocity.y, 3, 0.05);
    if (now > 2)
        edit_pose(e[5])->position.y += 0.05f;
}

TEST(platform_that_is_moved_through_an_ancestor_carries_its_riders_in_the_same_tick)
{
    SIMULATE(60, board_a_lift, move_an_ancestor);
}

static lum_transform foreseen;

static void face_a_ramp_and_a_crate(void)
{
    add_floor();
    add_ramp(30, 0);
    e[0] = walker(V(0, 0.01f, 0), 3);
    e[1] = walker(V(0, 0.01f, 5), 2);
    e[2] = moving(CUBE(), V(1, 0.5f, 5), BODY());
    character(e[1])->flags = LUM_CHARACTER_MANUAL;
}

static void predict_and_step(void)
{
    if (now == 1) {
        lum_character copy = *character(e[0]);
        foreseen = *edit_pose(e[0]);
        for (int i = 0; i < 89; i++)
            REQUIRE_OK(lum_character_move(engine, e[0], &copy, &foreseen, 1.0f / 60));
        REQUIRE(foreseen.position.y > 1 && place(e[0]).x == 0);
    }
    lum_character copy = *character(e[1]);
    lum_transform pose = *edit_pose(e[1]);
    if (now <= 30) {
        REQUIRE_OK(lum_character_move(engine, e[1], &copy, &pose, 0.5f));
        REQUIRE(copy.obstacle.id == e[2].id && place(e[1]).x == 0 && state(e[2])->impulse.x == 0);
    }
    for (int i = 0; now > 30 && i < 2; i++)
        REQUIRE_OK(lum_character_move(engine, e[1], character(e[1]), edit_pose(e[1]), 1.0f / 120));
}

static void check_prediction(void)
{
    REQUIRE_EQUAL(lum_vec3_distance(foreseen.position, place(e[0])), 0);
    REQUIRE(place(e[1]).x > 1.5f && place(e[2]).x > 2.3f);
    lum_character copy = { .walk.x = NAN };
    REQUIRE_FAILURE(lum_character_move(engine, e[0], &copy, &foreseen, 1), LUM_ERROR_INVALID, "its .walk is (nan");
    REQUIRE_FAILURE(lum_character_move(engine, e[2], &copy, &foreseen, 1), LUM_ERROR_INVALID, "had no LUM_CHARACTER");
    REQUIRE_FAILURE(lum_character_move(engine, e[0], &copy, &foreseen, -1), LUM_ERROR_INVALID, "seconds is -1");
}

TEST(call_on_copies_predicts_a_character_exactly_and_one_on_its_own_components_moves_it_and_pushes)
{
    SIMULATE(90, face_a_ramp_and_a_crate, predict_and_step, check_prediction);
}

static void land_on_a_planet(void)
{
    fixed(BALL(5), V(0, 0, 0));
    e[0] = walker(V(0, 5.01f, 0), 0);
}

static void walk_round(void)
{
    const lum_vec3 up = lum_vec3_normalize(place(e[0]));
    character(e[0])->up = place(e[0]);
    character(e[0])->walk = V(6 * up.y, -6 * up.x, 0);
    character(e[0])->jump = now == 200 ? 4 : 0;
    edit_pose(e[0])->rotation = lum_quat_turn(LUM_QUAT_IDENTITY, V(0, 0, 1), atan2f(-up.x, up.y));
    if (now > 2 && (now <= 200 || now > 330))
        REQUIRE(character(e[0])->ground.id && fabsf(lum_vec3_length(place(e[0])) - 5.01f) < 0.01f);
    peaks[0] = fminf(peaks[0], place(e[0]).y);
    peaks[1] = fmaxf(peaks[1], lum_vec3_length(place(e[0])));
}

TEST(character_with_its_own_up_walks_round_a_planet_and_jumps_off_its_underside)
{
    SIMULATE(340, land_on_a_planet, walk_round);
    REQUIRE_NEAR(peaks[0], -5.01, 0.01);
    REQUIRE(peaks[1] > 5.7f);
}
