/* Mutexes and read-write locks. */
#include "job/pool.h"

static lum_mutex *mutex;
static lum_rwlock *rwlock;
static lum_counter done;
static int guarded;

static lum_status wait_for_children_while_locked(void *unused)
{
    (void)unused;
    lum_counter children = { 0 };
    REQUIRE_OK(lum_mutex_lock(mutex));
    const int before = guarded;
    submit_many(&children, 3, do_nothing);
    REQUIRE_OK(lum_counter_wait(&children));
    guarded = before + 1;
    return lum_mutex_unlock(mutex);
}

TEST_IN_POOLS(jobs_that_wait_while_holding_one_mutex_all_finish)
{
    const int count = LUM_TSAN ? 300 : 1000;
    mutex = lum_mutex_create("shared");
    submit_many(&done, count, wait_for_children_while_locked);
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_EQUAL(guarded, count);
    lum_mutex_destroy(mutex);
}

static lum_status increment_often(void *unused)
{
    (void)unused;
    for (int i = 0; i < 300; i++) {
        lum_status status;
        while ((status = lum_mutex_lock_for(mutex, i % 3 ? LUM_FOREVER : LUM_MICROSECONDS(i + 20))) != LUM_OK)
            REQUIRE_STATUS(status, LUM_ERROR_TIMEOUT);
        const int before = guarded;
        if (i % 16 == 0)
            lum_yield();
        guarded = before + 1;
        REQUIRE_OK(lum_mutex_unlock(mutex));
    }
    return LUM_OK;
}

static void increment_on_thread(void *unused)
{
    increment_often(unused);
    REQUIRE_OK(lum_counter_subtract(&done, 1));
}

TEST_IN_POOLS(mutex_excludes_jobs_and_plain_threads_alike)
{
    mutex = lum_mutex_create("shared");
    REQUIRE_OK(lum_counter_add(&done, 1));
    const pthread_t thread = start_thread(increment_on_thread, NULL);
    submit_many(&done, 6, increment_often);
    increment_often(NULL);
    REQUIRE_OK(lum_counter_wait(&done));
    join_thread(thread);
    REQUIRE_EQUAL(guarded, 8 * 300);
    lum_mutex_destroy(mutex);
}

static lum_status note_under_mutex(void *letter)
{
    REQUIRE_OK(lum_mutex_lock(mutex));
    note_letter(letter);
    return lum_mutex_unlock(mutex);
}

TEST_IN_CALM_POOLS(mutex_serves_waiters_in_order_of_arrival)
{
    mutex = lum_mutex_create("turnstile");
    REQUIRE_OK(lum_mutex_lock(mutex));
    for (size_t i = 0; i < 5; i++) {
        SUBMIT(.run = note_under_mutex, .data = as_data('a' + i), .counter = &done);
        await_parked(i + 1);
    }
    REQUIRE_OK(lum_mutex_unlock(mutex));
    REQUIRE_OK(note_under_mutex(as_data('f')));
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_TEXT(notes(), "abcdef");
    lum_mutex_destroy(mutex);
}

static lum_status find_mutex_taken(void *unused)
{
    (void)unused;
    REQUIRE_FAILURE(lum_mutex_lock_for(mutex, 0), LUM_ERROR_TIMEOUT, "mutex \"world\"");
    REQUIRE_STATUS(lum_mutex_lock_for(mutex, LUM_MILLISECONDS(1)), LUM_ERROR_TIMEOUT);
    REQUIRE_FAILURE(lum_mutex_unlock(mutex), LUM_ERROR_WRONG_PLACE, "mutex \"world\", which it does not hold");
    return LUM_OK;
}

static void hold_mutex_over_a_child(void)
{
    REQUIRE_OK(lum_mutex_lock(mutex));
    REQUIRE_FAILURE(lum_mutex_lock(mutex), LUM_ERROR_DEADLOCK, "already holds mutex \"world\"");
    REQUIRE_OK(run_job(find_mutex_taken, NULL));
    REQUIRE_OK(lum_mutex_unlock(mutex));
    REQUIRE_STATUS(lum_mutex_unlock(mutex), LUM_ERROR_WRONG_PLACE);
}

