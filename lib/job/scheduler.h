/* The scheduler's state. lumina-internals(7) tells how the parts fit together. */
#pragma once

#include "job/global_queue.h"
#include "job/idle.h"
#include "job/node_pool.h"
#include "job/stack_pool.h"
#include "job/timers.h"
#include "job/wait.h"
#include "job/worker_context.h"

enum {
    LUM_MAX_WORKERS = 1024,
    LUM_MAX_EXTERNAL_THREADS = 256,
    LUM_MAX_SCHEDULERS = 64,
};

typedef enum lum_scheduler_phase {
    LUM_SCHEDULER_OPEN,
    LUM_SCHEDULER_DRAINING, /* only jobs may submit */
    LUM_SCHEDULER_DRAINED,  /* the workers are to leave */
} lum_scheduler_phase;

/* A source of events that idle threads sleep on and busy threads glance at. io/ supplies it. */
typedef struct lum_poller {
    int descriptor;                             /* readable while there is something to reap */
    _Atomic uint32_t pending;                   /* requests in flight; call lum_idle_watch after raising it */
    void (*reap)(struct lum_poller *poller);    /* any runner, several at once; cheap when there is nothing */
    void (*destroy)(struct lum_poller *poller); /* once the scheduler has drained */
    /* Whether some parked job needs only the disk in order to go on. */
    bool (*is_loading)(struct lum_poller *poller);
} lum_poller;

struct lum_scheduler {
    /* Read all the time, and written seldom. */
    uint32_t worker_count;
    _Atomic uint32_t runner_count;
    lum_runner **runners;         /* the workers first */
    _Atomic uint32_t daemon_jobs; /* the library's own jobs that are only waiting, and may do so for ever */
    uint64_t chaos_seed;
    _Atomic lum_scheduler_phase phase;
    atomic_bool high_hint; /* some deque may hold a high-priority job */
    _Atomic uint32_t quiescence_waiters;
    _Atomic(lum_poller *) poller;

    lum_idle idle;
    lum_timers timers;
    lum_global_queue global_queues[LUM_PRIORITY_LEVEL_COUNT];
    lum_stacks stacks;
    lum_node_pool nodes LUM_CACHE_ALIGNED;

    /* For threads without a runner. */
    _Atomic uint64_t foreign_submitted LUM_CACHE_ALIGNED;
    _Atomic uint64_t foreign_withdrawn;
    _Atomic uint32_t references;

    lum_wait_queue quiescence LUM_CACHE_ALIGNED;
    pthread_mutex_t registration; /* adding and lending runners */
    pthread_mutex_t extension;    /* setting `poller`, and changing `serials` */
    pthread_mutex_t joining;
    pid_t main_thread; /* the kernel's id for it, or 0 if there is none */
    uint32_t workers_alive;
    lum_time started_at;
    lum_list serials;
};

/* A thread without a runner holds a reference while it queues a job: the job could run at once, and its waiter destroy
 * the scheduler, before the call is over. The last release frees it. */
void lum_scheduler_retain(lum_scheduler *scheduler);
void lum_scheduler_release(lum_scheduler *scheduler);

/* Retains `scheduler` if it still exists. */
bool lum_scheduler_retain_if_alive(lum_scheduler *scheduler);

/* One of the process's schedulers, or NULL, for an index below LUM_MAX_SCHEDULERS. For reports: it takes no lock and
 * no reference. */
lum_scheduler *lum_scheduler_at(size_t index);

/* Refuses `function` to a job, a coroutine or a serial queue's command. */
lum_status lum_require_own_stack(const lum_thread_state *thread, const char *function);

static inline bool lum_scheduler_has_stopped(const lum_scheduler *scheduler)
{
    return atomic_load(&scheduler->phase) == LUM_SCHEDULER_DRAINED;
}

/* The calling thread's runner, if it is one of this scheduler's. */
static inline lum_runner *lum_scheduler_runner(const lum_scheduler *scheduler, const lum_thread_state *thread)
{
    return thread->runner && thread->runner->scheduler == scheduler ? thread->runner : NULL;
}
