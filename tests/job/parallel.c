/* Parallel loops and reductions. */
#include "job/pool.h"

enum {
    ITEMS = 5003
};

static int visits[ITEMS];
static size_t batch_ends[ITEMS]; /* by the batch's first item */

static lum_status visit(void *unused, size_t begin, size_t end)
{
    (void)unused;
    REQUIRE(begin < end && end <= ITEMS && !lum_on_main_thread());
    batch_ends[begin] = end;
    for (size_t i = begin; i < end; i++)
        visits[i]++;
    return LUM_OK;
}

static void cover(size_t count, size_t min_batch)
{
    memset(visits, 0, sizeof visits);
    memset(batch_ends, 0, sizeof batch_ends);
    REQUIRE_OK(lum_parallel_for(pool, LUM_FOR(.count = count, .min_batch = min_batch, .run = visit)));
    for (size_t i = 0; i < ITEMS; i++)
        REQUIRE_EQUAL(visits[i], i < count);
    for (size_t begin = 0; begin < count; begin = batch_ends[begin])
        REQUIRE(batch_ends[begin] - begin >= LUM_MIN(min_batch, count));
}

static void cover_awkward_ranges(void)
{
    static const size_t counts[] = { 0, 1, 2, 7, 64, 1025, ITEMS }, batches[] = { 0, 3, 64, SIZE_MAX };
    for (size_t c = 0; c < LUM_COUNT_OF(counts); c++)
        for (size_t b = 0; b < LUM_COUNT_OF(batches); b++)
            cover(counts[c], batches[b]);
}

TEST_IN_POOLS(loop_visits_each_item_once_in_batches_of_the_minimum_or_more)
{
    run_everywhere(cover_awkward_ranges);
}

TEST(batches_do_not_depend_on_the_pool)
{
    static size_t first[ITEMS];
    for (int round = 0; round < ALL_POOLS; round++) {
        start_pool(round, NULL);
        cover(ITEMS, 7);
        if (round == 0)
            memcpy(first, batch_ends, sizeof first);
        REQUIRE(memcmp(first, batch_ends, sizeof first) == 0);
        stop_pool();
    }
}

static lum_status add_length(void *total, size_t begin, size_t end)
{
    *(atomic_size_t *)total += end - begin;
    return LUM_OK;
}

TEST_WITH_ONE_WORKER(loop_covers_the_largest_count)
{
    atomic_size_t total = 0;
    REQUIRE_OK(lum_parallel_for(pool, LUM_FOR(.count = SIZE_MAX, .run = add_length, .data = &total)));
    REQUIRE(total == SIZE_MAX);
}

static atomic_size_t leaves;

static lum_status nest(void *depth, size_t begin, size_t end)
{
    if (!depth)
        return add_length(&leaves, begin, end);
    for (size_t i = begin; i < end; i++)
        REQUIRE_OK(lum_parallel_for(pool, LUM_FOR(.count = 7, .run = nest, .data = as_data((size_t)depth - 1))));
    return LUM_OK;
}

TEST_IN_POOLS(loops_nest)
{
    REQUIRE_OK(nest(as_data(4), 0, 1));
    REQUIRE_EQUAL(leaves, 7 * 7 * 7 * 7);
}

static lum_status meet(void *arrived, size_t begin, size_t end)
{
    REQUIRE_EQUAL(end - begin, 1);
    count_up(arrived);
    AWAIT((uint64_t) * (atomic_int *)arrived == statistics().workers + 1);
    return LUM_OK;
}

TEST_IN_POOLS(loop_reaches_every_worker_and_the_caller)
{
    for (int i = 0; i < 10; i++) {
        atomic_int arrived = 0;
        if (i % 2)
            AWAIT(statistics().sleeping == statistics().workers);
        REQUIRE_OK(lum_parallel_for(pool, LUM_FOR(.count = statistics().workers + 1, .run = meet, .data = &arrived)));
    }
}

static lum_status fail_from_300(void *unused, size_t begin, size_t end)
{
    if (begin == 300)
        lum_yield();
    return begin < 300 ? visit(unused, begin, end) : lum_fail(LUM_ERROR_DENIED, "item %zu is bad", begin);
}

TEST_IN_POOLS(loop_returns_the_failure_of_its_lowest_batch)
{
    for (int round = 1; round <= 20; round++) {
        REQUIRE_FAILURE(
            lum_parallel_for(pool, LUM_FOR(.name = "cull", .count = 1000, .min_batch = 10, .run = fail_from_300)),
            LUM_ERROR_DENIED, "\"cull\": item 300 is bad");
        for (size_t i = 0; i < 300; i++)
            REQUIRE_EQUAL(visits[i], round);
    }
}

