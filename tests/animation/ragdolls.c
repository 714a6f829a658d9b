/* Ragdolls; and that all of animation can be rolled back. */
#include "animation/checks.h"

static const char *const limbs[] = { "hips", "chest", "head", "arm", "forearm", "thigh", "shin", "foot", "tail" };
static size_t entities_before;

static const lum_ragdoll *ragdoll_of(lum_entity entity)
{
    return lum_entity_read(world, entity, LUM_RAGDOLL);
}

static lum_entity body_of(lum_entity entity, const char *name)
{
    for (uint32_t i = 0; i < ragdoll_of(entity)->bone_count; i++) {
        const lum_entity body = ragdoll_of(entity)->bones[i].body;
        if (strcmp(((const lum_ragdoll_part *)lum_entity_read(world, body, LUM_RAGDOLL_PART))->bone, name) == 0)
            return body;
    }
    ck_abort_msg("%s has no body", name);
}

static const lum_joint *joint_of(const char *name)
{
    return lum_entity_read(world, body_of(e[0], name), LUM_JOINT);
}

/* e[0] is the model, and e[1] the character, which is its parent. */
static void add_runner(void)
{
    add_floor();
    e[1] = fixed((lum_collider){ .shape = lum_shape_capsule(0.25f, 1.8f) }, V(0, 0.91f, 0));
    REQUIRE_OK(lum_entity_set(world, e[1], LUM_CHARACTER, &(lum_character){ .walk.z = 2, .step_height = 0.125f }));
    REQUIRE_OK(lum_entity_set_parent(world, e[0] = add_figure(V(0, -0.9f, 0)), e[1]));
    LOOP_ON(e[0], "walk");
    entities_before = lum_entity_count(world);
}

static void take_over(void)
{
    lum_transform before[9], after[9];
    OVERRIDE(e[0], "head", LUM_OVERRIDE_AIM, .target = { 5, 0, 0 });
    REQUIRE_OK(lum_bone_read_many(engine, e[0], limbs, 9, 0, before));
    REQUIRE_OK(lum_ragdoll_create(engine, e[0], LUM_RAGDOLL_DESC(.mass = 50, .velocity.y = 1)));
    REQUIRE_OK(lum_ragdoll_create(engine, e[0], NULL));
    REQUIRE_OK(lum_bone_read_many(engine, e[0], limbs, 9, 0, after));
    REQUIRE_EQUAL(ragdoll_of(e[0])->bone_count, 9);
    float mass = 0;
    for (int i = 0; i < 9; i++) {
        const lum_vec3 was = lum_transform_point(&before[i], V(1, 1, 1));
        REQUIRE_AT(lum_transform_point(&after[i], V(1, 1, 1)), was.x, was.y, was.z);
        mass += state(body_of(e[0], limbs[i]))->mass;
    }
    REQUIRE_NEAR(mass, 50, 1e-3);
    REQUIRE_AT(state(body_of(e[0], "chest"))->velocity, 0, 1, 3);
    REQUIRE_AT(state(body_of(e[0], "forearm"))->spin, 0, 0, 40 * LUM_PI / 180);
    REQUIRE(state(body_of(e[0], "forearm"))->velocity.y > 1.25f);
    REQUIRE(!lum_entity_has(world, e[1], LUM_CHARACTER) && !lum_entity_has(world, e[1], LUM_COLLIDER));

    REQUIRE(!joint_of("hips") && joint_of("tail")->other.id == body_of(e[0], "hips").id);
    REQUIRE(joint_of("shin")->kind == LUM_JOINT_HINGE && joint_of("head")->kind == LUM_JOINT_CONE_TWIST);
}

TEST(ragdoll_starts_with_the_pose_and_the_velocity_of_the_animation_and_of_the_character)
{
    SIMULATE_FIGURES(20, add_runner, .end = take_over);
}

