/* Futures. */
#include "job/pool.h"

static lum_counter done, gate;

static lum_status square(void *number, void *value)
{
    REQUIRE(*(size_t *)value == 0 && (uintptr_t)value % _Alignof(max_align_t) == 0);
    *(size_t *)value = (size_t)number * (size_t)number;
    return LUM_OK;
}

static lum_future *future_square(size_t number, lum_counter *after)
{
    lum_future *future = lum_future_create(pool, LUM_FUTURE(.name = "square", .run = square, .data = as_data(number),
                                                            .value_size = sizeof(size_t), .after = after));
    REQUIRE(future);
    return future;
}

static lum_status expect_49(void *future)
{
    size_t value = 0;
    REQUIRE_OK(lum_future_wait(future, &value));
    REQUIRE_EQUAL(value, 49);
    return LUM_OK;
}

static void share_a_future(void)
{
    lum_future *future = future_square(7, NULL);
    for (int i = 0; i < 20; i++)
        SUBMIT(.run = expect_49, .data = future, .counter = &done);
    expect_49(future);
    REQUIRE_OK(lum_future_wait(future, NULL));
    REQUIRE_OK(lum_counter_wait(&done));
    lum_future_cancel(future);
    expect_49(future);
    lum_future_destroy(future);
}

TEST_IN_POOLS(future_gives_its_value_to_any_number_of_waits)
{
    run_everywhere(share_a_future);
}

static lum_status fail_to_compute(void *unused, void *value)
{
    (void)unused;
    *(size_t *)value = 1;
    return fail_with("no such level");
}

static lum_future *failing_future(void)
{
    char name[] = "level";
    return lum_future_create(pool, LUM_FUTURE(.name = name, .run = fail_to_compute, .value_size = sizeof(size_t)));
}

TEST_IN_POOLS(future_keeps_its_error_however_many_others_fail)
{
    size_t value = 77;
    capture_start();
    lum_future *future = failing_future();
    for (int round = 0; round < 2; round++) {
        REQUIRE_FAILURE(lum_future_wait(future, &value), LUM_ERROR_NOT_FOUND, "future \"level\": no such level");
        for (int i = 0; i < 300; i++)
            REQUIRE_STATUS(run_job(fail_with, "another"), LUM_ERROR_NOT_FOUND);
    }
    REQUIRE_EQUAL(value, 77);
    lum_future_destroy(future);
    REQUIRE_TEXT(captured(), "");
}

TEST_IN_CALM_POOLS(failure_of_a_future_that_nobody_waited_for_is_logged)
{
    capture_start();
    lum_future *future = failing_future();
    ASSIST_UNTIL(lum_counter_done(lum_future_counter(future)));
    lum_future_destroy(future);
    REQUIRE_CONTAINS(captured(), "\"level\": no such level");
}

TEST_IN_POOLS(future_starts_after_a_counter_and_is_one)
{
    size_t value = 77;
    REQUIRE_OK(lum_counter_add(&gate, 1));
    lum_future *first = future_square(2, &gate);
    lum_future *second = future_square(7, lum_future_counter(first));
    lum_future *cancelled = future_square(3, &gate);
    lum_future *orphan = future_square(4, lum_future_counter(cancelled));
    REQUIRE_FAILURE(lum_future_wait_for(second, &value, LUM_MILLISECONDS(1)), LUM_ERROR_TIMEOUT, "future \"square\"");
    lum_future_cancel(cancelled);
    REQUIRE_OK(lum_counter_subtract(&gate, 1));

    expect_49(second);
    REQUIRE(lum_counter_done(lum_future_counter(first)));
    REQUIRE_STATUS(lum_future_wait(cancelled, &value), LUM_ERROR_CANCELLED);
    REQUIRE_STATUS(lum_future_wait(orphan, &value), LUM_ERROR_CANCELLED);
    REQUIRE_EQUAL(value, 77);
    lum_future_destroy(first);
    lum_future_destroy(second);
    lum_future_destroy(cancelled);
    lum_future_destroy(orphan);
}

static lum_status sleep_for_ever(void *running, void *value)
{
    (void)value;
    *(bool *)running = true;
    const lum_status status = lum_sleep(LUM_FOREVER);
    *(bool *)running = false;
    return status;
}

static void abandon_futures(void)
{
    for (int i = 0; i < 100; i++) {
        bool running = false;
        lum_future *future = lum_future_create(pool, LUM_FUTURE(.run = sleep_for_ever, .data = &running));
        if (i % 2)
            REQUIRE_STATUS(lum_future_wait_for(future, NULL, LUM_MICROSECONDS(i)), LUM_ERROR_TIMEOUT);
        lum_future_destroy(future);
        REQUIRE(!running);
    }
}

TEST_IN_POOLS(destroying_a_future_cancels_its_job_and_waits_for_it)
{
    capture_start();
    run_everywhere(abandon_futures);
    REQUIRE_TEXT(captured(), "");
}

static lum_status fill(void *size, void *value)
{
    memset(value, 'x', (size_t)size);
    return LUM_OK;
}

TEST_WITHOUT_WORKERS(future_takes_values_up_to_its_limit_and_refuses_wrong_use)
{
    static char value[1 << 20];
    lum_future *future = lum_future_create(
        pool, LUM_FUTURE(.name = "large", .run = fill, .data = as_data(sizeof value), .value_size = sizeof value));
    REQUIRE_OK(lum_future_wait(future, value));
    REQUIRE(value[0] == 'x' && value[sizeof value - 1] == 'x');
    lum_future_destroy(future);

    REQUIRE_REFUSAL(lum_future_create(pool, LUM_FUTURE(.run = fill, .value_size = sizeof value + 1)), LUM_ERROR_LIMIT,
                    "1 MiB");
    REQUIRE_REFUSAL(lum_future_create(pool, LUM_FUTURE()), LUM_ERROR_INVALID, ".run");
    REQUIRE_REFUSAL(lum_future_create(pool, LUM_FUTURE(.run = fill, .flags = 0x80)), LUM_ERROR_INVALID, "flag");
    REQUIRE_REFUSAL(lum_future_create(pool, NULL), LUM_ERROR_INVALID, "NULL");
    REQUIRE_REFUSAL(lum_future_create(NULL, LUM_FUTURE(.run = fill)), LUM_ERROR_INVALID, "scheduler is NULL");
    REQUIRE_REFUSAL(lum_future_counter(NULL), LUM_ERROR_INVALID, "future is NULL");
    REQUIRE_FAILURE(lum_future_wait(NULL, NULL), LUM_ERROR_INVALID, "future is NULL");
    lum_future_cancel(NULL);
    lum_future_destroy(NULL);
    REQUIRE_OK(lum_scheduler_stop(pool));
    REQUIRE_REFUSAL(lum_future_create(pool, LUM_FUTURE(.run = fill)), LUM_ERROR_CLOSED, "stopped");
}
