/* Coroutines: fibers that never leave one thread, and run only when it says so. The engine gives them frames and ticks
 * to wait for. Any other wait works too, and ends at the next lum_coroutine_set_run after it has been granted. */
#pragma once

#include "job/wait.h"

/* Only the thread that serves `scheduler` as main may call these, from its own stack or, to start one, a coroutine. */
struct lum_coroutine_set {
    lum_scheduler *scheduler;
    lum_token cancel; /* every coroutine carries it */
    size_t alive;
    lum_spinlock lock; /* guards the list */
    lum_fiber_context *first_ready, *last_ready;
};

/* It takes its first step in the next lum_coroutine_set_run. `job->cancel` is replaced. */
lum_status lum_coroutine_set_start(lum_coroutine_set *coroutine_set, const lum_job *job);

/* Runs each coroutine that is ready now until it waits or ends, in the order in which they became ready. */
void lum_coroutine_set_run(lum_coroutine_set *coroutine_set);

/* For the scheduler. The first from any thread. */
void lum_coroutine_set_make_ready(lum_fiber_context *coroutine);
void lum_coroutine_set_retire(lum_fiber_context *coroutine);
