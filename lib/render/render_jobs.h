/* The jobs that work for the render queue: loops that a frame waits for, and tasks that it only polls. */
#pragma once

#include "base/list.h"
#include "base/status.h"

#include <lumina/job.h>

/* The start of a larger struct, which has what the task works on. */
typedef struct lum_render_task lum_render_task;
struct lum_render_task {
    lum_status (*run)(lum_render_task *task);
    void (*destroy)(lum_render_task *task); /* on the render queue, once it is neither running nor wanted */
    bool is_essential;                      /* no frame can be drawn without its result */

    lum_link link;
    lum_counter counter;
    bool is_running, is_abandoned; /* as of the last poll */
    lum_error outcome;
};

/* All but the scheduler starts as zeroes. For the render queue. */
typedef struct lum_render_jobs {
    lum_scheduler *scheduler;
    lum_list running;
    size_t essential_count; /* of those */
} lum_render_jobs;

/* A task that cannot be started has ended, with a failure. */
void lum_render_task_start(lum_render_jobs *jobs, lum_render_task *task, const char *name, size_t stack_size);

/* Has it destroyed, now or when it ends. Accepts NULL. */
void lum_render_task_abandon(lum_render_task *task);

/* Finds the tasks that have ended. */
void lum_render_jobs_poll(lum_render_jobs *jobs);

/* Waits for all of them. May park. */
void lum_render_jobs_finish(lum_render_jobs *jobs);

/* lum_parallel_for. May park. */
lum_status lum_render_for(const lum_render_jobs *jobs, const char *name, size_t count, size_t min_batch,
                          lum_status (*run)(void *data, size_t begin, size_t end), void *data);
