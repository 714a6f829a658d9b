/* The loop that fibers run, and running jobs directly on the caller's stack. */
#pragma once

#include "job/fiber.h"

/* What every fiber does from its first switch on. */
_Noreturn void lum_loop(lum_fiber_context *self);

/* Runs on the caller's stack as many of the counter's jobs as it safely can. Returns the thread that it ends on. */
lum_thread_state *lum_loop_run_inline(lum_fiber_context *self, lum_counter_impl *counter);

/* Runs `job` on the caller's stack under a job state of its own, and under `guard` if that is not NULL. A failure is
 * logged. The job counts towards nothing. */
void lum_loop_run_apart(lum_job_stack *job_stack, const lum_job *job, const char *guard);
