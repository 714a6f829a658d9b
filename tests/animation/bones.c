/* Reading bones, overriding them, and the morph weights that a game sets. */
#include "animation/checks.h"
#include "animation/pose.h"

static const lum_quat quarter_about_y = { 0, 0.70710678f, 0, 0.70710678f };

/* It is twice as large, and faces +X. */
static lum_entity add_giant(void)
{
    const lum_entity giant = add_figure(V(0, 0, 0));
    *edit_pose(giant) = (lum_transform){ { 10, 0, 0 }, quarter_about_y, .scale = { 2, 2, 2 } };
    return giant;
}

static void add_a_crowd(void)
{
    e[0] =
        LUM_SPAWN(world, { LUM_TRANSFORM, &(lum_transform){ { 0, 5, 0 }, LUM_QUAT_IDENTITY, .scale = { 1, 1, 1 } } });
    for (int i = 0; i < 8; i++) {
        REQUIRE_OK(lum_entity_set_parent(world, e[1] = add_giant(), e[0]));
        PLAY_ON(e[1], "walk");
    }
}

static _Atomic int reads;

static lum_status read_and_aim(lum_batch *batch)
{
    const char *const names[] = { "Head", "hips" };
    lum_transform poses[2];
    const float way = (float)(batch->tick - 1) / 60;
    REQUIRE_OK(lum_bone_read_many(batch->engine, batch->entities[0], names, 2, 0, poses));
    REQUIRE_AT(poses[0].position, 10 + 2 * way, 8.2f, 0);
    REQUIRE_AT(poses[1].scale, 2, 2, 2);
    REQUIRE_AT(bone_pose(e[1], "chest", LUM_BONE_MODEL_SPACE).position, 0, 1.2f, way);
    REQUIRE_AT(bone_pose(e[1], "chest", LUM_BONE_LOCAL_SPACE).position, 0, 0.2f, 0);
    reads++;
    return lum_bone_set_override(batch->engine, batch->entities[0], LUM_OVERRIDE("head", LUM_OVERRIDE_AIM));
}

static void declare_reader(void)
{
    REQUIRE_OK(lum_system_add(world, LUM_SYSTEM(.name = "read", .run = read_and_aim, .batch_size = 1,
                                                .with = { LUM_ANIMATOR }, .reads_others = { LUM_POSE_COMPONENTS })));
}

TEST_EACH(parallel_system_reads_bones_in_each_space_and_not_a_mesh_of_the_same_name, WORKER_ROUNDS)
{
    prepare(_i);
    write_figures();
    reads = 0;
    SIMULATE(10, add_a_crowd, .declare = declare_reader);
    REQUIRE_EQUAL(reads, 80);
}

static void show_only_the_rig(void)
{
    e[0] = add_figure(V(3, 0, 0));
    PLAY_ON(e[0], "wave");
    lum_model *model = lum_entity_write(world, e[0], LUM_MODEL);
    model->node = lum_node_named("wing");
    REQUIRE_FAILURE(lum_bone_read(engine, e[0], "hand", 0, &(lum_transform){ 0 }), LUM_ERROR_INVALID,
                    "matches nothing");
    model->node = lum_node_named(lum_asset_model(engine, model->asset)->nodes[0].name);
    REQUIRE_AT(bone(e[0], "hand"), 3.2f, 2.1f, 0);
}

TEST(bones_are_read_from_the_part_of_a_model_that_its_entity_shows)
{
    SIMULATE_FIGURES(1, show_only_the_rig);
}

static lum_vec3 front_of(lum_entity entity, const char *name, lum_vec3 axis)
{
    return lum_quat_rotate(bone_pose(entity, name, 0).rotation, axis);
}

static void aim(void)
{
    e[0] = add_giant();
    OVERRIDE(e[0], "head", LUM_OVERRIDE_AIM, .target = { 9, 5.2f, 2 });
    OVERRIDE(e[0], "chest", LUM_OVERRIDE_AIM, .target = { 10, 2.4f, 9 }, .max_angle = LUM_PI / 6);
    REQUIRE_AT(front_of(e[0], "chest", V(0, 0, 1)), sqrtf(0.75f), 0, 0.5f);
    REQUIRE_AT(front_of(e[0], "head", V(0, 0, 3)), -1, 2, 2);
    REQUIRE_NEAR(front_of(e[0], "head", V(1, 0, 0)).y, 0, 1e-5);

    e[1] = add_giant();
    OVERRIDE(e[1], "arm", LUM_OVERRIDE_AIM, LUM_BONE_MODEL_SPACE, .target = { -9, 1.5f, 0 }, .axis.x = 5);
    REQUIRE_AT(bone_pose(e[1], "hand", LUM_BONE_MODEL_SPACE).position, -0.4f, 1.5f, 0);
    OVERRIDE(e[1], "ARM", LUM_OVERRIDE_AIM, LUM_BONE_MODEL_SPACE, .target = { 0.2f, 9, 0 }, .axis.x = 1,
             .weight = 0.5f);
    REQUIRE_NEAR(arm_angle(e[1]), 45, 0.01);
    REQUIRE_AT(bone_pose(e[1], "hand", LUM_BONE_MODEL_SPACE | LUM_BONE_ANIMATED).position, 0.8f, 1.5f, 0);
    REQUIRE_OK(lum_bone_clear_overrides(engine, e[1], "arm"));
    REQUIRE(!lum_entity_has(world, e[1], LUM_BONE_OVERRIDES));
}