TEST_IN_POOLS(mutex_belongs_to_its_taker_and_not_to_a_child_on_the_same_stack)
{
    char name[] = "world";
    mutex = lum_mutex_create(name);
    name[0] = '\0';
    run_everywhere(hold_mutex_over_a_child);
    lum_mutex_destroy(mutex);
}

static lum_status forget_locks(void *unused)
{
    (void)unused;
    REQUIRE_OK(lum_mutex_lock(mutex));
    return lum_rwlock_read(rwlock);
}

static void forget_locks_on_thread(void *unused)
{
    REQUIRE_OK(forget_locks(unused));
}

TEST_WITH_ONE_WORKER(locks_left_held_are_released_with_an_error)
{
    capture_start();
    mutex = lum_mutex_create("door");
    rwlock = lum_rwlock_create("index");
    SUBMIT(.name = "careless", .run = forget_locks, .counter = &done);
    REQUIRE_OK(lum_counter_wait(&done));
    join_thread(start_thread(forget_locks_on_thread, NULL));

    const char *log = captured();
    REQUIRE_CONTAINS(log, "job \"careless\" ended while holding mutex \"door\"");
    REQUIRE_CONTAINS(log, "job \"careless\" ended while holding rwlock \"index\"");
    REQUIRE_CONTAINS(log, "thread \"outsider\" ended while holding mutex \"door\"");
    lum_mutex_destroy(mutex);
    lum_rwlock_destroy(rwlock);
    REQUIRE_TEXT(captured(), "");
}

TEST_WITHOUT_WORKERS(lock_in_use_survives_its_destruction)
{
    capture_start();
    mutex = lum_mutex_create("door");
    rwlock = lum_rwlock_create("index");
    REQUIRE_OK(forget_locks(NULL));
    lum_mutex_destroy(mutex);
    REQUIRE_CONTAINS(captured(), "mutex \"door\" is not destroyed");
    lum_rwlock_destroy(rwlock);
    REQUIRE_CONTAINS(captured(), "rwlock \"index\" is not destroyed");
    REQUIRE_OK(lum_mutex_unlock(mutex));
    REQUIRE_OK(lum_rwlock_unlock(rwlock));
    lum_mutex_destroy(mutex);
    lum_rwlock_destroy(rwlock);
    REQUIRE_TEXT(captured(), "");
}

static atomic_int readers, writers;

static lum_status read_and_write(void *number)
{
    for (size_t i = 0; i < 100; i++) {
        const bool writing = (i + (size_t)number) % 5 == 0;
        const lum_time timeout = i % 4 ? LUM_FOREVER : LUM_MICROSECONDS(i);
        const lum_status status = (writing ? lum_rwlock_write_for : lum_rwlock_read_for)(rwlock, timeout);
        if (status == LUM_ERROR_TIMEOUT && timeout != LUM_FOREVER)
            continue;
        REQUIRE_OK(status);
        ++*(writing ? &writers : &readers);
        lum_yield();
        REQUIRE(writing ? writers == 1 && readers == 0 : writers == 0);
        --*(writing ? &writers : &readers);
        REQUIRE_OK(lum_rwlock_unlock(rwlock));
    }
    return LUM_OK;
}

TEST_IN_POOLS(rwlock_admits_one_writer_or_only_readers)
{
    rwlock = lum_rwlock_create("index");
    submit_many(&done, 10, read_and_write);
    read_and_write(NULL);
    REQUIRE_OK(lum_counter_wait(&done));
    lum_rwlock_destroy(rwlock);
}

static lum_status read_until_all_do(void *all)
{
    REQUIRE_OK(lum_rwlock_read(rwlock));
    REQUIRE_OK(lum_counter_subtract(all, 1));
    REQUIRE_OK(lum_counter_wait(all));
    return lum_rwlock_unlock(rwlock);
}

TEST_IN_POOLS(readers_behind_a_writer_enter_together)
{
    lum_counter all = { 0 };
    rwlock = lum_rwlock_create("index");
    REQUIRE_OK(lum_counter_add(&all, 20));
    REQUIRE_OK(lum_rwlock_write(rwlock));
    for (int i = 0; i < 20; i++)
        SUBMIT(.run = read_until_all_do, .data = &all, .counter = &done);
    ASSIST_UNTIL(statistics().parked >= 20);
    REQUIRE_OK(lum_rwlock_unlock(rwlock));
    REQUIRE_OK(lum_counter_wait(&done));
    lum_rwlock_destroy(rwlock);
}

