/* Starts the render queue's tasks and loops, and notices when a task has ended. */
#include "render/render_jobs.h"

#include <lumina/parallel.h>

static lum_status run_task(void *data)
{
    lum_render_task *task = data;
    lum_error_keep(&task->outcome, task->run(task));
    return LUM_OK;
}

void lum_render_task_start(lum_render_jobs *jobs, lum_render_task *task, const char *name, size_t stack_size)
{
    task->outcome = (lum_error){ LUM_ERROR_NO_MEMORY, .message = "its job cannot get a stack" };
    task->is_running =
        lum_job_submit(jobs->scheduler, LUM_JOB(.name = name, .run = run_task, .data = task, .counter = &task->counter,
                                                .stack_size = stack_size, .priority = LUM_PRIORITY_LOW)) == LUM_OK;
    if (!task->is_running)
        return;
    lum_list_append(&jobs->running, &task->link);
    jobs->essential_count += task->is_essential;
}

void lum_render_task_abandon(lum_render_task *task)
{
    if (task && task->is_running)
        task->is_abandoned = true;
    else if (task)
        task->destroy(task);
}

void lum_render_jobs_poll(lum_render_jobs *jobs)
{
    LUM_LIST_FOR_EACH(link, &jobs->running) {
        lum_render_task *task = LUM_CONTAINER_OF(link, lum_render_task, link);
        if (!lum_counter_done(&task->counter))
            continue;
        lum_list_remove(&jobs->running, link);
        jobs->essential_count -= task->is_essential;
        task->is_running = false;
        if (task->is_abandoned)
            task->destroy(task);
    }
}

void lum_render_jobs_finish(lum_render_jobs *jobs)
{
    LUM_LIST_FOR_EACH(link, &jobs->running)
        lum_counter_wait(&LUM_CONTAINER_OF(link, lum_render_task, link)->counter);
    lum_render_jobs_poll(jobs);
}

/* With a priority of its own, a loop gets the main thread's help too. But only a worker can resume the render queue,
 * and it might have turned to a long task by then. So while there is one, the loop is left to the workers. */
lum_status lum_render_for(const lum_render_jobs *jobs, const char *name, size_t count, size_t min_batch,
                          lum_status (*run)(void *data, size_t begin, size_t end), void *data)
{
    if (count < 2 * min_batch)
        return run(data, 0, count);
    return lum_parallel_for(
        jobs->scheduler,
        LUM_FOR(.name = name, .count = count, .min_batch = min_batch, .run = run, .data = data,
                .priority = lum_list_empty(&jobs->running) ? LUM_PRIORITY_HIGH : LUM_PRIORITY_INHERIT));
}