TEST(aim_points_a_bone_without_rolling_it_within_its_limit_and_by_its_weight)
{
    SIMULATE_FIGURES(1, aim);
}

static void place_a_foot(void)
{
    e[0] = add_giant();
    OVERRIDE(e[0], "foot", LUM_OVERRIDE_IK, .target = { 10, 0.84f, 0 });
    REQUIRE_AT(bone(e[0], "foot"), 10, 0.84f, 0);
    REQUIRE_AT(bone(e[0], "shin"), 10.64f, 1.32f, 0);
    REQUIRE_AT(front_of(e[0], "foot", V(0, 0, 1)), 1, 0, 0);
    OVERRIDE(e[0], "foot", LUM_OVERRIDE_IK, .target = { 10, 0.84f, 0 }, .pole = { 10, -7, 3 });
    REQUIRE_AT(bone(e[0], "shin"), 10, 1.32f, 0.64f);
    OVERRIDE(e[0], "foot", LUM_OVERRIDE_IK, .target = { 99, 1.8f, 0 });
    REQUIRE_AT(bone(e[0], "foot"), 11.6f, 1.8f, 0);
    OVERRIDE(e[0], "foot", LUM_OVERRIDE_IK, .target = { 10, 1.8f, 0 });
    REQUIRE_AT(bone(e[0], "foot"), 10, 1.8f, 0);

    OVERRIDE(e[0], "foot", LUM_OVERRIDE_ROTATION, .rotation = LUM_QUAT_IDENTITY);
    OVERRIDE(e[0], "foot", LUM_OVERRIDE_IK, .target = { 10.3f, 0.3f, 0.2f });
    OVERRIDE(e[0], "hips", LUM_OVERRIDE_OFFSET, .target.y = -0.5f);
    PLAY_ON(e[0], "kneel");
    e[1] = LUM_SPAWN(world, { LUM_TRANSFORM, NULL }, { LUM_ATTACHMENT, &(lum_attachment){ .node = "foot" } });
    REQUIRE_OK(lum_entity_set_parent(world, e[1], e[0]));
}

static void check_foot(void)
{
    REQUIRE_AT(bone(e[0], "hips"), 10, 1.5f, 0);
    REQUIRE_AT(front_of(e[0], "foot", V(0, 0, 1)), 0, 0, 1);
    if (now > 1)
        REQUIRE_AT(((const lum_transform *)lum_entity_read(world, e[1], LUM_GLOBAL_TRANSFORM))->position, 10.3f, 0.3f,
                   0.2f);
}

TEST(ik_reaches_its_target_bends_toward_its_pole_and_holds_while_the_clip_plays)
{
    SIMULATE_FIGURES(60, place_a_foot, check_foot);
}

static void place_and_turn(void)
{
    e[0] = add_giant();
    OVERRIDE(e[0], "hand", LUM_OVERRIDE_POSITION, .target = { 1, 2, 3 });
    OVERRIDE(e[0], "head", LUM_OVERRIDE_POSITION, LUM_BONE_LOCAL_SPACE, .target.z = 1);
    OVERRIDE(e[0], "chest", LUM_OVERRIDE_OFFSET, LUM_BONE_MODEL_SPACE, .rotation = quarter_about_y);
    OVERRIDE(e[0], "thigh", LUM_OVERRIDE_OFFSET, .rotation = { 1, 0, 0, 1 });
    OVERRIDE(e[0], "tail", LUM_OVERRIDE_POSITION, .zeros = LUM_ZEROS_LITERAL);
    REQUIRE_AT(bone(e[0], "hand"), 1, 2, 3);
    REQUIRE_AT(bone(e[0], "head"), 10, 2.4f, -2);
    REQUIRE_AT(bone(e[0], "foot"), 10, 1.8f, -1.6f);
    REQUIRE_AT(bone(e[0], "tail"), 9.7f, 2, 0);
    REQUIRE_OK(lum_bone_clear_overrides(engine, e[0], "chest"));
    REQUIRE_AT(bone(e[0], "head"), 12, 2.4f, 0);

    const lum_bone_overrides by_hand = { { { "head", LUM_OVERRIDE_POSITION, .target = { 4, 5, 6 } } } };
    REQUIRE_OK(lum_entity_set(world, e[0], LUM_BONE_OVERRIDES, &by_hand));
    REQUIRE_AT(bone(e[0], "head"), 4, 5, 6);
    REQUIRE_OK(lum_bone_clear_overrides(engine, e[0], NULL));
    REQUIRE_AT(bone(e[0], "head"), 10, 3.2f, 0);
}

TEST(bone_is_placed_turned_and_offset_in_each_space)
{
    SIMULATE_FIGURES(1, place_and_turn);
}

