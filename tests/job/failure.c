/* Jobs that fail, are refused, or are cancelled. */
#include "job/pool.h"

#include <stdio.h>

static lum_counter done;
static atomic_int runs;

TEST_IN_POOLS(failure_reaches_the_waiter_and_harms_no_other_job)
{
    capture_start();
    for (int i = 0; i < 100; i++) {
        SUBMIT(.run = count_up, .data = &runs, .counter = &done);
        if (i == 50)
            SUBMIT(.name = "load", .run = fail_with, .data = "no such level", .counter = &done);
    }
    REQUIRE_STATUS(lum_counter_wait(&done), LUM_ERROR_NOT_FOUND);
    REQUIRE_TEXT(lum_error_message(), "job \"load\": no such level");
    REQUIRE_EQUAL(runs, 100);
    REQUIRE_FAILURE(lum_counter_wait(&done), LUM_ERROR_NOT_FOUND, "no such level");

    submit_many(&done, 100, do_nothing);
    REQUIRE_OK(lum_counter_wait(&done));
    stop_pool();
    REQUIRE_TEXT(captured(), "");
}

static lum_status expect_failure_of(void *counter)
{
    REQUIRE_FAILURE(lum_counter_wait(counter), LUM_ERROR_NOT_FOUND, "no such level");
    return LUM_OK;
}

TEST_IN_POOLS(failure_reaches_every_waiter)
{
    lum_counter failing = { 0 };
    SUBMIT(.run = fail_with, .data = "no such level", .counter = &failing, .priority = LUM_PRIORITY_LOW);
    for (int i = 0; i < 50; i++)
        SUBMIT(.run = expect_failure_of, .data = &failing, .counter = &done);
    REQUIRE_OK(lum_counter_wait(&done));
}

TEST_WITHOUT_WORKERS(waiter_gets_the_first_failure_and_the_log_gets_the_rest)
{
    capture_start();
    SUBMIT(.run = fail_with, .data = "first", .counter = &done);
    REQUIRE_OK(lum_scheduler_assist(pool));
    SUBMIT(.run = fail_with, .data = "second", .counter = &done);
    REQUIRE_FAILURE(lum_counter_wait(&done), LUM_ERROR_NOT_FOUND, "first");
    REQUIRE_TEXT(captured(), "second");
}

TEST_IN_CALM_POOLS(failure_that_nobody_waits_for_is_logged)
{
    static lum_counter forgotten[300];
    capture_start();
    SUBMIT(.name = "load", .run = fail_with, .data = "no such level");
    REQUIRE_OK(lum_scheduler_wait_all(pool));
    REQUIRE_TEXT(captured(), "job \"load\": no such level");

    for (size_t i = 0; i < LUM_COUNT_OF(forgotten); i++)
        SUBMIT(.run = fail_with, .data = "lost cause", .counter = &forgotten[i]);
    stop_pool();
    REQUIRE_EQUAL(count_of(captured(), "lost cause"), LUM_COUNT_OF(forgotten));
    for (size_t i = 0; i < LUM_COUNT_OF(forgotten); i++)
        REQUIRE_STATUS(lum_counter_wait(&forgotten[i]), LUM_ERROR_NOT_FOUND);
}

static lum_status fail_silently(void *unused)
{
    (void)unused;
    return LUM_ERROR_NOT_FOUND;
}

TEST_WITHOUT_WORKERS(job_that_leaves_no_message_is_not_given_an_earlier_one)
{
    REQUIRE_STATUS(run_job(fail_with, "stale"), LUM_ERROR_NOT_FOUND);
    REQUIRE_FAILURE(run_job(fail_silently, NULL), LUM_ERROR_NOT_FOUND, "not found");
    REQUIRE(!strstr(lum_error_message(), "stale"));
}

static lum_status keep_message_over_waits(void *number)
{
    char own[32];
    snprintf(own, sizeof own, "message %zu", (size_t)number);
    fail_with(own);
    lum_yield();
    REQUIRE_OK(lum_sleep(LUM_MICROSECONDS(10)));
    REQUIRE_TEXT(lum_error_message(), own);
    return LUM_OK;
}

TEST_IN_POOLS(error_message_follows_a_job_between_threads)
{
    submit_many(&done, 100, keep_message_over_waits);
    REQUIRE_OK(lum_counter_wait(&done));
}

