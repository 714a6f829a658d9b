/* Once its pools have grown to fit a frame's work, the job system allocates nothing. */
#include "support/test.h"
#include "sweep/faults.h"

static lum_scheduler *pool;
static lum_graph *graph;
static lum_serial *serial;
static lum_queue *queue;

static lum_status rest(void *unused)
{
    (void)unused;
    return LUM_OK;
}

static lum_status rest_in_batch(void *unused, size_t begin, size_t end)
{
    (void)unused, (void)begin, (void)end;
    return LUM_OK;
}

static lum_status pop_item(void *unused)
{
    (void)unused;
    return lum_queue_pop_for(queue, &(int){ 0 }, LUM_SECONDS(1000));
}

static void run_frame(void)
{
    lum_counter first = { 0 }, second = { 0 };
    for (int i = 0; i < 1000; i++)
        REQUIRE_OK(lum_job_submit(
            pool, LUM_JOB(.run = i % 20 ? rest : pop_item, .counter = &first, .priority = (lum_priority)(i % 3))));
    for (int i = 0; i < 50; i++) {
        REQUIRE_OK(lum_job_submit(pool, LUM_JOB(.run = rest, .counter = &second, .after = &first)));
        REQUIRE_OK(lum_serial_submit(serial, LUM_COMMAND(.run = rest, .data = &i, .data_size = sizeof i)));
    }
    REQUIRE_OK(lum_parallel_for(pool, LUM_FOR(.count = 1000, .run = rest_in_batch)));
    REQUIRE_OK(lum_graph_run(graph));
    REQUIRE_OK(lum_sleep(LUM_MICROSECONDS(100)));
    for (int i = 0; i < 50; i++)
        REQUIRE_OK(lum_queue_push(queue, &i));
    REQUIRE_OK(lum_counter_wait(&second));
    REQUIRE_OK(lum_serial_flush(serial));
}

/* Where a job runs is a matter of chance, so a pool may still grow in a late frame, but not in one of every few. */
TEST_EACH(frames_come_to_allocate_nothing, 3)
{
    static const int32_t workers[] = { LUM_NO_WORKERS, 1, 8 };
    pool = lum_scheduler_create(LUM_SCHEDULER(.workers = workers[_i], .flags = LUM_SCHEDULER_NO_PIN));
    graph = lum_graph_create(pool, "frame");
    serial = lum_serial_create(pool, LUM_SERIAL(.name = "drain"));
    queue = lum_queue_create(LUM_QUEUE(.item_size = sizeof(int)));
    REQUIRE(lum_graph_add(graph, LUM_TASK(.name = "rest", .run = rest)).id);

    for (int frame = 0, quiet_frames = 0; quiet_frames < 10; frame++) {
        REQUIRE(frame < 1000);
        faults_begin(0, false);
        run_frame();
        faults_end();
        REQUIRE(frame > 0 || faults_calls() > 0);
        quiet_frames = faults_calls() ? 0 : quiet_frames + 1;
    }
    lum_queue_destroy(queue);
    lum_serial_destroy(serial);
    lum_graph_destroy(graph);
    lum_scheduler_destroy(pool);
}