static lum_status sum_reciprocals(void *unused, size_t begin, size_t end, void *value)
{
    (void)unused;
    for (size_t i = begin; i < end; i++)
        *(float *)value += (i % 3 ? 1e4f : -1e-2f) / (float)(i + 1);
    return LUM_OK;
}

static void add_floats(void *unused, void *value, const void *next)
{
    (void)unused;
    *(float *)value += *(const float *)next;
}

TEST(reduction_is_the_same_bit_for_bit_on_any_pool)
{
    float sums[ALL_POOLS], in_one_batch = 0;
    sum_reciprocals(NULL, 0, 100000, &in_one_batch);
    for (int round = 0; round < ALL_POOLS; round++) {
        start_pool(round, NULL);
        REQUIRE_OK(lum_parallel_reduce(
            pool,
            LUM_REDUCE(.count = 100000, .value_size = sizeof(float), .run = sum_reciprocals, .combine = add_floats),
            &sums[round]));
        REQUIRE(sums[round] == sums[0]);
        stop_pool();
    }
    REQUIRE(sums[0] != in_one_batch && sums[0] > in_one_batch * 0.99f && sums[0] < in_one_batch * 1.01f);
}

typedef struct span {
    size_t begin, end;
    char padding[64 * 1024 - 2 * sizeof(size_t)];
} span;

static lum_status measure(void *bad_item, size_t begin, size_t end, void *value)
{
    span *own = value;
    REQUIRE(own->begin == 77 && own->end == 77);
    own->begin = begin;
    own->end = end;
    return (size_t)bad_item >= begin && (size_t)bad_item < end ? fail_with("a bad item") : LUM_OK;
}

static void join_spans(void *unused, void *value, const void *next)
{
    (void)unused;
    REQUIRE_EQUAL(((span *)value)->end, ((const span *)next)->begin);
    ((span *)value)->end = ((const span *)next)->end;
}

static span result;

static lum_status reduce_spans(size_t count, size_t value_size, size_t bad_item)
{
    static const span identity = { .begin = 77, .end = 77 };
    return lum_parallel_reduce(pool,
                               LUM_REDUCE(.count = count, .value_size = value_size, .identity = &identity,
                                          .run = measure, .combine = join_spans, .data = as_data(bad_item)),
                               &result);
}

TEST_IN_POOLS(reduction_starts_from_the_identity_and_combines_in_order)
{
    REQUIRE_OK(reduce_spans(0, 2 * sizeof(size_t), SIZE_MAX));
    REQUIRE(result.begin == 77 && result.end == 77);
    REQUIRE_OK(reduce_spans(5, 2 * sizeof(size_t), SIZE_MAX));
    REQUIRE(result.begin == 0 && result.end == 5);
    REQUIRE_OK(reduce_spans(ITEMS, sizeof(span), SIZE_MAX));
    REQUIRE(result.begin == 0 && result.end == ITEMS);

    REQUIRE_FAILURE(reduce_spans(2000, 2 * sizeof(size_t), 1500), LUM_ERROR_NOT_FOUND, "a bad item");
    REQUIRE(result.begin == 0 && result.end == ITEMS);
}

TEST_WITHOUT_WORKERS(loops_refuse_bad_descriptors)
{
    REQUIRE_FAILURE(lum_parallel_for(NULL, LUM_FOR(.run = visit)), LUM_ERROR_INVALID, "scheduler is NULL");
    REQUIRE_FAILURE(lum_parallel_for(pool, NULL), LUM_ERROR_INVALID, "NULL");
    REQUIRE_FAILURE(lum_parallel_for(pool, LUM_FOR(.count = 1)), LUM_ERROR_INVALID, ".run");
    REQUIRE_FAILURE(lum_parallel_for(pool, LUM_FOR(.count = 1, .run = visit, .priority = 9)), LUM_ERROR_INVALID,
                    "priority 9");
    REQUIRE_FAILURE(lum_parallel_reduce(pool, LUM_REDUCE(.value_size = 1, .run = measure), &result), LUM_ERROR_INVALID,
                    ".combine");
    REQUIRE_FAILURE(lum_parallel_reduce(pool, LUM_REDUCE(), NULL), LUM_ERROR_INVALID, "result is NULL");
    REQUIRE_FAILURE(reduce_spans(1, 0, 0), LUM_ERROR_LIMIT, ".value_size is 0");
    REQUIRE_FAILURE(reduce_spans(1, sizeof(span) + 1, 0), LUM_ERROR_LIMIT, "64 KiB");
    REQUIRE_OK(lum_scheduler_stop(pool));
    REQUIRE_FAILURE(lum_parallel_for(pool, LUM_FOR(.count = 1, .run = visit)), LUM_ERROR_CLOSED, "stopped");
}
