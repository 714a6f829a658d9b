/* What the trace makes of a fiber that parks on one thread and resumes on another. */
#include "base/fiber_state.h"
#include "trace/hooks.h"
#include "trace/query.h"

static lum_fiber_state fiber_state = { .fiber_number = 7 };
static lum_trace_fiber fiber;
static lum_trace_job outer, inner;
static lum_zone spanning;

static void park(void)
{
    char name[] = "inventory";
    fiber_state.parks++;
    lum_trace_park(&fiber, "mutex", name);
    lum_fiber_state_enter(NULL);
}

static void resume(void)
{
    lum_fiber_state_enter(&fiber_state);
    lum_trace_resume(&fiber);
}

static void wake(void)
{
    lum_trace_wake(&fiber);
}

static void begin_zone_and_park(void)
{
    LUM_ZONE("assist");
    lum_fiber_state_enter(&fiber_state);
    spanning = lum_zone_begin("spanning");
    add_zones("before", 1);
    park();
}

static void resume_and_end_zone(void)
{
    LUM_ZONE("assist");
    resume();
    add_zones("after", 1);
    lum_zone_end(spanning);
    lum_fiber_state_enter(NULL);
}

#define PLACES "| sort_by(.ts) | map(.name + \"@\" + track) | join(\", \")"

TEST(zone_that_spans_a_migration_stays_whole_on_the_track_of_its_fiber)
{
    on_thread("one", begin_zone_and_park);
    wake();
    on_thread("two", resume_and_end_zone);
    save_trace();
    REQUIRE_TEXT(query("trace.json", "events | map(select(.ph != \"M\"))" PLACES),
                 "\"assist@one, spanning@fiber 7, before@one, assist@two, after@two\"");
    REQUIRE_TEXT(query("trace.json", "named(\"spanning\")[0] | .ts + .dur > named(\"after\")[0].ts"), "true");
}

TEST(zone_of_a_parked_fiber_is_open_until_another_thread_ends_it)
{
    begin_zone_and_park();
    save_trace();
    REQUIRE_TEXT(query("trace.json", "slices | map(select(.args.unfinished_on_thread))" PLACES),
                 "\"spanning@fiber 7\"");
    on_thread("two", resume_and_end_zone);
    REQUIRE_OK(lum_trace_save("trace.json", LUM_FOREVER));
    REQUIRE_TEXT(query("trace.json", "named(\"spanning\") | map(.args)"), "[null]");
}

static void begin_jobs_and_park(void)
{
    lum_fiber_state_enter(&fiber_state);
    lum_trace_job_begin(&fiber, &outer, "save");
    lum_trace_job_begin(&fiber, &inner, "quick");
    lum_trace_job_end(&fiber, &inner);
    lum_trace_job_begin(&fiber, &inner, "child");
    park();
}

static void end_child_and_park(void)
{
    resume();
    lum_trace_job_end(&fiber, &inner);
    wake(); /* before the fiber has left */
    park();
}

static void end_job(void)
{
    resume();
    lum_trace_job_end(&fiber, &outer);
    lum_fiber_state_enter(NULL);
}

static void run_job_on_three_threads(void)
{
    on_thread("one", begin_jobs_and_park);
    on_thread("waker", wake);
    on_thread("two", end_child_and_park);
    on_thread("three", end_job);
    save_trace();
}

TEST(named_job_shows_a_piece_on_each_thread_that_ran_it)
{
    run_job_on_three_threads();
    REQUIRE_TEXT(query("trace.json", "slices | map(select(.cat == \"job\" and track != \"fiber 7\"))" PLACES),
                 "\"save@one, quick@one, child@one, save@two, child@two, save@three\"");
    REQUIRE_TEXT(query("trace.json", "slices | map(select(track == \"fiber 7\")) | sort_by(.ts) | map(.name)"),
                 "[\"save\",\"child\",\"wait for mutex inventory\",\"wait for mutex inventory\"]");
    REQUIRE_TEXT(query("trace.json", "events | map(select(.ph == \"i\"))" PLACES),
                 "\"wait for mutex inventory@one, wait for mutex inventory@two\"");
}

TEST(arrow_leads_from_each_wake_into_the_piece_that_resumes)
{
    run_job_on_three_threads();
    REQUIRE_TEXT(query("trace.json",
                       "events | map(select(.id)) | group_by(.id) | sort_by(.[0].ts)"
                       "| map(sort_by(.ts) | map(.ph + \" \" + around[-1] + \"@\" + track) | join(\" to \"))"),
                 "[\"s wake@waker to f child@two\",\"s wake@two to f save@three\"]");
}

TEST(job_that_is_running_is_open_on_its_present_thread)
{
    on_thread("one", begin_jobs_and_park);
    resume();
    save_trace();
    REQUIRE_TEXT(query("trace.json", "slices | map(select(.args.unfinished_on_thread == .tid).name)"),
                 "[\"save\",\"child\"]");
}
