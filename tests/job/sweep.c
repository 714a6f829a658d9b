/* The job system when memory, threads or descriptors run out. */
#include "sweep/sweep.h"

#include <stdatomic.h>

enum {
    LARGE_STACK = 1 << 20
};

static lum_scheduler *pool;
static atomic_int runs;

static void with_pool(const lum_scheduler_desc *desc, void (*use)(void))
{
    runs = 0;
    pool = lum_scheduler_create(desc);
    if (made(pool) && use)
        use();
    lum_scheduler_destroy(pool);
}

static void without_workers(void (*use)(void))
{
    with_pool(LUM_SCHEDULER(.workers = LUM_NO_WORKERS), use);
}

static lum_status count_run(void *unused)
{
    (void)unused;
    runs++;
    return LUM_OK;
}

SWEEP(scheduler_starts_and_stops)
{
    with_pool(LUM_SCHEDULER(.workers = 3, .flags = LUM_SCHEDULER_NO_PIN), NULL);
}

static lum_status park_with_a_local(void *gate)
{
    static char key;
    const lum_status status = lum_fiber_local_set(&key, &key, NULL);
    REQUIRE_OK(lum_counter_wait(gate));
    return status == LUM_OK ? count_run(NULL) : status;
}

/* Enough jobs to outgrow a queue, and enough parked to outgrow a mapping of stacks. */
static void submit_all_sorts(void)
{
    lum_counter gate = { 0 }, done = { 0 };
    int submitted = 0;
    REQUIRE_OK(lum_counter_add(&gate, 1));
    for (int i = 0; i < 300; i++) {
        lum_job_desc job = *LUM_JOB(.run = count_run, .data = &gate, .counter = &done);
        job.run = i % 9 == 0 ? park_with_a_local : count_run;
        job.after = i % 100 == 1 ? &gate : NULL;
        job.stack_size = i % 100 == 2 ? LARGE_STACK : 0;
        job.priority = i % 100 == 3 ? LUM_PRIORITY_LOW : LUM_PRIORITY_NORMAL;
        submitted += succeeded(lum_job_submit(pool, &job));
    }
    while (lum_scheduler_assist(pool) == LUM_OK)
        continue;
    REQUIRE_OK(lum_counter_subtract(&gate, 1));
    if (succeeded(lum_counter_wait(&done)))
        REQUIRE_EQUAL(runs, submitted);
}

SWEEP_COPING(jobs_run_and_park)
{
    without_workers(submit_all_sorts);
}

static void use_objects(void)
{
    lum_mutex *mutex = lum_mutex_create("mutex");
    lum_rwlock *rwlock = made(mutex) ? lum_rwlock_create("rwlock") : NULL;
    lum_condition *condition = made(rwlock) ? lum_condition_create("condition") : NULL;
    lum_semaphore *semaphore = made(condition) ? lum_semaphore_create("semaphore", 0) : NULL;
    lum_event *event = made(semaphore) ? lum_event_create("event") : NULL;
    lum_queue *queue = made(event) ? lum_queue_create(LUM_QUEUE(.item_size = sizeof(int))) : NULL;
    int pushed = 0, item;
    for (int i = 0; made(queue) && i < 100; i++)
        pushed += succeeded(lum_queue_push(queue, &pushed));
    for (int i = 0; i < pushed; i++)
        REQUIRE(lum_queue_try_pop(queue, &item) == LUM_OK && item == i);
    lum_queue_destroy(queue);
    lum_event_destroy(event);
    lum_semaphore_destroy(semaphore);
    lum_condition_destroy(condition);
    lum_rwlock_destroy(rwlock);
    lum_mutex_destroy(mutex);
}

SWEEP(locks_and_queues_are_made_and_grow)
{
    use_objects();
}

static lum_status sum_items(void *unused, size_t begin, size_t end, void *value)
{
    (void)unused;
    for (size_t i = begin; i < end; i++)
        *(size_t *)value += i;
    return LUM_OK;
}

static void add_sums(void *unused, void *value, const void *next)
{
    (void)unused;
    *(size_t *)value += *(const size_t *)next;
}

static lum_status reduce(void *unused, void *sum)
{
    (void)unused;
    return lum_parallel_reduce(
        pool, LUM_REDUCE(.count = 100, .value_size = sizeof(size_t), .run = sum_items, .combine = add_sums), sum);
}

static void use_future(void)
{
    size_t sum = 0;
    lum_future *future = lum_future_create(
        pool, LUM_FUTURE(.name = "sum", .run = reduce, .value_size = sizeof sum, .stack_size = LARGE_STACK));
    if (made(future) && succeeded(lum_future_wait(future, &sum)))
        REQUIRE_EQUAL(sum, 4950);
    lum_future_destroy(future);
}

SWEEP(future_runs_a_reduction)
{
    without_workers(use_future);
}

static bool build_chain(lum_graph *graph, int length)
{
    lum_task last = { 0 };
    for (int i = 0; i < length; i++) {
        const lum_task task =
            lum_graph_add(graph, LUM_TASK(.name = "link", .run = count_run, .priority = (lum_priority)(i % 5)));
        if (!made(task.id ? graph : NULL) || (last.id && !succeeded(lum_graph_order(graph, last, task))))
            return false;
        last = task;
    }
    return true;
}

static void use_graph(void)
{
    lum_graph *graph = lum_graph_create(pool, "frame");
    if (made(graph) && build_chain(graph, 5) && succeeded(lum_graph_run(graph)))
        REQUIRE_EQUAL(runs, 5);
    lum_graph_destroy(graph);
}

SWEEP(graph_is_built_and_run)
{
    without_workers(use_graph);
}

static lum_status flush(void *serial)
{
    return lum_serial_flush(serial);
}

/* The commands need a larger stack than the flushing job has, so it cannot run them itself. */
static void use_serial(void)
{
    static char payload[3000];
    lum_counter flushed = { 0 };
    lum_serial *serial = lum_serial_create(pool, LUM_SERIAL(.name = "drain", .stack_size = LARGE_STACK));
    if (!made(serial))
        return;
    const int before = runs;
    int submitted = 0;
    for (int i = 0; i < 5; i++)
        submitted += succeeded(
            lum_serial_submit(serial, LUM_COMMAND(.run = count_run, .data = payload, .data_size = sizeof payload)));
    if (succeeded(lum_job_submit(pool, LUM_JOB(.run = flush, .data = serial, .counter = &flushed))) &&
        succeeded(lum_counter_wait(&flushed)))
        REQUIRE_EQUAL(runs - before, submitted);
    lum_serial_destroy(serial);
    REQUIRE_EQUAL(runs - before, submitted);
}

SWEEP_COPING(serial_queue_loses_no_command)
{
    without_workers(use_serial);
}

static void use_everything(void)
{
    submit_all_sorts();
    runs = 0;
    use_graph();
    use_future();
    use_serial();
}

SWEEP_COPING(workers_run_everything)
{
    with_pool(LUM_SCHEDULER(.workers = 2, .flags = LUM_SCHEDULER_NO_PIN), use_everything);
}

SWEEP_COPING(workers_run_everything_in_chaos)
{
    with_pool(LUM_SCHEDULER(.workers = 2, .flags = LUM_SCHEDULER_NO_PIN, .chaos_seed = 1), use_everything);
}
