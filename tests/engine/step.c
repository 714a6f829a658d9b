/* An engine that its host steps, through the public calls alone. */
#include "engine/host.h"
#include "log/capture.h"

#include <dirent.h>

static lum_status (*in_tick)(lum_batch *batch);

EACH_TICK(spawn)
{
    LUM_SPAWN(batch->world, { LUM_PERSISTENT, NULL });
    return in_tick ? in_tick(batch) : LUM_OK;
}

static lum_status tell_stop(lum_engine *own)
{
    tell("stop after %d;", (int)lum_world_tick(lum_engine_world(own)));
    return LUM_OK;
}

static const lum_module *const spawner = MODULE(.declare = declare_spawn, .stop = tell_stop);

static int count_entries(const char *path)
{
    int count = 0;
    DIR *folder = opendir(path);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count;
}

static uint64_t hash_after(int ticks, int round)
{
    uint64_t hash;
    start_module(spawner, "%s", workers(round));
    REQUIRE_OK(lum_engine_step(engine, 1));
    REQUIRE_OK(lum_engine_step(engine, 0));
    REQUIRE_OK(lum_engine_step(engine, ticks - 1));
    REQUIRE_EQUAL(lum_entity_count(lum_engine_world(engine)), ticks);
    REQUIRE_EQUAL(lum_engine_frame(engine), ticks);
    REQUIRE_OK(lum_world_hash(lum_engine_world(engine), &hash));
    lum_engine_destroy(engine);
    return hash;
}

TEST(many_engines_in_one_process_go_alike_and_leave_nothing_open)
{
    const uint64_t first = hash_after(20, 1);
    const int descriptors = count_entries("/proc/self/fd");
    for (int i = 0; i < 40; i++)
        REQUIRE_EQUAL(hash_after(20, i % WORKER_ROUNDS), first);
    REQUIRE_EQUAL(count_entries("/proc/self/fd"), descriptors);
    REQUIRE_EQUAL(count_of(story, "stop after 20;"), 41);
}

TEST(stepped_engine_needs_no_command_line_and_no_window)
{
    engine = lum_engine_create(LUM_ENGINE(.module = spawner));
    REQUIRE_OK(lum_engine_start(engine));
    REQUIRE_OK(lum_engine_step(engine, 100000)); /* which would take half an hour by the clock */
    REQUIRE_EQUAL(lum_engine_stop(engine), 0);
    REQUIRE_EQUAL(lum_engine_stop(engine), 0);
    REQUIRE_TEXT(story, "stop after 100000;");
    REQUIRE(!lum_engine_world(engine));
    lum_engine_destroy(engine);
}

static lum_status tell_key(lum_batch *batch)
{
    tell("%d", lum_control_down(batch->engine, LUM_KEY_F2));
    return LUM_OK;
}

static lum_status toggle_pause(lum_batch *batch)
{
    if (lum_control_pressed_now(batch->engine, LUM_KEY_ESCAPE))
        lum_engine_set_paused(batch->engine, !lum_engine_paused(batch->engine));
    return LUM_OK;
}

static lum_status declare_pause_menu(lum_engine *own)
{
    lum_system_add(lum_engine_world(own),
                   LUM_SYSTEM(.name = "pause", .run = toggle_pause, .stage = LUM_STAGE_FRAME_START));
    return declare_spawn(own);
}

static void tap_escape(void)
{
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_ESCAPE, 1));
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_ESCAPE, 0));
}

TEST(input_between_steps_reaches_the_next_frame_and_tick_and_a_pause_holds)
{
    in_tick = tell_key;
    start_module(MODULE(.declare = declare_pause_menu), "--workers 0");
    REQUIRE_OK(lum_engine_step(engine, 2));
    tap_escape();
    REQUIRE_OK(lum_control_set(engine, LUM_KEY_F2, 1));
    REQUIRE_OK(lum_engine_step(engine, 50000)); /* which would take a quarter of an hour by the clock */
    REQUIRE_TEXT(story, "00");
    tap_escape();
    REQUIRE_OK(lum_engine_step(engine, 2));
    REQUIRE_TEXT(story, "0011");
    lum_engine_destroy(engine);
}

static lum_status quit_in_third(lum_batch *batch)
{
    if (batch->tick == 3)
        lum_engine_quit(batch->engine, 9);
    return LUM_OK;
}