#define REQUIRE_REFUSED_JOB(status, part, ...) \
    REQUIRE_FAILURE(lum_job_submit(pool, LUM_JOB(.counter = &done, __VA_ARGS__)), status, part)

static void submit_bad_jobs(void)
{
    REQUIRE_FAILURE(lum_job_submit(NULL, LUM_JOB(.run = must_not_run)), LUM_ERROR_INVALID, "scheduler is NULL");
    REQUIRE_FAILURE(lum_job_submit(pool, NULL), LUM_ERROR_INVALID, "descriptor is NULL");
    REQUIRE_FAILURE(lum_job_submit(pool, &(lum_job_desc){ .run = must_not_run }), LUM_ERROR_INVALID, ".size");
    REQUIRE_REFUSED_JOB(LUM_ERROR_INVALID, "job \"empty\" has no .run", .name = "empty");
    REQUIRE_REFUSED_JOB(LUM_ERROR_INVALID, "priority 5", .run = must_not_run, .priority = 5);
    REQUIRE_REFUSED_JOB(LUM_ERROR_INVALID, "priority -1", .run = must_not_run, .priority = -1);
    REQUIRE_REFUSED_JOB(LUM_ERROR_INVALID, "unknown flag", .run = must_not_run, .flags = 0x80);
    REQUIRE_REFUSED_JOB(LUM_ERROR_LIMIT, "256 MiB", .run = must_not_run, .stack_size = SIZE_MAX);
    REQUIRE_REFUSED_JOB(LUM_ERROR_DEADLOCK, "its own counter", .run = must_not_run, .after = &done);
    REQUIRE(lum_counter_done(&done));
}

TEST_WITH_ONE_WORKER(bad_job_is_neither_queued_nor_counted)
{
    run_everywhere(submit_bad_jobs);
}

TEST_WITHOUT_WORKERS(descriptor_from_older_or_newer_headers_is_understood)
{
    lum_job_desc older = *LUM_JOB(.run = count_up, .data = &runs, .counter = &done, .priority = 77);
    older.size = offsetof(lum_job_desc, priority);
    REQUIRE_OK(lum_job_submit(pool, &older));

    struct {
        lum_job_desc known;
        uint64_t addition;
    } newer = { .known = { .size = sizeof newer, .run = count_up, .data = &runs, .counter = &done } };
    REQUIRE_OK(lum_job_submit(pool, &newer.known));
    newer.addition = 1;
    REQUIRE_FAILURE(lum_job_submit(pool, &newer.known), LUM_ERROR_INVALID, "update Lumina");
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_EQUAL(runs, 2);
}

static lum_cancel_token token;

TEST_IN_POOLS(cancelled_job_fails_unstarted_and_is_not_logged)
{
    lum_counter gate = { 0 };
    capture_start();
    REQUIRE_OK(lum_counter_add(&gate, 1));
    SUBMIT(.run = must_not_run, .counter = &done, .cancel = &token, .after = &gate);
    lum_cancel(&token);
    lum_cancel(&token);
    lum_cancel(NULL);
    SUBMIT(.run = must_not_run, .counter = &done, .cancel = &token);
    SUBMIT(.run = must_not_run, .cancel = &token);
    SUBMIT(.run = count_up, .data = &runs, .counter = &done);
    REQUIRE_OK(lum_counter_subtract(&gate, 1));
    REQUIRE_FAILURE(lum_counter_wait(&done), LUM_ERROR_CANCELLED, "cancelled");
    REQUIRE(runs == 1 && !lum_cancelled());
    stop_pool();
    REQUIRE_TEXT(captured(), "");
}

static lum_status require_uncancelled(void *unused)
{
    (void)unused;
    REQUIRE(!lum_cancelled());
    return lum_sleep(1);
}

static lum_status cancel_self(void *mutex)
{
    REQUIRE(!lum_cancelled());
    lum_cancel(&token);
    REQUIRE(lum_cancelled());
    REQUIRE_STATUS(lum_sleep(LUM_FOREVER), LUM_ERROR_CANCELLED);
    REQUIRE_OK(run_job(require_uncancelled, NULL));
    runs++;
    REQUIRE_OK(lum_mutex_lock(mutex));
    return lum_mutex_unlock(mutex);
}

