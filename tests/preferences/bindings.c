/* A player's bindings: changing them, their file, and what the ticks see of them. */
#include "asset/fixture.h"
#include "controls/control_names.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct tally {
    float walked;
    int jumps;
} tally;

static lum_control walk, jump;
static lum_component TALLY;

static lum_status count(lum_batch *batch)
{
    tally *own = lum_singleton_write(batch->world, TALLY);
    own->walked += lum_control_value(batch->engine, walk);
    own->jumps += lum_control_pressed(batch->engine, jump);
    return LUM_OK;
}

static lum_status declare(lum_engine *own)
{
    lum_world *world = lum_engine_world(own);
    walk = lum_action_add(own, LUM_ACTION(.name = "walk", .controls = { LUM_KEY_D }, .opposite = { LUM_KEY_A }));
    jump = lum_action_add(own, LUM_ACTION(.name = "jump", .controls = { LUM_KEY_SPACE, LUM_PAD_A }));
    TALLY = LUM_SINGLETON(world, tally, LUM_FIELD(tally, walked), LUM_FIELD(tally, jumps));
    return lum_system_add(world, LUM_SYSTEM(.name = "count", .run = count, .writes = { TALLY }));
}

static void begin(const char *options)
{
    start_module(MODULE(.declare = declare), "--workers 1 %s", options);
}

static void end(void)
{
    REQUIRE_EQUAL(lum_engine_stop(engine), 0);
    lum_engine_destroy(engine);
}

static tally counted(void)
{
    return *(const tally *)lum_singleton_read(lum_engine_world(engine), TALLY);
}

static void hold(lum_control control, float value)
{
    REQUIRE_OK(lum_control_set(engine, control, value));
    REQUIRE_OK(lum_engine_step(engine, 1));
}

static int jumps_for(lum_control control)
{
    const int before = counted().jumps;
    hold(control, 1);
    hold(control, 0);
    return counted().jumps - before;
}

static void bind_jump(lum_control control)
{
    lum_bindings bindings = lum_action_get_bindings(engine, jump);
    bindings.controls[0] = control;
    REQUIRE_OK(lum_action_set_bindings(engine, jump, &bindings));
}

TEST(players_bindings_override_the_games_last_between_runs_and_can_be_reset)
{
    prepare(1);
    begin("--preferences own.ini");
    bind_jump(LUM_KEY_LEFT_SHIFT);
    const lum_bindings pedals = { .controls = { [1] = LUM_PAD(2, LUM_PAD_RIGHT_TRIGGER) } };
    REQUIRE_OK(lum_action_set_bindings(engine, walk, &pedals));
    lum_action_add(engine, LUM_ACTION(.name = "jump", .controls = { LUM_KEY_J }));
    REQUIRE(jumps_for(LUM_KEY_LEFT_SHIFT) && jumps_for(LUM_PAD_A) && !jumps_for(LUM_KEY_SPACE) &&
            !jumps_for(LUM_KEY_J));
    end();
    REQUIRE_TEXT(contents_of("own.ini"),
                 "[bindings]\njump = Left Shift, Pad A\nwalk = None, Pad 3 Right Trigger\nwalk.opposite = None\n");

    begin("--preferences own.ini");
    const lum_bindings loaded = lum_action_get_bindings(engine, walk);
    REQUIRE(memcmp(&loaded, &pedals, sizeof loaded) == 0);
    REQUIRE(jumps_for(LUM_KEY_LEFT_SHIFT) && !jumps_for(LUM_KEY_SPACE));
    REQUIRE_OK(lum_action_reset_bindings(engine, jump));
    REQUIRE(!jumps_for(LUM_KEY_LEFT_SHIFT) && jumps_for(LUM_KEY_SPACE));
    REQUIRE_EQUAL(lum_action_get_bindings(engine, walk).opposite[0], LUM_NO_CONTROL);
    REQUIRE_OK(lum_action_reset_bindings(engine, LUM_NO_CONTROL));
    REQUIRE_EQUAL(lum_action_get_bindings(engine, walk).opposite[0], LUM_KEY_A);
    end();
    REQUIRE_TEXT(contents_of("own.ini"), "[bindings]\n");
}

TEST(press_that_chooses_a_key_does_not_fire_its_action_and_the_old_key_lets_go)
{
    prepare(1);
    begin("");
    hold(LUM_KEY_SPACE, 1);
    REQUIRE_EQUAL(lum_control_first_pressed(engine), LUM_NO_CONTROL);
    REQUIRE_OK(lum_control_set(engine, LUM_PAD_LEFT_STICK_UP, 0.4f));
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_D, 1));
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_K, 1));
    REQUIRE_EQUAL(lum_control_first_pressed(engine), LUM_KEY_D);
    bind_jump(LUM_KEY_D);
    hold(LUM_KEY_K, 0);
    REQUIRE(lum_control_released(engine, jump) && !lum_control_down(engine, jump) && counted().jumps == 1);
    hold(LUM_KEY_D, 0);
    REQUIRE_EQUAL(jumps_for(LUM_KEY_D), 1);
    end();
}

