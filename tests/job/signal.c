/* Events, semaphores, conditions and sleep, and the race between a signal and a deadline. */
#include "job/pool.h"

#include <sched.h>

static lum_event *event;
static lum_semaphore *semaphore;
static lum_condition *condition;
static lum_mutex *mutex;
static lum_counter done;
static atomic_int passed;

static void create_all(void)
{
    event = lum_event_create("loaded");
    semaphore = lum_semaphore_create("slots", 0);
    condition = lum_condition_create("changed");
    mutex = lum_mutex_create("state");
}

static void destroy_all(void)
{
    lum_event_destroy(event);
    lum_semaphore_destroy(semaphore);
    lum_condition_destroy(condition);
    lum_mutex_destroy(mutex);
}

static lum_status pass_event(void *unused)
{
    (void)unused;
    REQUIRE_OK(lum_event_wait(event));
    return count_up(&passed);
}

TEST_IN_CALM_POOLS(event_lets_everyone_through_until_it_is_reset)
{
    create_all();
    submit_many(&done, 50, pass_event);
    await_parked(50);
    REQUIRE_EQUAL(passed, 0);
    lum_event_set(event);
    lum_event_reset(event);
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_STATUS(lum_event_wait_for(event, 0), LUM_ERROR_TIMEOUT);

    lum_event_set(event);
    submit_many(&done, 50, pass_event);
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_EQUAL(passed, 100);
    destroy_all();
}

static lum_status set_event(void *own)
{
    lum_event_set(own);
    return LUM_OK;
}

static lum_status post_permit(void *own)
{
    return lum_semaphore_post(own, 1);
}

static void destroy_on_waking(void)
{
    for (int i = 0; i < 300; i++) {
        lum_event *own_event = lum_event_create(NULL);
        lum_semaphore *own_semaphore = lum_semaphore_create(NULL, 0);
        SUBMIT(.run = set_event, .data = own_event);
        SUBMIT(.run = post_permit, .data = own_semaphore);
        REQUIRE_OK(lum_event_wait(own_event));
        lum_event_destroy(own_event);
        REQUIRE_OK(lum_semaphore_wait_for(own_semaphore, LUM_SECONDS(1000)));
        lum_semaphore_destroy(own_semaphore);
    }
}

TEST_IN_POOLS(waiter_may_destroy_what_woke_it)
{
    capture_start();
    run_everywhere(destroy_on_waking);
    REQUIRE_TEXT(captured(), "");
}

#define REQUIRE_TO_LAST(duration, check)                \
    do {                                                \
        const lum_time start = lum_clock_now();         \
        check;                                          \
        REQUIRE(lum_clock_now() - start >= (duration)); \
    } while (0)

static void time_out(void)
{
    static const lum_time timeouts[] = { INT64_MIN, 0, 1, LUM_MILLISECONDS(1) };
    for (size_t i = 0; i < LUM_COUNT_OF(timeouts); i++) {
        const lum_time timeout = timeouts[i];
        REQUIRE_TO_LAST(timeout, REQUIRE_OK(lum_sleep(timeout)));
        REQUIRE_TO_LAST(timeout,
                        REQUIRE_FAILURE(lum_event_wait_for(event, timeout), LUM_ERROR_TIMEOUT, "event \"loaded\""));
        REQUIRE_TO_LAST(timeout, REQUIRE_FAILURE(lum_semaphore_wait_for(semaphore, timeout), LUM_ERROR_TIMEOUT,
                                                 "semaphore \"slots\""));
        REQUIRE_OK(lum_mutex_lock(mutex));
        REQUIRE_TO_LAST(timeout, REQUIRE_FAILURE(lum_condition_wait_for(condition, mutex, timeout), LUM_ERROR_TIMEOUT,
                                                 "condition \"changed\""));
        REQUIRE_OK(lum_mutex_unlock(mutex));
    }
}

TEST_IN_POOLS(timed_waits_end_and_never_early)
{
    create_all();
    run_everywhere(time_out);
    destroy_all();
}

static void wait_almost_for_ever(void)
{
    SUBMIT(.run = post_permit, .data = semaphore);
    REQUIRE_OK(lum_semaphore_wait_for(semaphore, LUM_FOREVER - 1));
}

TEST_IN_CALM_POOLS(huge_timeout_does_not_wrap_around)
{
    create_all();
    run_everywhere(wait_almost_for_ever);
    destroy_all();
}

