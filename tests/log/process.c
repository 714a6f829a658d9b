/* The log when its process exits, crashes or forks. */
#include "base/clock.h"
#include "base/thread.h"
#include "capture.h"
#include "log/backend.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    CRASHED = 42 << 8, /* the wait status that `die` leaves */
    QUEUED = 1000
};

static void add_file(void)
{
    REQUIRE_OK(lum_log_sink_remove(lum_log_default_sink()));
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.path = "log")).id);
}

static void log_numbers(int count)
{
    for (int i = 1; i <= count; i++)
        LUM_LOG_INFO("number", "%d", i);
}

/* How many there are in the file, or -1 unless they count up from 1. */
static int numbers_in_file(void)
{
    return atoi(output_of("awk '$3 == \"number:\" && $4 != ++n { wrong = 1 } END { print wrong ? -1 : n + 0 }' log"));
}

static void flush_and_leave(void)
{
    add_file();
    log_numbers(100000);
    REQUIRE_OK(lum_log_flush());
    _exit(0);
}

TEST(flushed_lines_are_in_the_file_after_an_immediate_exit)
{
    enter_scratch_directory();
    REQUIRE_EQUAL(in_child(flush_and_leave), 0);
    REQUIRE_EQUAL(numbers_in_file(), 100000);
}

static void log_queued_numbers(void)
{
    log_numbers(QUEUED);
}

static void log_at_exit(void)
{
    add_file();
    atexit(log_queued_numbers);
}

TEST(lines_from_an_exit_handler_are_written)
{
    enter_scratch_directory();
    REQUIRE_EQUAL(in_child(log_at_exit), 0);
    REQUIRE_EQUAL(numbers_in_file(), QUEUED);
}

static lum_time crash_patience = LUM_SECONDS(60);

static void die(int signal_number)
{
    (void)signal_number;
    lum_log_crash_flush(lum_deadline_after(crash_patience));
    _exit(CRASHED >> 8);
}

static char *forbidden_page(void)
{
    return mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void crash_after_logging(void)
{
    log_numbers(QUEUED);
    *(volatile char *)forbidden_page() = 0;
}

static void crash_inside_a_call(void)
{
    log_numbers(QUEUED);
    LUM_LOG_INFO("number", "%d %s", 0, forbidden_page());
}

static atomic_bool all_queued;

static void crash_in_callback(void *data, const lum_log_line *line)
{
    (void)data;
    AWAIT(all_queued);
    if (strcmp(line->message, "10") == 0)
        *(volatile char *)forbidden_page() = 0;
}

static void crash_inside_a_sink(void)
{
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.callback = crash_in_callback)).id);
    log_numbers(QUEUED);
    all_queued = true;
    for (;;)
        pause();
}

static void crash_while_a_sink_is_stuck(void)
{
    crash_patience = LUM_SECONDS(1);
    hold_backend();
    crash_after_logging();
}

static void (*const crashes[])(void) = { crash_after_logging, crash_inside_a_call, crash_inside_a_sink,
                                         crash_while_a_sink_is_stuck };
static void (*chosen_crash)(void);

static void run_chosen_crash(void)
{
    sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = die }, NULL);
    add_file();
    chosen_crash();
}

TEST_EACH(crash_writes_every_finished_line_once, LUM_COUNT_OF(crashes))
{
    enter_scratch_directory();
    chosen_crash = crashes[_i];
    REQUIRE_EQUAL(in_child(run_chosen_crash), CRASHED);
    REQUIRE_EQUAL(numbers_in_file(), QUEUED);
}

static void exit_while_a_sink_is_stuck(void)
{
    add_file();
    hold_backend();
    log_numbers(QUEUED);
}

TEST(stuck_sink_neither_prevents_exit_nor_costs_the_files_their_lines)
{
    enter_scratch_directory();
    REQUIRE_EQUAL(in_child(exit_while_a_sink_is_stuck), 0);
    REQUIRE_EQUAL(numbers_in_file(), QUEUED);
}

static atomic_bool forks_done;

static void keep_the_log_busy(void *unused)
{
    (void)unused;
    while (!forks_done) {
        LUM_LOG_INFO("noise", "%g", 0.5);
        REQUIRE_OK(lum_log_set_levels("info"));
    }
}

static void log_as_child(void)
{
    LUM_LOG_INFO("child", "about to exec");
}

static void log_and_exec(void)
{
    REQUIRE_OK(lum_log_set_levels("info"));
    log_as_child();
    execlp("true", "true", NULL);
    _exit(1);
}

TEST(child_of_a_busy_log_can_log_and_exec)
{
    pthread_t noise;
    enter_scratch_directory();
    add_file();
    /* A site's first line allocates, and a sanitizer's malloc is not safe after fork as the C library's is. */
    log_as_child();
    REQUIRE_OK(lum_thread_start(&noise, "noise", LUM_UNPINNED, keep_the_log_busy, NULL));
    for (int i = 1; i <= 30; i++) {
        LUM_LOG_INFO("number", "%d", i);
        REQUIRE_EQUAL(in_child(log_and_exec), 0);
    }
    forks_done = true;
    pthread_join(noise, NULL);
    REQUIRE_OK(lum_log_flush());
    REQUIRE_EQUAL(numbers_in_file(), 30);
    REQUIRE_TEXT(output_of("grep -c 'child: about to exec$' log"), "31");
}

static void log_past_the_ring(void)
{
    log_numbers(20000);
    _exit(0);
}

TEST(child_that_was_forked_in_the_middle_of_a_pass_never_waits_for_the_lost_thread)
{
    enter_scratch_directory();
    add_file();
    hold_backend();
    LUM_LOG_INFO("parent", "queued");
    REQUIRE_EQUAL(in_child(log_past_the_ring), 0);
    release_backend();
    REQUIRE_EQUAL(numbers_in_file(), 20000);
    REQUIRE_TEXT(output_of("grep -v number: log | cut -d ' ' -f 4"), "hold\nqueued");
}
