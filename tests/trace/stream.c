/* Streaming the whole run to a file. */
#include "trace/query.h"
#include "trace/ring.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void await_in_file(const char *text)
{
    AWAIT(strstr(contents_of("trace.json"), text));
}

static void add_nested_zones(void)
{
    for (int i = 0; i < 500; i++) {
        LUM_ZONE("outer");
        add_zones("inner", 2);
    }
}

TEST(stream_holds_what_every_thread_did_since_its_start)
{
    uint64_t dropped = 1;
    enter_scratch_directory();
    add_zones("earlier", 1000);
    REQUIRE_OK(lum_trace_stream_start("trace.json"));
    add_zones("outer", 1);
    on_threads(3, add_nested_zones);
    REQUIRE_OK(lum_trace_stream_stop(&dropped));
    REQUIRE_EQUAL(dropped, 0);
    REQUIRE(slices_nest("trace.json"));
    REQUIRE_TEXT(query("trace.json", "slices | group_by(.name) | map([.[0].name, length])"),
                 "[[\"inner\",3000],[\"outer\",1501]]");
}

/* So long that few fill the ring. */
static const char *long_name(int number)
{
    static char name[LUM_TRACE_MAX_NAME + 1];
    snprintf(name, sizeof name, "%0*d", LUM_TRACE_MAX_NAME, number);
    return name;
}

TEST(stream_outlasts_the_rings)
{
    uint64_t dropped = 1;
    enter_scratch_directory();
    REQUIRE_OK(lum_trace_stream_start("trace.json"));
    for (int round = 1; round <= 4; round++) {
        add_zones(long_name(0), 4999);
        add_zones(long_name(round), 1);
        await_in_file(long_name(round));
    }
    REQUIRE_OK(lum_trace_stream_stop(&dropped));
    REQUIRE_EQUAL(dropped, 0);
    REQUIRE_TEXT(query("trace.json", "slices | length"), "20000");
}

TEST(stream_that_falls_behind_counts_every_event_that_it_drops)
{
    uint64_t dropped = 0;
    enter_scratch_directory();
    capture_start();
    REQUIRE_OK(lum_trace_stream_start("trace.json"));
    hold_backend();
    add_zones(long_name(0), 30000);
    release_backend();
    REQUIRE_OK(lum_trace_stream_stop(&dropped));
    REQUIRE(dropped > 0);
    REQUIRE_EQUAL(atol(query("trace.json", ".otherData.dropped_events")), dropped);
    REQUIRE_EQUAL(atol(query("trace.json", "slices | length")), 30000 - dropped);
    REQUIRE_CONTAINS(captured(), "events that came faster");
}

static void stream_and_exit(void)
{
    REQUIRE_OK(lum_trace_stream_start("trace.json"));
    add_zones("last", 1);
}

static void stream_and_die(void)
{
    stream_and_exit();
    await_in_file("\"last\"");
    AWAIT(strstr(contents_of("trace.json"), "dropped_events\":0}}\n"));
    raise(SIGKILL);
}

TEST_EACH(stream_is_whole_however_the_process_ends, 2)
{
    enter_scratch_directory();
    REQUIRE_EQUAL(in_child(_i ? stream_and_die : stream_and_exit), _i ? SIGKILL : 0);
    REQUIRE_TEXT(query("trace.json", "slices | map(.name)"), "[\"last\"]");
}

TEST(full_disk_ends_the_stream_with_a_file_that_still_parses)
{
    enter_scratch_directory();
    capture_start();
    limit_file_size(200000);
    REQUIRE_OK(lum_trace_stream_start("trace.json"));
    add_zones("zone", 10000);
    REQUIRE_FAILURE(lum_trace_stream_stop(NULL), LUM_ERROR_SYSTEM, "\"trace.json\": File too large");
    REQUIRE_TEXT(query("trace.json", "slices | length > 0"), "true");
}

static void trace_in_child(void)
{
    add_zones("child", 10);
    REQUIRE_FAILURE(lum_trace_stream_stop(NULL), LUM_ERROR_WRONG_PLACE, "has not been started");
}

TEST(child_of_a_fork_leaves_the_stream_of_its_parent_alone)
{
    enter_scratch_directory();
    REQUIRE_OK(lum_trace_stream_start("trace.json"));
    add_zones("parent", 1);
    REQUIRE_EQUAL(in_child(trace_in_child), 0);
    REQUIRE_OK(lum_trace_stream_stop(NULL));
    REQUIRE_TEXT(query("trace.json", "slices | map(.name)"), "[\"parent\"]");
}

TEST(stream_that_cannot_start_says_why_and_harms_no_file)
{
    enter_scratch_directory();
    REQUIRE_FAILURE(lum_trace_stream_start("no/such.json"), LUM_ERROR_NOT_FOUND, "\"no/such.json\"");
    REQUIRE_FAILURE(lum_trace_stream_start("/dev/full"), LUM_ERROR_SYSTEM, "No space left");
    REQUIRE_OK(lum_trace_stream_start("trace.json"));
    REQUIRE_FAILURE(lum_trace_stream_start("second.json"), LUM_ERROR_WRONG_PLACE, "started already");
    REQUIRE(access("second.json", F_OK) != 0);
    REQUIRE_OK(lum_trace_stream_stop(NULL));
}
