/* Keys, sticks and actions, on their way through the input record. */
#include "controls/controls.h"
#include "asset/fixture.h"

static lum_control walk;

static void declare(void)
{
    walk = lum_action_add(engine,
                          LUM_ACTION(.name = "walk", .controls = { LUM_KEY_D, LUM_PAD(1, LUM_PAD_LEFT_STICK_RIGHT) },
                                     .opposite = { LUM_KEY_A }));
    REQUIRE_EQUAL(walk, 1522117791); /* saves and replays hold it, so it can never change */
}

static void tell_walk(lum_batch *batch)
{
    REQUIRE_FAILURE(lum_control_set(engine, LUM_KEY_A, 2), LUM_ERROR_INVALID, "from 0 to 1");
    tell("%d:%g%s%s%s ", (int)batch->tick, lum_control_value(engine, walk), lum_control_down(engine, walk) ? "d" : "",
         lum_control_pressed(engine, walk) ? "p" : "", lum_control_released(engine, walk) ? "r" : "");
}

static void tap_between_ticks(void)
{
    lum_engine_set_paused(engine, true);
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_D, 1));
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_D, 0));
    for (int i = 0; i < 3; i++)
        REQUIRE_OK(lum_coroutine_wait_frame(engine));
    lum_engine_set_paused(engine, false);
    WAIT_TICKS(3);
}

TEST(tap_within_a_frame_that_runs_no_tick_is_seen_once_by_the_next)
{
    prepare(1);
    PLAY(.declare = declare, .tick = tell_walk, .story = tap_between_ticks, .options = "--fast");
    REQUIRE_TEXT(story, "1:0pr 2:0 3:0 ");
}

static void walk_about(void)
{
    lum_controls *controls = lum_engine_controls(engine, "test");
    const struct {
        lum_control key;
        float value, lean;
    } steps[] = { { LUM_KEY_D, 1, 0 },    { LUM_KEY_D, 1, 0 },       { LUM_KEY_A, 1, 0 }, { LUM_KEY_D, 0, 0 },
                  { LUM_KEY_A, 0, 0.1f }, { LUM_KEY_A, 0, 0.3625f }, { LUM_KEY_A, 0, 1 }, { LUM_KEY_W, 1, 0 } };
    for (size_t i = 0; i < LUM_COUNT_OF(steps); i++) {
        if (steps[i].key == LUM_KEY_W)
            REQUIRE_EQUAL(lum_action_add(engine, LUM_ACTION(.name = "walk", .opposite = { LUM_KEY_W })), walk);
        REQUIRE_OK(lum_control_set(engine, steps[i].key, steps[i].value));
        lum_controls_report_pad(controls, 1, &(lum_pad){ .sticks[0].x = steps[i].lean });
        WAIT_TICKS(1);
    }
}

TEST(action_follows_its_keys_a_stick_past_its_dead_zone_and_new_bindings)
{
    prepare(1);
    PLAY(.declare = declare, .tick = tell_walk, .story = walk_about, .options = "--fast");
    REQUIRE_TEXT(story, "1:1dp 2:1d 3:0r 4:-1dp 5:0r 6:0.25 7:1dp 8:-1d ");
}

static void save_with_a_key_down(void)
{
    lum_world *world = lum_engine_world(engine);
    uint64_t held, let_go;
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_D, 1));
    WAIT_TICKS(1);
    lum_snapshot *snapshot = lum_snapshot_create(world);
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_D, 0));
    WAIT_TICKS(1);
    REQUIRE_OK(lum_world_hash(world, &let_go));
    REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    WAIT_TICKS(1);
    REQUIRE_OK(lum_world_hash(world, &held));
    REQUIRE_EQUAL(held, let_go);
    REQUIRE_OK(lum_snapshot_restore(snapshot, world));
    lum_snapshot_destroy(snapshot);
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_D, 1));
    WAIT_TICKS(1);
}

TEST(loaded_save_holds_only_the_keys_that_are_held_now_and_the_hash_ignores_them)
{
    prepare(1);
    PLAY(.declare = declare, .tick = tell_walk, .story = save_with_a_key_down, .options = "--fast");
    REQUIRE_TEXT(story, "1:1dp 2:0r 2:0r 2:1d ");
}

static void hold_too_many(void)
{
    for (int i = 0; i < LUM_MAX_ACTIVE_CONTROLS; i++)
        REQUIRE_OK(lum_control_set(engine, (lum_control)(LUM_KEY_SPACE + i), 1));
    REQUIRE_FAILURE(lum_control_set(engine, LUM_KEY_F1, 1), LUM_ERROR_LIMIT, "96 controls are away from rest");
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_SPACE, 0));
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_F1, 1));
}

TEST(control_past_the_limit_is_refused)
{
    prepare(1);
    PLAY(.story = hold_too_many, .options = "--fast");
}

static void tell_frame(void)
{
    const lum_pointer pointer = lum_pointer_get_now(engine);
    tell("%g%s%s%s,%g+%g,%g ", lum_control_value_now(engine, walk), lum_control_down_now(engine, walk) ? "d" : "",
         lum_control_pressed_now(engine, walk) ? "p" : "", lum_control_released_now(engine, walk) ? "r" : "",
         pointer.position.x, pointer.motion.x, pointer.wheel.y);
    REQUIRE_OK(lum_coroutine_wait_frame(engine));
}

static void look_about_in_a_pause(void)
{
    lum_controls *controls = lum_engine_controls(engine, "test");
    const lum_control_event moved = { .kind = LUM_POINTER_MOVED, .position = { 9, 0 }, .motion = { 2, 0 } };
    lum_engine_set_paused(engine, true);
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_D, 1));
    REQUIRE_OK(lum_controls_report(controls, &moved));
    REQUIRE_OK(lum_controls_report(controls, &moved));
    REQUIRE_OK(lum_controls_report(controls, &(lum_control_event){ .kind = LUM_WHEEL_TURNED, .motion = { 0, 3 } }));
    tell_frame();
    tell_frame();
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_D, 0));
    tell_frame();
    lum_engine_set_paused(engine, false);
    WAIT_TICKS(1);
    lum_engine_set_paused(engine, true);
    REQUIRE(lum_pointer_get(engine).motion.x == 4);
}

TEST(paused_frames_see_input_as_it_comes_and_the_next_tick_sees_all_of_it)
{
    prepare(1);
    PLAY(.declare = declare, .tick = tell_walk, .story = look_about_in_a_pause, .options = "--fast");
    REQUIRE_TEXT(story, "1dp,9+4,3 1d,9+0,0 0r,9+0,0 1:0pr ");
}

static void peek_in_start(void)
{
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_D, 1));
    REQUIRE_FAILURE(STATUS_OF(lum_control_down_now(engine, LUM_KEY_D)), LUM_ERROR_WRONG_PLACE, "use lum_control_down");
}

static void peek_in_tick(lum_batch *batch)
{
    REQUIRE(lum_control_value(batch->engine, LUM_KEY_D) == 1 && lum_control_value_now(batch->engine, LUM_KEY_D) == 0);
}

TEST(start_and_ticks_are_refused_the_input_of_the_frame)
{
    prepare(1);
    REQUIRE_EQUAL(play(&(script){ .start = peek_in_start, .tick = peek_in_tick, .options = "--fast --ticks 1" }), 1);
    REQUIRE_CONTAINS(captured(), "system \"tick\" calls lum_control_value_now outside a frame's stages");
}