static lum_status sleep_briefly(void *number)
{
    const lum_time duration = LUM_MICROSECONDS((size_t)number * 7919 % 3000);
    REQUIRE_TO_LAST(duration, REQUIRE_OK(lum_sleep(duration)));
    return count_up(&passed);
}

static lum_status wait_long(void *unused)
{
    (void)unused;
    return lum_event_wait_for(event, LUM_SECONDS(1000));
}

TEST_IN_POOLS(short_sleeps_end_while_a_distant_deadline_is_pending)
{
    create_all();
    SUBMIT(.run = wait_long, .counter = &done);
    await_parked(1);
    for (int round = 1; round <= 3; round++) {
        AWAIT(statistics().sleeping == statistics().workers);
        submit_many(&done, 100, sleep_briefly);
        ASSIST_UNTIL(passed == round * 100);
    }
    lum_event_set(event);
    REQUIRE_OK(lum_counter_wait(&done));
    destroy_all();
}

static lum_status compute_until_sleeper_wakes(void *unused)
{
    (void)unused;
    AWAIT(passed);
    return LUM_OK;
}

/* The worker that takes the long job may be the one that was watching the clock. */
TEST_EACH(sleeper_wakes_though_all_workers_but_one_turn_to_long_jobs, 2)
{
    start_pool(2 + _i * CALM_POOLS, NULL);
    for (size_t round = 0; round < 30; round++) {
        passed = 0;
        SUBMIT(.run = sleep_briefly, .data = as_data(round), .counter = &done);
        AWAIT(passed || statistics().sleeping == 8);
        submit_many(&done, 7, compute_until_sleeper_wakes);
        AWAIT(lum_counter_done(&done));
    }
    stop_pool();
}

enum {
    RACES = 500
};

static _Atomic lum_time race_deadline;

/* A second resumption would crash, and a permit that is both granted and timed out would go missing. */
static void race_a_post(void)
{
    for (int i = 0; i < RACES; i++) {
        const lum_time timeout = LUM_MICROSECONDS(30);
        race_deadline = lum_clock_now() + timeout + LUM_MICROSECONDS(i % 100 - 20);
        const lum_status status = lum_semaphore_wait_for(semaphore, timeout);
        if (status != LUM_OK) {
            REQUIRE_STATUS(status, LUM_ERROR_TIMEOUT);
            REQUIRE_OK(lum_semaphore_wait(semaphore));
        }
        REQUIRE_STATUS(lum_semaphore_wait_for(semaphore, 0), LUM_ERROR_TIMEOUT);
        passed++;
    }
}

static void post_at_deadlines(void *unused)
{
    (void)unused;
    for (int i = 0; i < 3 * RACES; i++) {
        lum_time deadline;
        while (!(deadline = atomic_exchange(&race_deadline, 0)))
            sched_yield();
        while (lum_clock_now() < deadline)
            continue;
        REQUIRE_OK(lum_semaphore_post(semaphore, 1));
    }
}

TEST_IN_POOLS(wait_that_is_signalled_as_it_expires_resumes_once)
{
    create_all();
    const pthread_t poster = start_thread(post_at_deadlines, NULL);
    run_everywhere(race_a_post);
    join_thread(poster);
    REQUIRE_EQUAL(passed, 3 * RACES);
    destroy_all();
}

static lum_status note_with_permit(void *number)
{
    REQUIRE_OK(lum_semaphore_wait(semaphore));
    note((char)('a' + (size_t)number));
    return count_up(&passed);
}

static lum_status note_on_signal(void *number)
{
    REQUIRE_OK(lum_mutex_lock(mutex));
    REQUIRE_OK(lum_condition_wait(condition, mutex));
    note((char)('a' + (size_t)number));
    passed++;
    return lum_mutex_unlock(mutex);
}

static void line_up(lum_job_function *run)
{
    for (size_t i = 0; i < 6; i++) {
        SUBMIT(.run = run, .data = as_data(i), .counter = &done);
        await_parked(i + 1);
    }
}

