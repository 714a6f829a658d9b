/* What belongs to a job, whatever stack or thread it is on: its handle, its locals and its no-park guard. */
#include "job/pool.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

static lum_counter done;
static char keys[300];
static atomic_int moves;

static int worker_index_by_name(void)
{
    char name[16];
    int index;
    REQUIRE(prctl(PR_GET_NAME, name) == 0);
    return sscanf(name, "lum-worker-%d", &index) == 1 ? index : -1;
}

static lum_status run_module(void *migrate)
{
    const int own_moves = ((int (*)(int, int (*)(void)))migrate)(20, worker_index_by_name);
    REQUIRE(own_moves >= 0);
    moves += own_moves;
    return LUM_OK;
}

TEST_EACH(job_that_changes_thread_in_a_module_sees_the_new_worker_and_its_own_locals, 4)
{
    void *module = dlopen(MIGRANT_MODULE, RTLD_NOW);
    if (!module)
        ck_abort_msg("%s", dlerror());
    start_pool(_i < 2 ? _i + 1 : _i + 2, NULL);
    while (moves < 100) {
        for (int i = 0; i < 16; i++)
            SUBMIT(.run = run_module, .data = dlsym(module, "migrate"), .counter = &done);
        REQUIRE_OK(lum_counter_wait(&done));
    }
    stop_pool();
    dlclose(module);
}

/* Workers block SIGTERM and the main thread does not. */
static lum_status check_signal_mask(void *unused)
{
    (void)unused;
    for (int i = 0; i < 50; i++) {
        sigset_t blocked;
        lum_yield();
        pthread_sigmask(SIG_SETMASK, NULL, &blocked);
        REQUIRE_EQUAL(sigismember(&blocked, SIGTERM), lum_worker_index() >= 0);
    }
    return LUM_OK;
}

TEST_IN_POOLS(signal_mask_stays_with_the_thread)
{
    submit_many(&done, 16, check_signal_mask);
    REQUIRE_OK(lum_counter_wait(&done));
    check_signal_mask(NULL);
}

static uint64_t handles[500];

static lum_status record_handle(void *number)
{
    handles[(size_t)number] = lum_fiber_current().id;
    REQUIRE(!lum_on_main_thread());
    if ((size_t)number % 5 < 4)
        REQUIRE_OK(run_job(record_handle, as_data((size_t)number + 1)));
    REQUIRE(lum_fiber_current().id == handles[(size_t)number]);
    return LUM_OK;
}

TEST_IN_POOLS(each_run_has_a_handle_of_its_own_and_is_never_on_the_main_thread)
{
    for (size_t i = 0; i < LUM_COUNT_OF(handles); i += 5)
        SUBMIT(.run = record_handle, .data = as_data(i), .counter = &done);
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE(lum_fiber_current().id == 0 && lum_on_main_thread() && lum_worker_index() == -1);
    for (size_t i = 0; i < LUM_COUNT_OF(handles); i++)
        for (size_t j = 0; j < i; j++)
            REQUIRE(handles[i] && handles[j] && handles[i] != handles[j]);
}

static void note_value(void *letter)
{
    note((char)(size_t)letter);
}

static lum_status shadow_local(void *unused)
{
    (void)unused;
    REQUIRE(!lum_fiber_local_get(&keys[0]));
    return lum_fiber_local_set(&keys[0], as_data('c'), note_value);
}

static lum_status use_locals(void *unused)
{
    (void)unused;
    REQUIRE_OK(lum_fiber_local_set(&keys[0], as_data('a'), note_value));
    REQUIRE_OK(lum_fiber_local_set(&keys[0], as_data('b'), note_value));
    REQUIRE_OK(lum_fiber_local_set(&keys[1], as_data('x'), NULL));
    REQUIRE_OK(run_job(shadow_local, NULL));
    REQUIRE(lum_fiber_local_get(&keys[0]) == as_data('b') && lum_fiber_local_get(&keys[1]) == as_data('x'));
    return LUM_OK;
}

