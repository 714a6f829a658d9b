/* Physics and animation at a true zero, and with anything in their reserved bytes. */
#include "animation/rig.h"
#include "physics/fixture.h"

#define EDIT(type, entity, component) ((type *)lum_entity_write(world, entity, component))

static void drop_and_slide(void)
{
    add_floor();
    e[0] = moving(CUBE(), V(0, 50, 0), BODY());
    e[1] = moving(CUBE(), V(5, 50, 0), BODY(.zeros = LUM_ZEROS_LITERAL));
    e[2] = moving(CUBE(), V(10, 50, 0), BODY());
    edit_state(e[0])->gravity_scale = 0;
    for (int i = 3; i < 5; i++)
        e[i] = moving(CUBE(), V(0, 0.5f, 5 * i), BODY(.velocity.x = 2));
    EDIT(lum_collider, e[3], LUM_COLLIDER)->friction = 0;

    e[5] = moving(CUBE(), V(15, 50, 0), BODY(.gravity_scale = 3));
    *edit_state(e[5]) = BODY();
}

static void check_bodies(void)
{
    REQUIRE(place(e[0]).y == 50 && place(e[1]).y == 50);
    REQUIRE_NEAR(state(e[2])->velocity.y, -G, 1e-3);
    REQUIRE_NEAR(state(e[5])->velocity.y, -G, 1e-3);
    REQUIRE_NEAR(state(e[3])->velocity.x, 2, 1e-3);
    REQUIRE_NEAR(place(e[4]).x, 2 * 2 / (2 * 0.5 * G), 0.03);
}

TEST(gravity_scale_and_friction_of_zero_are_none_and_omitted_ones_are_the_defaults)
{
    SIMULATE(60, drop_and_slide, .end = check_bodies);
}

static lum_entity add_character(lum_vec3 middle, float speed)
{
    const lum_entity entity = fixed((lum_collider){ .shape = lum_shape_capsule(0.3f, 1.8f) }, middle);
    REQUIRE_OK(lum_entity_set(world, entity, LUM_CHARACTER, &(lum_character){ .walk.x = speed }));
    return entity;
}

static void float_and_push(void)
{
    add_floor();
    for (int i = 0; i < 2; i++) {
        e[i] = add_character(V(0, 50, 5 * i), 0);
        e[2 + i] = add_character(V(0, 0.91f, 5 * i), 2);
        e[4 + i] = moving(CUBE(), V(1, 0.5f, 5 * i), BODY());
    }
    EDIT(lum_character, e[0], LUM_CHARACTER)->gravity_scale = 0;
    EDIT(lum_character, e[2], LUM_CHARACTER)->strength = 0;
}

static void check_characters(void)
{
    REQUIRE(place(e[0]).y == 50 && place(e[1]).y < 46);
    REQUIRE_NEAR(place(e[4]).x, 1, 0.02);
    REQUIRE(place(e[5]).x > 1.5f);
}

TEST(character_with_no_gravity_floats_and_one_with_no_strength_pushes_nothing)
{
    SIMULATE(60, float_and_push, .end = check_characters);
}

static void put_to_sleep(void)
{
    e[0] = moving(CUBE(), V(0, 5, 0), BODY(.is_asleep = true));
    e[1] = LUM_SPAWN(world, { LUM_JOINT, &(lum_joint){ .body = e[0] } });
    e[2] = moving(CUBE(), V(9, 50, 0), BODY());
}

static void scribble(void)
{
    REQUIRE(state(e[0])->is_asleep);
    lum_collider *collider = EDIT(lum_collider, e[0], LUM_COLLIDER);
    lum_joint *joint = EDIT(lum_joint, e[1], LUM_JOINT);
    lum_physics_settings *settings = lum_singleton_write(world, LUM_PHYSICS);
    collider->reserved[0] = collider->shape.reserved[0] = joint->reserved[0] = settings->reserved[0] = now;
    edit_pose(e[0])->reserved[0] = edit_state(e[0])->reserved[0] = now;
    edit_pose(e[2])->reserved[0] = edit_state(e[2])->reserved[0] = now;
    edit_state(e[0])->unused[0] = joint->unused[0] = now;
    REQUIRE_NEAR(state(e[2])->velocity.y, -G * now / 60, 1e-3);
}

TEST(reserved_bytes_neither_wake_a_body_nor_hold_one_back)
{
    SIMULATE(10, put_to_sleep, scribble);
}

static void start_playing(void)
{
    const lum_flipbook book = { { 0, 0, 8, 8 }, .frame_count = 100 };
    for (int i = 0; i < 3; i++) {
        e[i] = add_rig(0, 0);
        REQUIRE_OK(lum_animation_play(engine, e[i], LUM_ANIMATION("raise")));
        e[3 + i] = LUM_SPAWN(world, { LUM_SPRITE, NULL }, { LUM_FLIPBOOK, &book });
    }
    for (int i = 6; i < 8; i++) {
        e[i] = LUM_SPAWN(world, { LUM_TRANSFORM, NULL }, { LUM_ATTACHMENT, &(lum_attachment){ .node = "hand" } });
        REQUIRE_OK(lum_entity_set_parent(world, e[i], e[0]));
    }
    REQUIRE_FAILURE(lum_animation_play(engine, e[0], LUM_ANIMATION(.zeros = true)), LUM_ERROR_INVALID,
                    "give LUM_ZEROS_LITERAL");
}

static void come_to_rest(void)
{
    if (now <= 10)
        return;
    EDIT(lum_animator, e[0], LUM_ANIMATOR)->clip.playhead.speed = 0;
    REQUIRE_OK(lum_animation_play(engine, e[1], LUM_ANIMATION("raise", .zeros = LUM_ZEROS_LITERAL)));
    REQUIRE_OK(lum_animation_play(engine, e[2], LUM_ANIMATION("raise")));
    EDIT(lum_flipbook, e[3], LUM_FLIPBOOK)->playhead.speed = 0;
    EDIT(lum_flipbook, e[4], LUM_FLIPBOOK)->rate = 0;
    EDIT(lum_attachment, e[6], LUM_ATTACHMENT)->scale = 0;
}

static void check_playback(void)
{
    const int frames[] = { 2, 0, 6 };
    for (int i = 0; i < 3; i++) {
        REQUIRE_NEAR(EDIT(lum_animator, e[i], LUM_ANIMATOR)->clip.playhead.time, (i < 2 ? 10 : 30) / 60.0, 1e-6);
        REQUIRE_EQUAL(EDIT(lum_sprite, e[3 + i], LUM_SPRITE)->region.x, 8 * frames[i]);
    }
    REQUIRE(edit_pose(e[6])->scale.x == 0 && edit_pose(e[7])->scale.x == 1);
}

TEST(speed_or_a_rate_of_zero_holds_playback_and_a_scale_of_zero_shrinks_an_attachment)
{
    prepare(1);
    write_rig();
    SIMULATE(31, start_playing, come_to_rest, check_playback);
}
