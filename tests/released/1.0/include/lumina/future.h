/* A job that leaves a value or an error. See lum_future_create(3). */
#ifndef LUMINA_FUTURE_H
#define LUMINA_FUTURE_H

#include <lumina/job.h>

LUM_BEGIN_DECLS

typedef struct lum_future lum_future;

typedef struct lum_future_desc {
    size_t size;
    const char *name;                           /* copied */
    lum_status (*run)(void *data, void *value); /* `value` starts as zeroes */
    void *data;
    size_t value_size; /* at most 1 MiB */
    lum_counter *after;
    size_t stack_size;
    lum_priority priority;
    uint32_t flags; /* lum_job_flags */
} lum_future_desc;

#define LUM_FUTURE(...) LUM_DESC(lum_future_desc, __VA_ARGS__)

/* Submits the job. Any thread; never parks. Returns NULL on failure. */
LUM_API lum_future *lum_future_create(lum_scheduler *scheduler, const lum_future_desc *desc);

/* Cancels the job, waits for it, and logs a failure that no wait has returned. Any thread. May park. Accepts NULL. */
LUM_API void lum_future_destroy(lum_future *future);

/* Waits for the job, and returns its failure or copies its value into `value`, if that is not NULL. Any number of
 * callers, any number of times. May park. */
LUM_API lum_status lum_future_wait(lum_future *future, void *value);
LUM_API lum_status lum_future_wait_for(lum_future *future, void *value, lum_time timeout);

/* Asks the job to stop. Any thread; never parks. */
LUM_API void lum_future_cancel(lum_future *future);

/* The counter of the job, for lum_counter_done and for another job's .after. The future owns it. */
LUM_API lum_counter *lum_future_counter(lum_future *future);

LUM_END_DECLS

#endif
