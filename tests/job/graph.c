/* Task graphs. */
#include "base/random.h"
#include "job/pool.h"

enum {
    TASKS = 200,
    EDGES_EACH = 3
};

static lum_graph *graph;
static size_t earlier[TASKS][EDGES_EACH];
static int runs[TASKS];

static lum_task add(const char *name, lum_job_function *run, void *data)
{
    const lum_task task = lum_graph_add(graph, LUM_TASK(.name = name, .run = run, .data = data));
    REQUIRE(task.id);
    return task;
}

static lum_status run_after_predecessors(void *number)
{
    const size_t own = (size_t)number;
    for (size_t i = 0; own >= 5 && i < EDGES_EACH; i++)
        REQUIRE_EQUAL(runs[earlier[own][i]], runs[own] + 1);
    if (own % 16 == 0)
        lum_yield();
    runs[own]++;
    return LUM_OK;
}

static void run_frames(void)
{
    for (int frame = 0; frame < 5; frame++) {
        const int before = runs[0];
        REQUIRE_OK(lum_graph_run(graph));
        for (size_t i = 0; i < TASKS; i++)
            REQUIRE_EQUAL(runs[i], before + 1);
    }
}

TEST_IN_POOLS(each_run_runs_each_task_once_after_its_predecessors)
{
    lum_task tasks[TASKS];
    uint64_t random = 1;
    graph = lum_graph_create(pool, "frame");
    REQUIRE_OK(lum_graph_run(graph));
    for (size_t i = TASKS; i--;)
        tasks[i] = lum_graph_add(graph, LUM_TASK(.name = "task", .run = run_after_predecessors, .data = as_data(i),
                                                 .priority = (lum_priority)(i % 5)));
    for (uint32_t i = 5; i < TASKS; i++)
        for (size_t edge = 0; edge < EDGES_EACH; edge++) {
            earlier[i][edge] = lum_random_below(&random, i);
            REQUIRE_OK(lum_graph_order(graph, tasks[earlier[i][edge]], tasks[i]));
        }
    run_everywhere(run_frames);
    lum_graph_destroy(graph);
}

static lum_status fail_once(void *unused)
{
    (void)unused;
    return runs[0]++ ? LUM_OK : fail_with("no camera");
}

TEST_IN_POOLS(tasks_after_a_failed_one_are_skipped_for_that_run)
{
    atomic_int drawn = 0, mixed = 0;
    graph = lum_graph_create(pool, "frame");
    const lum_task cull = add("cull", fail_once, NULL), draw = add("draw", count_up, &drawn);
    const lum_task mix = add("mix", count_up, &mixed), present = add("present", count_up, &drawn);
    REQUIRE_OK(lum_graph_order(graph, cull, draw));
    REQUIRE_OK(lum_graph_order(graph, draw, present));
    REQUIRE_OK(lum_graph_order(graph, mix, present));
    REQUIRE_FAILURE(lum_graph_run(graph), LUM_ERROR_NOT_FOUND, "\"cull\": no camera");
    REQUIRE(drawn == 0 && mixed == 1);
    REQUIRE_OK(lum_graph_run(graph));
    REQUIRE(drawn == 2 && mixed == 2);
    lum_graph_destroy(graph);
}

TEST_WITHOUT_WORKERS(cycle_is_refused_by_naming_its_tasks_and_no_others)
{
    char name[] = "paper";
    graph = lum_graph_create(pool, "game");
    const lum_task chain[] = { add("before", must_not_run, NULL), add("rock", do_nothing, NULL),
                               add(name, do_nothing, NULL), add("scissors", do_nothing, NULL),
                               add("beyond", do_nothing, NULL) };
    name[0] = '\0';
    for (size_t i = 1; i < LUM_COUNT_OF(chain); i++)
        REQUIRE_OK(lum_graph_order(graph, chain[i - 1], chain[i]));
    REQUIRE_OK(lum_graph_check(graph));
    REQUIRE_OK(lum_graph_order(graph, chain[3], chain[1]));
    REQUIRE_STATUS(lum_graph_check(graph), LUM_ERROR_DEADLOCK);
    REQUIRE_FAILURE(lum_graph_run(graph), LUM_ERROR_DEADLOCK, "graph \"game\" has a cycle");
    const char *message = lum_error_message();
    REQUIRE(strstr(message, "\"rock\"") && strstr(message, "\"paper\"") && strstr(message, "\"scissors\""));
    REQUIRE(!strstr(message, "\"before\"") && !strstr(message, "\"beyond\""));
    lum_graph_destroy(graph);
}

