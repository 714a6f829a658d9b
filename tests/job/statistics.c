/* What a running scheduler says about itself. */
#include "job/pool.h"

TEST_IN_CALM_POOLS(statistics_follow_the_jobs)
{
    const uint64_t workers = statistics().workers;
    lum_counter done = { 0 };
    lum_event *event = lum_event_create("release");
    for (int i = 0; i < 10; i++)
        SUBMIT(.run = wait_for_event, .data = event, .counter = &done);
    SUBMIT(.run = do_nothing, .after = &done);
    await_parked(10);
    AWAIT(statistics().sleeping == workers);
    lum_scheduler_statistics seen = statistics();
    REQUIRE(seen.pending == 11 && seen.finished == 0 && seen.fibers > 10 && seen.steals >= (workers ? 10 : 0));

    lum_event_set(event);
    REQUIRE_OK(lum_scheduler_wait_all(pool));
    seen = statistics();
    REQUIRE(seen.pending == 0 && seen.parked == 0 && seen.finished == 11);
    lum_event_destroy(event);
}

TEST_WITH_ONE_WORKER(statistics_tell_a_workers_busy_time_from_its_idle_time)
{
    occupy_workers();
    const lum_worker_statistics before = worker_statistics(0);
    AWAIT(worker_statistics(0).busy > before.busy + LUM_MILLISECONDS(2));
    REQUIRE_EQUAL(worker_statistics(0).idle, before.idle);
    release_workers();

    AWAIT(statistics().sleeping == 1);
    const lum_worker_statistics after = worker_statistics(0);
    REQUIRE(after.finished == 1 && after.steals == 1);
    AWAIT(worker_statistics(0).idle > after.idle + LUM_MILLISECONDS(2));
    REQUIRE_EQUAL(statistics().busy, after.busy);
}

TEST_WITH_ONE_WORKER(statistics_fill_only_what_the_caller_has_room_for)
{
    lum_scheduler_statistics older = { .size = offsetof(lum_scheduler_statistics, pending), .pending = 77 };
    REQUIRE_OK(lum_scheduler_get_statistics(pool, &older));
    REQUIRE(older.workers == 1 && older.pending == 77);
    REQUIRE_STATUS(lum_scheduler_get_statistics(pool, &(lum_scheduler_statistics){ 0 }), LUM_ERROR_INVALID);
    REQUIRE_STATUS(lum_scheduler_get_statistics(pool, NULL), LUM_ERROR_INVALID);
    REQUIRE_STATUS(lum_scheduler_get_statistics(NULL, &older), LUM_ERROR_INVALID);
    lum_worker_statistics worker = { .size = sizeof worker };
    REQUIRE_FAILURE(lum_scheduler_get_worker_statistics(pool, 1, &worker), LUM_ERROR_INVALID, "no worker 1");
    REQUIRE_FAILURE(lum_scheduler_get_worker_statistics(pool, -1, &worker), LUM_ERROR_INVALID, "no worker -1");
}
