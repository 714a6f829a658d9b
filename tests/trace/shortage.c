/* The log and the trace when memory or threads run out. Both keep what they first acquire, so unlike a sweep this gives
 * each failure a process of its own. */
#include "base/clock.h"
#include "log/backend.h"
#include "log/capture.h"
#include "sweep/faults.h"
#include "trace/save.h"

#include <fcntl.h>

enum {
    ACQUISITIONS = 9 /* the most that a run makes when none fails */
};

static bool started(lum_status status)
{
    REQUIRE(status == LUM_OK || (faults_victim() && *lum_error_message()));
    return status == LUM_OK;
}

TEST_EACH(shortage_costs_only_counted_lines_or_a_reported_failure, 2 * (ACQUISITIONS + 1))
{
    const size_t failing_call = (size_t)_i / 2;
    enter_scratch_directory();
    capture_start();
    const int nowhere = open("/dev/null", O_WRONLY);

    faults_begin(failing_call, _i % 2);
    for (int i = 0; i < 3; i++) {
        LUM_ZONE("zone");
        LUM_LOG_INFO("test", "entry %d", i);
    }
    if (started(lum_trace_stream_start("stream.json")))
        REQUIRE_OK(lum_trace_stream_stop(NULL));
    if (started(lum_trace_slow_frames_start(1, NULL)))
        REQUIRE_OK(lum_trace_slow_frames_stop());
    if (started(lum_trace_profile_start()))
        REQUIRE_OK(lum_trace_profile_stop(nowhere));
    started(lum_trace_save("trace.json", LUM_FOREVER));
    REQUIRE_EQUAL(count_of(captured(), "entry") + lum_log_dropped(), 3);
    faults_end();
    REQUIRE(failing_call || (faults_calls() > 0 && faults_calls() <= ACQUISITIONS));

    LUM_LOG_INFO("test", "recovered");
    REQUIRE_TEXT(captured(), "recovered");
}

TEST(what_a_crash_report_needs_allocates_nothing)
{
    log_to_file(LUM_LOG_SINK(.path = "log"));
    const int file = open("trace.json", O_WRONLY | O_CREAT, 0666);
    lum_trace_counter("health", 0.5);
    hold_backend();
    LUM_LOG_INFO("test", "last words %g", 0.5);

    faults_begin(1, true);
    lum_log_crash_flush(lum_deadline_after(LUM_MILLISECONDS(100)));
    REQUIRE(lum_trace_dump(file, LUM_FOREVER, LUM_FOREVER));
    REQUIRE_EQUAL(faults_calls(), 0);
    faults_end();
    REQUIRE_CONTAINS(contents_of("log"), "last words 0.5");
    REQUIRE_CONTAINS(contents_of("trace.json"), "health");
}
