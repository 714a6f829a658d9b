/* A full ring, a full disk and a bad pipe cost lines, which are counted, and never stop the program. */
#include "capture.h"
#include "log/backend.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum {
    LINES = 50000 /* several rings full */
};

static void log_lines(void)
{
    for (int i = 0; i < LINES; i++)
        LUM_LOG_INFO("test", "line %d", i);
}

static void dawdle(void *count, const lum_log_line *line)
{
    (void)line;
    if (++*(int *)count % 100 == 0)
        test_pause();
}

TEST(caller_waits_for_a_slow_sink_and_loses_nothing)
{
    static int count;
    capture_start();
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.callback = dawdle, .data = &count)).id);
    log_lines();
    REQUIRE_EQUAL(count_of(captured(), "line "), LINES);
    REQUIRE_EQUAL(lum_log_dropped(), 0);
}

TEST_EACH(lines_for_a_stuck_sink_are_dropped_and_counted_under_either_policy, 2)
{
    char warning[64];
    capture_start();
    lum_log_set_overflow(_i ? LUM_LOG_OVERFLOW_WAIT : LUM_LOG_OVERFLOW_DROP);
    hold_backend();
    log_lines();
    if (_i)
        REQUIRE_FAILURE(lum_log_flush(), LUM_ERROR_TIMEOUT, "stuck");
    release_backend();

    const uint64_t dropped = lum_log_dropped();
    const char *lines = captured();
    REQUIRE(dropped > 0);
    REQUIRE_EQUAL(count_of(lines, "line ") + dropped, LINES);
    snprintf(warning, sizeof warning, "dropped %d lines for lack of room", (int)dropped);
    REQUIRE_CONTAINS(lines, warning);
    LUM_LOG_INFO("test", "again");
    REQUIRE_TEXT(captured(), "again");
}

TEST(dropping_policy_does_not_wait_even_for_a_sink_that_moves)
{
    static int count;
    capture_start();
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.callback = dawdle, .data = &count)).id);
    lum_log_set_overflow(LUM_LOG_OVERFLOW_DROP);
    uint64_t logged = 0;
    for (; lum_log_dropped() == 0; logged++)
        LUM_LOG_INFO("test", "%s", "");
    REQUIRE_OK(lum_log_flush());
    REQUIRE_EQUAL(count, logged); /* the warning stands for the line that was dropped */
}

TEST(full_disk_is_reported_once_to_the_other_sinks)
{
    capture_start();
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.path = "/dev/full")).id);
    log_lines();
    const char *lines = captured();
    REQUIRE_EQUAL(count_of(lines, "line "), LINES);
    REQUIRE_EQUAL(count_of(lines, "cannot write to \"/dev/full\": No space left on device"), 1);
    REQUIRE_EQUAL(lum_log_dropped(), LINES + 1); /* the warning too */
}

TEST(file_goes_on_from_a_new_line_when_there_is_room_again)
{
    char warning[64];
    log_to_file(LUM_LOG_SINK(.path = "log"));
    limit_file_size(1000);
    log_lines();
    REQUIRE_OK(lum_log_flush());
    limit_file_size(-1);
    LUM_LOG_INFO("test", "again");
    REQUIRE_OK(lum_log_flush());

    /* Of the lines and the first warning, 21 fit, and a part of the next. */
    REQUIRE_EQUAL(lum_log_dropped(), LINES + 1 - 21);
    REQUIRE_TEXT(output_of("sed -n 23p log | cut -d ' ' -f 2-"), "info test: again");
    snprintf(warning, sizeof warning, "dropped %d lines that could not go to", LINES + 1 - 21);
    REQUIRE_CONTAINS(contents_of("log"), warning);
}

static void log_to_a_closed_pipe(void)
{
    int ends[2];
    signal(SIGPIPE, SIG_DFL);
    REQUIRE(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    for (int i = 0; i < 100; i++)
        LUM_LOG_INFO("test", "line");
    REQUIRE_OK(lum_log_flush());
    REQUIRE(lum_log_dropped() >= 100);
}

/* In the second round the log's thread starts in the parent, so the child writes from a thread that takes signals. */
TEST_EACH(closed_pipe_does_not_kill_the_program, 2)
{
    if (_i)
        REQUIRE_OK(lum_backend_set_task(NULL));
    REQUIRE_EQUAL(in_child(log_to_a_closed_pipe), 0);
}
