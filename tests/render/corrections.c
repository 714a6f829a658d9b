/* How the corrections of a rollback are smoothed. The tests are the stepper and the frame loop, and so set the time. */
#include "animation/rig.h"
#include "render/fixture.h"
#include "render/render.h"
#include "simulation/fixture.h"

static const float half_life = 0.05f;

static lum_render *render;
static lum_checkpoint *past; /* two ticks before the one that is corrected */
static uint64_t copied;      /* by the last frame */

static void start_with(const char *options)
{
    needs_drivers("vulkan png pango");
    prepare(0);
    start_module(MODULE(), "--workers 1 --no-pin --size %dx%d %s", WIDTH, HEIGHT, options);
    render = lum_engine_render(engine, __func__);
    REQUIRE_OK(lum_engine_step(engine, 1));
}

static void start(void)
{
    start_with("--offscreen");
}

static void stop(void)
{
    lum_checkpoint_destroy(past);
    past = NULL;
    REQUIRE_EQUAL(lum_engine_stop(engine), 0);
    lum_engine_destroy(engine);
}

static void draw(float share)
{
    render->share = share;
    REQUIRE_OK(lum_render_gather(render));
    copied = render->packet.copied;
    lum_render_subsystem.end_frame(render);
}

static void pass(float seconds)
{
    engine->frame_dt = seconds;
    lum_render_subsystem.begin_frame(render);
}

static void keep_past(void)
{
    step();
    lum_checkpoint_destroy(past);
    past = checkpoint();
}

/* Shows two ticks that turn out to be wrong. */
static void predict(void)
{
    keep_past();
    step();
    step();
    draw(1);
}

static void roll_back(void)
{
    lum_render_begin_correction(render);
    rewind_to(past);
}

static void catch_up(void)
{
    step();
    REQUIRE_OK(lum_render_remember(render));
    step();
    lum_render_end_correction(render);
}

static void correct(lum_entity entity, float x)
{
    roll_back();
    transform_of(entity)->position.x = x;
    catch_up();
}

static lum_transform drawn(lum_entity entity)
{
    lum_transform pose;
    REQUIRE_OK(lum_entity_get_drawn_transform(engine, entity, &pose));
    return pose;
}

#define REQUIRE_DRAWN_AT(entity, wanted) ck_assert_float_eq_tol(drawn(entity).position.x, wanted, 1e-4f)

static float drawn_angle(lum_entity entity)
{
    const lum_vec3 across = lum_quat_rotate(drawn(entity).rotation, lum_vec3_make(1, 0, 0));
    return atan2f(across.y, across.x);
}

static lum_quat turned(float angle)
{
    return lum_quat_turn(LUM_QUAT_IDENTITY, lum_vec3_make(0, 0, 1), angle);
}

static lum_entity put_cube(void)
{
    return put(LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE }, 0, 0, 0, 1);
}

TEST_EACH(corrected_entity_glides_from_where_it_was_drawn_and_comes_to_rest, 5)
{
    start();
    const lum_component kind = (lum_component[]){ LUM_MODEL, LUM_SPRITE, LUM_CAMERA, LUM_CAMERA_2D, LUM_LIGHT }[_i];
    const lum_entity entity = put(kind, NULL, 0, 0, 0, 1);
    predict();
    roll_back();
    transform_of(entity)->position.x = 4;
    transform_of(entity)->rotation = turned(2);
    catch_up();
    REQUIRE(((const lum_transform *)lum_entity_read(the_world(), entity, LUM_TRANSFORM))->position.x == 4);
    REQUIRE_DRAWN_AT(entity, 0);
    ck_assert_float_eq_tol(drawn_angle(entity), 0, 1e-3f);

    pass(half_life);
    REQUIRE_DRAWN_AT(entity, 2);
    ck_assert_float_eq_tol(drawn_angle(entity), 1, 1e-3f);
    for (int i = 0; i < 5; i++)
        pass(half_life / 5);
    REQUIRE_DRAWN_AT(entity, 3);
    pass(13 * half_life);
    REQUIRE(drawn(entity).position.x == 4);
    stop();
}

