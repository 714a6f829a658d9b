/* Counters: joining jobs, holding jobs back, and carrying failures. */
#include "job/pool.h"

#include <stdlib.h>

enum {
    CROWD = LUM_TSAN ? 500 : 5000 /* TSan takes most of a megabyte for each fiber */
};

static lum_counter gate, done;
static int runs[20000]; /* plain, so that TSan checks that a wait orders them */

static lum_status mark_run(void *number)
{
    runs[(size_t)number]++;
    return LUM_OK;
}

static void require_runs(size_t count, int times)
{
    for (size_t i = 0; i < count; i++)
        REQUIRE_EQUAL(runs[i], times);
}

static void submit_and_join_all(void)
{
    memset(runs, 0, sizeof runs);
    submit_many(&done, LUM_COUNT_OF(runs), mark_run);
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE(lum_counter_done(&done));
    require_runs(LUM_COUNT_OF(runs), 1);
}

TEST_IN_POOLS(every_job_runs_once_whoever_submits_it)
{
    run_everywhere(submit_and_join_all);
}

static lum_status fibonacci(void *data)
{
    int *value = data;
    if (*value < 2)
        return LUM_OK;
    int first = *value - 1, second = *value - 2;
    lum_counter child = { 0 };
    SUBMIT(.run = fibonacci, .data = &first, .counter = &child);
    REQUIRE_OK(fibonacci(&second));
    REQUIRE_OK(lum_counter_wait(&child));
    *value = first + second;
    return LUM_OK;
}

TEST_IN_POOLS(recursive_jobs_join_their_children)
{
    int value = LUM_TSAN ? 13 : 18;
    REQUIRE_OK(run_job(fibonacci, &value));
    REQUIRE_EQUAL(value, LUM_TSAN ? 233 : 2584);
}

static lum_status wait_for_child(void *follower_counter)
{
    lum_counter child = { 0 };
    SUBMIT(.run = do_nothing, .counter = &child);
    /* Newer than the child, so a wait that took any job would bury this one beneath its own waiter. */
    SUBMIT(.run = wait_for_counter, .data = &done, .counter = follower_counter);
    return lum_counter_wait(&child);
}

TEST_IN_POOLS(job_that_waits_for_a_waiting_job_is_not_run_on_top_of_it)
{
    for (int i = 0; i < 200; i++) {
        lum_counter follower = { 0 };
        SUBMIT(.run = wait_for_child, .data = &follower, .counter = &done);
        REQUIRE_OK(lum_counter_wait(&done));
        REQUIRE_OK(lum_counter_wait(&follower));
    }
}

/* A late touch shows as a changed byte, and under a sanitizer as a use after free. */
static void free_counters_at_once(void)
{
    for (size_t i = 0; i < 1000; i++) {
        lum_counter *counter = calloc(1, sizeof *counter);
        submit_many(counter, 1 + i % 3, do_nothing);
        REQUIRE_OK(lum_counter_wait_for(counter, i % 2 ? LUM_FOREVER : LUM_SECONDS(1000)));
        free(counter);

        lum_counter on_stack = { 0 };
        submit_many(&on_stack, 1 + i % 3, do_nothing);
        REQUIRE_OK(lum_counter_wait(&on_stack));
        memset(&on_stack, 0xa5, sizeof on_stack);
        if (i % 16 == 0)
            lum_yield();
        for (size_t word = 0; word < LUM_COUNT_OF(on_stack.opaque); word++)
            REQUIRE(((volatile uint64_t *)on_stack.opaque)[word] == 0xa5a5a5a5a5a5a5a5);
    }
}

TEST_IN_POOLS(counter_is_left_alone_once_its_wait_returns)
{
    run_everywhere(free_counters_at_once);
}

static lum_status pass_gate(void *number)
{
    REQUIRE_OK(lum_counter_wait(&gate));
    return mark_run(number);
}

TEST_IN_POOLS(thousands_of_waiters_on_one_counter_each_wake_once)
{
    REQUIRE_OK(lum_counter_add(&gate, 1));
    submit_many(&done, CROWD, pass_gate);
    ASSIST_UNTIL(statistics().parked >= CROWD);
    require_runs(CROWD, 0);
    REQUIRE_OK(lum_counter_subtract(&gate, 1));
    REQUIRE_OK(lum_counter_wait(&done));
    require_runs(CROWD, 1);
}

static void submit_one(void *unused)
{
    (void)unused;
    SUBMIT(.run = mark_run, .counter = &done);
}

static void wait_for_done(void *unused)
{
    (void)unused;
    REQUIRE_OK(lum_counter_wait(&done));
}

TEST_IN_POOLS(job_from_one_thread_runs_when_another_waits_for_it)
{
    join_thread(start_thread(submit_one, NULL));
    join_thread(start_thread(wait_for_done, NULL));
    submit_one(NULL);
    join_thread(start_thread(wait_for_done, NULL));
    join_thread(start_thread(submit_one, NULL));
    wait_for_done(NULL);
    require_runs(1, 3);
}

