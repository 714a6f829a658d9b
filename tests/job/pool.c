/* Helpers for the job tests. */
#include "job/pool.h"

#include "base/thread.h"

#include <stdlib.h>

lum_scheduler *pool;

void start_pool(int round, const lum_scheduler_desc *desc)
{
    static const int32_t workers[CALM_POOLS] = { LUM_NO_WORKERS, 1, 8 };
    const char *seed = getenv("LUMINA_TEST_SEED");
    lum_scheduler_desc own = desc ? *desc : *LUM_SCHEDULER();
    own.workers = workers[round % CALM_POOLS];
    own.flags |= LUM_SCHEDULER_NO_PIN; /* test programs run side by side */
    if (round >= CALM_POOLS)
        own.chaos_seed = (seed ? strtoull(seed, NULL, 10) : 0) * ALL_POOLS + (uint64_t)round;
    pool = lum_scheduler_create(&own);
    if (!pool)
        ck_abort_msg("%s", lum_error_message());
}

void stop_pool(void)
{
    lum_scheduler_destroy(pool);
    pool = NULL;
}

void submit_many(lum_counter *counter, size_t count, lum_job_function *run)
{
    for (size_t i = 0; i < count; i++)
        SUBMIT(.run = run, .data = as_data(i), .counter = counter);
}

lum_status run_job(lum_job_function *run, void *data)
{
    lum_counter done = { 0 };
    SUBMIT(.run = run, .data = data, .counter = &done);
    return lum_counter_wait(&done);
}

typedef struct body_call {
    void (*body)(void);
    lum_counter done;
} body_call;

static lum_status errand_in_job(void *data)
{
    ((body_call *)data)->body();
    return LUM_OK;
}

static void errand_on_thread(void *data)
{
    body_call *task = data;
    task->body();
    REQUIRE_OK(lum_counter_subtract(&task->done, 1));
}

void run_everywhere(void (*body)(void))
{
    body_call task = { .body = body };
    body();
    REQUIRE_OK(run_job(errand_in_job, &task));

    REQUIRE_OK(lum_counter_add(&task.done, 1));
    const pthread_t thread = start_thread(errand_on_thread, &task);
    REQUIRE_OK(lum_counter_wait(&task.done));
    join_thread(thread);
}

pthread_t start_thread(void (*run)(void *data), void *data)
{
    pthread_t thread;
    REQUIRE_OK(lum_thread_start(&thread, "outsider", LUM_UNPINNED, run, data));
    return thread;
}

void join_thread(pthread_t thread)
{
    REQUIRE_EQUAL(pthread_join(thread, NULL), 0);
}

lum_scheduler_statistics statistics(void)
{
    lum_scheduler_statistics figures = { .size = sizeof figures };
    REQUIRE_OK(lum_scheduler_get_statistics(pool, &figures));
    return figures;
}

lum_worker_statistics worker_statistics(int worker)
{
    lum_worker_statistics figures = { .size = sizeof figures };
    REQUIRE_OK(lum_scheduler_get_worker_statistics(pool, worker, &figures));
    return figures;
}

void assist_or_pause(void)
{
    if (statistics().workers || lum_scheduler_assist(pool) != LUM_OK)
        test_pause();
}

void await_parked(uint64_t count)
{
    ASSIST_UNTIL(statistics().parked == count);
}

static atomic_uint occupied;
static atomic_bool occupying;

static lum_status stay_busy(void *unused)
{
    (void)unused;
    occupied++;
    AWAIT(!occupying);
    occupied--;
    return LUM_OK;
}

void occupy_workers(void)
{
    const uint64_t workers = statistics().workers;
    occupying = true;
    submit_many(NULL, workers, stay_busy);
    AWAIT(occupied == workers);
}

void release_workers(void)
{
    occupying = false;
    AWAIT(occupied == 0);
}

lum_status do_nothing(void *unused)
{
    (void)unused;
    return LUM_OK;
}

lum_status count_up(void *atomic_count)
{
    ++*(atomic_int *)atomic_count;
    return LUM_OK;
}

lum_status fail_with(void *message)
{
    return lum_fail(LUM_ERROR_NOT_FOUND, "%s", (const char *)message);
}

lum_status wait_for_event(void *event)
{
    return lum_event_wait(event);
}

lum_status wait_for_counter(void *counter)
{
    return lum_counter_wait(counter);
}

lum_status must_not_run(void *unused)
{
    (void)unused;
    ck_abort_msg("a job ran that should not have");
    return LUM_ERROR_FAILED;
}

static char noted[256];
static atomic_size_t noted_count;

void note(char letter)
{
    const size_t at = noted_count++;
    REQUIRE(at + 1 < sizeof noted);
    noted[at] = letter;
}

const char *notes(void)
{
    return noted;
}

lum_status note_letter(void *letter)
{
    note((char)(size_t)letter);
    return LUM_OK;
}

cpu_set_t confine_to(int count)
{
    cpu_set_t mask;
    REQUIRE(sched_getaffinity(0, sizeof mask, &mask) == 0);
    for (int cpu = CPU_SETSIZE - 1; CPU_COUNT(&mask) > count; cpu--)
        CPU_CLR(cpu, &mask);
    REQUIRE(sched_setaffinity(0, sizeof mask, &mask) == 0);
    return mask;
}