TEST(correction_adds_to_the_offset_that_is_left)
{
    start();
    const lum_entity cube = put_cube();
    predict();
    correct(cube, 4);
    pass(half_life);
    correct(cube, -2);
    REQUIRE_DRAWN_AT(cube, 2);
    pass(half_life);
    REQUIRE_DRAWN_AT(cube, 0);
    correct(cube, -2);
    REQUIRE_DRAWN_AT(cube, 0);
    stop();
}

/* It was predicted to move in the last tick, and did not. */
TEST(correction_between_two_ticks_makes_no_jump)
{
    start();
    const lum_entity cube = put_cube();
    keep_past();
    step();
    REQUIRE_OK(lum_render_remember(render));
    transform_of(cube)->position.x = 4;
    step();
    draw(0.25f);
    REQUIRE_DRAWN_AT(cube, 1);
    for (int i = 0; i < 2; i++) {
        correct(cube, (float)-i);
        REQUIRE_DRAWN_AT(cube, 1);
    }
    draw(0.75f);
    REQUIRE_DRAWN_AT(cube, 3);

    REQUIRE_OK(lum_render_remember(render));
    transform_of(cube)->position.x += 2;
    step();
    draw(0.5f);
    REQUIRE_DRAWN_AT(cube, 5);
    stop();
}

TEST(frames_within_a_correction_keep_the_picture_as_it_was)
{
    start();
    const lum_entity cube = put_cube();
    keep_past();
    transform_of(cube)->position.x = 3;
    step();
    step();
    draw(1);
    for (int i = 0; i < 2; i++) {
        roll_back();
        step();
        draw(1);
        REQUIRE_EQUAL(copied, 0);
        REQUIRE_DRAWN_AT(cube, 3);
        pass(1);
    }
    step();
    lum_render_end_correction(render);
    REQUIRE_DRAWN_AT(cube, 3);
    pass(half_life);
    REQUIRE_DRAWN_AT(cube, 1.5f);
    stop();
}

TEST(teleports_and_entities_that_jump_are_not_smoothed)
{
    start();
    const struct {
        lum_entity entity;
        float x, drawn_x;
    } cases[] = {
        { put_cube(), 7.9f, 0 },
        { put_cube(), 8.1f, 8.1f },
        { put(LUM_MODEL, &(lum_model){ .flags = LUM_DRAW_JUMPS }, 0, 0, 0, 1), 1, 1 },
        { put(LUM_SPRITE, NULL, 0, 0, 0, 1), HEIGHT / 2.0f - 1, 0 },
        { put(LUM_SPRITE, NULL, 0, 0, 0, 1), HEIGHT / 2.0f + 1, HEIGHT / 2.0f + 1 },
    };
    predict();
    roll_back();
    for (size_t i = 0; i < LUM_COUNT_OF(cases); i++)
        transform_of(cases[i].entity)->position.x = cases[i].x;
    catch_up();
    for (size_t i = 0; i < LUM_COUNT_OF(cases); i++)
        REQUIRE_DRAWN_AT(cases[i].entity, cases[i].drawn_x);

    correct(cases[0].entity, -20);
    REQUIRE_DRAWN_AT(cases[0].entity, -20);
    stop();
}

TEST_EACH(teleport_in_2d_goes_by_the_height_of_the_view, 2)
{
    start();
    put(LUM_CAMERA_2D, _i ? &(lum_camera_2d){ .height = 6 } : &(lum_camera_2d){ .zoom = HEIGHT / 6.0f }, 0, 0, 0, 1);
    const lum_entity sprite = put(LUM_SPRITE, NULL, 0, 0, 0, 1);
    predict();
    correct(sprite, 2.9f);
    REQUIRE_DRAWN_AT(sprite, 0);
    correct(sprite, 3.1f);
    REQUIRE_DRAWN_AT(sprite, 3.1f);
    stop();
}

