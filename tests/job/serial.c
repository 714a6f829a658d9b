/* Serial queues. */
#include "job/pool.h"

enum {
    SUBMITTERS = 6,
    COMMANDS_EACH = 200
};

static lum_serial *serial;
static lum_event *event;
static lum_counter done;

static void create(void)
{
    char name[] = "drain";
    serial = lum_serial_create(pool, LUM_SERIAL(.name = name));
    REQUIRE(serial);
}

static void enqueue(lum_job_function *run, void *data)
{
    REQUIRE_OK(lum_serial_submit(serial, LUM_COMMAND(.run = run, .data = data)));
}

typedef struct ticket {
    size_t submitter, number;
} ticket;

static size_t served[SUBMITTERS];
static bool serving;

static lum_status serve(void *data)
{
    const ticket *next = data;
    REQUIRE(!serving && lum_in_serial(serial) && !lum_on_main_thread());
    serving = true;
    if (next->number % 32 == 0)
        lum_yield();
    REQUIRE_EQUAL(served[next->submitter]++, next->number);
    serving = false;
    return LUM_OK;
}

static lum_status submit_tickets(void *number)
{
    for (ticket next = { (size_t)number, 0 }; next.number < COMMANDS_EACH; next.number++) {
        REQUIRE_OK(lum_serial_submit(serial, LUM_COMMAND(.run = serve, .data = &next, .data_size = sizeof next)));
        if (next.number % 10 != 9)
            continue;
        const lum_time timeout = next.number % 20 == 9 ? LUM_FOREVER : LUM_SECONDS(1000);
        REQUIRE_OK(lum_serial_wait_for(serial, lum_serial_fence(serial), timeout));
        REQUIRE_EQUAL(served[next.submitter], next.number + 1);
    }
    REQUIRE(!lum_in_serial(serial));
    return LUM_OK;
}

static void submit_on_thread(void *number)
{
    submit_tickets(number);
}

TEST_IN_POOLS(commands_run_one_at_a_time_in_order_and_before_their_fence_passes)
{
    create();
    const pthread_t thread = start_thread(submit_on_thread, as_data(SUBMITTERS - 1));
    submit_many(&done, SUBMITTERS - 2, submit_tickets);
    submit_tickets(as_data(SUBMITTERS - 2));
    REQUIRE_OK(lum_counter_wait(&done));
    join_thread(thread);
    lum_serial_destroy(serial);
}

TEST_IN_POOLS(queue_arms_itself_with_one_job)
{
    atomic_int count = 0;
    create();
    for (int round = 1; round <= 200; round++) {
        enqueue(count_up, &count);
        ASSIST_UNTIL(count == round);
    }
    REQUIRE_OK(lum_scheduler_wait_all(pool));
    occupy_workers();
    for (int i = 0; i < 100; i++)
        enqueue(count_up, &count);
    REQUIRE_EQUAL(statistics().pending, statistics().workers + 1);
    release_workers();
    ASSIST_UNTIL(count == 300);
    lum_serial_destroy(serial);
}

static void flush_on_thread(void *unused)
{
    (void)unused;
    REQUIRE_OK(lum_serial_flush(serial));
}

TEST_EACH(waiter_drains_a_queue_whose_job_is_stranded_behind_busy_workers, 2)
{
    start_pool(1 + _i * CALM_POOLS, NULL);
    serial = lum_serial_create(pool, LUM_SERIAL(.name = "drain", .flags = LUM_JOB_LONG));
    occupy_workers();
    enqueue(note_letter, as_data('a'));
    const lum_fence first = lum_serial_fence(serial);
    enqueue(note_letter, as_data('b'));
    REQUIRE_FAILURE(lum_serial_wait_for(serial, first, LUM_MILLISECONDS(1)), LUM_ERROR_TIMEOUT, "\"drain\"");
    REQUIRE_OK(lum_serial_wait(serial, first));
    REQUIRE_TEXT(notes(), "a");
    join_thread(start_thread(flush_on_thread, NULL));
    REQUIRE_TEXT(notes(), "ab");
    REQUIRE_OK(lum_serial_wait_for(serial, first, 0));

    enqueue(note_letter, as_data('c'));
    release_workers();
    REQUIRE_OK(lum_scheduler_wait_all(pool));
    REQUIRE_TEXT(notes(), "abc");
    lum_serial_destroy(serial);
    stop_pool();
}

