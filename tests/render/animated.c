/* Animated models. */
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