TEST(entity_that_gets_the_handle_of_another_has_neither_its_place_nor_its_offset)
{
    start();
    keep_past();
    const lum_entity first = put_cube();
    lum_checkpoint *before_first = past;
    past = NULL;
    predict();
    correct(first, 2);
    REQUIRE_DRAWN_AT(first, 0);

    lum_render_begin_correction(render);
    rewind_to(before_first);
    const lum_entity second = put(LUM_MODEL, NULL, 5, 0, 0, 1);
    REQUIRE(second.id == first.id);
    REQUIRE_DRAWN_AT(second, 5);
    keep_past();
    catch_up();
    REQUIRE_DRAWN_AT(second, 5);
    correct(second, 6);
    REQUIRE_DRAWN_AT(second, 5);
    lum_checkpoint_destroy(before_first);
    stop();
}

TEST_EACH(load_cancels_offsets_and_a_correction_under_way, 2)
{
    start();
    const lum_entity cube = put_cube();
    predict();
    correct(cube, 4);
    lum_snapshot *save = lum_snapshot_create(the_world());
    if (_i)
        roll_back();
    REQUIRE_OK(lum_snapshot_restore(save, the_world()));
    draw(1);
    REQUIRE_EQUAL(copied, 1);
    REQUIRE(!render->extractor.corrections.offsets.length);
    lum_render_end_correction(render);
    REQUIRE_DRAWN_AT(cube, 4);
    lum_snapshot_destroy(save);
    stop();
}

TEST(nothing_is_smoothed_unless_frames_are_drawn)
{
    start_with("");
    const lum_entity cube = put_cube();
    predict();
    correct(cube, 4);
    REQUIRE_DRAWN_AT(cube, 4);
    stop();
}

TEST(only_the_chunk_of_a_corrected_entity_is_sent_and_only_until_it_rests)
{
    start();
    lum_entity entity = { 0 };
    for (int i = 0; i < 118 * LUM_CHUNK_ROWS; i++)
        entity = put(LUM_MODEL, &(lum_model){ .flags = LUM_DRAW_HIDDEN }, 0, 0, 0, 1);
    predict();
    for (int round = 1; round <= 4; round++) {
        correct(entity, (float)round);
        for (int frame = 0; frame < 4; frame++) {
            draw(0.5f);
            REQUIRE_EQUAL(copied, frame < 3 ? LUM_CHUNK_ROWS : 0);
            pass(frame ? 1 : half_life);
        }
    }
    stop();
}

static void require_centred(uint32_t color, int x, int y)
{
    for (int side = -1; side <= 1; side += 2) {
        REQUIRE_PIXEL(WIDTH / 2 + x + 3 * side, HEIGHT / 2 - y, color, 2);
        REQUIRE_PIXEL(WIDTH / 2 + x + 7 * side, HEIGHT / 2 - y, 0, 2);
    }
}

/* After no time, a half-life and a long time. Each moves by 40 pixels, and the cameras by 20 the other way. */
TEST_EACH(models_children_sprites_and_cameras_glide_in_the_picture, 3)
{
    start_with("--offscreen --screenshot shot.png");
    stage_flat_on();
    const lum_model white = { .mesh = LUM_CUBE, .material = unlit("white", LUM_RGB(0xffffff), 0) };
    const lum_entity camera = put(LUM_CAMERA, &(lum_camera){ .height = HEIGHT / 10.0f, .priority = 1 }, 0, 0, 20, 1);
    const lum_entity camera_2d = put(LUM_CAMERA_2D, NULL, 0, 0, 0, 1);
    const lum_entity parent = put(LUM_MODEL, &white, 0, 0, 0, 1);
    const lum_entity sprite = put(LUM_SPRITE, &(lum_sprite){ .tint = LUM_RGB(0x0000ff) }, 0, -30, 0, 10);
    REQUIRE_OK(lum_entity_set_parent(the_world(), put(LUM_MODEL, &white, 0, 3, 0, 1), parent));
    predict();
    roll_back();
    transform_of(parent)->position.x = 4;
    transform_of(sprite)->position.x = 40;
    transform_of(camera)->position.x = -2;
    transform_of(camera_2d)->position.x = -20;
    catch_up();
    draw(1);
    pass((float[]){ 0, half_life, 1 }[_i]);
    stop();

    read_screenshot();
    require_centred(0xffffff, 30 * _i, 0);
    require_centred(0xffffff, 30 * _i, 30);
    require_centred(0x0000ff, 30 * _i, -30);
}