TEST_IN_POOLS(cancelled_job_can_still_join_and_lock_and_its_child_is_not_cancelled)
{
    lum_mutex *mutex = lum_mutex_create("door");
    REQUIRE_OK(lum_mutex_lock(mutex));
    SUBMIT(.run = cancel_self, .data = mutex, .counter = &done, .cancel = &token);
    ASSIST_UNTIL(runs == 1 && statistics().parked);
    REQUIRE_OK(lum_mutex_unlock(mutex));
    REQUIRE_OK(lum_counter_wait(&done));
    lum_mutex_destroy(mutex);
}

static struct {
    lum_event *event;
    lum_semaphore *semaphore;
    lum_condition *condition;
    lum_mutex *mutex;
    lum_queue *empty, *full;
} stuck;

static lum_status wait_in_vain(size_t way, lum_time timeout)
{
    switch (way) {
    case 0:
        return lum_sleep(timeout);
    case 1:
        return lum_event_wait_for(stuck.event, timeout);
    case 2:
        return lum_semaphore_wait_for(stuck.semaphore, timeout);
    case 3:
        return lum_queue_pop_for(stuck.empty, &(char){ 0 }, timeout);
    case 4:
        return lum_queue_push_for(stuck.full, "", timeout);
    default:
        REQUIRE_OK(lum_mutex_lock(stuck.mutex));
        const lum_status status = lum_condition_wait_for(stuck.condition, stuck.mutex, timeout);
        REQUIRE_OK(lum_mutex_unlock(stuck.mutex));
        return status;
    }
}

static lum_status wait_until_cancelled(void *number)
{
    runs++;
    REQUIRE_FAILURE(wait_in_vain((size_t)number / 2, (size_t)number % 2 ? LUM_FOREVER : LUM_SECONDS(1000)),
                    LUM_ERROR_CANCELLED, "cancelled while waiting for");
    return LUM_OK;
}

TEST_IN_POOLS(cancellation_ends_each_kind_of_cancellable_wait)
{
    capture_start();
    stuck.event = lum_event_create("event");
    stuck.semaphore = lum_semaphore_create("semaphore", 0);
    stuck.condition = lum_condition_create("condition");
    stuck.mutex = lum_mutex_create("mutex");
    stuck.empty = lum_queue_create(LUM_QUEUE(.item_size = 1));
    stuck.full = lum_queue_create(LUM_QUEUE(.item_size = 1, .capacity = 1));
    REQUIRE_OK(lum_queue_push(stuck.full, ""));
    for (int round = 0; round < 20; round++) {
        runs = 0;
        token = (lum_cancel_token){ 0 };
        for (size_t i = 0; i < 12; i++)
            SUBMIT(.run = wait_until_cancelled, .data = as_data(i), .counter = &done, .cancel = &token);
        ASSIST_UNTIL(runs == 12);
        lum_cancel(&token);
        REQUIRE_OK(lum_counter_wait(&done));
    }
    lum_event_destroy(stuck.event);
    lum_semaphore_destroy(stuck.semaphore);
    lum_condition_destroy(stuck.condition);
    lum_mutex_destroy(stuck.mutex);
    lum_queue_destroy(stuck.empty);
    lum_queue_destroy(stuck.full);
    REQUIRE_TEXT(captured(), "");
}

TEST_WITHOUT_WORKERS(real_failure_outranks_an_earlier_cancellation)
{
    lum_cancel(&token);
    SUBMIT(.run = must_not_run, .counter = &done, .cancel = &token);
    REQUIRE_OK(lum_scheduler_assist(pool));
    SUBMIT(.run = fail_with, .data = "the cause", .counter = &done);
    REQUIRE_FAILURE(lum_counter_wait(&done), LUM_ERROR_NOT_FOUND, "the cause");
}

static lum_status cancel_in_batch(void *unused, size_t begin, size_t end)
{
    (void)unused, (void)begin, (void)end;
    lum_cancel(&token);
    return count_up(&runs);
}

static lum_status loop_until_cancelled(void *unused)
{
    return lum_parallel_for(pool, LUM_FOR(.count = 1000, .run = cancel_in_batch, .data = unused));
}

TEST_IN_POOLS(loop_of_a_cancelled_job_starts_no_more_batches)
{
    SUBMIT(.run = loop_until_cancelled, .counter = &done, .cancel = &token);
    REQUIRE_STATUS(lum_counter_wait(&done), LUM_ERROR_CANCELLED);
    REQUIRE(runs >= 1 && (uint64_t)runs <= statistics().workers + 1);
}
