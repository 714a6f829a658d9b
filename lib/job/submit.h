/* Putting jobs into the queues. */
#pragma once

#include "job/scheduler.h"

/* Sets the job's priority level and stack class from what a descriptor asks for. `job->name` is used in messages. */
lum_status lum_submit_classify(const lum_scheduler *scheduler, const lum_thread_state *thread, lum_job *job,
                               lum_priority priority, uint32_t flags, size_t stack_size);

/* Counts and queues a new job, at once or when `after`, if not NULL, reaches zero. On failure nothing is left over. */
lum_status lum_submit(lum_scheduler *scheduler, const lum_thread_state *thread, const lum_job *job,
                      lum_counter_impl *after);

/* The same, through the global queue, and so behind the jobs that are already there. */
lum_status lum_submit_behind(lum_scheduler *scheduler, const lum_thread_state *thread, const lum_job *job);

/* For a job of a parallel loop: queues some of its batches as another job, which takes their share of the count with
 * it. Returns false if there is no room. */
bool lum_submit_batches(lum_runner *runner, const lum_job *whole, uint32_t first, uint32_t end);

/* Counts, towards wait-for-all alone, a job that the thread will hand from its own stack straight to a fiber. If `rest`
 * is not NULL it is submitted too, behind the same fence. */
lum_status lum_submit_in_hand(lum_runner *runner, const lum_thread_state *thread, const lum_job *job,
                              const lum_job *rest);

/* Queue a job that has already been counted, and cannot fail: a fiber's resumption, or a pooled node, which goes back
 * to its pool. The first puts it next in line where it can, and the second at the back. */
void lum_submit_node(const lum_thread_state *thread, lum_job_node *node);
void lum_submit_node_last(lum_runner *runner, lum_job_node *node);

lum_status lum_submit_make_room(lum_runner *runner, lum_priority_level level);
