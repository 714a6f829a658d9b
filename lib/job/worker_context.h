/* A runner is a thread that runs a scheduler's jobs: a worker, the main thread or a registered one. The struct has its
 * deques, its spare fibers and its counts. Workers have one for life; other threads borrow one while they are
 * registered. Only that thread writes to it, except where noted. */
#pragma once

#include "job/cpu_pinning.h"
#include "job/cxx_exceptions.h"
#include "job/deque.h"
#include "job/fiber.h"

#include <pthread.h>

enum {
    LUM_MAX_SPARE_FIBERS = 64,
    LUM_WAITER_LOOK_AHEAD = 8,
};

typedef enum lum_role {
    LUM_ROLE_WORKER,
    LUM_ROLE_MAIN,
    LUM_ROLE_EXTERNAL,
} lum_role;

/* Only the runner writes one, so counting takes no locked instruction. */
typedef _Atomic uint64_t lum_statistic;

/* What a thief has seen, and how it has fared. */
typedef struct lum_steal_state {
    lum_deque *sighted; /* or NULL */
    uint64_t mark;      /* of its oldest job */
    lum_priority_level level;
    bool missed;   /* its last try, in `level` */
    lum_time rest; /* between tries; 0 while stealing pays */
    lum_time next_look;
    lum_time stole_at;    /* 0 once the theft has been judged */
    lum_time extra_spin;  /* before it sleeps */
    uint32_t steal_count; /* how many jobs it got */
} lum_steal_state;

struct lum_runner {
    lum_deque deques[LUM_PRIORITY_LEVEL_COUNT] LUM_CACHE_ALIGNED;

    lum_scheduler *scheduler LUM_CACHE_ALIGNED;
    uint32_t index;
    lum_role role;
    unsigned levels; /* which jobs it takes */
    bool chaos;
    bool searcher; /* see idle.c; set by the thread that wakes it */
    uint32_t picks;
    lum_waiter *own_wait; /* what its own stack waits for while it assists */
    uint64_t random;
    lum_steal_state thief;

    lum_statistic submitted, finished; /* see quiescence.c */
    lum_statistic parks, resumptions, steals;
    _Atomic lum_time idle_total, idle_since; /* a worker's; `idle_since` is 0 while it is busy */

    /* Never empty while a job runs, so that parking cannot fail, nor while the thread is on its own stack. */
    uint32_t spare_count;
    uint32_t spare_limit;
    lum_fiber_context *spares[LUM_MAX_SPARE_FIBERS];

    const lum_waiter *recent_waiters[LUM_WAITER_LOOK_AHEAD]; /* see lum_wait_queue_grant_all */

    uint32_t node_count;
    lum_job_node *nodes;

    lum_exception_cache exceptions;

    _Atomic uint32_t sleep LUM_CACHE_ALIGNED; /* a lum_sleep_state, changed under the idle lock */
    lum_link sleep_link;
    atomic_bool taken; /* by an external thread */
    lum_pin pin;
    pthread_t thread;

    lum_continuation home; /* the thread's own stack, while it is on a fiber */
};

/* Appends a runner to the scheduler's. Returns NULL after lum_fail. */
lum_runner *lum_runner_create(lum_scheduler *scheduler, lum_role role);
void lum_runner_destroy(lum_runner *runner);

/* Lends the calling thread a runner, and with it a reference to the scheduler. It must have none. */
lum_status lum_runner_attach(lum_thread_state *thread, lum_scheduler *scheduler, lum_role role);
void lum_runner_detach(lum_thread_state *thread);

bool lum_runner_refill_spares(lum_runner *runner);
void lum_runner_return_fiber(lum_runner *runner, lum_fiber_context *fiber);

/* Returns false after lum_fail. */
static inline bool lum_runner_ensure_spare(lum_runner *runner)
{
    return LUM_LIKELY(runner->spare_count > 0) || lum_runner_refill_spares(runner);
}

static inline lum_fiber_context *lum_runner_take_spare(lum_runner *runner)
{
    return runner->spares[--runner->spare_count];
}

static inline void lum_runner_release_fiber(lum_runner *runner, lum_fiber_context *fiber)
{
    if (LUM_UNLIKELY(runner->spare_count == runner->spare_limit || fiber->stack_class))
        lum_runner_return_fiber(runner, fiber);
    else
        runner->spares[runner->spare_count++] = fiber;
}

/* The release pairs with the loads in quiescence.c. */
static inline void lum_statistic_add(lum_statistic *statistic, uint64_t amount)
{
    atomic_store_explicit(statistic, atomic_load_explicit(statistic, memory_order_relaxed) + amount,
                          memory_order_release);
}