TEST(bindings_outlast_a_load)
{
    prepare(1);
    begin("");
    lum_snapshot *before = lum_snapshot_create(lum_engine_world(engine));
    bind_jump(LUM_KEY_K);
    REQUIRE_OK(lum_snapshot_restore(before, lum_engine_world(engine)));
    lum_snapshot_destroy(before);
    REQUIRE(jumps_for(LUM_KEY_K) && !jumps_for(LUM_KEY_SPACE));
    end();
}

static uint64_t hash_now(void)
{
    uint64_t hash;
    REQUIRE_OK(lum_world_hash(lum_engine_world(engine), &hash));
    return hash;
}

TEST(run_whose_bindings_change_rolls_back_and_replays_under_any_other_bindings)
{
    prepare(1);
    write_file("own.ini", "[bindings]\nwalk = L\n");
    begin("--preferences own.ini --record run.replay --check-rollback");
    hold(LUM_KEY_L, 1);
    jumps_for(LUM_KEY_SPACE);
    bind_jump(LUM_KEY_K);
    REQUIRE_OK(lum_action_reset_bindings(engine, walk));
    jumps_for(LUM_KEY_SPACE);
    jumps_for(LUM_KEY_K);
    REQUIRE_OK(lum_engine_step(engine, 13));
    REQUIRE(counted().jumps == 2 && counted().walked == 3);
    const uint64_t hash = hash_now();
    end();

    write_file("other.ini", "[bindings]\njump = L\nwalk = Space\n");
    for (int round = 0; round < 2; round++) {
        begin(round ? "--replay run.replay --preferences other.ini" : "--replay run.replay");
        hold(LUM_KEY_L, 1);
        bind_jump(LUM_KEY_SPACE);
        REQUIRE_OK(lum_engine_step(engine, 19));
        REQUIRE(hash_now() == hash);
        end();
    }
}

typedef struct intent {
    float jump;
} intent;

static lum_status sample(lum_engine *own, uint32_t local, uint32_t player, void *input)
{
    (void)local, (void)player;
    ((intent *)input)->jump = lum_control_value(own, jump) * *lum_preferences_volume(own, LUM_BUS_VOICE);
    return LUM_OK;
}

static lum_status count_intent(lum_batch *batch)
{
    const intent *wish = lum_player_input(batch->engine, 0);
    ((tally *)lum_singleton_write(batch->world, TALLY))->walked += wish ? wish->jump : 0;
    return LUM_OK;
}

static lum_status declare_match(lum_engine *own)
{
    lum_world *world = lum_engine_world(own);
    jump = lum_action_add(own, LUM_ACTION(.name = "jump", .controls = { LUM_KEY_SPACE }));
    TALLY = LUM_SINGLETON(world, tally, LUM_FIELD(tally, walked), LUM_FIELD(tally, jumps));
    lum_system_add(world, LUM_SYSTEM(.name = "count", .run = count_intent, .writes = { TALLY }));
    const lum_component input = LUM_EVENT_TYPE(world, intent, LUM_FIELD(intent, jump));
    return lum_match_declare(own, LUM_MATCH(.input = input, .sample = sample));
}

TEST(sampler_of_a_match_has_the_players_bindings_and_preferences_and_its_replay_needs_neither)
{
    prepare(1);
    write_file("own.ini", "[bindings]\njump = J\n[volume]\nvoice = 0.25\n");
    start_module(MODULE(.declare = declare_match), "--workers 1 --preferences own.ini --record run.replay");
    jumps_for(LUM_KEY_J);
    bind_jump(LUM_KEY_K);
    jumps_for(LUM_KEY_J);
    jumps_for(LUM_KEY_K);
    REQUIRE_OK(lum_engine_step(engine, 4));
    REQUIRE(counted().walked == 0.5f);
    const uint64_t hash = hash_now();
    end();
    start_module(MODULE(.declare = declare_match), "--workers 1 --replay run.replay");
    REQUIRE_OK(lum_engine_step(engine, 10));
    REQUIRE(hash_now() == hash);
    end();
}

