/* Calls that are cut short: by a cancellation, a timeout, a thread's exit or the scheduler's end. */
#include "io/fixture.h"

#include "job/scheduler.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static lum_cancel_token token;
static lum_counter done;

static void start(lum_job_function *run, void *data)
{
    REQUIRE_OK(lum_job_submit(scheduler, LUM_JOB(.run = run, .data = data, .counter = &done, .cancel = &token)));
}

static lum_status read_word(void *path)
{
    lum_bytes bytes;
    const lum_status status = lum_file_read(scheduler, path, 0, &bytes);
    REQUIRE(status == LUM_OK ? strcmp(bytes.data, "word") == 0 : !bytes.data);
    lum_bytes_free(&bytes);
    return status;
}

IO_TEST_ANY_POOL(blocked_reads_hold_up_no_other_file_and_can_be_cancelled)
{
    REQUIRE_EQUAL(mkfifo("pipe", 0600), 0);
    for (int i = 0; i < 300; i++)
        start(read_word, "pipe");
    await_requests(300);
    REQUIRE_OK(lum_file_replace(scheduler, "file", "word", 4));
    evict("file");
    REQUIRE_OK(read_word("file"));
    lum_cancel(&token);
    REQUIRE_STATUS(lum_counter_wait(&done), LUM_ERROR_CANCELLED);
    await_requests(0);
}

IO_TEST_ANY_CALLER(pipe_that_stalls_times_out)
{
    lum_bytes bytes;
    char *much = calloc(1, 2 << 20);
    REQUIRE_EQUAL(mkfifo("pipe", 0600), 0);
    for (lum_time timeout = 0; timeout < LUM_MILLISECONDS(1); timeout += timeout / 4 + 1000)
        REQUIRE_FAILURE(lum_file_replace_for(scheduler, "pipe", "x", 1, timeout), LUM_ERROR_TIMEOUT,
                        "cannot write \"pipe\": timed out");
    const int both_ends = open("pipe", O_RDWR);
    REQUIRE_STATUS(lum_file_replace_for(scheduler, "pipe", much, 2 << 20, LUM_MILLISECONDS(2)), LUM_ERROR_TIMEOUT);
    REQUIRE_FAILURE(lum_file_read_for(scheduler, "pipe", 0, &bytes, LUM_MILLISECONDS(2)), LUM_ERROR_TIMEOUT,
                    "cannot read \"pipe\": timed out");
    REQUIRE(!bytes.data);
    close(both_ends);
    free(much);
}

static lum_status cancel_self_and_go_on(void *data)
{
    lum_file *file;
    char byte;
    REQUIRE_OK(STATUS_OF(file = lum_file_open(scheduler, LUM_FILE(.path = data, .flags = LUM_FILE_WRITE))));
    lum_cancel(&token);
    REQUIRE_STATUS(lum_file_read_at(file, 0, &byte, 1, NULL), LUM_ERROR_CANCELLED);
    REQUIRE_STATUS(lum_file_write_at(file, 0, "x", 1), LUM_ERROR_CANCELLED);
    REQUIRE_STATUS(lum_file_replace(scheduler, data, "x", 1), LUM_ERROR_CANCELLED);
    REQUIRE_FAILURE(read_word(data), LUM_ERROR_CANCELLED, "cannot read \"file\": cancelled");
    return lum_file_close(file);
}

IO_TEST(cancelled_job_can_only_close)
{
    put_text("file", "word");
    start(cancel_self_and_go_on, "file");
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE(holds_text("file", "word"));
}

/* The ranges come to 100 GiB. */
IO_TEST(timeout_of_an_open_file_applies_to_its_calls)
{
    static lum_file_range ranges[100 << 10];
    static char buffer[1 << 20];
    const size_t count = sizeof ranges / sizeof *ranges;
    for (size_t i = 0; i < count; i++)
        ranges[i] = (lum_file_range){ .buffer = buffer, .size = sizeof buffer };
    lum_file *file;
    lum_time timeout = LUM_MILLISECONDS(1);
    while (STATUS_OF(file = lum_file_open(scheduler, LUM_FILE(.path = "/dev/zero", .timeout = timeout))) ==
           LUM_ERROR_TIMEOUT)
        timeout *= 2;
    REQUIRE_FAILURE(lum_file_read_ranges(file, ranges, count), LUM_ERROR_TIMEOUT, "\"/dev/zero\": timed out");
    REQUIRE_OK(lum_file_close(file));
}

enum {
    READERS = 12,
    BUFFER_SIZE = 2 << 20
};

static atomic_int readers_started, reads_begun;

/* The file is all zeroes, so the kernel cannot write to the buffer after the call without spoiling the marks. */
static lum_status read_until_cancelled(void *buffer)
{
    lum_file *file = NULL;
    readers_started++;
    lum_status status = STATUS_OF(file = lum_file_open(scheduler, LUM_FILE(.path = "zeroes")));
    while (status == LUM_OK) {
        reads_begun++;
        status = lum_file_read_at(file, 0, buffer, BUFFER_SIZE, NULL);
    }
    for (size_t i = BUFFER_SIZE; i > 0; i -= 4096)
        ((char *)buffer)[i - 1] = 1;
    REQUIRE_OK(lum_file_close(file));
    return status;
}

