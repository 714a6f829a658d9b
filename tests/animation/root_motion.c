/* Root motion, of plain entities and of characters. */
#include "animation/checks.h"
#include "animation/rig.h"

static lum_entity add_walker(lum_vec3 position, uint32_t flags)
{
    const lum_entity entity = add_figure(position);
    REQUIRE_OK(lum_entity_set(world, entity, LUM_ROOT_MOTION, &(lum_root_motion){ .flags = flags }));
    return entity;
}

static void start_walking(void)
{
    static const lum_blend_point gaits[] = { { "walk", 0 }, { "run", 1 } };
    for (int i = 0; i < 8; i++)
        e[i] = add_walker(V(0, 0, 0), i == 5 ? LUM_ROOT_MOTION_MANUAL : 0);
    *edit_pose(e[0]) =
        (lum_transform){ .rotation = lum_quat_turn(LUM_QUAT_IDENTITY, V(0, 1, 0), LUM_PI / 2), { 2, 2, 2 } };
    LOOP_ON(e[0], "walk");
    LOOP_ON(e[1], "run", .speed = -0.7f);
    LOOP_ON(e[2], "run", .speed = 100);
    PLAY_ON(e[3], "run");
    LOOP_ON(e[4], .blend = gaits, .blend_count = 2, .parameter = 0.5f);
    for (int i = 5; i < 8; i++)
        LOOP_ON(e[i], "walk");
    LOOP_ON(e[6], "run", .layer = 1, .weight = 0.5f);
    LOOP_ON(e[7], "run", .layer = 1, .mask = NAMES("chest"), .mask_count = 1);
    PLAY_ON(e[7], "wave", .layer = 2);
}

static void check_ways(void)
{
    const float time = elapsed();
    REQUIRE_AT(place(e[0]), 2 * time, 0, 0);
    REQUIRE_AT(place(e[1]), 0, 0, -2.8f * time);
    REQUIRE_NEAR(place(e[2]).z, 400 * time, 0.01);
    REQUIRE_AT(place(e[3]), 0, 0, lum_min(4 * time, 2));
    REQUIRE_AT(place(e[4]), 0, 0, 2 * time);
    REQUIRE_AT(place(e[5]), 0, 0, 0);
    REQUIRE_AT(place(e[6]), 0, 0, 2.5f * time);
    REQUIRE_AT(place(e[7]), 0, 0, time);
    const lum_root_motion *manual = lum_entity_read(world, e[5], LUM_ROOT_MOTION);
    REQUIRE_AT(lum_vec3_scale(manual->translation, 60), 0, 0, now > 1);
    for (int i = 0; i < 8; i++)
        REQUIRE_AT(bone_pose(e[i], "hips", LUM_BONE_MODEL_SPACE).position, 0, 1, 0);
}

TEST_EACH(root_motion_moves_the_entity_in_the_place_of_the_bone_through_loops_blends_and_layers, WORKER_ROUNDS)
{
    prepare(_i);
    write_figures();
    SIMULATE(130, start_walking, check_ways);
}

static void start_curving(void)
{
    e[0] = add_figure(V(0, 0, 0));
    e[1] = add_walker(V(0, 0, 0), LUM_ROOT_MOTION_TURN);
    e[2] = add_walker(V(0, 0, 0), LUM_ROOT_MOTION_TURN | LUM_ROOT_MOTION_VERTICAL);
    e[3] = add_walker(V(0, 0, 0), 0);
    for (int i = 0; i < 4; i++)
        LOOP_ON(e[i], "curve");
}

static void check_curves(void)
{
    for (int i = 1; i < 3 && now < 60; i++)
        REQUIRE_AT(lum_vec3_subtract(bone(e[i], "hand"), bone(e[0], "hand")), 0, 0, 0);
    if (now != 121)
        return;
    REQUIRE_AT(place(e[1]), 2, 0, 0);
    REQUIRE_AT(place(e[2]), 2, 1, 0);
    REQUIRE_AT(place(e[3]), 2, 0, 2);
    REQUIRE_AT(bone(e[1], "hand"), 1.2f, 1.5f, 0);
}

TEST(turn_and_rise_are_taken_only_if_asked_for_and_add_up_from_lap_to_lap)
{
    SIMULATE_FIGURES(121, start_curving, check_curves);
}

static void make_character(lum_entity entity, float height)
{
    lum_collider collider = { .shape = lum_shape_capsule(0.25f, 1.8f) };
    collider.shape.position.y = height;
    REQUIRE_OK(lum_entity_set(world, entity, LUM_COLLIDER, &collider));
    REQUIRE_OK(lum_entity_set(world, entity, LUM_CHARACTER, &(lum_character){ .walk.x = height > 0 ? 0.5f : 0 }));
}

/* The second is a capsule, whose model is a child that faces the other way. */
static void walk_toward_a_wall(void)
{
    add_floor();
    fixed(BOX(50, 4, 1), V(0, 2, 1.76f));
    make_character(e[0] = add_walker(V(0, 0.01f, 0), 0), 0.9f);
    make_character(e[1] = fixed(CUBE(), V(-5, 0.91f, 0)), 0);
    REQUIRE_OK(lum_entity_set_parent(world, e[2] = add_walker(V(0, -0.9f, 0), 0), e[1]));
    edit_pose(e[2])->rotation = (lum_quat){ 0, 1, 0, 0 };
    LOOP_ON(e[0], "walk");
    LOOP_ON(e[2], "walk");
}

static void check_characters(void)
{
    REQUIRE_AT(place(e[0]), elapsed() / 2, 0.01f, lum_min(elapsed(), 1));
    REQUIRE_AT(((const lum_character *)lum_entity_read(world, e[0], LUM_CHARACTER))->walk, 0.5f, 0, 0);
    REQUIRE_AT(place(e[1]), -5, 0.91f, -elapsed());
    REQUIRE_AT(place(e[2]), 0, -0.9f, 0);
}

TEST(character_adds_root_motion_to_its_walk_in_the_same_tick_and_is_stopped_by_a_wall)
{
    SIMULATE_FIGURES(90, walk_toward_a_wall, check_characters);
}

static void slide_by_the_lamp(void)
{
    e[0] = add_rig(0, 0);
    REQUIRE_OK(lum_entity_set(world, e[0], LUM_ROOT_MOTION, &(lum_root_motion){ .bone = "lamp" }));
    PLAY_ON(e[0], "slide");
}

static void check_lamp(void)
{
    REQUIRE_AT(place(e[0]), -20, 0, 0);
    REQUIRE_AT(bone(e[0], "lamp"), -24, 4, 0);
}

TEST(any_node_can_be_the_root)
{
    prepare(1);
    write_rig();
    SIMULATE(70, slide_by_the_lamp, .end = check_lamp);
}

static void name_a_wheel(void)
{
    REQUIRE_OK(lum_entity_set(world, add_figure(V(0, 0, 0)), LUM_ROOT_MOTION, &(lum_root_motion){ .bone = "wheel" }));
}

TEST(root_bone_that_the_model_lacks_is_named)
{
    SIMULATE_FIGURES(1, name_a_wheel, .status = 1);
    REQUIRE_CONTAINS(logged, "no bone \"wheel\"");
}
