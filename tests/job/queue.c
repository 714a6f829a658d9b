/* The first-in, first-out queue. */
#include "job/pool.h"

static lum_queue *queue;
static lum_counter done;

static void create(size_t capacity)
{
    queue = lum_queue_create(LUM_QUEUE(.name = "mail", .item_size = sizeof(size_t), .capacity = capacity));
    REQUIRE(queue);
}

static lum_status push(void *number)
{
    return lum_queue_push(queue, &(size_t){ (size_t)number });
}

static lum_status pop_expecting(void *number)
{
    size_t item;
    const lum_status status = lum_queue_pop(queue, &item);
    REQUIRE(status != LUM_OK || item == (size_t)number);
    return status;
}

TEST(queue_keeps_order_as_it_wraps_and_grows)
{
    size_t pushed = 0, popped = 0;
    create(0);
    for (size_t round = 0; round < 200; round++) {
        for (size_t i = 0; i < round; i++)
            REQUIRE_OK(push(as_data(pushed++)));
        for (size_t i = 0; i < round * 2 / 3; i++)
            REQUIRE_OK(pop_expecting(as_data(popped++)));
        REQUIRE_EQUAL(lum_queue_count(queue), pushed - popped);
    }
    lum_queue_destroy(queue);
}

static void fill_and_empty(void)
{
    size_t item = 0;
    REQUIRE_FAILURE(lum_queue_try_pop(queue, &item), LUM_ERROR_TIMEOUT, "empty");
    REQUIRE_FAILURE(lum_queue_pop_for(queue, &item, LUM_MILLISECONDS(1)), LUM_ERROR_TIMEOUT, "queue \"mail\"");
    for (; item < 2; item++)
        REQUIRE_OK(lum_queue_try_push(queue, &item));
    REQUIRE_FAILURE(lum_queue_try_push(queue, &item), LUM_ERROR_TIMEOUT, "full");
    REQUIRE_FAILURE(lum_queue_push_for(queue, &item, LUM_MILLISECONDS(1)), LUM_ERROR_TIMEOUT, "queue \"mail\"");
    for (; item < 40; item++)
        REQUIRE_OK(lum_queue_force_push(queue, &item));
    for (size_t i = 0; i < 40; i++)
        REQUIRE(lum_queue_try_pop(queue, &item) == LUM_OK && item == i);
}

TEST_IN_CALM_POOLS(only_a_forced_push_passes_the_capacity)
{
    create(2);
    run_everywhere(fill_and_empty);
    lum_queue_destroy(queue);
}

static void line_up(lum_job_function *run, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        SUBMIT(.run = run, .data = as_data(i), .counter = &done);
        await_parked(i - first + 1);
    }
}

TEST_IN_CALM_POOLS(queue_serves_poppers_and_pushers_in_order_of_arrival)
{
    create(1);
    line_up(pop_expecting, 0, 5);
    for (size_t i = 0; i < 6; i++)
        REQUIRE_OK(lum_queue_try_push(queue, &i));
    REQUIRE_OK(lum_counter_wait(&done));
    line_up(push, 6, 11);
    for (size_t i = 5; i < 11; i++)
        REQUIRE_OK(pop_expecting(as_data(i)));
    REQUIRE_OK(lum_counter_wait(&done));
    lum_queue_destroy(queue);
}

enum {
    PRODUCERS = 4,
    ITEMS_EACH = 500
};

static int received[PRODUCERS * ITEMS_EACH];

static lum_time patience(size_t attempt)
{
    return attempt % 3 ? LUM_FOREVER : LUM_MICROSECONDS(attempt % 20);
}

static lum_status produce(void *number)
{
    for (size_t attempt = 0, sent = 0; sent < ITEMS_EACH; attempt++)
        sent += lum_queue_push_for(queue, &(size_t){ (size_t)number * ITEMS_EACH + sent }, patience(attempt)) == LUM_OK;
    return LUM_OK;
}

static lum_status consume(void *unused)
{
    (void)unused;
    size_t item, next[PRODUCERS] = { 0 };
    lum_status status;
    for (size_t attempt = 0; (status = lum_queue_pop_for(queue, &item, patience(attempt))) != LUM_ERROR_CLOSED;
         attempt++) {
        if (status != LUM_OK)
            continue;
        REQUIRE(item >= next[item / ITEMS_EACH]);
        next[item / ITEMS_EACH] = item + 1;
        received[item]++;
    }
    return LUM_OK;
}

static void consume_on_thread(void *unused)
{
    consume(unused);
}

TEST_IN_POOLS(each_item_arrives_once_and_in_its_producers_order)
{
    lum_counter produced = { 0 };
    create(3);
    const pthread_t thread = start_thread(consume_on_thread, NULL);
    submit_many(&done, 3, consume);
    submit_many(&produced, PRODUCERS - 1, produce);
    produce(as_data(PRODUCERS - 1));
    REQUIRE_OK(lum_counter_wait(&produced));
    lum_queue_close(queue);
    REQUIRE_OK(lum_counter_wait(&done));
    join_thread(thread);
    for (size_t i = 0; i < LUM_COUNT_OF(received); i++)
        REQUIRE_EQUAL(received[i], 1);
    lum_queue_destroy(queue);
}

