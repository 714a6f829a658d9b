/* When workers are pinned, and when they let go. */
#include "base/thread.h"
#include "job/cpu_pinning.h"
#include "job/pool.h"

#include <unistd.h>

TEST(only_a_pool_that_fills_cpus_of_its_own_is_pinned)
{
    const lum_cpus own = { .count = 64, .usable = 64 }, under_quota = { .count = 64, .usable = 63 };
    for (uint32_t workers = 1; workers < 100; workers++) {
        REQUIRE_EQUAL(lum_pinning_helps(&own, workers), workers == 63 || workers == 64);
        REQUIRE(!lum_pinning_helps(&under_quota, workers));
    }
}

TEST(cpu_of_the_main_thread_is_the_last_to_get_a_worker)
{
    const lum_cpus cpus = { .count = 3, .usable = 3, .order = { 7, 2, 4 } };
    REQUIRE_EQUAL(lum_pinning_cpu(&cpus, 0), 2);
    REQUIRE_EQUAL(lum_pinning_cpu(&cpus, 1), 4);
    REQUIRE_EQUAL(lum_pinning_cpu(&cpus, 2), 7);
}

static atomic_bool let_go;
static cpu_set_t worker_mask;

static void compete(void *unused)
{
    (void)unused;
    while (!let_go)
        lum_cpu_relax();
}

static lum_status work_a_while(void *jobs_done)
{
    for (const lum_time end = lum_clock_now() + LUM_MILLISECONDS(20); lum_clock_now() < end;)
        lum_cpu_relax();
    REQUIRE(sched_getaffinity(0, sizeof worker_mask, &worker_mask) == 0);
    return count_up(jobs_done);
}

/* The main thread only polls, so the worker runs the job, and then goes to sleep. */
static void give_the_worker_a_job(void)
{
    atomic_int jobs_done = 0;
    SUBMIT(.run = work_a_while, .data = &jobs_done);
    AWAIT(jobs_done && statistics().sleeping);
}

TEST(worker_that_has_to_share_its_cpu_is_unpinned)
{
    pthread_t rival;
    const cpu_set_t mask = confine_to(2);
    pool = lum_scheduler_create(LUM_SCHEDULER(.workers = 1));
    const int cpu = (int)worker_statistics(0).cpu;
    if (cpu < 0 || access("/proc/thread-self/schedstat", R_OK) != 0)
        test_skip("a quota shares the CPUs, or the kernel keeps no scheduling statistics");
    REQUIRE_OK(lum_thread_start(&rival, "rival", cpu, compete, NULL));
    while (worker_statistics(0).cpu == cpu)
        give_the_worker_a_job();
    let_go = true;
    pthread_join(rival, NULL);
    give_the_worker_a_job();
    REQUIRE(worker_statistics(0).cpu == LUM_UNPINNED && CPU_EQUAL(&worker_mask, &mask));
    stop_pool();
}

TEST(worker_that_has_not_been_kept_waiting_stays_pinned)
{
    lum_pin pin = { .cpu = 0, .reviewed_at = lum_clock_now() - LUM_SECONDS(100000) };
    lum_pin_review(&pin);
    REQUIRE(pin.cpu == 0 && pin.reviewed_at > lum_clock_now() - LUM_SECONDS(100000 / 2));
}
