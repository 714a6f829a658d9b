/* How a runner chooses its next job. */
#pragma once

#include "job/counter.h"
#include "job/scheduler.h"

/* Takes the most urgent job within easy reach. */
bool lum_search_nearby(lum_runner *runner, lum_job *job);

/* For a job that could go straight on to the next one, without returning to the loop. The first shows the runner's
 * newest job, if the loop would do nothing but take it; the second takes it, unless a thief has. `now` may be coarse,
 * or 0 if it is not known. */
const lum_job *lum_search_shortcut(const lum_runner *runner, lum_time now);

static inline bool lum_search_take_shortcut(lum_runner *runner, lum_job *job)
{
    runner->picks++;
    return lum_deque_pop(&runner->deques[LUM_LANE_NORMAL], job);
}

/* Takes any job that the runner is willing to run, without waiting for one. */
bool lum_search_everywhere(lum_runner *runner, lum_job *job);

/* Spins, steals and sleeps until it has a job. Returns false when the runner must leave instead. */
bool lum_search_until_found(lum_runner *runner, lum_job *job);

/* Expires timers and reaps the poller. With `now` 0 it reads a clock only if it has to, and a cheap one. */
void lum_search_poll(lum_scheduler *scheduler, lum_time now);

typedef struct lum_backlog {
    uint32_t jobs;
    unsigned lanes;
} lum_backlog;

/* What is queued in `lanes`, over the whole scheduler. */
lum_backlog lum_search_survey(const lum_scheduler *scheduler, unsigned lanes);

/* Whether the thread is due back on its own stack. */
static inline bool lum_search_must_leave(const lum_runner *runner)
{
    if (runner->role == LUM_ROLE_WORKER)
        return lum_scheduler_has_stopped(runner->scheduler);
    lum_waiter *errand = runner->errand;
    return !errand ||
           (errand->polls ? atomic_load(&errand->counter->state) < LUM_TALLY_ONE : lum_waiter_is_over(errand));
}