IO_TEST_ANY_POOL(buffer_is_left_alone_once_a_cancelled_read_has_returned)
{
    char *buffers = malloc((size_t)READERS * BUFFER_SIZE);
    put_text("zeroes", "");
    REQUIRE_EQUAL(truncate("zeroes", BUFFER_SIZE), 0);
    for (size_t i = 0; i < READERS; i++)
        start(read_until_cancelled, buffers + i * BUFFER_SIZE);
    while (readers_started < READERS || reads_begun < 2 * READERS)
        lum_yield();
    lum_cancel(&token);
    REQUIRE_STATUS(lum_counter_wait(&done), LUM_ERROR_CANCELLED);
    REQUIRE_EQUAL(atomic_load(&atomic_load(&scheduler->poller)->pending), 0);
    lum_scheduler_destroy(scheduler);
    scheduler = NULL;
    for (size_t i = (size_t)READERS * BUFFER_SIZE; i > 0; i -= 4096)
        REQUIRE_EQUAL(buffers[i - 1], 1);
    free(buffers);
}

/* The timeouts sweep across the steps of a replacement. */
IO_TEST(replacement_that_times_out_at_any_step_leaves_the_old_file)
{
    put_text("save", "old");
    for (lum_time timeout = 0; lum_file_replace_for(scheduler, "save", "new", 3, timeout) != LUM_OK;
         timeout += timeout / 8 + 1000) {
        REQUIRE_CONTAINS(lum_error_message(), "cannot write \"save\": timed out");
        REQUIRE(holds_text("save", "old"));
        REQUIRE_EQUAL(count_entries("."), 1);
    }
    REQUIRE(holds_text("save", "new"));
}

static void *submit_request_and_exit(void *data)
{
    REQUIRE_OK(lum_scheduler_register_thread(scheduler));
    while (lum_scheduler_assist(scheduler) == LUM_OK)
        continue;
    return data;
}

static lum_status read_large_file(void *path)
{
    lum_bytes bytes;
    const lum_status status = lum_file_read(scheduler, path, 0, &bytes);
    REQUIRE(status != LUM_OK || (bytes.size == 1 << 20 && is_pattern(bytes.data, bytes.size, 1)));
    lum_bytes_free(&bytes);
    return status;
}

/* Without workers, only the thread can have started the jobs. */
static void outlive_a_thread(void)
{
    pthread_t thread;
    REQUIRE_EQUAL(mkfifo("pipe", 0600), 0);
    put_pattern("large", 1 << 20, 1);
    evict("large");
    start(read_word, "pipe");
    for (int i = 0; i < 40; i++)
        start(read_large_file, "large");
    REQUIRE(pthread_create(&thread, NULL, submit_request_and_exit, NULL) == 0 && pthread_join(thread, NULL) == 0);
    REQUIRE_OK(lum_file_replace(scheduler, "pipe", "word", 4));
    REQUIRE_OK(lum_counter_wait(&done));
}

TEST_EACH(reads_succeed_after_the_thread_that_submitted_them_has_exited, 2)
{
    run_in_setting(setting_of_round(2 + _i), outlive_a_thread);
}

static void *feed_pipe_once_stopping(void *data)
{
    AWAIT(atomic_load(&scheduler->phase) != LUM_SCHEDULER_OPEN);
    put_text("pipe", "word");
    return data;
}

IO_TEST_ANY_POOL(stopping_waits_for_a_read_in_flight)
{
    pthread_t thread;
    REQUIRE_EQUAL(mkfifo("pipe", 0600), 0);
    start(read_word, "pipe");
    await_requests(1);
    REQUIRE_EQUAL(pthread_create(&thread, NULL, feed_pipe_once_stopping, NULL), 0);
    REQUIRE_OK(lum_scheduler_stop(scheduler));
    REQUIRE(lum_counter_done(&done));
    REQUIRE_OK(lum_counter_wait(&done));
    pthread_join(thread, NULL);
}

static void *read_word_on_thread(void *path)
{
    REQUIRE_OK(read_word(path));
    return NULL;
}

IO_TEST_ANY_POOL(read_on_an_unregistered_thread_outlives_the_scheduler)
{
    pthread_t thread;
    REQUIRE_EQUAL(mkfifo("pipe", 0600), 0);
    REQUIRE_EQUAL(pthread_create(&thread, NULL, read_word_on_thread, "pipe"), 0);
    const int writer = open("pipe", O_WRONLY); /* returns once the reader has opened it */
    lum_scheduler_destroy(scheduler);
    REQUIRE(write(writer, "word", 4) == 4 && close(writer) == 0);
    pthread_join(thread, NULL);
    scheduler = NULL;
}