static void watch_it_fall(void)
{
    const lum_vec3 shin = lum_quat_rotate(bone_pose(e[0], "shin", LUM_BONE_LOCAL_SPACE).rotation, V(0, -1, 0));
    REQUIRE(shin.z < 0.15f && fabsf(shin.x) < 0.1f);
    REQUIRE_NEAR(lum_vec3_distance(bone(e[0], "shin"), bone(e[0], "thigh")), 0.4, 0.02);
    REQUIRE_NEAR(lum_vec3_distance(bone(e[0], "tail"), bone(e[0], "hips")), 0.15, 0.02);
    REQUIRE_AT(bone_pose(e[0], "hand", LUM_BONE_LOCAL_SPACE).position, 0.3f, 0, 0);
}

static void check_rest(void)
{
    for (int i = 0; i < 9; i++) {
        const lum_entity body = body_of(e[0], limbs[i]);
        REQUIRE(state(body)->is_asleep && place(body).y > 0 && place(body).y < 0.5f);
        REQUIRE_AT(bone(e[0], limbs[i]), place(body).x, place(body).y, place(body).z);
    }
    REQUIRE_NEAR(place(e[1]).y, 0.9, 0.02);
    REQUIRE(place(e[1]).z > 1.5f);
    REQUIRE_NEAR(place(e[1]).z, bone(e[0], "hips").z, 1e-3);
    REQUIRE_NEAR(((const lum_animator *)lum_entity_read(world, e[0], LUM_ANIMATOR))->clip.playhead.time, 19.0 / 60,
                 1e-6);
}

static void fall_and_get_up(void)
{
    static float height;
    if (now == 20)
        REQUIRE_OK(lum_ragdoll_create(engine, e[0], NULL));
    if (now >= 20 && now <= 400)
        watch_it_fall();
    if (now == 400) {
        check_rest();
        height = bone(e[0], "hips").y;
        REQUIRE_OK(lum_ragdoll_destroy(engine, e[0], 0.5f));
        REQUIRE_EQUAL(lum_entity_count(world), entities_before);
    }
    if (now >= 400)
        REQUIRE_NEAR(bone(e[0], "hips").y, lum_lerp(height, 1, lum_min((float)(now - 400) / 30, 1)), 0.03);
}

static void check_standing(void)
{
    const lum_character *character = lum_entity_read(world, e[1], LUM_CHARACTER);
    REQUIRE(!ragdoll_of(e[0]) && character->ground.id && character->step_height == 0.125f);
    REQUIRE_AT(character->velocity, 0, 0, 2);
}

TEST(ragdoll_falls_in_one_piece_bends_its_knee_one_way_sleeps_and_gets_up_where_it_lies)
{
    SIMULATE_FIGURES(440, add_runner, fall_and_get_up, check_standing);
}

static void make_three(void)
{
    add_floor();
    entities_before = lum_entity_count(world);
    for (int i = 0; i < 3; i++)
        e[i] = add_figure(V(3 * i, 0, 0));
    REQUIRE_OK(lum_entity_set(world, e[2], LUM_PERSISTENT, NULL));
    REQUIRE_OK(lum_ragdoll_create(engine, e[0], NULL));
    REQUIRE_OK(lum_ragdoll_create(engine, e[1], NULL));
    REQUIRE_OK(lum_ragdoll_create(engine, e[2], LUM_RAGDOLL_DESC(NAMES("thigh", "hips"), 2, .layers = 4)));
}

static void take_them_away(void)
{
    if (now == 2) {
        REQUIRE_OK(lum_entity_destroy(world, e[0]));
        REQUIRE_OK(lum_entity_remove(world, e[1], LUM_RAGDOLL));
    }
    if (now == 3) {
        REQUIRE_EQUAL(lum_entity_count(world), entities_before + 4);
        REQUIRE_OK(lum_world_change_level(world, 1));
    }
    REQUIRE_EQUAL(((const lum_collider *)lum_entity_read(world, body_of(e[2], "thigh"), LUM_COLLIDER))->layers, 4);
}

