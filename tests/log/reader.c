/* Sinks that have a reader: pipes, sockets and terminals. */
#include "base/clock.h"
#include "capture.h"
#include "log/backend.h"
#include "log/spool.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum {
    LINE_SIZE = 150,
    FEW = LUM_SPOOL_SIZE / LINE_SIZE / 2, /* more than a pipe holds */
    MANY = 8 * FEW
};

typedef struct channel {
    int reader, writer;
} channel;

static channel open_pipe(void)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    return (channel){ ends[0], ends[1] };
}

static channel open_socket(void)
{
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    return (channel){ ends[0], ends[1] };
}

static channel open_terminal(void)
{
    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    REQUIRE(master >= 0 && unlockpt(master) == 0 && setenv("NO_COLOR", "1", 1) == 0);
    return (channel){ master, open(ptsname(master), O_RDWR | O_NOCTTY) };
}

static channel (*const openers[])(void) = { open_pipe, open_socket, open_terminal };

static void log_numbers(int count)
{
    for (int i = 1; i <= count; i++)
        LUM_LOG_INFO("number", "%0108d", i);
}

/* Reads up to the number `last`, and returns how many lines the notices say are missing. Every gap must have one. */
static int missed_up_to(int last, int descriptor)
{
    FILE *stream = fdopen(dup(descriptor), "r");
    char line[2 * LINE_SIZE];
    int missed = 0, announced = 0;
    for (int previous = 0, number; previous < last;) {
        REQUIRE(fgets(line, sizeof line, stream));
        if (sscanf(line, "%*s info number: %d", &number) == 1) {
            REQUIRE(number > previous && number - previous <= announced + 1);
            previous = number;
            announced = 0;
        } else if (sscanf(line, "%*s warning log: dropped %d lines here", &number) == 1) {
            announced += number;
            missed += number;
        }
    }
    fclose(stream);
    return missed;
}

TEST_EACH(stalled_reader_costs_a_file_nothing_and_is_told_what_it_missed, LUM_COUNT_OF(openers))
{
    const channel ends = openers[_i]();
    log_to_file(LUM_LOG_SINK(.path = "log"));
    REQUIRE(lum_log_sink_add(LUM_LOG_SINK(.descriptor = ends.writer)).id);
    log_numbers(MANY);
    REQUIRE_OK(lum_log_flush());
    REQUIRE_EQUAL(count_of(contents_of("log"), " number: "), MANY);
    REQUIRE_EQUAL(count_of(contents_of("log"), "is too slow, and misses lines"), 1);
    REQUIRE_EQUAL(fcntl(ends.writer, F_GETFL) & O_NONBLOCK, 0);
    REQUIRE(lum_log_dropped() >= MANY / 2);
    REQUIRE_EQUAL(missed_up_to(MANY, ends.reader), lum_log_dropped());
}

TEST(terminal_that_was_stopped_gets_its_lines_when_it_goes_on)
{
    const channel ends = open_terminal();
    log_to_file(LUM_LOG_SINK(.descriptor = ends.writer));
    REQUIRE(tcflow(ends.writer, TCOOFF) == 0);
    log_numbers(FEW);
    REQUIRE_OK(lum_log_flush());
    REQUIRE(tcflow(ends.writer, TCOON) == 0);
    REQUIRE_EQUAL(missed_up_to(FEW, ends.reader), 0);
}

static atomic_bool all_logged;

static void *sip(void *descriptor)
{
    char bytes[8];
    while (!all_logged && read(*(int *)descriptor, bytes, sizeof bytes) > 0)
        test_pause();
    return NULL;
}

TEST(reader_that_moves_slowly_is_not_waited_for)
{
    pthread_t reader;
    channel ends = open_pipe();
    log_to_file(LUM_LOG_SINK(.descriptor = ends.writer));
    REQUIRE_EQUAL(pthread_create(&reader, NULL, sip, &ends.reader), 0);
    log_numbers(MANY);
    REQUIRE_OK(lum_log_flush());
    all_logged = true;
    pthread_join(reader, NULL);
    REQUIRE(lum_log_dropped() > 0);
}

/* A file put in the pipe's place is a reader that no scheduling can make slow. */
TEST(reader_that_keeps_up_gets_every_line_of_a_burst_by_the_end_of_a_flush)
{
    const channel ends = open_pipe();
    log_to_file(LUM_LOG_SINK(.descriptor = ends.writer));
    REQUIRE(dup2(open("taken", O_WRONLY | O_CREAT, 0666), ends.writer) >= 0);
    log_numbers(MANY);
    REQUIRE_OK(lum_log_flush());
    REQUIRE_EQUAL(count_of(contents_of("taken"), " number: "), MANY);
    REQUIRE_EQUAL(lum_log_dropped(), 0);
}

TEST(removed_fifo_still_gets_its_lines_and_is_then_closed)
{
    enter_scratch_directory();
    capture_start();
    REQUIRE(mkfifo("fifo", 0666) == 0);
    const int reader = open("fifo", O_RDONLY | O_NONBLOCK);
    const lum_log_sink sink = lum_log_sink_add(LUM_LOG_SINK(.path = "fifo"));
    log_numbers(100);
    REQUIRE_OK(lum_log_sink_remove(sink));
    REQUIRE(fcntl(reader, F_SETFL, 0) == 0);
    REQUIRE_EQUAL(missed_up_to(100, reader), 0);
    REQUIRE_EQUAL(read(reader, &(char){ 0 }, 1), 0);
}

static channel shared;

static void log_to_stderr_in_the_pipe(void)
{
    REQUIRE(dup2(shared.writer, STDERR_FILENO) >= 0);
    log_numbers(MANY);
}

static void crash_after_logging(void)
{
    log_to_stderr_in_the_pipe();
    lum_log_crash_flush(lum_deadline_after(LUM_SECONDS(1)));
    _exit(0);
}

TEST_EACH(stuck_reader_prevents_neither_an_exit_nor_a_crash, 2)
{
    shared = open_pipe();
    REQUIRE_EQUAL(in_child(_i ? crash_after_logging : log_to_stderr_in_the_pipe), 0);
}

TEST(reader_that_is_behind_at_the_end_skips_to_the_last_lines)
{
    const channel ends = open_pipe();
    log_to_file(LUM_LOG_SINK(.descriptor = ends.writer));
    log_numbers(FEW);
    REQUIRE_OK(lum_log_flush());
    lum_spools_finish(lum_clock_now());
    REQUIRE(missed_up_to(FEW, ends.reader) > FEW / 2);
}
