/* The module's life, and the frame loop. */
#include "engine/host.h"
#include "log/capture.h"

#include <stdatomic.h>

static lum_status tell_name(lum_batch *batch)
{
    tell("%s%d ", (const char *)batch->data, (int)batch->tick);
    return LUM_OK;
}

static lum_status declare_every_stage(lum_engine *own)
{
    static const struct {
        lum_stage stage;
        char *name;
    } stages[] = {
        { LUM_STAGE_FRAME_END, "end" }, { LUM_STAGE_AI, "ai" },          { LUM_STAGE_LIFECYCLE, "life" },
        { LUM_STAGE_UPDATE, "update" }, { LUM_STAGE_RENDER, "render" },  { LUM_STAGE_PHYSICS, "physics" },
        { LUM_STAGE_AUDIO, "audio" },   { LUM_STAGE_ANIMATION, "anim" }, { LUM_STAGE_FRAME_START, "begin" },
    };
    tell("declare ");
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++)
        REQUIRE_OK(lum_system_add(lum_engine_world(own), LUM_SYSTEM(.name = stages[i].name, .run = tell_name,
                                                                    .data = stages[i].name, .stage = stages[i].stage)));
    return LUM_OK;
}

static lum_status tell_start(lum_engine *own)
{
    REQUIRE(lum_on_main_thread());
    tell("start ");
    for (size_t i = 0; i < lum_engine_argument_count(own); i++)
        tell("[%s] ", lum_engine_argument(own, i));
    REQUIRE(!lum_engine_argument(own, lum_engine_argument_count(own)));
    return LUM_OK;
}

static lum_status tell_stop(lum_engine *own)
{
    tell("stop%d", (int)lum_world_tick(lum_engine_world(own)));
    return LUM_OK;
}

TEST_EACH(stages_run_in_order_between_start_and_stop, WORKER_ROUNDS)
{
    REQUIRE_EQUAL(
        run_module(MODULE(declare_every_stage, tell_start, tell_stop), "%s --fast --ticks 2 a --fast", workers(_i)), 0);
    REQUIRE_TEXT(story, "declare start [a] [--fast] "
                        "begin0 physics1 update1 anim1 ai1 audio1 life1 render1 end1 "
                        "begin1 physics2 update2 anim2 ai2 audio2 life2 render2 end2 stop2");
}

TEST(zero_ticks_starts_and_stops_without_a_frame)
{
    REQUIRE_EQUAL(run_module(MODULE(declare_every_stage, tell_start, tell_stop), "--ticks 0"), 0);
    REQUIRE_TEXT(story, "declare start stop0");
}

static lum_status refuse(lum_engine *own)
{
    (void)own;
    return lum_fail(LUM_ERROR_FAILED, "no dice");
}

TEST(failed_start_runs_no_frame_and_no_stop)
{
    capture_start();
    REQUIRE_EQUAL(run_module(MODULE(declare_every_stage, refuse, tell_stop), "--fast"), 1);
    REQUIRE_TEXT(story, "declare ");
    REQUIRE_TEXT(captured(), "test: start failed: no dice");
}

TEST(failed_stop_fails_the_run)
{
    capture_start();
    REQUIRE_EQUAL(run_module(MODULE(.stop = refuse), "--fast --ticks 1"), 1);
    REQUIRE_TEXT(captured(), "test: stop failed: no dice");
}

typedef struct pair {
    double first, second;
} pair;

static lum_status declare_carelessly(lum_engine *own)
{
    LUM_COMPONENT(lum_engine_world(own), pair, LUM_FIELD(pair, first));
    return LUM_OK;
}

TEST(declaration_that_fails_unchecked_keeps_the_game_from_starting)
{
    capture_start();
    REQUIRE_EQUAL(run_module(MODULE(declare_carelessly, tell_start), "--fast --ticks 1"), 1);
    REQUIRE_TEXT(story, "");
    REQUIRE_CONTAINS(captured(), "declare failed: the description of pair leaves out 8 bytes");
}

static int wanted_status;

EACH_TICK(quit_at_three)
{
    if (batch->tick == 3) {
        lum_engine_quit(batch->engine, wanted_status);
        lum_engine_quit(batch->engine, 0);
    }
    return LUM_OK;
}

TEST_EACH(quit_ends_the_run_after_its_tick_with_its_status, 4)
{
    wanted_status = (int[]){ 0, 7, 256, -1 }[_i];
    REQUIRE_EQUAL(run_module(MODULE(declare_quit_at_three, NULL, tell_stop), "--tick-rate 10000"),
                  ((int[]){ 0, 7, 1, 1 }[_i]));
    REQUIRE_TEXT(story, "stop3");
}

static lum_time first_tick_at;

EACH_TICK(check_the_clock)
{
    REQUIRE(batch->dt == 0.002f);
    REQUIRE(lum_clock_now() - first_tick_at >= LUM_MILLISECONDS(2) * (lum_time)(batch->tick - 1));
    return LUM_OK;
}