static lum_status note_under_rwlock(void *letter)
{
    REQUIRE_OK((size_t)letter == 'w' ? lum_rwlock_write(rwlock) : lum_rwlock_read(rwlock));
    note_letter(letter);
    return lum_rwlock_unlock(rwlock);
}

TEST_IN_CALM_POOLS(only_a_second_read_overtakes_a_waiting_writer)
{
    rwlock = lum_rwlock_create("index");
    REQUIRE_OK(lum_rwlock_read(rwlock));
    SUBMIT(.run = note_under_rwlock, .data = as_data('w'), .counter = &done);
    await_parked(1);
    SUBMIT(.run = note_under_rwlock, .data = as_data('r'), .counter = &done);
    await_parked(2);
    REQUIRE_OK(note_under_rwlock(as_data('2')));
    REQUIRE_OK(lum_rwlock_unlock(rwlock));
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_TEXT(notes(), "2wr");
    lum_rwlock_destroy(rwlock);
}

static lum_status give_up_writing(void *unused)
{
    (void)unused;
    SUBMIT(.run = note_under_rwlock, .data = as_data('r'), .counter = &done);
    REQUIRE_STATUS(lum_rwlock_write_for(rwlock, LUM_MILLISECONDS(5)), LUM_ERROR_TIMEOUT);
    return LUM_OK;
}

TEST_IN_POOLS(reader_gets_in_when_the_writer_before_it_gives_up)
{
    rwlock = lum_rwlock_create("index");
    REQUIRE_OK(lum_rwlock_read(rwlock));
    SUBMIT(.run = give_up_writing, .counter = &done);
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_TEXT(notes(), "r");
    REQUIRE_OK(lum_rwlock_unlock(rwlock));
    lum_rwlock_destroy(rwlock);
}

static void misuse_rwlock(void)
{
    REQUIRE_FAILURE(lum_rwlock_unlock(rwlock), LUM_ERROR_WRONG_PLACE, "does not hold");
    for (int i = 0; i < 8; i++)
        REQUIRE_OK(lum_rwlock_read(rwlock));
    REQUIRE_FAILURE(lum_rwlock_read(rwlock), LUM_ERROR_LIMIT, "8 read locks");
    REQUIRE_FAILURE(lum_rwlock_write(rwlock), LUM_ERROR_DEADLOCK, "already holds rwlock \"index\"");
    for (int i = 0; i < 8; i++)
        REQUIRE_OK(lum_rwlock_unlock(rwlock));
    REQUIRE_OK(lum_rwlock_write_for(rwlock, 0));
    REQUIRE_STATUS(lum_rwlock_read(rwlock), LUM_ERROR_DEADLOCK);
    REQUIRE_STATUS(lum_rwlock_write(rwlock), LUM_ERROR_DEADLOCK);
    REQUIRE_OK(lum_rwlock_unlock(rwlock));
}

TEST_WITH_ONE_WORKER(rwlock_refuses_what_could_never_succeed)
{
    rwlock = lum_rwlock_create("index");
    run_everywhere(misuse_rwlock);
    lum_rwlock_destroy(rwlock);
}

TEST(lock_calls_refuse_null)
{
    lum_mutex_destroy(NULL);
    lum_rwlock_destroy(NULL);
    REQUIRE_FAILURE(lum_mutex_lock(NULL), LUM_ERROR_INVALID, "mutex is NULL");
    REQUIRE_FAILURE(lum_mutex_unlock(NULL), LUM_ERROR_INVALID, "mutex is NULL");
    REQUIRE_FAILURE(lum_rwlock_read(NULL), LUM_ERROR_INVALID, "rwlock is NULL");
    REQUIRE_FAILURE(lum_rwlock_write(NULL), LUM_ERROR_INVALID, "rwlock is NULL");
    REQUIRE_FAILURE(lum_rwlock_unlock(NULL), LUM_ERROR_INVALID, "rwlock is NULL");
}