TEST(step_ends_early_when_the_game_quits)
{
    in_tick = quit_in_third;
    start_module(spawner, "--workers 0");
    REQUIRE_FAILURE(lum_engine_step(engine, 10), LUM_ERROR_CLOSED, "the game has ended, after tick 3");
    REQUIRE_EQUAL(lum_engine_stop(engine), 9);
    lum_engine_destroy(engine);
}

static lum_status fail_in_third(lum_batch *batch)
{
    return batch->tick == 3 ? lum_fail(LUM_ERROR_FAILED, "broken") : LUM_OK;
}

TEST(step_ends_at_the_tick_in_which_a_system_fails_and_can_go_on)
{
    capture_start();
    in_tick = fail_in_third;
    start_module(spawner, "--workers 0");
    REQUIRE_FAILURE(lum_engine_step(engine, 10), LUM_ERROR_FAILED, "a system failed in tick 3");
    REQUIRE_OK(lum_engine_step(engine, 2));
    REQUIRE_EQUAL(lum_engine_stop(engine), 1);
    REQUIRE_TEXT(story, "stop after 5;");
    lum_engine_destroy(engine);
}

static lum_status refuse_to_start(lum_engine *own)
{
    (void)own;
    return lum_fail(LUM_ERROR_NOT_FOUND, "no level");
}

TEST(failed_start_gives_its_cause_and_leaves_room_for_another_engine)
{
    capture_start();
    engine = lum_engine_create(LUM_ENGINE(.module = MODULE(.start = refuse_to_start)));
    REQUIRE_FAILURE(lum_engine_start(engine), LUM_ERROR_NOT_FOUND, "start failed: no level");
    REQUIRE_FAILURE(lum_engine_step(engine, 1), LUM_ERROR_WRONG_PLACE, "the engine has stopped");
    REQUIRE_EQUAL(lum_engine_stop(engine), 1);
    lum_engine *failed = engine;
    hash_after(2, 0);
    lum_engine_destroy(failed);
}

TEST_EACH(start_refuses_options_that_are_wrong_or_run_no_game, 3)
{
    char *words[] = { "test", (char *[]){ "--help", "--check-determinism", "--nonsense" }[_i] };
    engine = lum_engine_create(LUM_ENGINE(.argc = 2, .argv = words, .module = spawner));
    REQUIRE_FAILURE(lum_engine_start(engine), LUM_ERROR_INVALID, words[1]);
    REQUIRE_EQUAL(lum_engine_stop(engine), 2);
    lum_engine_destroy(engine);
}

static lum_status step_within(lum_batch *batch)
{
    REQUIRE_FAILURE(lum_engine_step(batch->engine, 1), LUM_ERROR_WRONG_PLACE, "in the middle of a frame");
    lum_engine_destroy(batch->engine);
    tell("refused");
    return LUM_OK;
}

static void step_elsewhere(void)
{
    REQUIRE_FAILURE(lum_engine_step(engine, 1), LUM_ERROR_WRONG_PLACE, "the thread that has started");
    lum_engine_destroy(engine);
}

TEST(steps_out_of_turn_are_refused_and_the_engine_goes_on)
{
    capture_start();
    lum_engine *second = lum_engine_create(LUM_ENGINE(.module = spawner));
    REQUIRE_FAILURE(lum_engine_step(second, 1), LUM_ERROR_WRONG_PLACE, "has not been started");
    in_tick = step_within;
    start_module(spawner, "--workers 0");
    REQUIRE_FAILURE(lum_engine_start(engine), LUM_ERROR_WRONG_PLACE, "a second time");
    REQUIRE_FAILURE(lum_engine_start(second), LUM_ERROR_WRONG_PLACE, "another engine is running");
    on_thread("other", step_elsewhere);
    REQUIRE_OK(lum_engine_step(engine, 1));
    REQUIRE_TEXT(story, "refused");
    lum_engine_destroy(engine);
    in_tick = NULL;
    REQUIRE_OK(lum_engine_start(second));
    lum_engine_destroy(second);
}

TEST(time_between_steps_is_no_hang)
{
    enter_scratch_directory();
    start_module(spawner, "--workers 0 --watchdog 0.3 --report-dir reports");
    lum_sleep(LUM_MILLISECONDS(900));
    REQUIRE_TEXT(output_of("find . -type f"), "");
    lum_engine_destroy(engine);
}
