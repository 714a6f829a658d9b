/* Coroutines on the main thread. */
#include "engine/host.h"
#include "log/capture.h"

#include <unistd.h>

static lum_job_function *script;

static lum_status start_script(lum_engine *own)
{
    return lum_coroutine_start(own, LUM_COROUTINE(.name = "script", .run = script));
}

static void tell_when(const char *what)
{
    REQUIRE(lum_on_main_thread() && gettid() == getpid());
    tell("%s@%d ", what, (int)lum_world_tick(lum_engine_world(engine)));
}

static lum_status wait_in_turn(void *unused)
{
    (void)unused;
    tell_when("begin");
    REQUIRE_OK(lum_coroutine_wait_frame(engine));
    tell_when("frame");
    REQUIRE_OK(lum_coroutine_wait_ticks(engine, 5));
    tell_when("ticks");
    REQUIRE_FAILURE(lum_coroutine_wait_ticks(engine, UINT64_MAX), LUM_ERROR_CANCELLED, "a later tick");
    REQUIRE_STATUS(lum_coroutine_wait_frame(engine), LUM_ERROR_CANCELLED);
    tell_when("cancelled");
    return LUM_ERROR_CANCELLED;
}

TEST_EACH(coroutine_waits_for_frames_and_ticks_and_is_cancelled_at_the_end, WORKER_ROUNDS)
{
    script = wait_in_turn;
    capture_start();
    REQUIRE_EQUAL(run_module(MODULE(.start = start_script), "%s --fast --ticks 9", workers(_i)), 0);
    REQUIRE_TEXT(story, "begin@0 frame@1 ticks@6 cancelled@9 ");
    REQUIRE_TEXT(captured(), "");
}

static lum_status outlast_three_ticks(void *unused)
{
    (void)unused;
    while (lum_world_tick(lum_engine_world(engine)) < 3)
        lum_yield();
    return lum_fail(LUM_ERROR_NOT_FOUND, "lost");
}

static lum_status wait_for_a_job(void *unused)
{
    (void)unused;
    lum_counter done = { 0 };
    REQUIRE_OK(lum_job_submit(lum_engine_scheduler(engine), LUM_JOB(.run = outlast_three_ticks, .counter = &done)));
    REQUIRE_FAILURE(lum_counter_wait(&done), LUM_ERROR_NOT_FOUND, "lost");
    REQUIRE(lum_on_main_thread() && gettid() == getpid());
    lum_engine_quit(engine, 5);
    return LUM_OK;
}

TEST_EACH(frames_go_on_while_a_coroutine_waits_for_a_counter, WORKER_ROUNDS)
{
    script = wait_for_a_job;
    REQUIRE_EQUAL(run_module(MODULE(.start = start_script), "%s --tick-rate 1000", workers(_i)), 5);
}

static lum_status count_down(void *ticks)
{
    REQUIRE_OK(lum_coroutine_wait_ticks(engine, (uintptr_t)ticks / 10));
    tell("%d ", (int)(uintptr_t)ticks);
    return LUM_OK;
}

static lum_status start_children(void *unused)
{
    (void)unused;
    lum_counter children = { 0 };
    for (int i = 0; i < 5; i++)
        REQUIRE_OK(lum_coroutine_start(engine, LUM_COROUTINE(.run = count_down, .counter = &children,
                                                             .data = (void *)(uintptr_t[]){ 30, 10, 31, 20, 11 }[i])));
    REQUIRE_OK(lum_counter_wait(&children));
    tell("joined");
    return LUM_OK;
}

TEST(coroutines_wake_by_tick_and_then_in_order_of_waiting)
{
    script = start_children;
    REQUIRE_EQUAL(run_module(MODULE(.start = start_script), "--fast --ticks 9"), 0);
    REQUIRE_TEXT(story, "10 11 20 30 31 joined");
}

static lum_status pose_as_coroutine(void *unused)
{
    (void)unused;
    REQUIRE_FAILURE(lum_coroutine_wait_ticks(engine, 1), LUM_ERROR_WRONG_PLACE,
                    "job \"poser\"; it belongs in a coroutine");
    REQUIRE_FAILURE(lum_coroutine_start(engine, LUM_COROUTINE(.run = count_down)), LUM_ERROR_WRONG_PLACE,
                    "main thread");
    return LUM_OK;
}

static lum_status misuse(lum_engine *own)
{
    lum_counter done = { 0 };
    REQUIRE_FAILURE(lum_coroutine_wait_frame(own), LUM_ERROR_WRONG_PLACE, "lum_coroutine_wait_frame");
    REQUIRE_FAILURE(lum_coroutine_start(own, LUM_COROUTINE(.name = "x")), LUM_ERROR_INVALID, "no .run");
    REQUIRE_OK(lum_job_submit(lum_engine_scheduler(own),
                              LUM_JOB(.name = "poser", .run = pose_as_coroutine, .counter = &done)));
    return lum_counter_wait(&done);
}

TEST_EACH(coroutine_calls_from_elsewhere_are_refused, 2)
{
    REQUIRE_EQUAL(run_module(MODULE(.start = misuse), "%s --ticks 0", workers(_i)), 0);
}

static lum_status wait_in_batch(lum_batch *batch)
{
    return lum_coroutine_wait_frame(batch->engine);
}

static lum_status wait_inside_query(void *unused)
{
    (void)unused;
    return lum_system_run(lum_engine_world(engine), LUM_SYSTEM(.run = wait_in_batch));
}

TEST(coroutine_that_waits_inside_a_query_stops_the_run_with_a_reason)
{
    script = wait_inside_query;
    capture_start();
    REQUIRE_EQUAL(run_module(MODULE(.start = start_script), "--fast --ticks 9"), 1);
    REQUIRE_CONTAINS(captured(), "a coroutine waits inside lum_system_run");
}
