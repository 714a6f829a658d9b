/* Running jobs. */
#pragma once

#include "job/context.h"

/* What every fiber does from its first switch on. */
_Noreturn void lum_loop(lum_context *self);

/* Runs on the caller's stack as many of the counter's jobs as it safely can. Returns the thread that it ends on. */
lum_host *lum_loop_run_inline(lum_context *self, lum_tally *counter);

/* Runs `job` on the caller's stack under an identity of its own, and under `guard` if that is not NULL. A failure is
 * logged. The job counts towards nothing. */
void lum_loop_run_apart(lum_flow *flow, const lum_job *job, const char *guard);
