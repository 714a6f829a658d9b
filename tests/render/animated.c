/* Animated models. */
#include "animation/figure.h"
#include "animation/names.h"
#include "animation/rig.h"
#include "render/fixture.h"

static void hold(lum_entity rig, const char *clip, double time)
{
    REQUIRE_OK(lum_animation_play(engine, rig, LUM_ANIMATION(clip, .flags = LUM_PLAYHEAD_PAUSED, .time = time)));
}

static void pose_three(void)
{
    stage_flat_on();
    hold(add_rig(0, 0), "raise", 1);
    hold(add_rig(0, -4), "blink", 0.75);
    hold(add_rig(30, -2), "slide", 1); /* at rest it is far out of sight */
}

static void require_ink(box part, box expected)
{
    const box ink = ink_within(part, 0);
    if (memcmp(&ink, &expected, sizeof ink) != 0)
        ck_abort_msg("the ink is from (%d, %d) to (%d, %d)", ink.left, ink.top, ink.right, ink.bottom);
}

TEST(each_instance_of_a_model_is_skinned_and_posed_by_its_own_clip)
{
    prepare(1);
    write_rig();
    LOOK(.start = pose_three);
    require_ink((box){ 60, 0, 130, 80 }, (box){ 75, 20, 85, 60 });
    require_ink((box){ 60, 80, 160, 120 }, (box){ 80, 95, 120, 105 });
    require_ink((box){ 0, 80, 60, 120 }, (box){ 30, 90, 50, 110 });
    require_ink((box){ 130, 0, 160, 80 }, (box){ 135, 35, 145, 45 });
}

static void raise_before_a_wall(void)
{
    stage_flat_on();
    transform_of(put(LUM_LIGHT, &(lum_light){ 0 }, 0, 0, 0, 1))->rotation = lum_quat_looking(lum_vec3_make(-1, 0, -1));
    put(LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE }, 0, 0, -12, 20);
    hold(add_rig(0, 0), "raise", 1);
}

TEST(shadow_has_the_pose_of_its_model)
{
    prepare(1);
    write_rig();
    LOOK(.start = raise_before_a_wall);
    REQUIRE_PIXEL(60, 30, 0, 0);
    REQUIRE(brightness(92, 57) > 100);
}

/* The flags' poles are at (-6 3), (0 3), (-40 -3) and (-200 -5). The last two reach into sight only when morphed. */
static void raise_flags(void)
{
    stage_flat_on();
    add_flag(-2, 3);
    REQUIRE_OK(lum_morph_set_weight(engine, add_flag(4, 3), "tall", 0.5f));
    hold(add_flag(-36, -3), "grow", 1);
    const lum_entity far = add_flag(-196, -5);
    REQUIRE_OK(lum_morph_set_weight(engine, far, "wide", 100));
    REQUIRE_OK(lum_morph_set_weight(engine, far, "tall", 0));
}

TEST(skin_at_rest_and_morph_targets_are_drawn_with_the_weights_of_the_model_the_game_or_a_clip)
{
    prepare(1);
    write_figures();
    LOOK(.start = raise_flags);
    require_ink((box){ 0, 0, 60, 60 }, (box){ 15, 5, 35, 35 });
    require_ink((box){ 25, 0, 60, 60 }, (box){ 25, 25, 35, 35 });
    require_ink((box){ 60, 0, 160, 60 }, (box){ 75, 15, 95, 35 });
    require_ink((box){ 0, 60, 160, 100 }, (box){ 0, 85, 85, 95 });
    require_ink((box){ 0, 100, 160, 120 }, (box){ 0, 105, 85, 115 });
}

static void stretch_before_a_wall(void)
{
    stage_flat_on();
    transform_of(put(LUM_LIGHT, &(lum_light){ 0 }, 0, 0, 0, 1))->rotation = lum_quat_looking(lum_vec3_make(-1, 0, -1));
    put(LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE }, 0, 0, -12, 20);
    REQUIRE_OK(lum_morph_set_weight(engine, add_flag(4, 0), "tall", 2));
}

TEST(shadow_has_the_shape_of_a_morphed_mesh)
{
    prepare(1);
    write_figures();
    LOOK(.start = stretch_before_a_wall);
    REQUIRE_PIXEL(60, 20, 0, 0);
    REQUIRE(brightness(60, 10) > 100);
}

/* Only their bones are in sight. */
static void move_bones_into_sight(void)
{
    stage_flat_on();
    const lum_entity pulled = add_flag(500, 0), fallen = add_flag(-500, 0);
    REQUIRE_OK(lum_bone_set_override(engine, pulled, LUM_OVERRIDE("pole", LUM_OVERRIDE_POSITION, .target.x = 4)));
    const uint32_t pole = lum_node_find(lum_asset_model(engine, loaded("flag.gltf")), "pole");
    const lum_ragdoll on_a_client = { { { .node = pole, .position.x = -4, .rotation = { 0, 0, 1, 0 } } },
                                      .bone_count = 1 };
    REQUIRE_OK(lum_entity_set(the_world(), fallen, LUM_RAGDOLL, &on_a_client));
}

TEST(model_is_drawn_where_an_override_or_a_ragdoll_has_taken_its_bones)
{
    prepare(1);
    write_figures();
    LOOK(.start = move_bones_into_sight);
    require_ink((box){ 80, 0, 160, 120 }, (box){ 115, 35, 135, 65 });
    require_ink((box){ 0, 0, 80, 120 }, (box){ 25, 55, 45, 85 });
}
