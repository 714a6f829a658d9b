/* Jobs, the counters that join them, and what a job can ask about itself. See lum_job_submit(3).
 *
 * A call that "may park" can return on another thread: thread-locals, errno, the floating-point mode and the worker
 * index do not survive it. Where a call takes a timeout, zero only tries, and LUM_FOREVER never expires. */
#ifndef LUMINA_JOB_H
#define LUMINA_JOB_H

#include <lumina/scheduler.h>

LUM_BEGIN_DECLS

/* Counts unfinished jobs. The caller owns it, and starts it as all zeroes: `lum_counter done = { 0 };`. It needs no
 * clean-up, and may be freed as soon as a wait has seen it reach zero. */
typedef struct lum_counter {
    uint64_t opaque[8];
} lum_counter;

/* Asks jobs to stop. The caller owns it, starts it as all zeroes, and keeps it until its jobs have finished. */
typedef struct lum_cancel_token {
    uint64_t opaque[6];
} lum_cancel_token;

typedef enum lum_priority {
    LUM_PRIORITY_INHERIT = 0, /* that of the submitting job; normal outside a job */
    LUM_PRIORITY_HIGH = 1,
    LUM_PRIORITY_NORMAL = 2,
    LUM_PRIORITY_LOW = 3, /* this and background are for long jobs: a waiting thread leaves them to the workers */
    LUM_PRIORITY_BACKGROUND = 4,
} lum_priority;

typedef enum lum_job_flags {
    LUM_JOB_LONG = 1 << 0, /* urgent but long: a thread that waits for something else leaves it to the workers */
} lum_job_flags;

typedef lum_status lum_job_function(void *data);

typedef struct lum_job_desc {
    size_t size;
    const char *name; /* for reports and traces; it must live until the job ends */
    lum_job_function *run;
    void *data;
    lum_counter *counter;     /* counts the job and receives its failure; without one, a failure is logged */
    lum_counter *after;       /* the job starts when this reaches zero, and fails unstarted if this has failed */
    lum_cancel_token *cancel; /* once cancelled, the job fails unstarted or is asked to stop */
    size_t stack_size;        /* if it needs more than the scheduler's */
    lum_priority priority;
    uint32_t flags; /* lum_job_flags */
} lum_job_desc;

#define LUM_JOB(...) LUM_DESC(lum_job_desc, __VA_ARGS__)

/* Queues a job. Any thread; never parks. On failure nothing is queued or counted. */
LUM_API lum_status lum_job_submit(lum_scheduler *scheduler, const lum_job_desc *desc);

/* Waits until every job counted by `counter` has finished, and returns the first failure among them. A job can fail
 * with LUM_ERROR_TIMEOUT too, so after that ask lum_counter_done before freeing the counter. Any thread. May park. */
LUM_API lum_status lum_counter_wait(lum_counter *counter);
LUM_API lum_status lum_counter_wait_for(lum_counter *counter, lum_time timeout);

/* Whether the count is zero. Any thread. */
LUM_API bool lum_counter_done(const lum_counter *counter);

/* Count work that is not a job. Any thread. Subtracting more than the count is refused. */
LUM_API lum_status lum_counter_add(lum_counter *counter, uint32_t count);
LUM_API lum_status lum_counter_subtract(lum_counter *counter, uint32_t count);

/* Cancels every job that carries `token`, now or later. Any thread; never parks. */
LUM_API void lum_cancel(lum_cancel_token *token);

/* Whether the calling job or coroutine has been asked to stop. */
LUM_API bool lum_cancelled(void);

/* Waits for `duration`, leaving the thread free for other jobs. Any thread. May park; can be cancelled. */
LUM_API lum_status lum_sleep(lum_time duration);

/* Lets other jobs run first. Any thread. May park. */
LUM_API void lum_yield(void);

/* Names one job's run, wherever it moves. The id is never used again, and is zero outside jobs and coroutines. */
typedef struct lum_fiber {
    uint64_t id;
} lum_fiber;

LUM_API lum_fiber lum_fiber_current(void);

/* Storage that belongs to the calling job, or outside a job to the calling thread. `key` is any address, usually that
 * of a static. `destroy`, if not NULL, gets the value when it is replaced or its owner ends. */
LUM_API lum_status lum_fiber_local_set(const void *key, void *value, void (*destroy)(void *value));
LUM_API void *lum_fiber_local_get(const void *key);

/* Between these, every call that may park logs an error that names the guard, and then proceeds. Guards nest, and
 * belong to the calling job. `name` must live until the guard ends. */
LUM_API void lum_no_park_begin(const char *name);
LUM_API void lum_no_park_end(void);

LUM_END_DECLS

#endif