static void require_weights(lum_entity flag, const float expected[4])
{
    const lum_pose_inputs inputs = lum_pose_inputs_of(world, flag);
    const lum_model *model = lum_entity_read(world, flag, LUM_MODEL);
    lum_vector memory = { 0 };
    lum_model_pose pose;
    REQUIRE_OK(lum_pose_evaluate(&inputs, lum_asset_model(engine, model->asset), &memory, &pose));
    for (int i = 0; i < 4; i++)
        REQUIRE_NEAR(pose.weights[i], expected[i], 1e-5);
    lum_vector_free(&memory);
}

static void morph(void)
{
    e[0] = add_flag(0, 0);
    require_weights(e[0], (float[]){ 0.5f, 0, 0, 1 });
    PLAY_ON(e[0], "grow", .time = 0.125, .layer = 1, .weight = 0.5f);
    require_weights(e[0], (float[]){ 1.5f, 0, 0, 1 });
    REQUIRE_OK(lum_morph_set_weight(engine, e[0], "Wide", 7));
    REQUIRE_OK(lum_morph_set_weight(engine, e[0], "1", -2));
    REQUIRE_OK(lum_morph_set_weight(engine, e[0], "wide", 0));
    require_weights(e[0], (float[]){ 0, -2, 0, -2 });
    REQUIRE_OK(lum_morph_clear_weight(engine, e[0], "wide"));
    require_weights(e[0], (float[]){ 1.5f, -2, 0, -2 });
    REQUIRE_OK(lum_morph_clear_weight(engine, e[0], NULL));
    require_weights(e[0], (float[]){ 1.5f, 0, 0, 1 });
}

TEST(morph_weight_is_the_games_or_else_the_clips_or_else_the_models)
{
    SIMULATE_FIGURES(1, morph);
}

static lum_status read_undeclared(lum_batch *batch)
{
    return lum_bone_read(batch->engine, batch->entities[0], "head", 0, &(lum_transform){ 0 });
}

static void declare_careless_reader(void)
{
    REQUIRE_OK(lum_system_add(world, LUM_SYSTEM(.name = "careless", .run = read_undeclared, .reads = { LUM_MODEL })));
}

static void fill_lists(void)
{
    const lum_entity full = add_figure(V(0, 0, 0));
    for (int i = 0; i < LUM_MAX_MORPHS; i++) {
        const char name[] = { (char)('a' + i / 26), (char)('a' + i % 26), 0 };
        if (i < LUM_MAX_OVERRIDES)
            OVERRIDE(full, name);
        REQUIRE_OK(lum_morph_set_weight(engine, full, name, 1));
    }
    REQUIRE_FAILURE(lum_bone_set_override(engine, full, LUM_OVERRIDE("head")), LUM_ERROR_LIMIT, "16 overrides");
    REQUIRE_FAILURE(lum_morph_set_weight(engine, full, "wide", 1), LUM_ERROR_LIMIT, "64 morph targets");
    REQUIRE_OK(lum_entity_destroy(world, full));
}

static void make_mistakes(void)
{
    lum_transform pose;
    e[0] = add_figure(V(0, 0, 0));
    REQUIRE_FAILURE(lum_bone_read(engine, e[0], "wing", 0, &pose), LUM_ERROR_INVALID, "no bone \"wing\"");
    REQUIRE_FAILURE(lum_bone_read(engine, e[0], "head", 3, &pose), LUM_ERROR_INVALID, "at most one space");
    REQUIRE_FAILURE(lum_bone_read(engine, add_floor(), "head", 0, &pose), LUM_ERROR_INVALID, "needs a LUM_MODEL");
    REQUIRE_FAILURE(lum_bone_read(engine, (lum_entity){ 0 }, "head", 0, &pose), LUM_ERROR_NOT_FOUND, "dead");
    REQUIRE_FAILURE(lum_bone_set_override(engine, e[0], LUM_OVERRIDE("head", .target.x = NAN)), LUM_ERROR_INVALID,
                    ".target");
    REQUIRE_FAILURE(lum_bone_set_override(engine, e[0], LUM_OVERRIDE("head", .weight = -1)), LUM_ERROR_INVALID,
                    ".weight");
    REQUIRE_FAILURE(lum_morph_set_weight(engine, e[0], "wide", INFINITY), LUM_ERROR_INVALID, "the limits are");
    fill_lists();
    OVERRIDE(e[0], "root", LUM_OVERRIDE_IK);
    REQUIRE_AT(bone(e[0], "hips"), 0, 1, 0);
    REQUIRE_OK(lum_morph_set_weight(engine, add_flag(0, 0), "2", 1));
}

TEST(mistake_about_a_bone_or_a_morph_target_is_named)
{
    SIMULATE_FIGURES(1, make_mistakes, .declare = declare_careless_reader, .status = 1);
    REQUIRE_CONTAINS(logged, "add LUM_POSE_COMPONENTS to .reads_others");
    REQUIRE_CONTAINS(logged, "\"root\" has no grandparent");
    REQUIRE_CONTAINS(logged, "no morph target \"2\"");
}
