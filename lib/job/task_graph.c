/* Task graphs. Each task counts down its successors when it succeeds, and submits those that reach zero. */
#include "base/memory.h"
#include "base/sized_struct.h"
#include "job/counter.h"
#include "job/submit.h"

#include <lumina/graph.h>
#include <lumina/log.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_TASKS = 1 << 20,
    MAX_EDGES = 1 << 24,
    NONE = MAX_EDGES
};

typedef struct task {
    lum_graph *graph;
    char *name;
    lum_job_function *run;
    void *data;
    uint32_t first_edge; /* to a successor, or NONE */
    uint32_t predecessors;
    _Atomic uint32_t awaited; /* predecessors still to come in this run, or in this check */
    uint32_t scratch;         /* for the check */
    uint8_t level, stack_class;
} task;

typedef struct edge {
    uint32_t to, next;
} edge;

struct lum_graph {
    lum_scheduler *scheduler;
    char *name;
    uint32_t tag; /* in the handles, so that another graph's are refused */
    task *tasks;
    edge *edges;
    uint32_t task_count, edge_count;
    bool checked;
    atomic_bool busy;
    lum_token *cancel; /* of the job that is running it */
    lum_counter_impl counter;
};

static _Atomic uint32_t graphs_made;

lum_graph *lum_graph_create(lum_scheduler *scheduler, const char *name)
{
    LUM_REQUIRE_ARGUMENT(scheduler, NULL);
    lum_graph *graph = lum_allocate(1, sizeof *graph, "a task graph");
    if (!graph || !(graph->name = lum_copy_string(name ? name : "", "a task graph"))) {
        free(graph);
        return NULL;
    }
    graph->scheduler = scheduler;
    graph->tag = atomic_fetch_add(&graphs_made, 1);
    lum_scheduler_retain(scheduler);
    return graph;
}

static lum_status enter(lum_graph *graph, const char *function)
{
    if (!graph)
        return lum_fail(LUM_ERROR_INVALID, "%s: graph is NULL", function);
    if (atomic_exchange(&graph->busy, true))
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s: graph \"%s\" is running, or busy with another call", function,
                        graph->name);
    return LUM_OK;
}

static lum_status leave(lum_graph *graph, lum_status status)
{
    atomic_store(&graph->busy, false);
    return status;
}

void lum_graph_destroy(lum_graph *graph)
{
    if (!graph)
        return;
    if (enter(graph, __func__) != LUM_OK) {
        LUM_LOG_ERROR("job", "%s", lum_error_message());
        return;
    }
    for (uint32_t i = 0; i < graph->task_count; i++)
        free(graph->tasks[i].name);
    lum_scheduler_release(graph->scheduler);
    free(graph->tasks);
    free(graph->edges);
    free(graph->name);
    free(graph);
}

/* An array's capacity is its count rounded up to a power of two. Returns the array, or NULL after lum_fail. */
static void *with_room(const lum_graph *graph, void *array, uint32_t count, size_t size, uint32_t limit,
                       const char *what)
{
    if (count == limit) {
        lum_fail(LUM_ERROR_LIMIT, "graph \"%s\" has %u %s, which is the limit", graph->name, limit, what);
        return NULL;
    }
    return count & (count - 1) ? array : lum_reallocate(array, LUM_MAX(count * 2, 1), size, "a task graph");
}

static lum_status add(lum_graph *graph, const lum_task_desc *desc)
{
    if (!desc->name || !desc->run)
        return lum_fail(LUM_ERROR_INVALID, "a task of graph \"%s\" has no %s", graph->name,
                        desc->run ? ".name" : ".run");
    lum_job job = { .name = desc->name };
    const lum_status status = lum_submit_classify(graph->scheduler, lum_thread_state_current(), &job, desc->priority,
                                                  desc->flags, desc->stack_size);
    task *tasks =
        status == LUM_OK ? with_room(graph, graph->tasks, graph->task_count, sizeof *tasks, MAX_TASKS, "tasks") : NULL;
    if (!tasks)
        return lum_error_status();
    graph->tasks = tasks;
    char *name = lum_copy_string(desc->name, "a task graph");
    if (!name)
        return lum_error_status();
    tasks[graph->task_count++] = (task){ .graph = graph,
                                         .name = name,
                                         .run = desc->run,
                                         .data = desc->data,
                                         .first_edge = NONE,
                                         .level = job.level,
                                         .stack_class = job.stack_class };
    return LUM_OK;
}

lum_task lum_graph_add(lum_graph *graph, const lum_task_desc *desc)
{
    lum_task_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK || enter(graph, __func__) != LUM_OK)
        return (lum_task){ 0 };
    const lum_task added = { add(graph, &own) == LUM_OK ? (uint64_t)graph->tag << 32 | graph->task_count : 0 };
    leave(graph, LUM_OK);
    return added;
}

static uint32_t index_of(const lum_graph *graph, lum_task handle)
{
    const uint32_t index = (uint32_t)handle.id - 1;
    return handle.id >> 32 == graph->tag && index < graph->task_count ? index : NONE;
}

