/* The render queue, and the calls that belong on the main thread. */
#include "render/fixture.h"

#include <stdatomic.h>

static _Atomic int commands_run;
static atomic_bool released;

static lum_status count_command(void *data)
{
    REQUIRE(lum_in_render_drain(engine) && !lum_on_main_thread());
    REQUIRE_EQUAL(*(const int *)data, atomic_fetch_add(&commands_run, 1));
    return LUM_OK;
}

static void submit_count(int number)
{
    REQUIRE_OK(lum_render_submit(
        engine, LUM_COMMAND(.name = "count", .run = count_command, .data = &number, .data_size = sizeof number)));
}

static void submit_each_tick(lum_batch *batch)
{
    REQUIRE(!lum_in_render_drain(engine));
    REQUIRE(commands_run >= (int)batch->tick - 2);
    submit_count(batch->tick - 1);
}

TEST_EACH(commands_run_in_order_by_value_and_at_most_one_frame_behind, WORKER_ROUNDS)
{
    prepare(_i);
    PLAY(.tick = submit_each_tick, .options = "--fast --ticks 500");
    REQUIRE_EQUAL(commands_run, 500);
}

static lum_status hog(void *started)
{
    *(atomic_bool *)started = true;
    AWAIT(released);
    return LUM_OK;
}

static void flush_past_a_busy_worker(void)
{
    static atomic_bool started;
    REQUIRE_OK(lum_job_submit(lum_engine_scheduler(engine), LUM_JOB(.run = hog, .data = &started)));
    AWAIT(started);
    submit_count(0);
    const lum_fence fence = lum_render_fence(engine);
    submit_count(1);
    REQUIRE_OK(lum_render_wait(engine, fence));
    REQUIRE_EQUAL(commands_run, 1);
    REQUIRE_OK(lum_render_flush(engine));
    REQUIRE_EQUAL(commands_run, 2);
    released = true;
}

TEST(fence_and_flush_work_while_the_drain_s_job_is_stranded)
{
    prepare(1);
    PLAY(.start = flush_past_a_busy_worker, .options = "--ticks 0");
}

static lum_status submit_at_the_end(lum_engine *own)
{
    (void)own;
    submit_count(0);
    REQUIRE_EQUAL(commands_run, 1);
    return LUM_OK;
}

TEST(command_runs_on_the_spot_once_the_drain_has_stopped)
{
    REQUIRE_EQUAL(run_module(MODULE(.stop = submit_at_the_end), "--ticks 0 --workers 1"), 0);
}

static lum_status doze(void *unused)
{
    (void)unused;
    REQUIRE_STATUS(lum_render_flush(engine), LUM_ERROR_DEADLOCK);
    return lum_sleep(1);
}

static void submit_a_sleeper(void)
{
    REQUIRE_OK(lum_render_submit(engine, LUM_COMMAND(.name = "doze", .run = doze)));
}

TEST(command_that_waits_is_reported_by_the_guard)
{
    prepare(1);
    PLAY(.start = submit_a_sleeper, .options = "--ticks 1");
    REQUIRE_CONTAINS(captured(), "\"render queue\"");
}

static int period;

static void flush_now_and_then(lum_batch *batch)
{
    for (int i = 0; batch->tick % period == 0 && i < 20; i++)
        REQUIRE_OK(lum_render_flush(engine));
}

TEST_EACH(flushing_in_every_frame_earns_one_warning, 2)
{
    prepare(1);
    period = _i + 1;
    PLAY(.tick = flush_now_and_then, .options = "--fast --ticks 100");
    REQUIRE_EQUAL(count_of(captured(), "lum_render_flush is called in every frame"), period == 1);
}

static lum_status reach_for_the_window(void *unused)
{
    (void)unused;
    REQUIRE_FAILURE(lum_window_set_title(engine, "mine"), LUM_ERROR_WRONG_PLACE,
                    "lum_window_set_title belongs on the main thread");
    REQUIRE_FAILURE(lum_window_set_fullscreen(engine, true), LUM_ERROR_WRONG_PLACE, "lum_window_set_fullscreen");
    REQUIRE_FAILURE(lum_control_set(engine, LUM_KEY_A, 1), LUM_ERROR_WRONG_PLACE, "lum_control_set");
    REQUIRE(!lum_ui_begin(engine, "panel"));
    REQUIRE_CONTAINS(lum_error_message(), "lum_ui_begin belongs on the main thread");
    return lum_draw_line(engine, lum_vec3_make(0, 0, 0), lum_vec3_make(1, 1, 1), LUM_RGB(0));
}

static void ask_in_a_tick(lum_batch *batch)
{
    (void)batch;
    REQUIRE_OK(lum_window_set_captured(engine, true));
    REQUIRE_FAILURE(lum_window_get_info(engine, &(lum_window_info){ .size = sizeof(lum_window_info) }),
                    LUM_ERROR_WRONG_PLACE, "the simulation");
    REQUIRE(!lum_ui_begin(engine, "panel"));
    REQUIRE_CONTAINS(lum_error_message(), "not in a tick");
}

static void use_the_window_without_one(void)
{
    lum_counter done = { 0 };
    REQUIRE_OK(lum_job_submit(lum_engine_scheduler(engine), LUM_JOB(.run = reach_for_the_window, .counter = &done)));
    REQUIRE_OK(lum_counter_wait(&done));
    WAIT_TICKS(1);
    lum_window_info info = { .size = sizeof info };
    REQUIRE_OK(lum_window_get_info(engine, &info));
    REQUIRE(!info.width && !info.is_open);
    REQUIRE(!lum_ui_begin(engine, "panel") && !lum_ui_button(engine, "press"));
    lum_ui_end(engine);
    tell("done");
}

TEST(window_and_ui_are_harmless_when_headless_and_refused_off_the_main_thread)
{
    prepare(1);
    PLAY(.tick = ask_in_a_tick, .story = use_the_window_without_one, .options = "--fast");
    REQUIRE_TEXT(story, "done");
}
