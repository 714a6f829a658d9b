/* The calls by which the scheduler and the engine record jobs and frames in the trace. */
#pragma once

#include "log/timestamp.h"

#include <lumina/trace.h>

#include <stdatomic.h>

typedef enum lum_zone_category {
    LUM_CATEGORY_ZONE,
    LUM_CATEGORY_JOB,
    LUM_CATEGORY_STAGE,
    LUM_CATEGORY_SYSTEM,
    LUM_CATEGORY_IO,
    LUM_CATEGORY_FRAME,
    LUM_CATEGORY_WAIT
} lum_zone_category;

const char *lum_zone_category_name(lum_zone_category category);

/* Ends with lum_zone_end. */
lum_zone lum_zone_begin_in(lum_zone_category category, const char *name);

/* One for each named job, on the stack that runs it. */
typedef struct lum_trace_job {
    struct lum_trace_job *outer, *inner; /* jobs that run inline on one fiber */
    lum_zone piece;                      /* since it began or last resumed */
    lum_stamp begin;
} lum_trace_job;

/* One for each fiber. All zeroes is ready for use. */
typedef struct lum_trace_fiber {
    lum_trace_job *job;     /* the innermost named one */
    atomic_bool named;      /* whether there is any, for wakers */
    _Atomic uint32_t arrow; /* from the wake to the resume */
    lum_stamp parked_at;
    char wait[64];
} lum_trace_fiber;

/* On the fiber, around the function of a named job. The name must last until the end. */
void lum_trace_job_begin(lum_trace_fiber *fiber, lum_trace_job *job, const char *name);
void lum_trace_job_end(lum_trace_fiber *fiber, lum_trace_job *job);

void lum_trace_record_park(lum_trace_fiber *fiber, const char *kind, const char *name);
void lum_trace_record_wake(lum_trace_fiber *fiber);
void lum_trace_record_resume(lum_trace_fiber *fiber);

/* These three may be called for every fiber: without a named job each is a load and a branch. */

/* On the fiber, before it leaves its thread. `kind` is a word such as "mutex"; `name` may be NULL. */
static inline void lum_trace_park(lum_trace_fiber *fiber, const char *kind, const char *name)
{
    if (LUM_UNLIKELY(fiber->job))
        lum_trace_record_park(fiber, kind, name);
}

/* On the waker's thread, before the fiber can resume. It may come before lum_trace_park. The load is relaxed because
 * the flag was set before the fiber made itself known to wakers. */
static inline void lum_trace_wake(lum_trace_fiber *fiber)
{
    if (LUM_UNLIKELY(atomic_load_explicit(&fiber->named, memory_order_relaxed)))
        lum_trace_record_wake(fiber);
}

/* On the fiber, once after each lum_trace_park, when it has a thread again and its fiber state has been entered. */
static inline void lum_trace_resume(lum_trace_fiber *fiber)
{
    if (LUM_UNLIKELY(fiber->job))
        lum_trace_record_resume(fiber);
}