static void note_and_requeue(void *shift, void *item)
{
    note((char)*(size_t *)item);
    if (shift)
        REQUIRE_OK(lum_queue_force_push(queue, &(size_t){ *(size_t *)item + (size_t)shift }));
}

TEST_IN_CALM_POOLS(pop_all_takes_what_is_there_and_makes_room)
{
    create(2);
    REQUIRE_EQUAL(lum_queue_pop_all(queue, note_and_requeue, NULL), 0);
    REQUIRE_OK(push(as_data('a')));
    REQUIRE_OK(push(as_data('b')));
    line_up(push, 'c', 'd');
    REQUIRE_EQUAL(lum_queue_pop_all(queue, note_and_requeue, as_data(3)), 2);
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_EQUAL(lum_queue_pop_all(queue, note_and_requeue, as_data(3)), 3);
    REQUIRE_EQUAL(lum_queue_pop_all(queue, note_and_requeue, NULL), 3);
    REQUIRE_TEXT(notes(), "abcdefgh");
    lum_queue_destroy(queue);
}

static lum_status push_in_vain(void *number)
{
    REQUIRE_FAILURE(push(number), LUM_ERROR_CLOSED, "closed");
    return LUM_OK;
}

static lum_status pop_in_vain(void *number)
{
    REQUIRE_FAILURE(pop_expecting(number), LUM_ERROR_CLOSED, "closed");
    return LUM_OK;
}

TEST_IN_CALM_POOLS(closed_queue_wakes_its_waiters_and_gives_up_its_items)
{
    capture_start();
    create(1);
    REQUIRE_OK(push(as_data(7)));
    line_up(push_in_vain, 0, 3);
    lum_queue_close(queue);
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_FAILURE(lum_queue_force_push(queue, &(size_t){ 0 }), LUM_ERROR_CLOSED, "queue \"mail\"");
    REQUIRE_OK(pop_expecting(as_data(7)));
    pop_in_vain(NULL);
    lum_queue_destroy(queue);

    create(0);
    line_up(pop_in_vain, 0, 3);
    lum_queue_destroy(queue);
    REQUIRE_CONTAINS(captured(), "queue \"mail\" is not destroyed");
    lum_queue_close(queue);
    lum_queue_destroy(queue);
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_TEXT(captured(), "");
}

TEST(queue_copies_the_largest_item_whole)
{
    static char sent[64 * 1024], got[sizeof sent];
    queue = lum_queue_create(LUM_QUEUE(.item_size = sizeof sent));
    for (int i = 0; i < 20; i++)
        REQUIRE_OK(lum_queue_push(queue, memset(sent, i, sizeof sent)));
    for (int i = 0; i < 20; i++) {
        REQUIRE_OK(lum_queue_pop(queue, got));
        REQUIRE(memcmp(got, memset(sent, i, sizeof sent), sizeof sent) == 0);
    }
    lum_queue_destroy(queue);
}

TEST(queue_refuses_wrong_use)
{
    size_t item = 0;
    REQUIRE_REFUSAL(lum_queue_create(NULL), LUM_ERROR_INVALID, "NULL");
    REQUIRE_REFUSAL(lum_queue_create(LUM_QUEUE(.name = "mail")), LUM_ERROR_LIMIT, "queue \"mail\"");
    REQUIRE_REFUSAL(lum_queue_create(LUM_QUEUE(.item_size = 64 * 1024 + 1)), LUM_ERROR_LIMIT, "64 KiB");
    REQUIRE_REFUSAL(lum_queue_create(LUM_QUEUE(.item_size = 2, .capacity = SIZE_MAX / 2 + 1)), LUM_ERROR_LIMIT,
                    "1 GiB");
    lum_queue_destroy(NULL);
    lum_queue_close(NULL);
    REQUIRE_FAILURE(lum_queue_push(NULL, &item), LUM_ERROR_INVALID, "queue is NULL");
    REQUIRE_FAILURE(lum_queue_force_push(NULL, &item), LUM_ERROR_INVALID, "queue is NULL");
    REQUIRE_FAILURE(lum_queue_pop(NULL, &item), LUM_ERROR_INVALID, "queue is NULL");
    REQUIRE_REFUSAL(lum_queue_count(NULL), LUM_ERROR_INVALID, "queue is NULL");
    create(0);
    REQUIRE_OK(push(NULL));
    REQUIRE_FAILURE(lum_queue_try_push(queue, NULL), LUM_ERROR_INVALID, "item is NULL");
    REQUIRE_FAILURE(lum_queue_try_pop(queue, NULL), LUM_ERROR_INVALID, "item is NULL");
    REQUIRE_REFUSAL(lum_queue_pop_all(queue, NULL, NULL), LUM_ERROR_INVALID, "visit is NULL");
    REQUIRE_EQUAL(lum_queue_count(queue), 1);
    lum_queue_destroy(queue);
}
