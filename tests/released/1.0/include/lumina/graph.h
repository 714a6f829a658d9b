/* Tasks with dependencies, built once and run often. See lum_graph_create(3). */
#ifndef LUMINA_GRAPH_H
#define LUMINA_GRAPH_H

#include <lumina/job.h>

LUM_BEGIN_DECLS

typedef struct lum_graph lum_graph;

/* Zero is no task. */
typedef struct lum_task {
    uint64_t id;
} lum_task;

typedef struct lum_task_desc {
    size_t size;
    const char *name; /* copied; required */
    lum_job_function *run;
    void *data;
    size_t stack_size;
    lum_priority priority;
    uint32_t flags; /* lum_job_flags */
} lum_task_desc;

#define LUM_TASK(...) LUM_DESC(lum_task_desc, __VA_ARGS__)

/* A graph takes one call at a time, from any thread, and refuses a call that overlaps another. */
LUM_API lum_graph *lum_graph_create(lum_scheduler *scheduler, const char *name);
LUM_API void lum_graph_destroy(lum_graph *graph);

/* Returns the zero task on failure. */
LUM_API lum_task lum_graph_add(lum_graph *graph, const lum_task_desc *desc);

/* Makes `later` start only after `earlier` has succeeded. */
LUM_API lum_status lum_graph_order(lum_graph *graph, lum_task earlier, lum_task later);

/* Refuses a graph that has a cycle, and names the tasks in it. */
LUM_API lum_status lum_graph_check(lum_graph *graph);

/* Checks the graph if it has changed, runs each task once, and returns the first failure. Tasks that come after a
 * failed one are skipped. May park. */
LUM_API lum_status lum_graph_run(lum_graph *graph);

LUM_END_DECLS

#endif
