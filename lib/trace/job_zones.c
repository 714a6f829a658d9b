/* Records named jobs as zones in the trace.
 *
 * A job that never parks is one zone. One that parks is a piece on each thread that ran it, with an arrow from each
 * wake to the piece that follows, and also a whole zone on its fiber's track, with its waits inside. */
#include "base/fiber_state.h"
#include "base/text.h"
#include "trace/ring.h"

void lum_trace_job_begin(lum_trace_fiber *fiber, lum_trace_job *job, const char *name)
{
    *job = (lum_trace_job){ .outer = fiber->job, .piece = lum_zone_begin_on_thread(LUM_CATEGORY_JOB, name) };
    job->begin = job->piece.begin;
    if (job->outer)
        job->outer->inner = job;
    fiber->job = job;
    /* Relaxed, here and below: see lum_trace_wake. */
    atomic_store_explicit(&fiber->named, true, memory_order_relaxed);
}

void lum_trace_job_end(lum_trace_fiber *fiber, lum_trace_job *job)
{
    if (job->begin == job->piece.begin) {
        lum_zone_end_on_thread(&job->piece, LUM_EVENT_ZONE, 0);
    } else {
        const uint32_t number = lum_fiber_state_current()->fiber_number;
        const lum_stamp end = lum_zone_end_on_thread(&job->piece, LUM_EVENT_PIECE, number);
        lum_trace_record(LUM_EVENT_FIBER_ZONE, LUM_CATEGORY_JOB, number, job->piece.name, job->begin, end);
    }
    if (job->outer)
        job->outer->inner = NULL;
    fiber->job = job->outer;
    atomic_store_explicit(&fiber->named, job->outer != NULL, memory_order_relaxed);
}

void lum_trace_record_park(lum_trace_fiber *fiber, const char *kind, const char *name)
{
    /* What it waits for may be gone by the time it resumes. */
    lum_text wait = LUM_TEXT_IN(fiber->wait);
    lum_text_add_string(&wait, "wait for ");
    lum_text_add_string(&wait, kind);
    if (name) {
        lum_text_add_string(&wait, " ");
        lum_text_add(&wait, name, strnlen(name, sizeof fiber->wait));
    }
    const uint32_t number = lum_fiber_state_current()->fiber_number;
    fiber->parked_at = lum_stamp_now();
    lum_trace_record(LUM_EVENT_PARK, LUM_CATEGORY_WAIT, number, lum_text_string(&wait), fiber->parked_at,
                     fiber->parked_at);
    for (const lum_trace_job *job = fiber->job; job; job = job->outer)
        lum_zone_end_on_thread(&job->piece, LUM_EVENT_PIECE, number);
}

void lum_trace_record_wake(lum_trace_fiber *fiber)
{
    const lum_stamp begin = lum_stamp_now();
    lum_trace_ring *ring = lum_trace_own_ring();
    if (!ring)
        return;
    /* Never zero, and not used again for a million wakes by this thread. */
    const uint32_t arrow =
        (ring->arrow_count++ % (UINT32_MAX / LUM_MAX_THREADS) + 1) * LUM_MAX_THREADS + ring->owner.index;
    /* Relaxed: whatever lets the fiber resume orders this before the load there. */
    atomic_store_explicit(&fiber->arrow, arrow, memory_order_relaxed);
    lum_trace_record(LUM_EVENT_WAKE, LUM_CATEGORY_WAIT, arrow, "wake", begin, lum_stamp_now());
}

void lum_trace_record_resume(lum_trace_fiber *fiber)
{
    lum_trace_record(LUM_EVENT_FIBER_ZONE, LUM_CATEGORY_WAIT, lum_fiber_state_current()->fiber_number, fiber->wait,
                     fiber->parked_at, lum_stamp_now());
    lum_trace_job *job = fiber->job;
    while (job->outer)
        job = job->outer;
    for (; job; job = job->inner)
        job->piece = lum_zone_begin_on_thread(LUM_CATEGORY_JOB, job->piece.name);

    const uint32_t arrow = atomic_exchange(&fiber->arrow, 0);
    const lum_stamp now = lum_stamp_now();
    if (arrow)
        lum_trace_record(LUM_EVENT_RESUME, LUM_CATEGORY_WAIT, arrow, "wake", now, now);
}