TEST_EACH(no_tick_runs_before_it_is_due, WORKER_ROUNDS)
{
    first_tick_at = lum_clock_now();
    REQUIRE_EQUAL(
        run_module(MODULE(declare_check_the_clock, NULL, tell_stop), "%s --tick-rate 500 --ticks 30", workers(_i)), 0);
    REQUIRE_TEXT(story, "stop30");
}

static lum_status pause_for_five_frames(lum_batch *batch)
{
    static int paused_frames;
    if (batch->tick == 2 && paused_frames < 6)
        lum_engine_set_paused(batch->engine, ++paused_frames < 6);
    tell("%d%s ", (int)batch->tick, lum_engine_paused(batch->engine) ? "p" : "");
    return LUM_OK;
}

static lum_status declare_pause(lum_engine *own)
{
    return lum_system_add(lum_engine_world(own),
                          LUM_SYSTEM(.name = "pause", .run = pause_for_five_frames, .stage = LUM_STAGE_FRAME_END));
}

TEST(paused_engine_runs_frames_without_ticks)
{
    REQUIRE_EQUAL(run_module(MODULE(declare_pause), "--fast --tick-rate 1000 --ticks 4"), 0);
    REQUIRE_TEXT(story, "1 2p 2p 2p 2p 2p 2 3 4 ");
}

static lum_status fail_always(lum_batch *batch)
{
    return lum_fail(LUM_ERROR_FAILED, "broken in tick %d", (int)batch->tick);
}

static lum_status declare_broken(lum_engine *own)
{
    REQUIRE_OK(lum_system_add(lum_engine_world(own), LUM_SYSTEM(.name = "broken", .run = fail_always)));
    return lum_system_add(lum_engine_world(own),
                          LUM_SYSTEM(.name = "sound", .run = tell_name, .data = "t", .stage = LUM_STAGE_AI));
}

TEST(failing_system_is_contained_and_fails_the_run)
{
    capture_start();
    REQUIRE_EQUAL(run_module(MODULE(declare_broken), "--fast --ticks 3"), 1);
    REQUIRE_TEXT(story, "t1 t2 t3 ");
    const char *log = captured();
    REQUIRE_CONTAINS(log, "tick 1: system \"broken\" failed: broken in tick 1");
    REQUIRE_CONTAINS(log, "systems failed 3 times");
}

static atomic_int background_runs;

static lum_status count_and_quit(void *unused)
{
    (void)unused;
    if (++background_runs == 100)
        lum_engine_quit(engine, 0);
    return LUM_OK;
}

static lum_status submit_and_forget(lum_engine *own)
{
    for (int i = 0; i < 100; i++)
        REQUIRE_OK(lum_job_submit(lum_engine_scheduler(own),
                                  LUM_JOB(.run = count_and_quit, .priority = LUM_PRIORITY_BACKGROUND)));
    return LUM_OK;
}

TEST_EACH(jobs_that_nobody_waits_for_run_even_without_workers, 2)
{
    REQUIRE_EQUAL(run_module(MODULE(.start = submit_and_forget), "--workers 0 %s", _i ? "--fast" : ""), 0);
    REQUIRE_EQUAL(background_runs, 100);
}

static lum_status yield_until_stopped(void *unused)
{
    (void)unused;
    while (!background_runs)
        lum_yield();
    return LUM_OK;
}

static lum_status start_endless_job(lum_engine *own)
{
    return lum_job_submit(lum_engine_scheduler(own), LUM_JOB(.run = yield_until_stopped));
}

static lum_status stop_endless_job(lum_engine *own)
{
    background_runs = 1;
    return tell_stop(own);
}

TEST(endless_job_does_not_hold_up_the_frames_without_workers)
{
    REQUIRE_EQUAL(run_module(MODULE(NULL, start_endless_job, stop_endless_job), "--workers 0 --fast --ticks 5"), 0);
    REQUIRE_TEXT(story, "stop5");
}

static lum_status mark_for_a_while(void *unused)
{
    (void)unused;
    REQUIRE_OK(lum_sleep(LUM_MILLISECONDS(20)));
    background_runs++;
    return LUM_OK;
}

static lum_status leave_a_job_behind(lum_engine *own)
{
    return lum_job_submit(lum_engine_scheduler(own), LUM_JOB(.run = mark_for_a_while));
}

TEST_EACH(run_ends_only_after_every_job, WORKER_ROUNDS)
{
    REQUIRE_EQUAL(run_module(MODULE(.stop = leave_a_job_behind), "%s --ticks 0", workers(_i)), 0);
    REQUIRE_EQUAL(background_runs, 1);
}

TEST(engine_runs_only_once_and_refuses_a_module_of_another_abi)
{
    capture_start();
    const lum_module future = { sizeof future, LUM_ABI_VERSION + 1, "future", NULL, NULL, NULL };
    engine = lum_engine_create(LUM_ENGINE(.module = &future));
    REQUIRE_EQUAL(lum_engine_run(engine), 1);
    REQUIRE_CONTAINS(captured(), "built for ABI version 2");
    REQUIRE_EQUAL(lum_engine_run(engine), 1);
    REQUIRE_CONTAINS(captured(), "a second time");
    lum_engine_destroy(engine);
}
