/* Who runs what, and when: priorities, stealing, waking, and freedom from starvation. */
#include "job/pool.h"

#include <sched.h>

static lum_counter done;
static atomic_bool flag;

static lum_status raise_flag(void *unused)
{
    (void)unused;
    flag = true;
    return LUM_OK;
}

static lum_status compute_until_child_has_run(void *priority)
{
    flag = false;
    SUBMIT(.run = raise_flag, .counter = &done, .priority = (lum_priority)(size_t)priority);
    AWAIT(flag);
    return LUM_OK;
}

TEST_EACH(idle_thread_takes_the_child_of_a_job_that_computes, 4)
{
    start_pool(_i < 2 ? _i + 1 : _i + 2, NULL);
    const size_t last = statistics().workers > 1 ? LUM_PRIORITY_BACKGROUND : LUM_PRIORITY_NORMAL;
    for (size_t i = 0; i < 100; i++) {
        if (i % 2)
            AWAIT(statistics().sleeping == statistics().workers);
        REQUIRE_OK(run_job(compute_until_child_has_run, as_data(i / 2 % (last + 1))));
        REQUIRE_OK(lum_counter_wait(&done));
    }
    stop_pool();
}

static void submit_as_workers_doze_off(void *unused)
{
    (void)unused;
    for (int i = 0; i < 1000; i++) {
        flag = false;
        for (const lum_time until = lum_clock_now() + LUM_MICROSECONDS(i % 60); lum_clock_now() < until;)
            continue;
        SUBMIT(.run = raise_flag, .priority = (lum_priority)(i % 5));
        AWAIT(flag);
    }
}

TEST_EACH(job_that_nobody_waits_for_wakes_a_worker, 4)
{
    start_pool(_i < 2 ? _i + 1 : _i + 2, NULL);
    submit_as_workers_doze_off(NULL);
    join_thread(start_thread(submit_as_workers_doze_off, NULL));
    stop_pool();
}

static atomic_int met;

static lum_status meet(void *count)
{
    for (met++; (size_t)met < (size_t)count;)
        sched_yield();
    return LUM_OK;
}

static void submit_pairs_as_a_worker_dozes_off(void *unused)
{
    (void)unused;
    for (int i = 0; i < 400; i++) {
        met = 0;
        AWAIT(statistics().sleeping == 2);
        SUBMIT(.run = meet, .data = as_data(1), .counter = &done);
        while (!met)
            sched_yield();
        for (const lum_time until = lum_clock_now() + i * 100; lum_clock_now() < until;)
            continue;
        SUBMIT(.run = meet, .data = as_data(3), .counter = &done);
        SUBMIT(.run = meet, .data = as_data(3), .counter = &done, .priority = LUM_PRIORITY_LOW);
        AWAIT(lum_counter_done(&done));
    }
}

TEST_EACH(second_job_wakes_a_second_worker_though_the_first_was_about_to_sleep, 2)
{
    pool = lum_scheduler_create(LUM_SCHEDULER(.workers = 2, .flags = LUM_SCHEDULER_NO_PIN, .chaos_seed = _i));
    submit_pairs_as_a_worker_dozes_off(NULL);
    join_thread(start_thread(submit_pairs_as_a_worker_dozes_off, NULL));
    stop_pool();
}

static lum_semaphore *turns[2];

static lum_status rally(void *side)
{
    for (int i = 0; !flag; i++) {
        if (i == 100 && side)
            SUBMIT(.run = raise_flag, .counter = &done);
        REQUIRE_OK(lum_semaphore_post(turns[!side], 1));
        REQUIRE_OK(lum_semaphore_wait(turns[(size_t)side]));
    }
    return lum_semaphore_post(turns[!side], 1);
}

TEST_IN_POOLS(two_jobs_that_wake_each_other_do_not_starve_a_third)
{
    turns[0] = lum_semaphore_create("ping", 0);
    turns[1] = lum_semaphore_create("pong", 0);
    submit_many(&done, 2, rally);
    REQUIRE_OK(lum_counter_wait(&done));
    lum_semaphore_destroy(turns[0]);
    lum_semaphore_destroy(turns[1]);
}

static atomic_int latecomers;

static lum_status flood(void *unused)
{
    if (latecomers < 6)
        SUBMIT(.run = flood, .data = unused, .counter = &done);
    return LUM_OK;
}

static void submit_latecomers(void *unused)
{
    (void)unused;
    for (lum_priority priority = LUM_PRIORITY_NORMAL; priority <= LUM_PRIORITY_BACKGROUND; priority++)
        SUBMIT(.run = count_up, .data = &latecomers, .priority = priority);
}

TEST_IN_POOLS(endless_urgent_jobs_starve_no_priority)
{
    for (int i = 0; i < 32; i++)
        SUBMIT(.run = flood, .counter = &done, .priority = LUM_PRIORITY_HIGH);
    submit_latecomers(NULL);
    join_thread(start_thread(submit_latecomers, NULL));
    REQUIRE_OK(lum_counter_wait(&done));
}