TEST_IN_POOLS(fence_passes_while_a_later_command_still_waits)
{
    create();
    event = lum_event_create("release");
    enqueue(note_letter, as_data('a'));
    const lum_fence fence = lum_serial_fence(serial);
    enqueue(wait_for_event, event);
    enqueue(note_letter, as_data('b'));
    REQUIRE_OK(lum_serial_wait_for(serial, fence, LUM_SECONDS(1000)));
    REQUIRE_STATUS(lum_serial_wait_for(serial, lum_serial_fence(serial), LUM_MILLISECONDS(1)), LUM_ERROR_TIMEOUT);
    REQUIRE_TEXT(notes(), "a");
    lum_event_set(event);
    lum_serial_destroy(serial);
    REQUIRE_TEXT(notes(), "ab");
    lum_event_destroy(event);
}

static lum_status submit_successor(void *letter)
{
    if ((size_t)letter % 4 != 'd' % 4)
        enqueue(submit_successor, as_data((size_t)letter + 1));
    return note_letter(letter);
}

TEST_IN_POOLS(stopped_queue_runs_commands_in_the_caller_and_still_in_order)
{
    create();
    enqueue(submit_successor, as_data('a'));
    REQUIRE_OK(lum_serial_stop(serial));
    REQUIRE_TEXT(notes(), "abcd");
    enqueue(submit_successor, as_data('e'));
    REQUIRE_TEXT(notes(), "abcdefgh");
    submit_many(&done, SUBMITTERS, submit_tickets);
    REQUIRE_OK(lum_counter_wait(&done));
    lum_serial_destroy(serial);
}

TEST_IN_POOLS(queue_outlives_its_scheduler)
{
    create();
    enqueue(submit_successor, as_data('a'));
    stop_pool();
    REQUIRE_TEXT(notes(), "abcd");
    enqueue(submit_successor, as_data('e'));
    REQUIRE_TEXT(notes(), "abcdefgh");
    REQUIRE_OK(lum_serial_flush(serial));
    lum_serial_destroy(serial);
}

static void destroy_at_once(void)
{
    for (int i = 0; i < 100; i++) {
        atomic_int count = 0;
        create();
        for (int command = 0; command < i % 4; command++)
            enqueue(count_up, &count);
        lum_serial_destroy(serial);
        REQUIRE_EQUAL(count, i % 4);
    }
}

TEST_IN_POOLS(destroying_a_queue_runs_what_is_left)
{
    capture_start();
    run_everywhere(destroy_at_once);
    REQUIRE_TEXT(captured(), "");
}

TEST_IN_CALM_POOLS(failed_command_is_logged_and_the_next_one_runs)
{
    capture_start();
    create();
    REQUIRE_OK(lum_serial_submit(serial, LUM_COMMAND(.name = "upload", .run = fail_with, .data = "no such mesh")));
    enqueue(note_letter, as_data('a'));
    REQUIRE_OK(lum_serial_flush(serial));
    REQUIRE_TEXT(notes(), "a");
    REQUIRE_CONTAINS(captured(), "\"upload\": no such mesh");
    lum_serial_destroy(serial);
}

static lum_status flush_without_fibers(void *unused)
{
    (void)unused;
    REQUIRE_FAILURE(lum_serial_flush(serial), LUM_ERROR_LIMIT, "serial queue \"deep\"");
    return LUM_OK;
}

TEST(waiter_is_told_when_the_queues_job_cannot_get_a_fiber)
{
    capture_start();
    start_pool(0, LUM_SCHEDULER(.max_fibers = 4));
    event = lum_event_create("release");
    serial = lum_serial_create(pool, LUM_SERIAL(.name = "deep", .stack_size = 1 << 20));
    SUBMIT(.run = wait_for_event, .data = event, .counter = &done);
    SUBMIT(.run = wait_for_event, .data = event, .counter = &done);
    await_parked(2);
    enqueue(note_letter, as_data('a'));
    REQUIRE_OK(run_job(flush_without_fibers, NULL));
    REQUIRE_CONTAINS(captured(), "job \"deep\" did not start");

    lum_event_set(event);
    REQUIRE_OK(lum_counter_wait(&done));
    lum_serial_destroy(serial);
    REQUIRE_TEXT(notes(), "a");
    lum_event_destroy(event);
    stop_pool();
}