static void use_locals_on_thread(void *unused)
{
    use_locals(unused);
}

TEST_IN_POOLS(local_is_its_owners_alone_and_is_destroyed_when_replaced_or_orphaned)
{
    REQUIRE_OK(run_job(use_locals, NULL));
    REQUIRE_TEXT(notes(), "acb");
    join_thread(start_thread(use_locals_on_thread, NULL));
    REQUIRE_TEXT(notes(), "acbacb");
    REQUIRE(!lum_fiber_local_get(&keys[0]));
}

static void wait_in_destructor(void *letter)
{
    REQUIRE_OK(lum_sleep(LUM_MICROSECONDS(100)));
    REQUIRE_OK(lum_fiber_local_set(&keys[1], letter, note_value));
}

static lum_status fill_locals(void *unused)
{
    (void)unused;
    REQUIRE_FAILURE(lum_fiber_local_set(NULL, keys, NULL), LUM_ERROR_INVALID, "key is NULL");
    REQUIRE_OK(lum_fiber_local_set(&keys[0], as_data('z'), wait_in_destructor));
    for (size_t i = 1; i < 256; i++)
        REQUIRE_OK(lum_fiber_local_set(&keys[i], calloc(1, 1), free));
    REQUIRE_FAILURE(lum_fiber_local_set(&keys[256], keys, NULL), LUM_ERROR_LIMIT, "256 fiber-locals");
    return fail_with("the job's own failure");
}

TEST_IN_CALM_POOLS(locals_have_a_named_limit_and_their_destructors_may_wait)
{
    REQUIRE_FAILURE(run_job(fill_locals, NULL), LUM_ERROR_NOT_FOUND, "the job's own failure");
    REQUIRE_TEXT(notes(), "z");
}

static lum_status sleep_briefly(void *unused)
{
    (void)unused;
    return lum_sleep(1);
}

static lum_status park_under_guard(void *unused)
{
    (void)unused;
    lum_no_park_begin("audio mix");
    lum_no_park_begin("audio mix");
    lum_no_park_end();
    REQUIRE_OK(run_job(sleep_briefly, NULL));
    lum_no_park_end();
    return sleep_briefly(NULL);
}

TEST_IN_POOLS(guard_reports_its_own_jobs_wait_by_name_and_lets_it_proceed)
{
    capture_start();
    SUBMIT(.name = "mixer", .run = park_under_guard, .counter = &done);
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_TEXT(
        captured(),
        "job \"mixer\" waits for a counter inside no-park guard \"audio mix\"; move the wait out of the guard");
    lum_no_park_end();
    REQUIRE_CONTAINS(captured(), "lum_no_park_end without lum_no_park_begin");
}

static lum_status leave_guard_open(void *unused)
{
    (void)unused;
    lum_no_park_begin("forgotten");
    return LUM_OK;
}

TEST_WITHOUT_WORKERS(guard_ends_with_its_job)
{
    capture_start();
    REQUIRE_OK(run_job(leave_guard_open, NULL));
    REQUIRE_OK(run_job(sleep_briefly, NULL));
    REQUIRE_TEXT(captured(), "");
}

TEST_IN_CALM_POOLS(serial_queue_can_guard_its_commands)
{
    capture_start();
    lum_serial *serial = lum_serial_create(pool, LUM_SERIAL(.name = "render", .flags = LUM_SERIAL_NO_PARK));
    REQUIRE_OK(lum_serial_submit(serial, LUM_COMMAND(.name = "upload", .run = sleep_briefly)));
    lum_serial_destroy(serial);
    REQUIRE_CONTAINS(captured(), "\"upload\" waits for a sleep to end inside no-park guard \"render\"");
}

static lum_status do_nothing_in_batch(void *unused, size_t begin, size_t end)
{
    (void)unused, (void)begin, (void)end;
    return LUM_OK;
}

