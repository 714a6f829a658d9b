/* A game that has declared a match, and plays alone: its sampler, its players, and what its ticks are refused. */
#include "engine/host.h"
#include "log/capture.h"

typedef struct pad {
    bool jump;
    float lean;
} pad;

static lum_component PAD;
static float lean;
static void (*in_tick)(void);

static lum_status sample(lum_engine *own, uint32_t local, uint32_t player, void *input)
{
    REQUIRE_EQUAL(local, player);
    *(pad *)input = (pad){ lum_control_down(own, LUM_KEY_SPACE), lean + (float)player };
    return LUM_OK;
}

static lum_status play(lum_batch *batch)
{
    size_t count;
    const lum_player_event *events = lum_batch_events(batch, LUM_PLAYER_EVENT, &count);
    for (size_t i = 0; i < count; i++)
        tell("%s%u ", events[i].kind == LUM_PLAYER_JOINED ? "+" : "-", events[i].player);
    const pad *now = lum_player_input(engine, 0), *before = lum_player_previous_input(engine, 0);
    if (now && now->jump != before->jump)
        tell("%s%d ", now->jump ? "down" : "up", (int)batch->tick);
    if (in_tick)
        in_tick();
    return LUM_OK;
}

static lum_status declare(lum_engine *own)
{
    lum_world *world = lum_engine_world(own);
    PAD = LUM_EVENT_TYPE(world, pad, LUM_FIELD(pad, jump), LUM_FIELD(pad, lean));
    lum_system_add(
        world, LUM_SYSTEM(.name = "play", .run = play, .reads = { LUM_PLAYER_EVENT }, .flags = LUM_SYSTEM_MAIN_THREAD));
    return lum_match_declare(own, LUM_MATCH(.input = PAD, .sample = sample, .max_players = 3));
}

static void start(void)
{
    capture_start();
    start_module(MODULE(.declare = declare), "--workers 0");
}

TEST(local_players_come_and_go_each_with_an_input)
{
    start();
    REQUIRE_OK(lum_engine_step(engine, 1));
    REQUIRE_OK(lum_match_set_local_players(engine, 3));
    REQUIRE_OK(lum_engine_step(engine, 2));
    REQUIRE(((const pad *)lum_player_input(engine, 2))->lean == 2);
    REQUIRE_OK(lum_match_set_local_players(engine, 1));
    REQUIRE_OK(lum_engine_step(engine, 1));
    REQUIRE(!lum_player_input(engine, 2) && !lum_player_input(engine, UINT32_MAX));
    REQUIRE_TEXT(story, "+0 +1 +2 -1 -2 ");
    REQUIRE_FAILURE(lum_match_set_local_players(engine, 4), LUM_ERROR_LIMIT, "limit of 3");
    lum_engine_destroy(engine);
}

TEST_EACH(press_between_two_samples_or_during_a_wait_is_seen_by_one_tick, 2)
{
    start();
    REQUIRE_OK(lum_engine_step(engine, 2));
    lum_engine_set_paused(engine, _i);
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_SPACE, 1));
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_SPACE, 0));
    REQUIRE_OK(lum_engine_step(engine, 5 * (uint64_t)_i));
    lum_engine_set_paused(engine, false);
    REQUIRE_OK(lum_engine_step(engine, 4));
    REQUIRE_TEXT(story, "+0 down3 up4 ");
    lum_engine_destroy(engine);
}

static void read_controls(void)
{
    lum_control_down(engine, LUM_KEY_SPACE);
}

static void read_arguments(void)
{
    lum_engine_argument(engine, 0);
}

static void read_identity(void)
{
    lum_match_get_info(engine, &(lum_match_info){ .size = sizeof(lum_match_info) });
}

TEST_EACH(tick_is_refused_this_machines_controls_arguments_and_identity_by_name, 3)
{
    static const char *const calls[] = { "lum_control_down", "lum_engine_argument", "lum_match_get_info" };
    in_tick = (void (*const[])(void)){ read_controls, read_arguments, read_identity }[_i];
    start();
    REQUIRE_STATUS(lum_engine_step(engine, 1), LUM_ERROR_FAILED);
    const char *log = captured();
    REQUIRE_CONTAINS(log, "system \"play\"");
    REQUIRE_CONTAINS(log, calls[_i]);
    lum_engine_destroy(engine);
}

TEST(input_that_is_not_finite_ends_the_game_by_name)
{
    lean = NAN;
    start();
    REQUIRE_FAILURE(lum_engine_step(engine, 1), LUM_ERROR_INVALID, "pad.lean that is not finite");
    lum_engine_destroy(engine);
}

static lum_status declare_too_large(lum_engine *own)
{
    typedef struct novel {
        char text[LUM_MAX_INPUT_SIZE + 1];
    } novel;
    lum_match_declare(own, LUM_MATCH(.input = LUM_EVENT_TYPE(lum_engine_world(own), novel, LUM_FIELD(novel, text)),
                                     .sample = sample));
    return LUM_OK;
}

static lum_status declare_with_a_message(lum_engine *own)
{
    declare(own);
    return lum_message_add(own, LUM_MESSAGE(.type = PAD));
}

TEST(wrong_declarations_are_refused)
{
    capture_start();
    REQUIRE_EQUAL(run_module(MODULE(.declare = declare_too_large), "--ticks 1"), 1);
    REQUIRE_CONTAINS(captured(), "at most 64 bytes, and novel has 65");
    REQUIRE_EQUAL(run_module(MODULE(.declare = declare_with_a_message), "--ticks 1"), 1);
    REQUIRE_CONTAINS(captured(), "only inputs travel");
    REQUIRE_EQUAL(run_module(MODULE(.declare = NULL), "--ticks 1 --input-delay 3"), 1);
    REQUIRE_CONTAINS(captured(), "has not called lum_match_declare");
}
