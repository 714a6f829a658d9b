/* The trace of jobs on a real scheduler. */
#include "trace/query.h"

#include <unistd.h>

static const int32_t worker_counts[] = { LUM_NO_WORKERS, 1, 8 };

static lum_scheduler *scheduler;
static lum_event *gate;
static lum_counter done;

static void start(int32_t workers, uint64_t chaos_seed)
{
    REQUIRE(scheduler = lum_scheduler_create(LUM_SCHEDULER(.workers = workers, .chaos_seed = chaos_seed)));
    REQUIRE(gate = lum_event_create("gate"));
}

static void submit(const char *name, lum_job_function *run)
{
    REQUIRE_OK(lum_job_submit(scheduler, LUM_JOB(.name = name, .run = run, .counter = &done)));
}

static void finish(void)
{
    REQUIRE_OK(lum_counter_wait(&done));
    lum_scheduler_destroy(scheduler);
    lum_event_destroy(gate);
    save_trace();
}

static void await_parked(uint64_t count)
{
    lum_scheduler_statistics now = { .size = sizeof now };
    while (lum_scheduler_get_statistics(scheduler, &now) == LUM_OK && now.parked < count)
        if (lum_scheduler_assist(scheduler) != LUM_OK)
            test_pause();
}

static lum_status do_nothing(void *data)
{
    (void)data;
    return LUM_OK;
}

static lum_status wait_at_gate(void *data)
{
    (void)data;
    return lum_event_wait(gate);
}

TEST_EACH(named_job_is_one_zone_and_unnamed_job_leaves_nothing, LUM_COUNT_OF(worker_counts))
{
    start(worker_counts[_i], 0);
    submit(NULL, wait_at_gate);
    await_parked(1);
    lum_event_set(gate);
    for (int i = 0; i < 100; i++)
        submit(i % 2 ? "named" : NULL, do_nothing);
    finish();
    REQUIRE_TEXT(query("trace.json", "events | map(select(.ph != \"M\") | .cat + \" \" + .name) | [unique, length]"),
                 "[[\"job named\"],50]");
}

TEST_EACH(arrow_leads_from_the_waker_to_each_job_that_it_woke, LUM_COUNT_OF(worker_counts))
{
    start(worker_counts[_i], 0);
    for (int i = 0; i < 5; i++)
        submit("sleeper", wait_at_gate);
    await_parked(5);
    const lum_zone opening = lum_zone_begin("open the gate");
    lum_event_set(gate);
    lum_zone_end(opening);
    finish();
    REQUIRE_TEXT(query("trace.json", "events | map(select(.id)) | group_by(.id)"
                                     "| map(sort_by(.ph != \"s\") | map([.ph] + around)) | [unique, length]"),
                 "[[[[\"s\",\"open the gate\",\"wake\"],[\"f\",\"sleeper\"]]],5]");
    REQUIRE_TEXT(query("trace.json", "named(\"wait for event gate\") | map([track[:5]] + around) | [unique, length]"),
                 "[[[\"fiber\",\"sleeper\",\"wait for event gate\"]],5]");
}

static lum_status wander(void *data)
{
    (void)data;
    LUM_ZONE("spanning");
    const pid_t first_thread = gettid();
    add_zones("before", 1);
    while (gettid() == first_thread)
        REQUIRE_OK(lum_sleep(LUM_MILLISECONDS(1)));
    add_zones("after", 1);
    return LUM_OK;
}

TEST_EACH(zone_that_spans_a_migration_stays_whole_in_a_named_or_unnamed_job, 2)
{
    start(3, 1);
    submit(_i ? "wanderer" : NULL, wander);
    finish();
    REQUIRE_TEXT(query("trace.json", "named(\"spanning\") | map(track[:5])"), "[\"fiber\"]");
    REQUIRE_TEXT(query("trace.json", "[named(\"spanning\", \"before\", \"after\")[0]] as [$whole, $before, $after]"
                                     "| [$before.tid != $after.tid, $whole.ts <= $before.ts,"
                                     "   $whole.ts + $whole.dur >= $after.ts]"),
                 "[true,true,true]");
}

static lum_mutex *mutex;

static lum_status contend(void *data)
{
    (void)data;
    LUM_ZONE("contend");
    REQUIRE_OK(lum_mutex_lock(mutex));
    lum_yield();
    return lum_mutex_unlock(mutex);
}

static lum_status spawn_and_wait(void *data)
{
    LUM_ZONE("spawn");
    lum_counter children = { 0 };
    for (int i = 0; i < 4; i++) {
        const char *name = i % 2 ? "child" : NULL;
        REQUIRE_OK(
            lum_job_submit(scheduler, LUM_JOB(.name = name, .run = contend, .data = data, .counter = &children)));
    }
    return lum_counter_wait(&children);
}

TEST_EACH(zones_nest_and_arrows_pair_up_when_jobs_inline_yield_and_contend, 2 * LUM_COUNT_OF(worker_counts))
{
    start(worker_counts[_i / 2], _i % 2);
    REQUIRE(mutex = lum_mutex_create("shared"));
    for (int i = 0; i < 30; i++)
        submit(i % 2 ? "parent" : NULL, spawn_and_wait);
    lum_trace_frame_begin();
    finish();
    lum_mutex_destroy(mutex);
    REQUIRE_TEXT(query("trace.json", "[named(\"parent\", \"spawn\", \"child\", \"contend\")"
                                     "| map(select(.args == null)) | length]"),
                 "[15,30,60,120]");
    REQUIRE_TEXT(query("trace.json", "slices | map(select(.args.unfinished_on_thread).name)"), "[\"frame\"]");
    REQUIRE_TEXT(
        query("trace.json", "events | map(select(.id)) | group_by(.id) | all(map(.ph) | sort == [\"f\", \"s\"])"),
        "true");
}
