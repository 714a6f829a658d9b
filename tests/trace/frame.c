/* Frame marks, and the traces kept of slow frames. */
#include "trace/query.h"

#include <glob.h>
#include <stdio.h>
#include <unistd.h>

static void run_frame(const char *zone, lum_time length)
{
    lum_trace_frame_begin();
    const lum_zone work = lum_zone_begin(zone);
    spend(length);
    lum_zone_end(work);
    lum_trace_frame_end();
}

static size_t count_files(const char *pattern)
{
    glob_t found = { 0 };
    glob(pattern, 0, NULL, &found);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

TEST(frames_are_numbered_and_leave_out_the_wait_between_them)
{
    lum_trace_frame_end();
    run_frame("work", 0);
    spend(LUM_MILLISECONDS(5));
    lum_trace_frame_begin();
    run_frame("work", 0);
    save_trace();
    REQUIRE_TEXT(query("trace.json", "named(\"frame\") | map(.args.frame)"), "[1,2,3]");
    REQUIRE_TEXT(query("trace.json", "named(\"frame\") | .[1].ts - .[0].ts - .[0].dur > 4900"), "true");
}

TEST(slow_frame_leaves_a_trace_of_itself_and_what_came_before)
{
    enter_scratch_directory();
    capture_start();
    run_frame("before", 0);
    REQUIRE_OK(lum_trace_slow_frames_start(LUM_MILLISECONDS(2), "new folder"));
    REQUIRE(chdir("new folder") == 0);
    run_frame("culprit", LUM_MILLISECONDS(3));
    AWAIT(strstr(captured(), "frame 2 took"));
    REQUIRE_TEXT(query("slow-frame-*-2.json", "slices | map(.name)"), "[\"before\",\"frame\",\"culprit\",\"frame\"]");
    REQUIRE_OK(lum_trace_slow_frames_stop());
}

TEST(frames_within_the_threshold_leave_no_file)
{
    enter_scratch_directory();
    REQUIRE_OK(lum_trace_slow_frames_start(LUM_SECONDS(1000), NULL));
    run_frame("work", LUM_MILLISECONDS(1));
    REQUIRE_OK(lum_trace_slow_frames_stop());
    REQUIRE_EQUAL(count_files("*"), 0);
}

static void exit_after_a_slow_frame(void)
{
    REQUIRE_OK(lum_trace_slow_frames_start(1, NULL));
    capture_start();
    run_frame("culprit", LUM_MILLISECONDS(1));
}

TEST(slow_frame_just_before_exit_is_kept)
{
    enter_scratch_directory();
    REQUIRE_EQUAL(in_child(exit_after_a_slow_frame), 0);
    REQUIRE_TEXT(query("slow-frame-*-1.json", "named(\"culprit\") | length"), "1");
}

TEST(only_the_sixteen_slowest_frames_are_kept)
{
    lum_time shortest = LUM_FOREVER;
    enter_scratch_directory();
    capture_start();
    REQUIRE_OK(lum_trace_slow_frames_start(1, NULL));
    for (int i = 0; i < 16; i++) {
        const lum_time begin = lum_clock_now();
        run_frame("mild", LUM_MICROSECONDS(10));
        const lum_time length = lum_clock_now() - begin;
        shortest = length < shortest ? length : shortest;
        AWAIT(strstr(captured(), "took"));
    }
    run_frame("worst", 2 * shortest);
    REQUIRE_OK(lum_trace_slow_frames_stop());
    REQUIRE_EQUAL(count_files("*"), 16);
    REQUIRE_EQUAL(count_files("*-17.json"), 1);
}

static void keep_one_slow_frame(void)
{
    capture_start();
    REQUIRE_OK(lum_trace_slow_frames_start(1, NULL));
    run_frame("culprit", LUM_MILLISECONDS(1));
    REQUIRE_OK(lum_trace_slow_frames_stop());
    REQUIRE_EQUAL(count_files("slow-frame-*-1.json"), 1);
}

TEST(oldest_traces_of_earlier_runs_and_their_drafts_make_way)
{
    enter_scratch_directory();
    output_of("touch -d @1000 $(seq -f slow-frame-%g-9.json 100) slow-frame-mine.json .lumina-0123456789abcdef && "
              "touch -d @2000 $(seq -f slow-frame-%g-8.json 60)");
    keep_one_slow_frame();
    REQUIRE_EQUAL(count_files("slow-frame-*-8.json"), 60);
    REQUIRE_EQUAL(count_files("slow-frame-*-9.json"), 3);
    REQUIRE_EQUAL(count_files("slow-frame-mine.json"), 1);
    REQUIRE_EQUAL(count_files(".lumina-*"), 0);
}

TEST(traces_of_slow_frames_take_at_most_a_gibibyte)
{
    enter_scratch_directory();
    output_of("truncate -s 300M $(seq -f slow-frame-%g-9.json 10)");
    keep_one_slow_frame();
    REQUIRE(count_files("slow-frame-*-9.json") <= 2);
}

TEST(watch_that_cannot_start_says_why)
{
    REQUIRE_FAILURE(lum_trace_slow_frames_start(0, NULL), LUM_ERROR_INVALID, "above zero");
    REQUIRE_FAILURE(lum_trace_slow_frames_start(1, "/dev/null"), LUM_ERROR_NOT_FOUND, "\"/dev/null\": Not a directory");
    REQUIRE_FAILURE(lum_trace_slow_frames_stop(), LUM_ERROR_WRONG_PLACE, "has not been started");
}
