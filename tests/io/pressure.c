/* More requests than there are descriptors. */
#include "io/fixture.h"

#include "io/backend.h"
#include "job/coroutine_set.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    DESCRIPTOR_LIMIT = 1024,
    FILES = 50,
    FILE_SIZE = 100,
};

typedef struct name {
    char text[16];
    unsigned seed;
} name;

static name names[FILES];
static lum_counter done;
static int hoard[DESCRIPTOR_LIMIT], hoard_size;

static void prepare(void)
{
    struct rlimit limit;
    REQUIRE_EQUAL(getrlimit(RLIMIT_NOFILE, &limit), 0);
    REQUIRE_EQUAL(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ DESCRIPTOR_LIMIT, limit.rlim_max }), 0);
    for (unsigned i = 0; i < FILES; i++) {
        names[i].seed = i;
        snprintf(names[i].text, sizeof names[i].text, "%u", i);
        put_pattern(names[i].text, FILE_SIZE, i);
    }
}

/* The scheduler gets its backend first. */
static void take_all_descriptors_but(int spared)
{
    REQUIRE(lum_io_backend_of(scheduler));
    while ((hoard[hoard_size] = dup(STDERR_FILENO)) >= 0)
        hoard_size++;
    while (spared--)
        close(hoard[--hoard_size]);
}

static void release_descriptors(void)
{
    while (hoard_size)
        close(hoard[--hoard_size]);
}

static void run_many(lum_job_function *run, int count)
{
    for (int i = 0; i < count; i++)
        REQUIRE_OK(lum_job_submit(scheduler, LUM_JOB(.run = run, .data = &names[i % FILES], .counter = &done)));
    REQUIRE_OK(lum_counter_wait(&done));
}

static lum_status read_whole(void *data)
{
    const name *file = data;
    lum_bytes bytes;
    const lum_status status = lum_file_read(scheduler, file->text, 0, &bytes);
    REQUIRE(status != LUM_OK || (bytes.size == FILE_SIZE && is_pattern(bytes.data, FILE_SIZE, file->seed)));
    lum_bytes_free(&bytes);
    return status;
}

IO_TEST(a_hundred_thousand_reads_work_with_1024_descriptors)
{
    prepare();
    for (int i = 0; i < FILES; i++)
        evict(names[i].text);
    run_many(read_whole, 100000);
}

/* A file of more than one brief read always parks its reader while it is open. */
static void put_slow_file(void)
{
    put_pattern("slow", LUM_IO_BRIEF_SIZE, 0);
}

static lum_status read_slow_file(void *data)
{
    (void)data;
    lum_bytes bytes;
    const lum_status status = lum_file_read(scheduler, "slow", 0, &bytes);
    REQUIRE(atomic_load(&lum_io_backend_of(scheduler)->quota.holders[LUM_LIFETIME_BRIEF]) <= DESCRIPTOR_LIMIT / 4);
    REQUIRE(status != LUM_OK || bytes.size == LUM_IO_BRIEF_SIZE);
    lum_bytes_free(&bytes);
    return status;
}

IO_TEST_ANY_POOL(reads_wait_for_each_other_when_the_program_holds_most_descriptors)
{
    prepare();
    put_slow_file();
    take_all_descriptors_but(3);
    run_many(read_slow_file, 400);
    release_descriptors();
}

IO_TEST_ANY_POOL(reads_wait_for_each_other_when_fibers_run_out)
{
    const int workers = (int)scheduler->worker_count;
    lum_scheduler_destroy(scheduler);
    scheduler = lum_scheduler_create(LUM_SCHEDULER(.workers = workers ? workers : LUM_NO_WORKERS, .max_fibers = 30));
    put_slow_file();
    run_many(read_slow_file, 2000);
}

static lum_status hold_open_across_a_wait(void *data)
{
    const name *wanted = data;
    char contents[FILE_SIZE];
    lum_file *file;
    REQUIRE_OK(STATUS_OF(file = lum_file_open(scheduler, LUM_FILE(.path = wanted->text))));
    REQUIRE_OK(lum_sleep(LUM_MICROSECONDS(100)));
    REQUIRE_OK(lum_file_read_at(file, 0, contents, FILE_SIZE, NULL));
    REQUIRE(is_pattern(contents, FILE_SIZE, wanted->seed));
    return lum_file_close(file);
}

IO_TEST_ANY_POOL(opens_wait_for_closes)
{
    prepare();
    take_all_descriptors_but(10);
    run_many(hold_open_across_a_wait, 1000);
    release_descriptors();
}

static lum_status replace_with_the_same(void *data)
{
    const name *file = data;
    char *pattern = make_pattern(FILE_SIZE, file->seed);
    const lum_status status = lum_file_replace(scheduler, file->text, pattern, FILE_SIZE);
    free(pattern);
    return status == LUM_OK ? read_whole(data) : status;
}

IO_TEST(replacements_need_only_one_descriptor_between_them)
{
    prepare();
    take_all_descriptors_but(1);
    run_many(replace_with_the_same, 10);
    release_descriptors();
    REQUIRE_EQUAL(count_entries("."), FILES);
}

IO_TEST(open_fails_when_no_descriptor_will_come_free)
{
    lum_file *held;
    prepare();
    REQUIRE_OK(STATUS_OF(held = lum_file_open(scheduler, LUM_FILE(.path = "1"))));
    take_all_descriptors_but(0);
    REQUIRE_FAILURE(read_whole(&names[0]), LUM_ERROR_LIMIT, "cannot read \"0\": Too many open files");
    REQUIRE_OK(lum_file_close(held));
    take_all_descriptors_but(0);
    REQUIRE_STATUS(read_whole(&names[0]), LUM_ERROR_LIMIT);
    release_descriptors();
}

IO_TEST(first_call_without_descriptors_fails_and_a_later_one_works)
{
    prepare();
    while ((hoard[hoard_size] = dup(STDERR_FILENO)) >= 0)
        hoard_size++;
    REQUIRE_FAILURE(read_whole(&names[0]), LUM_ERROR_LIMIT, "Too many open files");
    release_descriptors();
    REQUIRE_OK(read_whole(&names[0]));
}

/* The coroutines stand still, each with its file open or waiting for a place, while the main thread reads. */
IO_TEST_ANY_POOL(coroutines_leave_descriptors_for_the_thread_that_runs_them)
{
    lum_coroutine_set coroutine_set = { .scheduler = scheduler };
    const lum_job job = { .run = read_slow_file,
                          .counter = (lum_counter_impl *)&done,
                          .level = LUM_PRIORITY_LEVEL_NORMAL };
    prepare();
    put_slow_file();
    const int descriptors = count_entries("/proc/self/fd");
    for (int i = 0; i < 300; i++)
        REQUIRE_OK(lum_coroutine_set_start(&coroutine_set, &job));
    lum_coroutine_set_run(&coroutine_set);
    REQUIRE(count_entries("/proc/self/fd") < descriptors + DESCRIPTOR_LIMIT / 4);
    REQUIRE_OK(read_slow_file(NULL));
    while (coroutine_set.alive) {
        REQUIRE_OK(lum_sleep(LUM_MICROSECONDS(100)));
        lum_coroutine_set_run(&coroutine_set);
    }
    REQUIRE_OK(lum_counter_wait(&done));
}