static lum_entity rig;

static lum_status raise_rig(lum_engine *own)
{
    stage_flat_on();
    rig = add_rig(0, 0);
    return lum_animation_play(own, rig, LUM_ANIMATION("raise", .flags = LUM_PLAYHEAD_PAUSED, .time = 1));
}

TEST(skinned_model_glides_in_its_pose)
{
    needs_drivers("vulkan png pango");
    prepare(0);
    write_rig();
    start_module(MODULE(.start = raise_rig), "--assets root --offscreen --size %dx%d --screenshot shot.png", WIDTH,
                 HEIGHT);
    render = lum_engine_render(engine, __func__);
    REQUIRE_OK(lum_engine_step(engine, 2));
    predict();
    correct(rig, 4);
    pass(half_life);
    stop();

    read_screenshot();
    const box ink = ink_within((box){ 75, 0, WIDTH, HEIGHT }, 0);
    REQUIRE(ink.left == 95 && ink.right == 105 && ink.top == 20 && ink.bottom == 60);
}

static void pose_rig(float amount)
{
    const lum_ragdoll fallen = { { { .position.y = amount, .rotation = LUM_QUAT_IDENTITY } }, .bone_count = 1 };
    REQUIRE_OK(lum_bone_set_override(engine, rig, LUM_OVERRIDE("hand", LUM_OVERRIDE_AIM, .target.x = amount)));
    REQUIRE_OK(lum_morph_set_weight(engine, rig, "smile", amount));
    REQUIRE_OK(lum_entity_set(the_world(), rig, LUM_RAGDOLL, &fallen));
}

TEST(frame_between_ticks_has_overrides_morph_weights_and_ragdolls_between_them)
{
    start();
    rig = put(LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE }, 0, 0, 0, 1);
    for (int tick = 0; tick < 3; tick++) {
        REQUIRE_OK(lum_render_remember(render));
        pose_rig(4 * (float)tick);
        step();
    }
    render->share = 0.25f;
    REQUIRE_OK(lum_render_gather(render));
    const lum_block *block = LUM_ITEMS(&render->packet.changes, lum_block_change)->block;
    const lum_pose_inputs *drawn = LUM_ITEMS(&block->pose_inputs, lum_pose_inputs);
    REQUIRE(drawn->overrides->overrides->target.x == 5 && *drawn->morphs->weights == 5);
    REQUIRE(drawn->ragdoll->bones->position.y == 5);
    lum_render_subsystem.end_frame(render);
    stop();
}

TEST(correction_of_a_predicted_entity_glides_with_its_children)
{
    start();
    const lum_entity root = put_cube(), child = put_cube();
    REQUIRE_OK(lum_entity_set_parent(the_world(), child, root));
    transform_of(child)->position.x = 1;
    predict();
    const lum_transform before = *transform_of(root);
    transform_of(root)->position.x = 4;
    REQUIRE_OK(lum_render_remember(render));
    step();
    lum_render_smooth_correction(render, root, &before, transform_of(root));
    draw(1);
    REQUIRE_DRAWN_AT(root, 0);
    REQUIRE_DRAWN_AT(child, 1);
    pass(half_life);
    REQUIRE_DRAWN_AT(root, 2);
    REQUIRE_DRAWN_AT(child, 3);
    stop();
}
