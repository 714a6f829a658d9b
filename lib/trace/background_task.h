/* The trace's background work, which runs on the log's backend. There is at most one task of each kind. */
#pragma once

#include <lumina/clock.h>
#include <lumina/status.h>

/* How long a task that follows the rings leaves them unread, unless a writer wakes it. */
#define LUM_TRACE_PERIOD LUM_MILLISECONDS(250)

/* The order in which they run: the quickest first. */
typedef enum lum_task_kind {
    LUM_TASK_PROFILE,
    LUM_TASK_SLOW_FRAMES,
    LUM_TASK_STREAM,
    LUM_TASK_KINDS
} lum_task_kind;

/* The first member of a task. */
typedef struct lum_trace_task {
    lum_time (*run)(struct lum_trace_task *task); /* returns when it next wants to run, or LUM_FOREVER */
    void (*finish)(struct lum_trace_task *task);  /* at exit, if nobody has stopped it. Frees it */
} lum_trace_task;

/* `create` returns NULL after lum_fail. It is called only if the task can then start. */
lum_status lum_trace_task_start(lum_task_kind kind, lum_trace_task *(*create)(const void *data), const void *data);

/* Returns the task, which is not running and is now the caller's, or NULL after lum_fail. */
lum_trace_task *lum_trace_task_stop(lum_task_kind kind);
