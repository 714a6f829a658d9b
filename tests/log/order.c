/* Lines from many threads. */
#include "capture.h"
#include "log/backend.h"
#include "log/history.h"
#include "log/ring.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    THREADS = 4,
    LINES_EACH = 10000
};

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static int logged, seen;

static void take_turns(void)
{
    for (int i = 0; i < LINES_EACH; i++) {
        pthread_mutex_lock(&turn);
        lum_stamp_in_order(); /* keeps the line's stamp from being taken while the lock is still on its way */
        LUM_LOG_INFO("test", "%d", logged++);
        pthread_mutex_unlock(&turn);
        if (i % 256 == 0)
            test_pause();
    }
}

static void check_order(void *data, const lum_log_line *line)
{
    static lum_time latest;
    (void)data;
    REQUIRE_EQUAL(atoi(line->message), seen++);
    REQUIRE(line->time >= latest);
    latest = line->time;
}

TEST_EACH(lines_come_in_the_order_of_their_calls_with_either_clock, 2)
{
    if (_i)
        lum_stamps_are_cycles = false;
    capture_start();
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.callback = check_order)).id);
    on_threads(THREADS, take_turns);
    REQUIRE_OK(lum_log_flush());
    REQUIRE_EQUAL(seen, THREADS * LINES_EACH);
}

static void log_once(void)
{
    errno = EDOM;
    lum_fail(LUM_ERROR_FAILED, "earlier");
    LUM_LOG_INFO("test", "line");
    REQUIRE_EQUAL(errno, EDOM);
    REQUIRE_TEXT(lum_error_message(), "earlier");
}

TEST(threads_that_exit_keep_their_lines_and_hand_on_their_ring)
{
    capture_start();
    for (int i = 0; i < 100; i++) {
        on_thread("brief", log_once);
        REQUIRE_TEXT(captured(), "line");
    }
    REQUIRE_EQUAL(lum_thread_buffers_count(&lum_log_rings), 1);
}

static atomic_int arrived;

static void count_arrival(void *data, const lum_log_line *line)
{
    (void)line, (void)data;
    arrived++;
}

TEST(line_wakes_a_log_that_has_gone_to_sleep)
{
    capture_start();
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.callback = count_arrival)).id);
    for (int i = 1; i <= 3; i++) {
        LUM_LOG_INFO("test", "line");
        AWAIT(arrived == i);
        AWAIT(lum_backend_needs_telling);
        const lum_time asleep = lum_clock_now() + LUM_MILLISECONDS(10) * i;
        AWAIT(lum_clock_now() > asleep);
    }
}

TEST(history_has_the_latest_lines_that_fit_with_no_sink_at_all)
{
    static char lines[LUM_HISTORY_SIZE + 1];
    REQUIRE_OK(lum_log_sink_remove(lum_log_default_sink()));
    for (int i = 0; i < 1000; i++)
        LUM_LOG_INFO("test", "%*d", i == 990 ? 2000 : 1, i);
    REQUIRE_OK(lum_log_flush());
    lum_log_history_read(lines, LUM_HISTORY_SIZE);
    REQUIRE_EQUAL(count_of(lines, "\n"), 64);
    REQUIRE_EQUAL(atoi(strstr(lines, ": ") + 2), 936);

    lines[lum_log_history_read(lines, 60)] = '\0';
    REQUIRE_TEXT(strchr(lines, ' '), " info test: 999\n");
}