lum_status lum_graph_order(lum_graph *graph, lum_task earlier, lum_task later)
{
    const lum_status status = enter(graph, __func__);
    if (status != LUM_OK)
        return status;
    const uint32_t from = index_of(graph, earlier), to = index_of(graph, later);
    if (from == NONE || to == NONE)
        return leave(graph, lum_fail(LUM_ERROR_INVALID, "%s: the %s task is not one of graph \"%s\"", __func__,
                                     from == NONE ? "earlier" : "later", graph->name));
    edge *edges = with_room(graph, graph->edges, graph->edge_count, sizeof *edges, MAX_EDGES, "orderings");
    if (!edges)
        return leave(graph, lum_error_status());
    graph->edges = edges;
    edges[graph->edge_count] = (edge){ .to = to, .next = graph->tasks[from].first_edge };
    graph->tasks[from].first_edge = graph->edge_count++;
    graph->tasks[to].predecessors++;
    graph->checked = false;
    return leave(graph, LUM_OK);
}

static void rewind_tasks(lum_graph *graph)
{
    for (uint32_t i = 0; i < graph->task_count; i++)
        atomic_init(&graph->tasks[i].awaited, graph->tasks[i].predecessors);
}

/* Runs the graph in thought, with a stack threaded through `scratch`. Returns how many tasks could run. */
static uint32_t count_runnable_tasks(lum_graph *graph)
{
    uint32_t ready = NONE, finished = 0;
    rewind_tasks(graph);
    for (uint32_t i = 0; i < graph->task_count; i++) {
        graph->tasks[i].scratch = ready;
        ready = graph->tasks[i].predecessors ? ready : i;
    }
    for (; ready != NONE; finished++) {
        const task *done = &graph->tasks[ready];
        ready = done->scratch;
        for (uint32_t e = done->first_edge; e != NONE; e = graph->edges[e].next) {
            task *next = &graph->tasks[graph->edges[e].to];
            if (atomic_fetch_sub(&next->awaited, 1) == 1) {
                next->scratch = ready;
                ready = graph->edges[e].to;
            }
        }
    }
    return finished;
}

/* Every task that could not run waits for another such task, so following those leads into a cycle. */
static lum_status name_cycle(lum_graph *graph)
{
    task *tasks = graph->tasks;
    uint32_t start = 0;
    for (uint32_t i = 0; i < graph->task_count; i++)
        for (uint32_t e = tasks[i].first_edge; atomic_load(&tasks[i].awaited) && e != NONE; e = graph->edges[e].next) {
            start = graph->edges[e].to;
            tasks[start].scratch = i;
        }
    for (uint32_t i = 0; i < graph->task_count; i++)
        start = tasks[start].scratch;

    char cycle[LUM_MESSAGE_SIZE * 2];
    size_t length = 0;
    uint32_t at = start;
    do {
        at = tasks[at].scratch;
        length += (size_t)snprintf(cycle + length, sizeof cycle - length, " comes after \"%.100s\"%s", tasks[at].name,
                                   at == start ? "" : ", which");
    } while (at != start && length < LUM_MESSAGE_SIZE);
    return lum_fail(LUM_ERROR_DEADLOCK, "graph \"%s\" has a cycle: \"%s\"%s%s", graph->name, tasks[start].name, cycle,
                    at == start ? "" : " leads back to the first");
}

static lum_status check(lum_graph *graph)
{
    graph->checked = graph->checked || count_runnable_tasks(graph) == graph->task_count;
    return graph->checked ? LUM_OK : name_cycle(graph);
}

lum_status lum_graph_check(lum_graph *graph)
{
    const lum_status status = enter(graph, __func__);
    return status == LUM_OK ? leave(graph, check(graph)) : status;
}

static lum_status run_task(void *data);

static lum_status submit_task(task *ready)
{
    lum_graph *graph = ready->graph;
    const lum_job job = { .run = run_task,
                          .data = ready,
                          .name = ready->name,
                          .counter = &graph->counter,
                          .cancel = graph->cancel,
                          .level = ready->level,
                          .stack_class = ready->stack_class };
    return lum_submit(graph->scheduler, lum_thread_state_current(), &job, NULL);
}

static lum_status run_task(void *data)
{
    const task *self = data;
    const lum_graph *graph = self->graph;
    lum_status status = self->run(self->data);
    for (uint32_t e = self->first_edge; status == LUM_OK && e != NONE; e = graph->edges[e].next) {
        task *next = &graph->tasks[graph->edges[e].to];
        if (atomic_fetch_sub(&next->awaited, 1) == 1)
            status = submit_task(next);
    }
    return status;
}

static lum_status run(lum_graph *graph)
{
    const lum_subject subject = { LUM_WAIT_GRAPH, graph->name };
    lum_thread_state *thread = lum_wait_announce(lum_thread_state_current(), &subject, LUM_FOREVER);
    rewind_tasks(graph);
    graph->cancel = thread->job_stack->top->job->cancel;
    graph->counter = (lum_counter_impl){ 0 };
    for (uint32_t i = 0; i < graph->task_count; i++) {
        const lum_status status = graph->tasks[i].predecessors ? LUM_OK : submit_task(&graph->tasks[i]);
        if (status != LUM_OK) {
            lum_counter_impl_fail(&graph->counter, graph->scheduler, status);
            break;
        }
    }
    return lum_counter_impl_wait(&graph->counter, thread, &subject, LUM_FOREVER);
}

lum_status lum_graph_run(lum_graph *graph)
{
    lum_status status = enter(graph, __func__);
    if (status != LUM_OK)
        return status;
    status = check(graph);
    return leave(graph, status == LUM_OK ? run(graph) : status);
}
