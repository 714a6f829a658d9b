/* Which backend a scheduler gets, what that costs in threads, and what it shows of itself. */
#include "io/fixture.h"

#include "job/scheduler.h"
#include "support/deny.h"
#include "trace/query.h"

#include <errno.h>
#include <linux/io_uring.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int count_io_threads(void)
{
    char command[96];
    snprintf(command, sizeof command, "cat /proc/%d/task/*/comm 2>/dev/null; true", getpid());
    return (int)count_of(output_of(command), "lum-io-");
}

static lum_status read_file(void *path)
{
    lum_bytes bytes;
    const lum_status status = lum_file_read(scheduler, path, 0, &bytes);
    REQUIRE(status != LUM_OK || (bytes.size == 300000 && is_pattern(bytes.data, bytes.size, 1)));
    lum_bytes_free(&bytes);
    return status;
}

/* More reads than the ring has entries, and one that waits for a pipe. Returns the log. */
static const char *use_every_part(void)
{
    lum_counter done = { 0 };
    char *pattern = make_pattern(300000, 1);
    capture_start();
    REQUIRE_OK(lum_log_set_levels("info"));
    REQUIRE_EQUAL(count_io_threads(), 0);
    REQUIRE_EQUAL(mkfifo("pipe", 0600), 0);
    REQUIRE_OK(lum_job_submit(scheduler, LUM_JOB(.run = read_file, .data = "pipe", .counter = &done)));
    await_requests(1);
    REQUIRE_OK(lum_file_replace(scheduler, "file", pattern, 300000));
    for (int i = 0; i < 100; i++)
        REQUIRE_OK(lum_job_submit(scheduler, LUM_JOB(.run = read_file, .data = "file", .counter = &done)));
    REQUIRE_OK(lum_file_replace(scheduler, "pipe", pattern, 300000));
    REQUIRE_OK(lum_counter_wait(&done));
    free(pattern);
    return captured();
}

static const char *expected_reason;

static void require_backend(void)
{
    const char *log = use_every_part();
    if (!expected_reason) {
        REQUIRE_TEXT(log, "");
        REQUIRE_EQUAL(count_io_threads(), 0);
        return;
    }
    REQUIRE_CONTAINS(log, expected_reason);
    REQUIRE(count_of(log, "; using threads instead") == 1 && !strchr(log, '\n'));
    const int threads = count_io_threads();
    REQUIRE(threads >= 2 && threads <= 9);
}

/* The machine that runs the tests may itself deny io_uring. */
static bool has_io_uring(void)
{
    const long ring = syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){ 0 });
    return ring >= 0 && close((int)ring) == 0;
}

TEST(io_uring_is_used_where_there_is_one_and_takes_no_thread)
{
    expected_reason = has_io_uring() ? NULL : "cannot set up io_uring";
    run_in_setting((setting){ .workers = 2 }, require_backend);
}

TEST_EACH(any_failure_to_get_a_ring_gives_threads_and_one_line_in_the_log, 5)
{
    static const struct {
        int system_call, error;
        const char *reason;
    } failures[] = {
        { SYS_io_uring_setup, EPERM, "cannot set up io_uring: Operation not permitted" },
        { SYS_io_uring_setup, ENOMEM, "cannot set up io_uring: Cannot allocate memory" },
        { SYS_io_uring_setup, ENOSYS, "cannot set up io_uring: Function not implemented" },
        { SYS_io_uring_register, EINVAL, "io_uring does not say what it supports" },
        { SYS_io_uring_enter, EPERM, "cannot submit to io_uring: Operation not permitted" },
    };
    expected_reason = has_io_uring() ? failures[_i].reason : "cannot set up io_uring";
    NEEDS_SECCOMP(deny_system_call(failures[_i].system_call, failures[_i].error));
    run_in_setting((setting){ .workers = 2 }, require_backend);
}

static void lose_the_ring(void)
{
    const bool had_ring = has_io_uring();
    put_pattern("file", 300000, 1);
    REQUIRE_OK(read_file("file"));
    REQUIRE(deny_io_uring(EPERM));
    for (int i = 0; i < 100; i++)
        REQUIRE_STATUS(read_file("file"), had_ring ? LUM_ERROR_DENIED : LUM_OK);
}

TEST(ring_that_is_denied_later_gives_errors_and_no_hang)
{
    run_in_setting((setting){ .workers = LUM_NO_WORKERS }, lose_the_ring);
}

static void read_small_file(void)
{
    lum_bytes bytes;
    REQUIRE_OK(lum_file_replace(scheduler, "file", "text", 4));
    REQUIRE_OK(lum_file_read(scheduler, "file", 0, &bytes));
    REQUIRE_TEXT(bytes.data, "text");
    lum_bytes_free(&bytes);
}

TEST_EACH(sandbox_that_denies_cached_opens_and_reads_changes_nothing, 2)
{
    NEEDS_SECCOMP(deny_system_call(SYS_openat2, EPERM) && deny_system_call(SYS_preadv2, ENOSYS) &&
                  deny_system_call(SYS_pwritev2, ENOSYS));
    run_in_setting(setting_of_round(_i), read_small_file);
}

IO_TEST_ANY_POOL(files_work_through_a_scheduler_that_the_caller_does_not_serve)
{
    lum_scheduler *own = scheduler;
    scheduler = lum_scheduler_create(LUM_SCHEDULER(.workers = LUM_NO_WORKERS));
    put_pattern("file", 300000, 1);
    REQUIRE_OK(read_file("file"));
    lum_scheduler_destroy(scheduler);
    scheduler = own;
}

static lum_status read_pipe_and_tell(void *job_stack)
{
    *(const lum_job_stack **)job_stack = lum_thread_state_current()->job_stack;
    return read_file("pipe");
}

static void name_the_wait(void)
{
    lum_counter done = { 0 };
    lum_cancel_token token = { 0 };
    const lum_job_stack *job_stack = NULL;
    REQUIRE_EQUAL(mkfifo("pipe", 0600), 0);
    REQUIRE_OK(lum_job_submit(
        scheduler, LUM_JOB(.run = read_pipe_and_tell, .data = &job_stack, .counter = &done, .cancel = &token)));
    do
        await_requests(1);
    while (!job_stack || !job_stack->waiter);
    REQUIRE_TEXT(lum_subject_label(job_stack->waiter->subject).text, "file \"pipe\"");
    lum_cancel(&token);
    REQUIRE_STATUS(lum_counter_wait(&done), LUM_ERROR_CANCELLED);
}

TEST_EACH(parked_job_says_which_file_it_waits_for, 2)
{
    run_in_setting(setting_of_round(2 + _i), name_the_wait);
}

IO_TEST(each_call_is_a_zone_that_ends_with_the_file_name)
{
    static const char path[] = "./././././././././././././././././././././././././././././././file";
    put_pattern("file", 300000, 1);
    REQUIRE_OK(read_file((void *)path));
    REQUIRE_OK(lum_file_replace(scheduler, "save", "", 0));
    REQUIRE_OK(lum_trace_save("trace.json", LUM_FOREVER));
    REQUIRE_TEXT(query("trace.json", "slices | map(select(.cat == \"io\").name | gsub(\"[.]/\"; \"\")) | sort"),
                 "[\"read file\",\"write save\"]");
}
