/* Fibers' stacks: their sizes, their guards, how many there can be, and what happens when there are no more. */
#include "base/procfs.h"
#include "job/pool.h"
#include "support/deny.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    KIB = 1024,
    DEFAULT_STACK = 256 * KIB,
    PROBE_STEP = 16 * KIB,
    GUARD_INSTALL = 102, /* for madvise */
};

static lum_counter done;
static lum_event *event;
static atomic_int runs;

/* The kernel does the reading, so a guard gives an error instead of a signal. */
static bool readable(const char *address)
{
    return syscall(SYS_faccessat, -1, address, F_OK, 0) == 0 || errno != EFAULT;
}

static size_t stack_left(void)
{
    const char *frame = __builtin_frame_address(0);
    size_t left = 0;
    while (readable(frame - left - PROBE_STEP))
        left += PROBE_STEP;
    return left;
}

/* The upper bound shows that a guard, and not the end of a mapping of many stacks, is what it has found. */
static lum_status require_stack(void *size)
{
    const size_t left = stack_left();
    REQUIRE(left >= (size_t)size && left < 2 * (size_t)size + 128 * KIB);
    return event ? lum_event_wait(event) : LUM_OK;
}

static void deny_guard_regions(void)
{
    NEEDS_SECCOMP(deny_system_call_with(SYS_madvise, 2, GUARD_INSTALL & ~63, EINVAL));
}

static bool has_guard_regions(void)
{
    char *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const bool guarded = madvise(page, 1, GUARD_INSTALL) == 0 && !readable(page);
    munmap(page, 1);
    return guarded;
}

TEST_EACH(every_stack_has_its_size_and_a_guard_beneath_it, 4)
{
    const size_t size = _i < 2 ? DEFAULT_STACK : 32 * KIB;
    if (_i % 2)
        deny_guard_regions();
    start_pool(1, LUM_SCHEDULER(.stack_size = _i < 2 ? 0 : size));
    event = lum_event_create("release");
    for (int i = 0; i < 70; i++)
        SUBMIT(.run = require_stack, .data = as_data(size), .counter = &done);
    await_parked(70);
    for (size_t i = 1; i <= 3; i++) {
        SUBMIT(.run = require_stack, .data = as_data(i << 20), .stack_size = i << 20, .counter = &done);
        await_parked(70 + i);
    }
    lum_event_set(event);
    REQUIRE_OK(lum_counter_wait(&done));
    lum_event_destroy(event);
    stop_pool();
}

enum {
    LARGE_STACK = 1024 * KIB
};

static lum_status require_large_stack(void *unused)
{
    (void)unused;
    lum_yield();
    REQUIRE(stack_left() >= LARGE_STACK);
    return count_up(&runs);
}

static lum_status require_large_stack_for_value(void *unused, void *value)
{
    (void)value;
    return require_large_stack(unused);
}

static lum_status ask_for_large_stacks(void *unused)
{
    (void)unused;
    lum_counter child = { 0 };
    SUBMIT(.run = require_large_stack, .stack_size = LARGE_STACK, .counter = &child);
    REQUIRE_OK(lum_counter_wait(&child));

    lum_future *future =
        lum_future_create(pool, LUM_FUTURE(.run = require_large_stack_for_value, .stack_size = LARGE_STACK));
    REQUIRE_OK(lum_future_wait(future, NULL));
    lum_future_destroy(future);

    lum_graph *graph = lum_graph_create(pool, "frame");
    lum_graph_add(graph, LUM_TASK(.name = "deep", .run = require_large_stack, .stack_size = LARGE_STACK));
    REQUIRE_OK(lum_graph_run(graph));
    lum_graph_destroy(graph);

    lum_serial *serial = lum_serial_create(pool, LUM_SERIAL(.stack_size = LARGE_STACK));
    REQUIRE_OK(lum_serial_submit(serial, LUM_COMMAND(.run = require_large_stack)));
    lum_serial_destroy(serial);
    return LUM_OK;
}

TEST_IN_POOLS(job_gets_the_stack_that_it_asks_for_though_its_waiter_has_less)
{
    submit_many(&done, 5, ask_for_large_stacks);
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_EQUAL(runs, 20);
}

static lum_status extend_chain(void *left)
{
    if ((size_t)left % 16 == 0)
        REQUIRE(stack_left() >= DEFAULT_STACK - PROBE_STEP);
    if (left)
        REQUIRE_OK(run_job(extend_chain, as_data((size_t)left - 1)));
    return count_up(&runs);
}

