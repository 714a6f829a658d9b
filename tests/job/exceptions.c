/* Exception state stays with its owner. Two imitations of a C++ runtime stand in here; cxx.sh has real ones. */
#include "job/coroutine_set.h"
#include "job/cxx_exceptions.h"
#include "job/pool.h"

static _Thread_local lum_exception_state first_state, second_state;
static atomic_int calls_of_second;
static lum_counter done;

static LUM_NOINLINE void *first_runtime(void)
{
    void *state = &first_state;
    LUM_OPAQUE(state);
    return state;
}

static LUM_NOINLINE void *second_runtime(void)
{
    void *state = &second_state;
    LUM_OPAQUE(state);
    calls_of_second++;
    return state;
}

static void set_state(lum_cxx_runtime *runtime, size_t caught, size_t uncaught)
{
    *(lum_exception_state *)runtime() = (lum_exception_state){ as_data(caught), (unsigned)uncaught };
}

static void require_state(lum_cxx_runtime *runtime, size_t caught, size_t uncaught)
{
    const lum_exception_state *state = runtime();
    REQUIRE_EQUAL(state->caught, caught);
    REQUIRE_EQUAL(state->uncaught, uncaught);
}

/* Some jobs only handle an exception, some only unwind, some do both, and some neither. */
static lum_status wait_during_exception(void *data)
{
    const size_t number = (size_t)data, caught = number % 2 * number, uncaught = number % 3;
    require_state(first_runtime, 0, 0);
    set_state(first_runtime, caught, uncaught);
    lum_yield();
    require_state(first_runtime, caught, uncaught);
    REQUIRE_OK(lum_sleep(LUM_MICROSECONDS(20)));
    require_state(first_runtime, caught, uncaught);
    set_state(first_runtime, 0, 0);
    return LUM_OK;
}

static void wait_for_others_during_exception(void)
{
    set_state(first_runtime, 1000, 7);
    submit_many(&done, 100, wait_during_exception);
    REQUIRE_OK(lum_counter_wait(&done));
    require_state(first_runtime, 1000, 7);
    set_state(first_runtime, 0, 0);
}

TEST_IN_POOLS(jobs_and_those_who_wait_for_them_each_keep_their_own_exceptions)
{
    lum_cxx_runtime_add(first_runtime);
    run_everywhere(wait_for_others_during_exception);
}

static lum_status wait_during_two_exceptions(void *data)
{
    require_state(second_runtime, 0, 0);
    set_state(second_runtime, (size_t)data, 1);
    REQUIRE_OK(wait_during_exception(data));
    require_state(second_runtime, (size_t)data, 1);
    set_state(second_runtime, 0, 0);
    return LUM_OK;
}

TEST_IN_POOLS(runtime_that_is_added_to_a_running_pool_is_served_beside_the_first)
{
    lum_cxx_runtime_add(first_runtime);
    wait_for_others_during_exception();
    lum_cxx_runtime_add(second_runtime);
    submit_many(&done, 100, wait_during_two_exceptions);
    REQUIRE_OK(lum_counter_wait(&done));
}

TEST_WITHOUT_WORKERS(runtime_is_served_until_its_last_user_removes_it)
{
    lum_cxx_runtime_add(second_runtime);
    lum_cxx_runtime_add(first_runtime);
    lum_cxx_runtime_add(first_runtime);
    REQUIRE_OK(run_job(wait_during_two_exceptions, as_data(1)));
    lum_cxx_runtime_remove(first_runtime);
    lum_cxx_runtime_remove(second_runtime);
    calls_of_second = 0;
    wait_for_others_during_exception();
    REQUIRE_EQUAL(calls_of_second, 0);
}

static void flush_during_exception(void)
{
    lum_serial *serial = lum_serial_create(pool, LUM_SERIAL(.name = "commands"));
    set_state(first_runtime, 1000, 7);
    REQUIRE_OK(lum_serial_submit(serial, LUM_COMMAND(.run = wait_during_exception, .data = as_data(5))));
    REQUIRE_OK(lum_serial_flush(serial));
    require_state(first_runtime, 1000, 7);
    set_state(first_runtime, 0, 0);
    lum_serial_destroy(serial);
}

TEST_IN_POOLS(command_that_its_waiter_runs_has_its_own_exceptions)
{
    lum_cxx_runtime_add(first_runtime);
    run_everywhere(flush_during_exception);
}

TEST_IN_POOLS(coroutines_keep_their_own_exceptions)
{
    static lum_coroutine_set coroutine_set;
    lum_cxx_runtime_add(first_runtime);
    coroutine_set.scheduler = pool;
    for (size_t i = 0; i < 6; i++)
        REQUIRE_OK(
            lum_coroutine_set_start(&coroutine_set, &(lum_job){ .run = wait_during_exception, .data = as_data(i) }));
    set_state(first_runtime, 1000, 7);
    for (lum_coroutine_set_run(&coroutine_set); coroutine_set.alive; lum_coroutine_set_run(&coroutine_set))
        assist_or_pause();
    require_state(first_runtime, 1000, 7);
}

static void register_and_wait(void *unused)
{
    (void)unused;
    REQUIRE_OK(lum_scheduler_register_thread(pool));
    wait_for_others_during_exception();
}

TEST_WITHOUT_WORKERS(thread_that_takes_the_place_of_another_uses_its_own_state)
{
    lum_cxx_runtime_add(first_runtime);
    wait_for_others_during_exception();
    REQUIRE_OK(lum_scheduler_unregister_thread(pool));
    join_thread(start_thread(register_and_wait, NULL));
    register_and_wait(NULL);
}