TEST(bodies_are_those_named_and_last_just_as_long_as_their_ragdoll)
{
    SIMULATE_FIGURES(5, make_three, take_them_away);
}

static void make_mistakes(void)
{
    e[0] = add_figure(V(0, 0, 0));
    REQUIRE_FAILURE(lum_ragdoll_create(engine, e[0], LUM_RAGDOLL_DESC(NAMES("wing"), 1)), LUM_ERROR_INVALID,
                    "no bone \"wing\"");
    REQUIRE_FAILURE(lum_ragdoll_create(engine, e[0], LUM_RAGDOLL_DESC(.mass = -1)), LUM_ERROR_INVALID, ".mass is -1");
    REQUIRE_FAILURE(lum_ragdoll_create(engine, e[0], LUM_RAGDOLL_DESC(limbs, 33)), LUM_ERROR_INVALID, "1 to 32");
    REQUIRE_FAILURE(lum_ragdoll_create(engine, add_floor(), NULL), LUM_ERROR_INVALID, "needs a LUM_MODEL");
    REQUIRE_FAILURE(lum_ragdoll_destroy(engine, e[0], NAN), LUM_ERROR_INVALID, ".fade");
    REQUIRE_OK(lum_ragdoll_destroy(engine, e[0], 0));
    REQUIRE_EQUAL(lum_entity_count(world), 2);
}

TEST(mistake_about_a_ragdoll_is_named_and_leaves_nothing_behind)
{
    SIMULATE_FIGURES(1, make_mistakes);
}

static void add_performers(void)
{
    add_runner();
    REQUIRE_OK(lum_entity_set(world, e[0], LUM_ROOT_MOTION, &(lum_root_motion){ .flags = LUM_ROOT_MOTION_TURN }));
    e[2] = add_flag(0, 0);
    e[3] = LUM_SPAWN(world, { LUM_TRANSFORM, NULL }, { LUM_ATTACHMENT, &(lum_attachment){ .node = "hand" } });
    REQUIRE_OK(lum_entity_set_parent(world, e[3], e[0]));
}

static lum_status perform(lum_batch *batch)
{
    static const lum_blend_point gaits[] = { { "walk", 0 }, { "curve", 0.2f }, { "run", 1 } };
    const lum_vec3 foot = bone_pose(e[0], "foot", LUM_BONE_ANIMATED).position;
    LOOP_ON(e[0], .blend = gaits, .blend_count = 3, .parameter = (float)batch->time, .fade = 0.1f);
    PLAY_ON(e[0], "wave", .layer = 1, .mask = NAMES("chest"), .mask_count = 1, .fade = 0.2f);
    OVERRIDE(e[0], "foot", LUM_OVERRIDE_IK, .target = { foot.x, 0.3f, foot.z });
    REQUIRE_OK(lum_morph_set_weight(engine, e[2], "wide", bone(e[0], "hand").y));
    if (batch->tick == 50)
        return lum_ragdoll_destroy(engine, e[0], 0.25f);
    return batch->tick == 20 || batch->tick == 58 ? lum_ragdoll_create(engine, e[0], NULL) : LUM_OK;
}

static void declare_performance(void)
{
    REQUIRE_OK(
        lum_system_add(world, LUM_SYSTEM(.name = "perform", .run = perform, .reads_others = { LUM_POSE_COMPONENTS })));
}

static void check_second_fall(void)
{
    REQUIRE(state(body_of(e[0], "hips"))->velocity.y != 0);
}

TEST_EACH(blends_layers_root_motion_overrides_morphs_and_ragdolls_roll_back_exactly, 2)
{
    SIMULATE_FIGURES(70, add_performers, .end = check_second_fall, .declare = declare_performance,
                     .options = _i ? "--check-rollback" : "--validate");
}