static lum_status stand_outside(void *unused)
{
    (void)unused;
    REQUIRE(!lum_in_serial(serial));
    return LUM_OK;
}

static lum_status wait_for_own_queue(void *passed_fence)
{
    REQUIRE_OK(lum_serial_wait(serial, *(lum_fence *)passed_fence));
    REQUIRE_FAILURE(lum_serial_flush(serial), LUM_ERROR_DEADLOCK, "serial queue \"drain\"");
    REQUIRE_STATUS(lum_serial_stop(serial), LUM_ERROR_DEADLOCK);
    lum_serial_destroy(serial);
    REQUIRE_OK(run_job(stand_outside, NULL));
    REQUIRE(lum_in_serial(serial));
    return LUM_OK;
}

TEST_IN_POOLS(command_cannot_wait_for_its_own_queue)
{
    capture_start();
    create();
    lum_fence passed = lum_serial_fence(serial);
    enqueue(wait_for_own_queue, &passed);
    REQUIRE_OK(lum_serial_flush(serial));
    enqueue(wait_for_own_queue, &passed);
    REQUIRE_OK(lum_scheduler_wait_all(pool));
    REQUIRE_EQUAL(count_of(captured(), "not destroyed"), 2);
    lum_serial_destroy(serial);
}

static char payload[64 * 1024];

static lum_status check_payload(void *copy)
{
    const char *bytes = copy;
    REQUIRE(copy != payload && (uintptr_t)copy % _Alignof(max_align_t) == 0);
    REQUIRE_EQUAL(bytes[0], bytes[sizeof payload - 1]);
    note(bytes[0]);
    return LUM_OK;
}

TEST_WITHOUT_WORKERS(command_carries_data_up_to_its_limit_and_wrong_use_is_refused)
{
    create();
    for (int letter = 'a'; letter <= 'c'; letter++) {
        memset(payload, letter, sizeof payload);
        REQUIRE_OK(lum_serial_submit(serial, LUM_COMMAND(.run = do_nothing, .data = payload, .data_size = 1)));
        REQUIRE_OK(
            lum_serial_submit(serial, LUM_COMMAND(.run = check_payload, .data = payload, .data_size = sizeof payload)));
    }
    REQUIRE_FAILURE(
        lum_serial_submit(serial, LUM_COMMAND(.run = must_not_run, .data = payload, .data_size = sizeof payload + 1)),
        LUM_ERROR_LIMIT, "64 KiB");
    REQUIRE_FAILURE(lum_serial_submit(serial, LUM_COMMAND(.run = must_not_run, .data_size = 1)), LUM_ERROR_INVALID,
                    ".data");
    REQUIRE_FAILURE(lum_serial_submit(serial, LUM_COMMAND(.name = "empty")), LUM_ERROR_INVALID,
                    "\"empty\" has no .run");
    REQUIRE_STATUS(lum_serial_submit(serial, NULL), LUM_ERROR_INVALID);
    REQUIRE_FAILURE(lum_serial_wait(serial, (lum_fence){ 0 }), LUM_ERROR_INVALID, "fence");
    REQUIRE_FAILURE(lum_serial_wait(serial, (lum_fence){ lum_serial_fence(serial).id + 1 }), LUM_ERROR_INVALID,
                    "fence");
    lum_serial_destroy(serial);
    REQUIRE_TEXT(notes(), "abc");

    REQUIRE_REFUSAL(lum_serial_create(NULL, LUM_SERIAL()), LUM_ERROR_INVALID, "scheduler is NULL");
    REQUIRE_REFUSAL(lum_serial_create(pool, NULL), LUM_ERROR_INVALID, "NULL");
    REQUIRE_REFUSAL(lum_serial_create(pool, LUM_SERIAL(.flags = 0x80)), LUM_ERROR_INVALID, "unknown flag");
    REQUIRE_REFUSAL(lum_serial_fence(NULL).id, LUM_ERROR_INVALID, "serial is NULL");
    REQUIRE_STATUS(lum_serial_submit(NULL, LUM_COMMAND(.run = must_not_run)), LUM_ERROR_INVALID);
    REQUIRE_STATUS(lum_serial_flush(NULL), LUM_ERROR_INVALID);
    REQUIRE_STATUS(lum_serial_stop(NULL), LUM_ERROR_INVALID);
    REQUIRE(!lum_in_serial(NULL));
    lum_serial_destroy(NULL);
}
