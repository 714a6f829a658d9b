/* What the job tests share: a scheduler in each of the shapes that matter, and short ways to use it. */
#pragma once

#include "base/compiler.h"
#include "base/status.h"
#include "log/capture.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* Rounds 0 to 2 have 0, 1 and 8 workers. Rounds 3 to 5 have the same in chaos mode. */
enum {
    CALM_POOLS = 3,
    ALL_POOLS = 6
};

extern lum_scheduler *pool;

/* `desc` gives everything but the workers and the seed, and may be NULL. LUMINA_TEST_SEED replaces the seed. */
void start_pool(int round, const lum_scheduler_desc *desc);
void stop_pool(void);

#define TEST_IN_SOME_POOLS(name, first, count) \
    static void name##_body(void);             \
    TEST_EACH(name, count)                     \
    {                                          \
        start_pool((first) + _i, NULL);        \
        name##_body();                         \
        stop_pool();                           \
    }                                          \
    static void name##_body(void)

#define TEST_IN_POOLS(name) TEST_IN_SOME_POOLS(name, 0, ALL_POOLS)

/* For tests that must know when a job has begun to wait: chaos also parks jobs that are on their way to a wait. */
#define TEST_IN_CALM_POOLS(name) TEST_IN_SOME_POOLS(name, 0, CALM_POOLS)

/* Jobs run only while the test waits, so it knows their order. */
#define TEST_WITHOUT_WORKERS(name) TEST_IN_SOME_POOLS(name, 0, 1)
#define TEST_WITH_ONE_WORKER(name) TEST_IN_SOME_POOLS(name, 1, 1)

#define SUBMIT(...) REQUIRE_OK(lum_job_submit(pool, LUM_JOB(__VA_ARGS__)))

/* Each job's `data` is its number, from 0. */
void submit_many(lum_counter *counter, size_t count, lum_job_function *run);

static inline void *as_data(size_t number)
{
    return (void *)number;
}

/* Runs a job to its end, and returns its status. */
lum_status run_job(lum_job_function *run, void *data);

/* Calls `body` on the main thread, in a job, and on a thread that is not registered. */
void run_everywhere(void (*body)(void));

pthread_t start_thread(void (*run)(void *data), void *data);
void join_thread(pthread_t thread);

/* Narrows the process to its first `count` CPUs. */
cpu_set_t confine_to(int count);

lum_scheduler_statistics statistics(void);
lum_worker_statistics worker_statistics(int worker);

/* Like AWAIT, but runs jobs meanwhile if there is no worker to do so. */
#define ASSIST_UNTIL(condition) \
    while (!(condition))        \
    assist_or_pause()

void assist_or_pause(void);
void await_parked(uint64_t count);

/* Keeps every worker in a job that does not park, and returns once they are. */
void occupy_workers(void);
void release_workers(void);

/* Jobs. */
lum_status do_nothing(void *unused);
lum_status count_up(void *atomic_count); /* an atomic_int */
lum_status fail_with(void *message);     /* LUM_ERROR_NOT_FOUND */
lum_status wait_for_event(void *event);
lum_status wait_for_counter(void *counter);
lum_status must_not_run(void *unused);

/* The order in which things happened, a letter each. */
void note(char letter);
const char *notes(void);
lum_status note_letter(void *letter); /* as_data('a') */

/* The call gives NULL, with this status and message. */
#define REQUIRE_REFUSAL(call, status, part)                \
    do {                                                   \
        REQUIRE(!(call));                                  \
        REQUIRE_FAILURE(lum_error_status(), status, part); \
    } while (0)
