/* How a runner chooses its next job. */
#pragma once

#include "job/counter.h"
#include "job/scheduler.h"

enum {
    LUM_FAIRNESS_PERIOD = 32
};

/* Takes the most urgent job within easy reach. */
bool lum_search_nearby(lum_runner *runner, lum_job *job);

/* Takes any job that the runner is willing to run, without waiting for one. */
bool lum_search_everywhere(lum_runner *runner, lum_job *job);

/* Spins, steals and sleeps until it has a job. Returns false when the runner must leave instead. */
bool lum_search_until_found(lum_runner *runner, lum_job *job);

typedef struct lum_backlog {
    uint32_t jobs;
    unsigned levels;
} lum_backlog;

/* What is queued in `levels`, over the whole scheduler. */
lum_backlog lum_search_backlog(const lum_scheduler *scheduler, unsigned levels);

/* Whether the thread is due back on its own stack. */
static inline bool lum_search_must_leave(const lum_runner *runner)
{
    if (runner->role == LUM_ROLE_WORKER)
        return lum_scheduler_has_stopped(runner->scheduler);
    lum_waiter *own_wait = runner->own_wait;
    return !own_wait ||
           (own_wait->polls ? atomic_load(&own_wait->counter->state) < LUM_COUNTER_ONE : lum_waiter_is_over(own_wait));
}

static LUM_INLINE bool lum_search_is_polling(const lum_scheduler *scheduler)
{
    const lum_poller *poller = atomic_load(&scheduler->poller);
    return poller && atomic_load(&poller->pending);
}

/* The counter whose jobs the thread prefers, or NULL. */
static inline const lum_counter_impl *lum_search_awaited(const lum_runner *runner)
{
    return runner->own_wait && runner->levels ? runner->own_wait->counter : NULL;
}

/* Zero if neither the runner's deque nor the global queue holds a job. */
static LUM_INLINE uint32_t lum_search_level_load(const lum_runner *runner, const lum_scheduler *scheduler,
                                                 lum_priority_level level)
{
    return (uint32_t)lum_deque_count(&runner->deques[level]) | lum_global_queue_count(&scheduler->global_queues[level]);
}

/* The usual case, and a way for a job to go straight on to the next one. The first shows the runner's newest normal
 * job, if no rule could prefer another and there is nothing else to see to; the second takes it, unless a thief has.
 * `now` may be coarse, or 0 if it is not known. */
static LUM_INLINE const lum_job *lum_search_shortcut(const lum_runner *runner, lum_time now)
{
    const lum_scheduler *scheduler = runner->scheduler;
    if (LUM_UNLIKELY((runner->picks + 1) % LUM_FAIRNESS_PERIOD == 0 || runner->chaos ||
                     !(runner->levels & 1u << LUM_PRIORITY_LEVEL_NORMAL) || atomic_load(&scheduler->high_hint) ||
                     lum_search_level_load(runner, scheduler, LUM_PRIORITY_LEVEL_HIGH) |
                         lum_search_level_load(runner, scheduler, LUM_PRIORITY_LEVEL_LONG) ||
                     lum_search_is_polling(scheduler) || lum_search_must_leave(runner)))
        return NULL;
    const lum_time next_timer = atomic_load(&scheduler->timers.next);
    if (LUM_UNLIKELY(next_timer != LUM_FOREVER) && next_timer <= (now ? now : lum_clock_coarse()))
        return NULL;
    return lum_deque_peek(&runner->deques[LUM_PRIORITY_LEVEL_NORMAL]);
}

static inline bool lum_search_take_shortcut(lum_runner *runner, lum_job *job)
{
    runner->picks++;
    return lum_deque_pop(&runner->deques[LUM_PRIORITY_LEVEL_NORMAL], job);
}