/* With thieves or chaos about, many links take a fiber, and TSan takes most of a megabyte for each. */
TEST_EACH(chain_of_ten_thousand_waits_overflows_no_stack, ALL_POOLS)
{
    const size_t length = LUM_TSAN && _i > 0 ? 500 : 10000;
    start_pool(_i, NULL);
    REQUIRE_OK(run_job(extend_chain, as_data(length - 1)));
    REQUIRE_EQUAL(runs, length);
    stop_pool();
}

static lum_status park_and_count(void *unused)
{
    (void)unused;
    REQUIRE_OK(lum_event_wait(event));
    return count_up(&runs);
}

static bool all_parked_or_refused(size_t count)
{
    const lum_scheduler_statistics seen = statistics();
    return seen.parked + seen.finished >= count && statistics().parked == seen.parked;
}

/* Returns how many were not refused. If any was, the wait for them has failed with `refusal`. */
static size_t park_at_once(size_t count, const char *refusal)
{
    runs = 0;
    event = lum_event_create("release");
    REQUIRE_OK(lum_scheduler_wait_all(pool));
    const size_t finished = statistics().finished;
    submit_many(&done, count, park_and_count);
    ASSIST_UNTIL(all_parked_or_refused(finished + count));

    /* The rest of the program can still map memory and start threads. */
    join_thread(start_thread(free, malloc(1 << 20)));
    lum_event_set(event);
    const lum_status status = lum_counter_wait(&done);
    if ((size_t)runs < count)
        REQUIRE_FAILURE(status, LUM_ERROR_LIMIT, refusal);
    else
        REQUIRE_OK(status);
    lum_event_destroy(event);
    event = NULL;
    REQUIRE_OK(run_job(do_nothing, NULL));
    return (size_t)runs;
}

static void silence_log(void)
{
    REQUIRE_OK(lum_log_sink_remove(lum_log_default_sink()));
}

TEST(hundred_thousand_jobs_park_at_once_where_the_kernel_has_guard_regions)
{
    const size_t count = LUM_TSAN ? 2000 : 100000;
    silence_log();
    start_pool(1, NULL);
    const size_t parked = park_at_once(count, "vm.max_map_count");
    REQUIRE(parked == count || !has_guard_regions());
    stop_pool();
}

TEST(kernel_without_guard_regions_parks_what_it_can_and_names_the_limit)
{
    const size_t count = LUM_TSAN ? 1000 : 40000, mappings = (size_t)lum_kernel_number("/proc/sys/vm/max_map_count");
    silence_log();
    deny_guard_regions();
    REQUIRE(!has_guard_regions());
    start_pool(1, NULL);
    const size_t parked = park_at_once(count, "vm.max_map_count");
    REQUIRE(parked >= LUM_MIN(count, mappings / 3) && parked <= mappings / 2);
    stop_pool();
}

TEST_EACH(jobs_past_the_fiber_limit_are_refused_by_name_and_the_pool_recovers, CALM_POOLS)
{
    silence_log();
    start_pool(_i, LUM_SCHEDULER(.max_fibers = 100));
    for (int round = 0; round < 3; round++) {
        const size_t parked = park_at_once(300, "raise .max_fibers");
        REQUIRE(parked >= 50 && parked <= 100 && statistics().fibers <= 100);
    }
    SUBMIT(.run = require_large_stack, .stack_size = LARGE_STACK, .counter = &done);
    REQUIRE_OK(lum_counter_wait(&done));
    stop_pool();
}

static lum_status park_in_batch(void *unused, size_t begin, size_t end)
{
    (void)unused;
    REQUIRE_OK(lum_sleep(LUM_MICROSECONDS(20)));
    runs += (int)(end - begin);
    return LUM_OK;
}

static lum_status loop_and_recurse(void *depth)
{
    lum_counter children = { 0 };
    for (int i = 0; depth && i < 3; i++)
        SUBMIT(.run = loop_and_recurse, .data = as_data((size_t)depth - 1), .counter = &children);
    const lum_status looped = lum_parallel_for(pool, LUM_FOR(.count = 12, .run = park_in_batch));
    const lum_status joined = lum_counter_wait(&children);
    return looped == LUM_OK ? joined : looped;
}

TEST_EACH(nested_waits_end_with_an_error_when_fibers_run_out, ALL_POOLS)
{
    silence_log();
    start_pool(_i, LUM_SCHEDULER(.max_fibers = _i % CALM_POOLS == 2 ? 36 : 8));
    for (int round = 0; round < 5; round++) {
        runs = 0;
        const lum_status status = run_job(loop_and_recurse, as_data(4));
        REQUIRE_STATUS(status, runs == 121 * 12 ? LUM_OK : LUM_ERROR_LIMIT);
    }
    stop_pool();
}
