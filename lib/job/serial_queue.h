/* A serial queue's state, which hang reports read. */
#pragma once

#include "job/counter.h"
#include "job/waitable.h"

#include <lumina/serial.h>

/* Commands, each followed by its data. */
typedef struct lum_script {
    char *bytes;
    size_t capacity, length, position;
} lum_script;

struct lum_serial {
    lum_waitable base; /* its lock guards what is not atomic, constant or the drainer's */
    lum_link link;     /* in the scheduler's `serials` */
    lum_scheduler *scheduler;
    lum_job drain_job;
    lum_counter_impl drain_jobs;
    const char *guard;
    uint64_t first_fence; /* the id of a fence before any command */

    bool armed;   /* a drain job has been submitted and has not started */
    bool running; /* somebody is the drainer */
    bool stopped;
    lum_status refusal; /* why the latest drain job could not start, or LUM_OK */
    lum_script incoming;
    uint64_t submitted;
    _Atomic uint64_t completed;
    _Atomic uint64_t awaited; /* the least count of completed commands that a waiter wants, or UINT64_MAX */

    /* The drainer's. */
    lum_script current;
    _Atomic(const lum_job *) in_flight; /* or NULL */
};

/* For the loop: `job` cannot start, and the caller's error says why. If it is a drain job, this tells its queue and
 * returns true. */
bool lum_serial_take_refusal(const lum_job *job, lum_status status);