TEST_IN_POOLS(job_runs_for_a_thread_that_began_to_wait_before_it_was_submitted)
{
    for (int round = 1; round <= 20; round++) {
        done = (lum_counter){ 0 };
        REQUIRE_OK(lum_counter_add(&done, 1));
        const pthread_t waiter = start_thread(wait_for_done, NULL);
        for (int i = 0; i < round % 4; i++)
            test_pause();
        submit_one(NULL);
        REQUIRE_OK(lum_counter_subtract(&done, 1));
        join_thread(waiter);
        require_runs(1, round);
    }
}

static void count_by_hand(void)
{
    lum_counter counter = { 0 };
    REQUIRE(lum_counter_done(&counter));
    REQUIRE_OK(lum_counter_wait(&counter));
    REQUIRE_OK(lum_counter_add(&counter, UINT32_MAX));
    REQUIRE_OK(lum_counter_add(&counter, 2));
    REQUIRE_OK(lum_counter_subtract(&counter, UINT32_MAX));
    REQUIRE_FAILURE(lum_counter_subtract(&counter, 3), LUM_ERROR_INVALID, "less than 3");
    REQUIRE(!lum_counter_done(&counter));
    REQUIRE_FAILURE(lum_counter_wait_for(&counter, 0), LUM_ERROR_TIMEOUT, "a counter");
    REQUIRE_STATUS(lum_counter_wait_for(&counter, -1), LUM_ERROR_TIMEOUT);

    const lum_time start = lum_clock_now();
    REQUIRE_STATUS(lum_counter_wait_for(&counter, LUM_MILLISECONDS(2)), LUM_ERROR_TIMEOUT);
    REQUIRE(lum_clock_now() - start >= LUM_MILLISECONDS(2));
    REQUIRE_OK(lum_counter_subtract(&counter, 2));
    REQUIRE_OK(lum_counter_wait_for(&counter, 0));
    REQUIRE_STATUS(lum_counter_subtract(&counter, 1), LUM_ERROR_INVALID);
}

TEST_IN_POOLS(counter_counts_work_that_is_not_a_job)
{
    run_everywhere(count_by_hand);
}

TEST_IN_POOLS(held_back_jobs_start_when_their_counter_reaches_zero)
{
    REQUIRE_OK(lum_counter_add(&gate, 2));
    for (size_t i = 0; i < 300; i++)
        SUBMIT(.run = mark_run, .data = as_data(i), .counter = &done, .after = &gate);
    REQUIRE_OK(lum_counter_subtract(&gate, 1));
    REQUIRE_STATUS(lum_counter_wait_for(&done, LUM_MILLISECONDS(2)), LUM_ERROR_TIMEOUT);
    require_runs(300, 0);
    REQUIRE_OK(lum_counter_subtract(&gate, 1));
    SUBMIT(.run = mark_run, .data = as_data(300), .counter = &done, .after = &gate);
    REQUIRE_OK(lum_counter_wait(&done));
    require_runs(301, 1);
}

static lum_status follow_predecessor(void *number)
{
    REQUIRE_EQUAL(runs[0]++, (size_t)number);
    return LUM_OK;
}

TEST_IN_POOLS(chain_of_held_back_jobs_runs_in_order)
{
    static lum_counter links[3000];
    for (size_t i = 1; i < LUM_COUNT_OF(links); i++)
        SUBMIT(.run = follow_predecessor, .data = as_data(i - 1), .counter = &links[i], .after = &links[i - 1]);
    REQUIRE_OK(lum_counter_wait(&links[LUM_COUNT_OF(links) - 1]));
    REQUIRE_EQUAL(runs[0], LUM_COUNT_OF(links) - 1);
}

TEST_IN_POOLS(job_after_a_failed_counter_fails_unstarted)
{
    lum_counter late = { 0 };
    SUBMIT(.name = "load", .run = fail_with, .data = "no such level", .counter = &gate);
    SUBMIT(.name = "decode", .run = must_not_run, .counter = &done, .after = &gate);
    REQUIRE_FAILURE(lum_counter_wait(&done), LUM_ERROR_NOT_FOUND, "job \"decode\" did not start");
    REQUIRE_CONTAINS(lum_error_message(), "job \"load\": no such level");
    SUBMIT(.run = must_not_run, .counter = &late, .after = &gate);
    REQUIRE_FAILURE(lum_counter_wait(&late), LUM_ERROR_NOT_FOUND, "no such level");
}

TEST_WITHOUT_WORKERS(counter_calls_refuse_null)
{
    REQUIRE_FAILURE(lum_counter_wait(NULL), LUM_ERROR_INVALID, "counter is NULL");
    REQUIRE_FAILURE(lum_counter_wait_for(NULL, 0), LUM_ERROR_INVALID, "counter is NULL");
    REQUIRE_FAILURE(lum_counter_add(NULL, 1), LUM_ERROR_INVALID, "lum_counter_add");
    REQUIRE_FAILURE(lum_counter_subtract(NULL, 1), LUM_ERROR_INVALID, "lum_counter_subtract");
}
