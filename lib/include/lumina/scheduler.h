/* The pool of workers, and the threads that assist it. See lum_scheduler_create(3). */
#ifndef LUMINA_SCHEDULER_H
#define LUMINA_SCHEDULER_H

#include <lumina/clock.h>
#include <lumina/status.h>

LUM_BEGIN_DECLS

typedef struct lum_scheduler lum_scheduler;

/* For .workers, where zero means the default: jobs then run only on threads that wait or assist. */
#define LUM_NO_WORKERS (-1)

typedef enum lum_scheduler_flags {
    LUM_SCHEDULER_NO_PIN = 1 << 0, /* never pin a worker to a CPU */
} lum_scheduler_flags;

typedef struct lum_scheduler_desc {
    size_t size;
    int32_t workers;     /* default: the usable CPUs minus one; at most 1,024 */
    uint32_t flags;      /* lum_scheduler_flags */
    size_t stack_size;   /* what each job can count on; default 256 KiB */
    size_t max_fibers;   /* bounds how many jobs can be parked at once; default 262,144 */
    uint64_t chaos_seed; /* if not zero, schedules as awkwardly as the rules allow, to flush out races */
} lum_scheduler_desc;

#define LUM_SCHEDULER(...) LUM_DESC(lum_scheduler_desc, __VA_ARGS__)

/* Starts the workers, and registers the caller as the scheduler's main thread unless it already serves another.
 * `desc` may be NULL. Returns NULL on failure. */
LUM_API lum_scheduler *lum_scheduler_create(const lum_scheduler_desc *desc);

/* Refuses new jobs from outside, waits for every job and all that they submit, and joins the workers.
 * Any thread, but not from a job or a coroutine. A second call waits for the first. */
LUM_API lum_status lum_scheduler_stop(lum_scheduler *scheduler);

/* Stops the scheduler and releases it. A thread that is still registered may go on calling it until it unregisters.
 * Not from a job or a coroutine. Accepts NULL. */
LUM_API void lum_scheduler_destroy(lum_scheduler *scheduler);

/* Waits until no job is queued, running, parked or held back by a counter. Any thread, but not from a job, which
 * would wait for itself. */
LUM_API lum_status lum_scheduler_wait_all(lum_scheduler *scheduler);

/* Makes the calling thread run jobs while it waits, until it unregisters or exits. Where there are workers it runs none
 * in a timed wait or a sleep. A thread serves one scheduler at a time. Not from a job. */
LUM_API lum_status lum_scheduler_register_thread(lum_scheduler *scheduler);
LUM_API lum_status lum_scheduler_unregister_thread(lum_scheduler *scheduler);

/* Runs one job until it ends or parks. Gives LUM_ERROR_TIMEOUT if there was none. Registered threads, outside a job. */
LUM_API lum_status lum_scheduler_assist(lum_scheduler *scheduler);

/* The index of the worker that runs the caller, from 0, or -1 on any other thread. It does not survive a wait. */
LUM_API int lum_worker_index(void);

/* True in the main thread's own code and in coroutines; false in every job, even one that the main thread runs. */
LUM_API bool lum_on_main_thread(void);

typedef struct lum_scheduler_statistics {
    size_t size;       /* set by the caller */
    uint64_t workers;  /* how many the scheduler started with */
    uint64_t sleeping; /* workers that are asleep */
    uint64_t pending;  /* jobs submitted and not finished, whether queued, running or parked */
    uint64_t parked;   /* fibers that wait */
    uint64_t fibers;   /* fibers made, whether in use or pooled */
    uint64_t finished; /* jobs, since the start */
    uint64_t steals;   /* jobs that one thread took from another */
    lum_time busy;     /* summed over the workers */
} lum_scheduler_statistics;

typedef struct lum_worker_statistics {
    size_t size; /* set by the caller */
    int64_t cpu; /* where it is pinned now, or -1 */
    uint64_t finished;
    uint64_t steals;
    lum_time busy; /* time spent on jobs */
    lum_time idle; /* time spent looking for jobs, or asleep */
} lum_worker_statistics;

/* These read a running scheduler without stopping it, so the figures may be a moment apart. Any thread. */
LUM_API lum_status lum_scheduler_get_statistics(const lum_scheduler *scheduler, lum_scheduler_statistics *statistics);
LUM_API lum_status lum_scheduler_get_worker_statistics(const lum_scheduler *scheduler, int worker,
                                                       lum_worker_statistics *statistics);

LUM_END_DECLS

#endif