static lum_status yield_until_flag(void *unused)
{
    (void)unused;
    while (!flag)
        lum_yield();
    return LUM_OK;
}

static lum_status sleep_and_raise_flag(void *unused)
{
    REQUIRE_OK(lum_sleep(LUM_MILLISECONDS(2)));
    return raise_flag(unused);
}

TEST_IN_POOLS(sleeper_wakes_while_every_thread_is_busy_with_urgent_jobs)
{
    SUBMIT(.run = sleep_and_raise_flag, .counter = &done, .priority = LUM_PRIORITY_BACKGROUND);
    for (int i = 0; i < 16; i++)
        SUBMIT(.run = yield_until_flag, .counter = &done, .priority = LUM_PRIORITY_HIGH);
    REQUIRE_OK(lum_counter_wait(&done));
}

static lum_status note_around_yield(void *unused)
{
    (void)unused;
    SUBMIT(.run = note_letter, .data = as_data('b'), .counter = &done);
    note('a');
    lum_yield();
    note('c');
    return LUM_OK;
}

TEST_WITHOUT_WORKERS(yield_lets_a_queued_job_go_first)
{
    REQUIRE_OK(run_job(note_around_yield, NULL));
    SUBMIT(.run = note_letter, .data = as_data('d'));
    lum_yield();
    REQUIRE_TEXT(notes(), "abcd");
}

TEST_WITHOUT_WORKERS(urgent_jobs_run_first)
{
    SUBMIT(.run = note_letter, .data = as_data('l'), .priority = LUM_PRIORITY_LOW);
    SUBMIT(.run = note_letter, .data = as_data('h'), .priority = LUM_PRIORITY_HIGH);
    SUBMIT(.run = note_letter, .data = as_data('b'), .priority = LUM_PRIORITY_BACKGROUND);
    SUBMIT(.run = note_letter, .data = as_data('n'));
    REQUIRE_OK(lum_scheduler_wait_all(pool));
    REQUIRE_TEXT(notes(), "hnlb");
}

static lum_status submit_heir_and_rivals(void *unused)
{
    (void)unused;
    SUBMIT(.run = note_letter, .data = as_data('n'), .priority = LUM_PRIORITY_NORMAL);
    SUBMIT(.run = note_letter, .data = as_data('i'));
    SUBMIT(.run = note_letter, .data = as_data('b'), .priority = LUM_PRIORITY_BACKGROUND);
    return LUM_OK;
}

TEST_WITHOUT_WORKERS(child_inherits_its_parents_priority)
{
    SUBMIT(.run = submit_heir_and_rivals, .priority = LUM_PRIORITY_LOW);
    REQUIRE_OK(lum_scheduler_wait_all(pool));
    SUBMIT(.run = submit_heir_and_rivals, .priority = LUM_PRIORITY_HIGH);
    REQUIRE_OK(lum_scheduler_wait_all(pool));
    REQUIRE_TEXT(notes(), "nibinb");
}

static lum_status require_worker(void *unused)
{
    (void)unused;
    REQUIRE(lum_worker_index() >= 0);
    lum_yield();
    REQUIRE(lum_worker_index() >= 0);
    return LUM_OK;
}

TEST_EACH(waiting_main_thread_leaves_long_jobs_to_the_workers_unless_it_waits_for_them, 2)
{
    lum_counter awaited = { 0 };
    start_pool(1 + _i * CALM_POOLS, NULL);
    occupy_workers();
    SUBMIT(.run = do_nothing, .counter = &awaited, .priority = LUM_PRIORITY_BACKGROUND);
    SUBMIT(.run = do_nothing, .counter = &awaited, .flags = LUM_JOB_LONG);
    SUBMIT(.run = require_worker, .priority = LUM_PRIORITY_LOW);
    SUBMIT(.run = require_worker, .priority = LUM_PRIORITY_BACKGROUND);
    SUBMIT(.run = require_worker, .priority = LUM_PRIORITY_HIGH, .flags = LUM_JOB_LONG);
    submit_many(&awaited, 500, do_nothing);
    REQUIRE_OK(lum_counter_wait(&awaited));
    REQUIRE_STATUS(lum_scheduler_assist(pool), LUM_ERROR_TIMEOUT);
    release_workers();
    stop_pool();
}

static lum_status wait_briefly_for_child(void *unused)
{
    SUBMIT(.run = yield_until_flag, .data = unused, .counter = &done);
    REQUIRE_STATUS(lum_counter_wait_for(&done, LUM_MILLISECONDS(1)), LUM_ERROR_TIMEOUT);
    flag = true;
    return lum_counter_wait(&done);
}

TEST_IN_POOLS(timed_wait_is_never_buried_beneath_what_it_waits_for)
{
    REQUIRE_OK(run_job(wait_briefly_for_child, NULL));
    flag = false;
    REQUIRE_OK(wait_briefly_for_child(NULL));
}
