/* Coroutines, beneath the engine's frames and ticks. */
#include "job/coroutine_set.h"
#include "job/pool.h"

#include <unistd.h>

static lum_coroutine_set coroutine_set;
static lum_counter done;
static lum_mutex *mutex;

static void start(lum_job_function *run, void *data)
{
    coroutine_set.scheduler = pool;
    const lum_job job = {
        .run = run, .data = data, .counter = (lum_counter_impl *)&done, .level = LUM_PRIORITY_LEVEL_NORMAL
    };
    REQUIRE_OK(lum_coroutine_set_start(&coroutine_set, &job));
}

static void run_until_all_end(void)
{
    for (lum_coroutine_set_run(&coroutine_set); coroutine_set.alive; lum_coroutine_set_run(&coroutine_set))
        assist_or_pause();
}

static lum_status step_twice(void *letter)
{
    note_letter(letter);
    if (letter == as_data('a'))
        start(step_twice, as_data('c'));
    lum_yield();
    return note_letter(as_data((size_t)letter - 'a' + 'A'));
}

TEST_IN_POOLS(coroutines_take_one_step_a_run_in_order_of_readiness)
{
    start(step_twice, as_data('a'));
    start(step_twice, as_data('b'));
    REQUIRE_OK(lum_scheduler_wait_all(pool));
    REQUIRE_TEXT(notes(), "");
    lum_coroutine_set_run(&coroutine_set);
    REQUIRE_TEXT(notes(), "ab");
    lum_coroutine_set_run(&coroutine_set);
    REQUIRE_TEXT(notes(), "abcAB");
    REQUIRE(!lum_counter_done(&done));
    lum_coroutine_set_run(&coroutine_set);
    REQUIRE_TEXT(notes(), "abcABC");
    REQUIRE(lum_counter_done(&done) && coroutine_set.alive == 0);
}

static lum_status stand_apart_from_main(void *unused)
{
    (void)unused;
    REQUIRE(!lum_on_main_thread() && !lum_cancelled());
    return LUM_OK;
}

static lum_status wait_in_every_way(void *unused)
{
    (void)unused;
    const lum_fiber self = lum_fiber_current();
    for (int i = 0; i < 10; i++) {
        REQUIRE_OK(run_job(stand_apart_from_main, NULL));
        REQUIRE_OK(lum_mutex_lock(mutex));
        REQUIRE_OK(lum_sleep(LUM_MICROSECONDS(10)));
        REQUIRE_OK(lum_mutex_unlock(mutex));
        REQUIRE_OK(lum_scheduler_wait_all(pool));
        REQUIRE(lum_on_main_thread() && gettid() == getpid() && self.id && lum_fiber_current().id == self.id);
    }
    REQUIRE_STATUS(lum_scheduler_stop(pool), LUM_ERROR_WRONG_PLACE);
    return LUM_OK;
}

TEST_IN_POOLS(coroutine_stays_on_the_main_thread_through_any_wait)
{
    mutex = lum_mutex_create("door");
    for (int i = 0; i < 5; i++)
        start(wait_in_every_way, NULL);
    run_until_all_end();
    REQUIRE_OK(lum_counter_wait(&done));
    lum_mutex_destroy(mutex);
}

static lum_status note_under_mutex(void *letter)
{
    REQUIRE_OK(lum_mutex_lock(mutex));
    note_letter(letter);
    return lum_mutex_unlock(mutex);
}

static void leave_a_coroutine_to_take_the_mutex(void)
{
    mutex = lum_mutex_create("door");
    REQUIRE_OK(lum_mutex_lock(mutex));
    start(note_under_mutex, as_data('c'));
    lum_coroutine_set_run(&coroutine_set);
    REQUIRE_OK(lum_mutex_unlock(mutex));
}

TEST_WITH_ONE_WORKER(main_thread_is_not_locked_out_by_a_coroutine_that_cannot_run_yet)
{
    leave_a_coroutine_to_take_the_mutex();
    REQUIRE_OK(note_under_mutex(as_data('m')));
    lum_coroutine_set_run(&coroutine_set);
    REQUIRE_TEXT(notes(), "mc");
    lum_mutex_destroy(mutex);
}

TEST_WITH_ONE_WORKER(mutex_is_in_use_until_a_woken_coroutine_has_come_back_for_it)
{
    capture_start();
    leave_a_coroutine_to_take_the_mutex();
    lum_mutex_destroy(mutex);
    REQUIRE_CONTAINS(captured(), "mutex \"door\" is not destroyed");
    lum_coroutine_set_run(&coroutine_set);
    lum_mutex_destroy(mutex);
    REQUIRE_TEXT(captured(), "");
}

static lum_status clean_up_when_cancelled(void *letter)
{
    REQUIRE_STATUS(lum_sleep(LUM_FOREVER), LUM_ERROR_CANCELLED);
    REQUIRE(lum_cancelled());
    return run_job(note_letter, letter);
}

TEST_IN_POOLS(cancelled_coroutines_may_still_wait_while_they_clean_up)
{
    start(clean_up_when_cancelled, as_data('x'));
    start(fail_with, "no such scene");
    lum_coroutine_set_run(&coroutine_set);
    start(clean_up_when_cancelled, as_data('x'));
    lum_cancel((lum_cancel_token *)&coroutine_set.cancel);
    run_until_all_end();
    REQUIRE_TEXT(notes(), "xx");
    REQUIRE_FAILURE(lum_counter_wait(&done), LUM_ERROR_NOT_FOUND, "no such scene");
}