TEST(file_may_be_typed_loosely_and_a_bad_list_is_named_and_keeps_its_default)
{
    prepare(1);
    write_file("own.ini", "[Bindings]\nJUMP: left_shift ,, pad2-a, \nwalk = D, Spcae\nwalk.opposite =\n"
                          "late = f13\nlong = A,B,C,D,E,F,G,H,I\n");
    begin("--preferences own.ini");
    const lum_control late = lum_action_add(engine, LUM_ACTION(.name = "late"));
    const lum_control too_long = lum_action_add(engine, LUM_ACTION(.name = "long", .controls = { LUM_KEY_Z }));
    const lum_bindings jumping = lum_action_get_bindings(engine, jump), walking = lum_action_get_bindings(engine, walk);
    REQUIRE(jumping.controls[0] == LUM_KEY_LEFT_SHIFT && !jumping.controls[1] &&
            jumping.controls[2] == LUM_PAD(1, LUM_PAD_A));
    REQUIRE(walking.controls[0] == LUM_KEY_D && !walking.controls[1] && !walking.opposite[0]);
    REQUIRE_EQUAL(lum_action_get_bindings(engine, late).controls[0], LUM_KEY_F12 + 1);
    REQUIRE_EQUAL(lum_action_get_bindings(engine, too_long).controls[0], LUM_KEY_Z);
    end();
    const char *log = captured();
    REQUIRE_CONTAINS(log, "own.ini:3: the line is ignored: \"Spcae\" is no key, button or stick; did you mean Space?");
    REQUIRE_CONTAINS(log, "own.ini:6: the line is ignored: a list has at most 8 controls");
}

TEST(action_of_any_name_keeps_bindings_of_its_own)
{
    static const char *const names[] = {
        "Jump",
        "a = b",
        "[x]",
        " ;\n",
        "walk.opposite",
        "\xe8\xb7\xb3 up",
        "0123456789012345678901234567890123456789012345678901234567890123456789a",
        "0123456789012345678901234567890123456789012345678901234567890123456789b",
    };
    prepare(1);
    for (int round = 0; round < 2; round++) {
        begin("--preferences own.ini");
        for (uint32_t i = 0; i < LUM_COUNT_OF(names); i++) {
            const lum_control action = lum_action_add(engine, LUM_ACTION(.name = names[i]));
            REQUIRE_EQUAL(lum_action_at(engine, 2 + i), action);
            REQUIRE_EQUAL(lum_action_get_bindings(engine, action).controls[0], round ? LUM_KEY_0 + i : 0);
            REQUIRE_OK(lum_action_set_bindings(engine, action, &(lum_bindings){ .controls = { LUM_KEY_0 + i } }));
        }
        REQUIRE_EQUAL(lum_action_at(engine, 2 + LUM_COUNT_OF(names)), LUM_NO_CONTROL);
        REQUIRE_EQUAL(lum_action_get_bindings(engine, jump).controls[0], LUM_KEY_SPACE);
        REQUIRE_EQUAL(lum_action_get_bindings(engine, walk).opposite[0], LUM_KEY_A);
        end();
    }
}

TEST(every_control_has_a_name_that_reads_back)
{
    prepare(1);
    begin("");
    for (int control = 1; control < LUM_PHYSICAL_CONTROLS; control++) {
        const char *name = lum_control_name(engine, (lum_control)control);
        lum_control read;
        REQUIRE_OK(lum_control_parse(name, strlen(name), &read));
        REQUIRE_EQUAL(read, control);
    }
    const lum_control samples[] = { LUM_KEY_9,    LUM_KEY_RIGHT_BRACKET, LUM_KEY_END,          LUM_KEY_PAUSE,
                                    LUM_KEY_F12,  LUM_KEY_NUMBER_9,      LUM_KEY_NUMBER_ENTER, LUM_KEY_MENU,
                                    LUM_WHEEL_UP, LUM_MOUSE_FORWARD,     LUM_PAD_LEFT,         LUM_PAD(3, LUM_PAD_Y),
                                    jump,         LUM_NO_CONTROL };
    for (size_t i = 0; i < LUM_COUNT_OF(samples); i++)
        tell("%s|", lum_control_name(engine, samples[i]));
    REQUIRE_TEXT(story, "9|Right Bracket|End|Pause|F12|Keypad 9|Keypad Enter|Menu|Wheel Up|Mouse Forward|Pad Left|"
                        "Pad 4 Y|jump||");
    end();
}

TEST(what_is_no_action_or_no_key_is_refused)
{
    prepare(1);
    begin("");
    REQUIRE_FAILURE(lum_action_set_bindings(engine, LUM_KEY_A, &(lum_bindings){ 0 }), LUM_ERROR_NOT_FOUND,
                    "65 is no action");
    REQUIRE_FAILURE(lum_action_reset_bindings(engine, LUM_KEY_A), LUM_ERROR_NOT_FOUND, "65 is no action");
    REQUIRE_FAILURE(lum_action_set_bindings(engine, jump, &(lum_bindings){ .opposite = { walk } }), LUM_ERROR_INVALID,
                    "action \"jump\" is bound to what is no key");
    REQUIRE(jumps_for(LUM_KEY_SPACE));
    end();
}
