/* A scheduler's life: starting, lending threads, waiting for everything, and stopping. */
#include "job/scheduler.h"
#include "base/cpu_topology.h"
#include "job/pool.h"

#include <dirent.h>
#include <malloc.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

static lum_counter done;
static atomic_int runs;

static size_t entries_of(const char *path)
{
    size_t count = 0;
    DIR *folder = opendir(path);
    REQUIRE(folder);
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

TEST_EACH(default_pool_fits_the_affinity_mask, 3)
{
    lum_cpus cpus;
    const cpu_set_t mask = confine_to(_i + 1);
    lum_cpus_detect(&cpus);
    REQUIRE(cpus.count == CPU_COUNT(&mask) && cpus.usable <= cpus.count);
    pool = lum_scheduler_create(NULL);
    REQUIRE_EQUAL(statistics().workers, cpus.usable - 1);
    REQUIRE_OK(run_job(do_nothing, NULL));
    stop_pool();
}

static cpu_set_t worker_mask;

static lum_status look_at_worker(void *unused)
{
    (void)unused;
    char name[16];
    REQUIRE(sched_getaffinity(0, sizeof worker_mask, &worker_mask) == 0);
    REQUIRE(pthread_getname_np(pthread_self(), name, sizeof name) == 0);
    REQUIRE_CONTAINS(name, "lum-worker-");
    return count_up(&runs);
}

TEST_EACH(workers_are_pinned_unless_told_not_to_be_or_too_many, 3)
{
    lum_cpus cpus;
    const cpu_set_t mask = confine_to(2);
    lum_cpus_detect(&cpus);
    pool = lum_scheduler_create(LUM_SCHEDULER(.workers = _i == 2 ? 3 : 1, .flags = _i == 1 ? LUM_SCHEDULER_NO_PIN : 0));
    SUBMIT(.run = look_at_worker);
    AWAIT(runs == 1);

    const int64_t cpu = worker_statistics(0).cpu;
    if (_i == 0 && cpus.usable == cpus.count) {
        REQUIRE(cpu >= 0 && CPU_ISSET(cpu, &mask));
        REQUIRE(CPU_COUNT(&worker_mask) == 1 && CPU_ISSET(cpu, &worker_mask));
    } else {
        REQUIRE(cpu == -1 && CPU_EQUAL(&worker_mask, &mask));
    }
    stop_pool();
}

TEST(scheduler_refuses_bad_descriptors)
{
    REQUIRE_REFUSAL(lum_scheduler_create(LUM_SCHEDULER(.workers = 1025)), LUM_ERROR_LIMIT, "1024");
    REQUIRE_REFUSAL(lum_scheduler_create(LUM_SCHEDULER(.workers = -2)), LUM_ERROR_LIMIT, "-2 workers");
    REQUIRE_REFUSAL(lum_scheduler_create(LUM_SCHEDULER(.flags = 0x80)), LUM_ERROR_INVALID, "unknown flag");
    REQUIRE_REFUSAL(lum_scheduler_create(LUM_SCHEDULER(.stack_size = 1)), LUM_ERROR_LIMIT, ".stack_size");
    REQUIRE_REFUSAL(lum_scheduler_create(LUM_SCHEDULER(.stack_size = SIZE_MAX)), LUM_ERROR_LIMIT, ".stack_size");
    REQUIRE_REFUSAL(lum_scheduler_create(LUM_SCHEDULER(.max_fibers = 1)), LUM_ERROR_LIMIT, ".max_fibers");
    REQUIRE_REFUSAL(lum_scheduler_create(LUM_SCHEDULER(.max_fibers = SIZE_MAX)), LUM_ERROR_LIMIT, ".max_fibers");
    REQUIRE_REFUSAL(lum_scheduler_create(&(lum_scheduler_desc){ 0 }), LUM_ERROR_INVALID, ".size");
    lum_scheduler_destroy(NULL);
    REQUIRE_FAILURE(lum_scheduler_stop(NULL), LUM_ERROR_INVALID, "scheduler is NULL");
    REQUIRE_FAILURE(lum_scheduler_wait_all(NULL), LUM_ERROR_INVALID, "scheduler is NULL");
    REQUIRE_FAILURE(lum_scheduler_register_thread(NULL), LUM_ERROR_INVALID, "scheduler is NULL");
    REQUIRE_FAILURE(lum_scheduler_assist(NULL), LUM_ERROR_INVALID, "scheduler is NULL");
    REQUIRE(lum_scheduler_unregister_thread(NULL) != LUM_OK);
}

TEST(number_of_schedulers_has_a_named_limit)
{
    lum_scheduler *all[64];
    for (size_t i = 0; i < LUM_COUNT_OF(all); i++)
        REQUIRE((all[i] = lum_scheduler_create(LUM_SCHEDULER(.workers = LUM_NO_WORKERS))));
    REQUIRE_REFUSAL(lum_scheduler_create(LUM_SCHEDULER(.workers = LUM_NO_WORKERS)), LUM_ERROR_LIMIT, "64 schedulers");
    for (size_t i = 0; i < LUM_COUNT_OF(all); i++)
        lum_scheduler_destroy(all[i]);
}

static lum_event *event;
static atomic_bool started;

static lum_status run_long_then_release(void *unused)
{
    (void)unused;
    started = true;
    for (const lum_time until = lum_clock_now() + LUM_MILLISECONDS(5); lum_clock_now() < until;)
        continue;
    lum_event_set(event);
    return count_up(&runs);
}

static lum_status park_then_sleep(void *unused)
{
    (void)unused;
    REQUIRE_OK(lum_event_wait(event));
    REQUIRE_OK(lum_sleep(LUM_MILLISECONDS(2)));
    return count_up(&runs);
}

static void wait_for_all_sorts(void *unused)
{
    (void)unused;
    runs = 0;
    started = false;
    lum_event_reset(event);
    SUBMIT(.run = park_then_sleep, .counter = &done);
    SUBMIT(.run = count_up, .data = &runs, .after = &done, .priority = LUM_PRIORITY_BACKGROUND);
    SUBMIT(.run = run_long_then_release);
    AWAIT(started || !statistics().workers);
    REQUIRE_OK(lum_scheduler_wait_all(pool));
    REQUIRE_EQUAL(runs, 3);
    REQUIRE_EQUAL(statistics().pending, 0);
}

TEST_IN_POOLS(wait_for_all_outlasts_running_parked_and_held_back_jobs)
{
    event = lum_event_create("release");
    wait_for_all_sorts(NULL);
    join_thread(start_thread(wait_for_all_sorts, NULL));
    lum_event_destroy(event);
}

static lum_status branch(void *depth)
{
    if (!depth)
        return count_up(&runs);
    SUBMIT(.run = branch, .data = as_data((size_t)depth - 1));
    SUBMIT(.run = branch, .data = as_data((size_t)depth - 1), .priority = (lum_priority)((size_t)depth % 5));
    return LUM_OK;
}

TEST_IN_POOLS(wait_for_all_misses_no_descendant)
{
    for (int round = 0; round < 300; round++) {
        runs = 0;
        SUBMIT(.run = branch, .data = as_data(round % 6));
        REQUIRE_OK(lum_scheduler_wait_all(pool));
        REQUIRE_EQUAL(runs, 1 << round % 6);
    }
}

static lum_status sleep_then_branch(void *depth)
{
    REQUIRE_OK(lum_sleep(LUM_MILLISECONDS(2)));
    return branch(depth);
}

static void stop_and_count(void *unused)
{
    (void)unused;
    REQUIRE_OK(lum_scheduler_stop(pool));
    REQUIRE_EQUAL(runs, 256);
    REQUIRE_FAILURE(lum_job_submit(pool, LUM_JOB(.name = "late", .run = must_not_run, .counter = &done)),
                    LUM_ERROR_CLOSED, "job \"late\"");
    REQUIRE_STATUS(lum_job_submit(pool, LUM_JOB(.run = must_not_run, .counter = &done)), LUM_ERROR_CLOSED);
    REQUIRE(lum_counter_done(&done));
}

TEST_IN_POOLS(every_stop_waits_for_the_jobs_and_all_that_they_submit)
{
    SUBMIT(.run = sleep_then_branch, .data = as_data(8));
    const pthread_t other = start_thread(stop_and_count, NULL);
    stop_and_count(NULL);
    join_thread(other);
    REQUIRE_OK(lum_scheduler_wait_all(pool));
}

static void stop_only(void *scheduler)
{
    REQUIRE_OK(lum_scheduler_stop(scheduler));
}

TEST_EACH(scheduler_may_be_destroyed_while_another_thread_is_stopping_it, CALM_POOLS)
{
    for (int round = 0; round < 30; round++) {
        start_pool(_i, NULL);
        REQUIRE_OK(lum_counter_add(&done, 1));
        SUBMIT(.run = do_nothing, .after = &done);
        const pthread_t stopper = start_thread(stop_only, pool);
        AWAIT(lum_job_submit(pool, LUM_JOB(.run = do_nothing)) == LUM_ERROR_CLOSED);
        REQUIRE_OK(lum_counter_subtract(&done, 1));
        stop_pool();
        join_thread(stopper);
    }
}

static bool is_awaited(lum_scheduler *scheduler)
{
    lum_wait_queue_lock(&scheduler->quiescence);
    const bool awaited = !lum_list_empty(&scheduler->quiescence.waiters);
    lum_wait_queue_unlock(&scheduler->quiescence);
    return awaited;
}

/* The counts are moved by hand, to hold the moment at which a worker has finished the last job and told nobody yet. */
TEST(stop_that_finds_no_job_left_strands_no_earlier_one)
{
    start_pool(1, NULL);
    pool->foreign_submitted++;
    const pthread_t stopper = start_thread(stop_only, pool);
    AWAIT(is_awaited(pool) && pool->idle.workers_asleep);
    pool->runners[0]->finished++;
    stop_pool();
    join_thread(stopper);
}

static atomic_int accepted;

static void submit_until_refused(void *registered)
{
    if (registered)
        REQUIRE_OK(lum_scheduler_register_thread(pool));
    lum_status status;
    while ((status = lum_job_submit(pool, LUM_JOB(.run = count_up, .data = &runs))) == LUM_OK)
        if (++accepted % 64 == 0)
            sched_yield();
    REQUIRE_STATUS(status, LUM_ERROR_CLOSED);
}

TEST_EACH(job_that_races_a_stop_is_either_refused_or_run, ALL_POOLS)
{
    for (int round = 0; round < 10; round++) {
        runs = accepted = 0;
        start_pool(_i, NULL);
        const pthread_t plain = start_thread(submit_until_refused, NULL);
        const pthread_t registered = start_thread(submit_until_refused, &pool);
        REQUIRE_OK(lum_scheduler_stop(pool));
        const int runs_at_stop = runs;
        join_thread(plain);
        join_thread(registered);
        REQUIRE_EQUAL(runs_at_stop, accepted);
        stop_pool();
    }
}

static lum_status call_from_the_wrong_place(void *unused)
{
    (void)unused;
    REQUIRE_FAILURE(lum_scheduler_wait_all(pool), LUM_ERROR_DEADLOCK, "job \"intruder\"");
    REQUIRE_FAILURE(lum_scheduler_stop(pool), LUM_ERROR_WRONG_PLACE, "lum_scheduler_stop is called from job");
    REQUIRE_FAILURE(lum_scheduler_assist(pool), LUM_ERROR_WRONG_PLACE, "lum_scheduler_assist");
    REQUIRE_FAILURE(lum_scheduler_register_thread(pool), LUM_ERROR_WRONG_PLACE, "lum_scheduler_register_thread");
    REQUIRE_FAILURE(lum_scheduler_unregister_thread(pool), LUM_ERROR_WRONG_PLACE, "lum_scheduler_unregister_thread");
    lum_scheduler_destroy(pool);
    return LUM_OK;
}

TEST_IN_CALM_POOLS(job_cannot_stop_or_wait_for_its_own_scheduler)
{
    capture_start();
    SUBMIT(.name = "intruder", .run = call_from_the_wrong_place, .counter = &done);
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_CONTAINS(captured(), "not destroyed");
    REQUIRE_OK(run_job(do_nothing, NULL));
}

static lum_status note_around_event(void *unused)
{
    (void)unused;
    note('p');
    REQUIRE_OK(lum_event_wait(event));
    note('r');
    return LUM_OK;
}

static void assist_one_by_one(void *unused)
{
    (void)unused;
    REQUIRE_FAILURE(lum_scheduler_assist(pool), LUM_ERROR_WRONG_PLACE, "lum_scheduler_register_thread");
    REQUIRE_FAILURE(lum_scheduler_unregister_thread(pool), LUM_ERROR_WRONG_PLACE, "not registered");
    REQUIRE_OK(lum_scheduler_register_thread(pool));
    REQUIRE(!lum_on_main_thread() && lum_worker_index() == -1);
    for (int i = 1; i <= 3; i++) {
        REQUIRE_OK(lum_scheduler_assist(pool));
        REQUIRE_EQUAL(runs, i);
    }
    REQUIRE_STATUS(lum_scheduler_assist(pool), LUM_ERROR_TIMEOUT);

    SUBMIT(.run = note_around_event);
    REQUIRE_OK(lum_scheduler_assist(pool));
    lum_event_set(event);
    REQUIRE_TEXT(notes(), "p");
    REQUIRE_OK(lum_scheduler_unregister_thread(pool));
}

TEST_WITHOUT_WORKERS(registered_thread_assists_with_one_job_until_it_ends_or_parks)
{
    event = lum_event_create("release");
    for (int i = 0; i < 3; i++)
        SUBMIT(.run = count_up, .data = &runs);
    join_thread(start_thread(assist_one_by_one, NULL));
    REQUIRE_OK(lum_scheduler_assist(pool));
    REQUIRE_TEXT(notes(), "pr");
    lum_event_destroy(event);
}

static void register_submit_and_exit(void *unused)
{
    (void)unused;
    REQUIRE_OK(lum_scheduler_register_thread(pool));
    SUBMIT(.run = count_up, .data = &runs, .counter = &done);
}

TEST_IN_CALM_POOLS(thread_that_exits_gives_up_its_place_and_its_jobs_still_run)
{
    for (int i = 0; i < 300; i++)
        join_thread(start_thread(register_submit_and_exit, NULL));
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_EQUAL(runs, 300);
}

static atomic_int answered;

static void register_and_stay(void *unused)
{
    (void)unused;
    if (lum_scheduler_register_thread(pool) == LUM_OK)
        accepted++;
    else
        REQUIRE_FAILURE(lum_error_status(), LUM_ERROR_LIMIT, "256 threads are registered");
    answered++;
    REQUIRE_OK(lum_event_wait(event));
}

TEST_WITH_ONE_WORKER(number_of_registered_threads_has_a_named_limit)
{
    pthread_t threads[256];
    event = lum_event_create("release");
    for (size_t i = 0; i < LUM_COUNT_OF(threads); i++)
        threads[i] = start_thread(register_and_stay, NULL);
    AWAIT(answered == LUM_COUNT_OF(threads));
    REQUIRE_EQUAL(accepted, 255);
    REQUIRE_OK(run_job(do_nothing, NULL));
    lum_event_set(event);
    for (size_t i = 0; i < LUM_COUNT_OF(threads); i++)
        join_thread(threads[i]);
    lum_event_destroy(event);
}

static lum_status run_on_other_scheduler(void *other)
{
    lum_counter theirs = { 0 };
    REQUIRE_OK(lum_job_submit(other, LUM_JOB(.run = count_up, .data = &runs, .counter = &theirs)));
    return lum_counter_wait(&theirs);
}

TEST_IN_POOLS(thread_serves_one_scheduler_and_can_use_others)
{
    lum_scheduler *staffed = lum_scheduler_create(LUM_SCHEDULER(.workers = 1, .flags = LUM_SCHEDULER_NO_PIN));
    lum_scheduler *empty = lum_scheduler_create(LUM_SCHEDULER(.workers = LUM_NO_WORKERS));
    REQUIRE_FAILURE(lum_scheduler_register_thread(staffed), LUM_ERROR_WRONG_PLACE, "another scheduler");
    for (int i = 0; i < 100; i++) {
        SUBMIT(.run = run_on_other_scheduler, .data = staffed, .counter = &done);
        REQUIRE_OK(run_on_other_scheduler(staffed));
        REQUIRE_OK(run_on_other_scheduler(empty));
    }
    REQUIRE_OK(lum_counter_wait(&done));
    REQUIRE_EQUAL(runs, 300);
    lum_scheduler_destroy(staffed);
    lum_scheduler_destroy(empty);
    REQUIRE(lum_on_main_thread());
}

static pthread_barrier_t meeting;

static void serve_each_scheduler(void *unused)
{
    (void)unused;
    for (pthread_barrier_wait(&meeting); pool; pthread_barrier_wait(&meeting)) {
        lum_scheduler *served = pool;
        REQUIRE_OK(lum_scheduler_register_thread(served));
        SUBMIT(.run = count_up, .data = &runs);
        pthread_barrier_wait(&meeting);
        /* The scheduler is being destroyed meanwhile. */
        lum_scheduler_assist(served);
        REQUIRE_OK(lum_scheduler_wait_all(served));
        REQUIRE_OK(lum_scheduler_unregister_thread(served));
    }
}

/* Under qemu-user, statm would count the emulator's own. */
static long mapped_pages(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    REQUIRE(maps);
    unsigned long bytes = 0;
    for (unsigned long start, end; fscanf(maps, "%lx-%lx%*[^\n]", &start, &end) == 2;)
        bytes += end - start;
    fclose(maps);
    REQUIRE(bytes > 0);
    return (long)bytes / sysconf(_SC_PAGESIZE);
}

/* The sanitizers look for leaks themselves, and make starting a thread slow. */
TEST(ten_thousand_starts_and_stops_with_a_registered_thread_leak_nothing)
{
    const int cycles = LUM_ASAN || LUM_TSAN ? 500 : 10000, warm_up = 100;
    size_t descriptors = 0, heap = 0;
    long pages = 0;
    pthread_barrier_init(&meeting, NULL, 2);
    const pthread_t helper = start_thread(serve_each_scheduler, NULL);
    const size_t threads = entries_of("/proc/self/task");
    for (int cycle = 0; cycle < cycles; cycle++) {
        if (cycle == warm_up) {
            descriptors = entries_of("/proc/self/fd");
            heap = mallinfo2().uordblks;
            pages = mapped_pages();
        }
        start_pool(cycle % 2 + (cycle % 8 < 2 ? CALM_POOLS : 0), NULL);
        pthread_barrier_wait(&meeting);
        SUBMIT(.run = count_up, .data = &runs);
        pthread_barrier_wait(&meeting);
        stop_pool();
        REQUIRE_EQUAL(runs, 2 * (cycle + 1));
    }
    pthread_barrier_wait(&meeting);
    join_thread(helper);
    AWAIT(entries_of("/proc/self/task") < threads);
    REQUIRE(entries_of("/proc/self/fd") <= descriptors);
    REQUIRE(mallinfo2().uordblks < heap + (size_t)cycles * 16);
    REQUIRE(LUM_ASAN || LUM_TSAN || mapped_pages() < pages + cycles);
}