static lum_status compute_nothing(void *unused, void *value)
{
    (void)unused, (void)value;
    return LUM_OK;
}

#define REQUIRE_REPORT(call, subject)                                                         \
    do {                                                                                      \
        call;                                                                                 \
        REQUIRE_CONTAINS(captured(), "waits for " subject " inside no-park guard \"frame\""); \
    } while (0)

static void use_locks_under_guard(void)
{
    lum_mutex *mutex = lum_mutex_create("m");
    lum_rwlock *rwlock = lum_rwlock_create("r");
    lum_condition *condition = lum_condition_create("c");
    lum_semaphore *semaphore = lum_semaphore_create("s", 2);
    lum_event *event = lum_event_create("e");
    lum_event_set(event);
    REQUIRE_REPORT(lum_mutex_lock(mutex), "mutex \"m\"");
    REQUIRE_REPORT(lum_condition_wait_for(condition, mutex, 1), "condition \"c\"");
    REQUIRE_REPORT(lum_rwlock_read(rwlock), "rwlock \"r\"");
    REQUIRE_REPORT(lum_semaphore_wait(semaphore), "semaphore \"s\"");
    REQUIRE_REPORT(lum_event_wait(event), "event \"e\"");

    REQUIRE_OK(lum_semaphore_wait_for(semaphore, 0));
    REQUIRE_OK(lum_mutex_unlock(mutex));
    REQUIRE_OK(lum_rwlock_unlock(rwlock));
    lum_mutex_destroy(mutex);
    lum_rwlock_destroy(rwlock);
    lum_condition_destroy(condition);
    lum_semaphore_destroy(semaphore);
    lum_event_destroy(event);
    REQUIRE_TEXT(captured(), "");
}

static void use_jobs_under_guard(void)
{
    char item = 0;
    lum_queue *queue = lum_queue_create(LUM_QUEUE(.name = "q", .item_size = 1));
    lum_graph *graph = lum_graph_create(pool, "g");
    lum_serial *serial = lum_serial_create(pool, LUM_SERIAL(.name = "s"));
    lum_future *future = lum_future_create(pool, LUM_FUTURE(.name = "f", .run = compute_nothing));
    REQUIRE_OK(lum_queue_try_push(queue, &item));
    REQUIRE_OK(lum_queue_force_push(queue, &item));
    REQUIRE_OK(lum_queue_try_pop(queue, &item));
    REQUIRE_OK(lum_serial_submit(serial, LUM_COMMAND(.run = do_nothing)));
    REQUIRE_TEXT(captured(), "");

    REQUIRE_REPORT(lum_counter_wait(&done), "a counter");
    REQUIRE_REPORT(lum_yield(), "its turn");
    REQUIRE_REPORT(lum_queue_push(queue, &item), "queue \"q\"");
    REQUIRE_REPORT(lum_queue_pop(queue, &item), "queue \"q\"");
    REQUIRE_REPORT(lum_graph_run(graph), "graph \"g\"");
    REQUIRE_REPORT(lum_parallel_for(pool, LUM_FOR(.name = "p", .count = 1, .run = do_nothing_in_batch)),
                   "parallel loop \"p\"");
    REQUIRE_REPORT(lum_future_wait(future, NULL), "future \"f\"");
    REQUIRE_REPORT(lum_future_destroy(future), "future \"f\"");
    REQUIRE_REPORT(lum_serial_flush(serial), "serial queue \"s\"");
    REQUIRE_REPORT(lum_serial_destroy(serial), "serial queue \"s\"");
    lum_graph_destroy(graph);
    lum_queue_destroy(queue);
}

static void use_everything_under_guard(void)
{
    lum_no_park_begin("frame");
    use_locks_under_guard();
    use_jobs_under_guard();
    lum_no_park_end();
}

TEST_WITH_ONE_WORKER(guard_reports_every_call_that_may_park_even_if_it_does_not)
{
    capture_start();
    run_everywhere(use_everything_under_guard);
}
