/* Keeps the trace's tasks, and runs them. */
#include "trace/background_task.h"

#include "base/clock.h"
#include "base/status.h"
#include "log/backend.h"
#include "trace/ring.h"

static const char *const task_names[] = { "the profile", "the watch for slow frames", "the trace stream" };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static lum_trace_task *tasks[LUM_TASK_KINDS];

/* In the child of a fork, the parent's tasks: not the child's to finish, and perhaps in no state to be freed. */
static lum_trace_task *volatile inherited[LUM_TASK_KINDS];

/* The log must not wait for a caller that is opening a file. */
static lum_time run_tasks(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return lum_deadline_after(LUM_MILLISECONDS(1));
    lum_time due = LUM_FOREVER;
    for (size_t i = 0; i < LUM_TASK_KINDS; i++) {
        const lum_time wanted = tasks[i] ? tasks[i]->run(tasks[i]) : LUM_FOREVER;
        due = LUM_MIN(due, wanted);
    }
    pthread_mutex_unlock(&lock);
    return due;
}

static void unlock_after_change(void)
{
    bool any = false;
    for (size_t i = 0; i < LUM_TASK_KINDS; i++)
        any |= tasks[i] != NULL;
    lum_trace_followed = any;
    pthread_mutex_unlock(&lock);
}

lum_status lum_trace_task_start(lum_task_kind kind, lum_trace_task *(*create)(const void *data), const void *data)
{
    lum_status status = lum_backend_set_task(run_tasks);
    if (status != LUM_OK)
        return status;
    pthread_mutex_lock(&lock);
    if (tasks[kind])
        status = lum_fail(LUM_ERROR_WRONG_PLACE, "%s has been started already", task_names[kind]);
    else if (!(tasks[kind] = create(data)))
        status = lum_error_status();
    unlock_after_change();
    lum_backend_wake();
    return status;
}

static lum_trace_task *take_task(lum_task_kind kind)
{
    pthread_mutex_lock(&lock);
    lum_trace_task *task = tasks[kind];
    tasks[kind] = NULL;
    unlock_after_change();
    return task;
}

lum_trace_task *lum_trace_task_stop(lum_task_kind kind)
{
    lum_trace_task *task = take_task(kind);
    if (!task)
        lum_fail(LUM_ERROR_WRONG_PLACE, "%s has not been started", task_names[kind]);
    return task;
}

/* Runs before the log's destructor, so a task may still log. */
__attribute__((destructor(102))) static void finish_tasks(void)
{
    for (lum_task_kind kind = 0; kind < LUM_TASK_KINDS; kind++) {
        lum_trace_task *task = take_task(kind);
        if (task)
            task->finish(task);
    }
}

static void drop_tasks_in_child(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    lum_trace_followed = false;
    for (size_t i = 0; i < LUM_TASK_KINDS; i++) {
        if (tasks[i])
            inherited[i] = tasks[i];
        tasks[i] = NULL;
    }
}

__attribute__((constructor(101))) static void guard_against_fork(void)
{
    pthread_atfork(NULL, NULL, drop_tasks_in_child);
}