TEST_IN_CALM_POOLS(semaphore_gives_each_permit_to_the_longest_waiter)
{
    create_all();
    line_up(note_with_permit);
    for (int i = 1; i <= 3; i++) {
        REQUIRE_OK(lum_semaphore_post(semaphore, 1));
        REQUIRE_STATUS(lum_semaphore_wait_for(semaphore, 0), LUM_ERROR_TIMEOUT);
        ASSIST_UNTIL(passed == i);
    }
    REQUIRE_TEXT(notes(), "abc");
    REQUIRE_OK(lum_semaphore_post(semaphore, 4));
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_OK(lum_semaphore_wait_for(semaphore, 0));
    REQUIRE_STATUS(lum_semaphore_wait_for(semaphore, 0), LUM_ERROR_TIMEOUT);
    destroy_all();
}

TEST(semaphore_refuses_more_permits_than_it_can_count)
{
    semaphore = lum_semaphore_create("slots", UINT32_MAX - 1);
    REQUIRE_FAILURE(lum_semaphore_post(semaphore, 2), LUM_ERROR_LIMIT, "semaphore \"slots\"");
    REQUIRE_OK(lum_semaphore_post(semaphore, 1));
    REQUIRE_OK(lum_semaphore_post(semaphore, 0));
    REQUIRE_STATUS(lum_semaphore_post(semaphore, 1), LUM_ERROR_LIMIT);
    lum_semaphore_destroy(semaphore);
}

TEST_IN_CALM_POOLS(signal_wakes_the_longest_waiter_and_broadcast_the_rest)
{
    create_all();
    lum_condition_signal(condition);
    line_up(note_on_signal);
    for (int i = 1; i <= 3; i++) {
        lum_condition_signal(condition);
        ASSIST_UNTIL(passed == i);
    }
    REQUIRE_TEXT(notes(), "abc");
    lum_condition_broadcast(condition);
    REQUIRE_OK(lum_counter_wait(&done));
    destroy_all();
}

static size_t turn;

static lum_status take_turns(void *number)
{
    for (size_t mine = (size_t)number; mine < 500; mine += 5) {
        REQUIRE_OK(lum_mutex_lock(mutex));
        while (turn != mine)
            REQUIRE_OK(lum_condition_wait(condition, mutex));
        turn++;
        REQUIRE_OK(lum_mutex_unlock(mutex));
        lum_condition_broadcast(condition);
    }
    return LUM_OK;
}

static void take_turns_on_thread(void *number)
{
    take_turns(number);
}

TEST_IN_POOLS(condition_loses_no_signal_among_jobs_and_threads)
{
    create_all();
    submit_many(&done, 3, take_turns);
    const pthread_t thread = start_thread(take_turns_on_thread, as_data(3));
    take_turns(as_data(4));
    join_thread(thread);
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_EQUAL(turn, 500);
    destroy_all();
}

TEST_WITHOUT_WORKERS(object_with_waiters_survives_its_destruction)
{
    capture_start();
    create_all();
    SUBMIT(.run = pass_event, .counter = &done);
    SUBMIT(.run = note_with_permit, .counter = &done);
    SUBMIT(.run = note_on_signal, .counter = &done);
    await_parked(3);
    lum_event_destroy(event);
    lum_semaphore_destroy(semaphore);
    lum_condition_destroy(condition);
    REQUIRE_EQUAL(count_of(captured(), "is not destroyed"), 3);

    lum_event_set(event);
    REQUIRE_OK(lum_semaphore_post(semaphore, 1));
    lum_condition_signal(condition);
    REQUIRE_OK(lum_counter_wait(&done));
    destroy_all();
    REQUIRE_TEXT(captured(), "");
}

TEST(signals_refuse_wrong_use)
{
    destroy_all();
    lum_event_set(NULL);
    lum_event_reset(NULL);
    lum_condition_signal(NULL);
    lum_condition_broadcast(NULL);
    create_all();
    REQUIRE_FAILURE(lum_event_wait(NULL), LUM_ERROR_INVALID, "event is NULL");
    REQUIRE_FAILURE(lum_semaphore_wait(NULL), LUM_ERROR_INVALID, "semaphore is NULL");
    REQUIRE_FAILURE(lum_semaphore_post(NULL, 1), LUM_ERROR_INVALID, "semaphore is NULL");
    REQUIRE_FAILURE(lum_condition_wait(NULL, mutex), LUM_ERROR_INVALID, "condition is NULL");
    REQUIRE_FAILURE(lum_condition_wait(condition, NULL), LUM_ERROR_INVALID, "mutex is NULL");
    REQUIRE_FAILURE(lum_condition_wait(condition, mutex), LUM_ERROR_WRONG_PLACE, "without holding mutex \"state\"");
    destroy_all();
}