TEST_WITHOUT_WORKERS(task_cannot_come_after_itself)
{
    graph = lum_graph_create(pool, NULL);
    const lum_task task = add("loner", must_not_run, NULL);
    REQUIRE_OK(lum_graph_order(graph, task, task));
    REQUIRE_FAILURE(lum_graph_run(graph), LUM_ERROR_DEADLOCK, "\"loner\" comes after \"loner\"");
    lum_graph_destroy(graph);
}

TEST_WITH_ONE_WORKER(long_chain_runs_and_as_a_ring_is_refused)
{
    atomic_int count = 0;
    graph = lum_graph_create(pool, "chain");
    const lum_task first = add("link", count_up, &count);
    lum_task last = first;
    for (int i = 1; i < 50000; i++) {
        const lum_task next = add("link", count_up, &count);
        REQUIRE_OK(lum_graph_order(graph, last, next));
        last = next;
    }
    REQUIRE_OK(lum_graph_run(graph));
    REQUIRE_EQUAL(count, 50000);
    REQUIRE_OK(lum_graph_order(graph, last, first));
    REQUIRE_FAILURE(lum_graph_run(graph), LUM_ERROR_DEADLOCK, "leads back to the first");
    lum_graph_destroy(graph);
}

static lum_status meddle(void *unused)
{
    (void)unused;
    REQUIRE_FAILURE(lum_graph_run(graph), LUM_ERROR_WRONG_PLACE, "graph \"frame\" is running");
    REQUIRE_STATUS(lum_graph_check(graph), LUM_ERROR_WRONG_PLACE);
    REQUIRE_STATUS(lum_graph_order(graph, (lum_task){ 0 }, (lum_task){ 0 }), LUM_ERROR_WRONG_PLACE);
    REQUIRE_REFUSAL(lum_graph_add(graph, LUM_TASK(.name = "late", .run = meddle)).id, LUM_ERROR_WRONG_PLACE, "running");
    lum_graph_destroy(graph);
    return LUM_OK;
}

TEST_WITH_ONE_WORKER(running_graph_refuses_other_calls)
{
    capture_start();
    graph = lum_graph_create(pool, "frame");
    add("meddler", meddle, NULL);
    REQUIRE_OK(lum_graph_run(graph));
    REQUIRE_CONTAINS(captured(), "lum_graph_destroy");
    lum_graph_destroy(graph);
}

static lum_status cancel(void *token)
{
    lum_cancel(token);
    return LUM_OK;
}

static lum_status run_graph(void *unused)
{
    (void)unused;
    return lum_graph_run(graph);
}

TEST_IN_POOLS(graph_of_a_cancelled_job_starts_no_more_tasks)
{
    lum_cancel_token token = { 0 };
    lum_counter done = { 0 };
    graph = lum_graph_create(pool, "frame");
    REQUIRE_OK(lum_graph_order(graph, add("quit", cancel, &token), add("draw", must_not_run, NULL)));
    SUBMIT(.run = run_graph, .counter = &done, .cancel = &token);
    REQUIRE_STATUS(lum_counter_wait(&done), LUM_ERROR_CANCELLED);
    lum_graph_destroy(graph);
}

TEST_WITHOUT_WORKERS(graph_refuses_wrong_use_and_outlives_its_scheduler)
{
    lum_graph *other = graph = lum_graph_create(pool, "other");
    const lum_task foreign = add("foreign", must_not_run, NULL);
    graph = lum_graph_create(pool, "frame");
    const lum_task own = add("own", must_not_run, NULL);
    REQUIRE_FAILURE(lum_graph_order(graph, foreign, own), LUM_ERROR_INVALID, "earlier task is not one of graph");
    REQUIRE_FAILURE(lum_graph_order(graph, own, (lum_task){ 0 }), LUM_ERROR_INVALID, "later task");
    REQUIRE_REFUSAL(lum_graph_add(graph, LUM_TASK(.run = do_nothing)).id, LUM_ERROR_INVALID, ".name");
    REQUIRE_REFUSAL(lum_graph_add(graph, LUM_TASK(.name = "empty")).id, LUM_ERROR_INVALID, ".run");
    REQUIRE_REFUSAL(lum_graph_add(graph, LUM_TASK(.name = "odd", .run = do_nothing, .priority = 9)).id,
                    LUM_ERROR_INVALID, "priority 9");
    REQUIRE_REFUSAL(lum_graph_add(graph, NULL).id, LUM_ERROR_INVALID, "NULL");
    REQUIRE_REFUSAL(lum_graph_create(NULL, "frame"), LUM_ERROR_INVALID, "scheduler is NULL");
    REQUIRE_FAILURE(lum_graph_run(NULL), LUM_ERROR_INVALID, "graph is NULL");
    lum_graph_destroy(NULL);
    lum_graph_destroy(other);

    stop_pool();
    REQUIRE_FAILURE(lum_graph_run(graph), LUM_ERROR_CLOSED, "stopped");
    lum_graph_destroy(graph);
}
