/* The lock behind both lum_mutex and lum_rwlock. */
#pragma once

#include "job/waitable.h"

struct lum_lock {
    lum_waitable base;
    lum_job_state *writer;
    uint32_t readers;    /* how many jobs; each lists the lock in its job state */
    uint32_t recalled;   /* coroutines that have been told to try again, and have yet to */
    lum_lock *next_held; /* by the same writer */
};

struct lum_mutex {
    lum_lock lock;
};

struct lum_rwlock {
    lum_lock lock;
};

/* A waiter's `detail`. */
typedef struct lum_lock_request {
    bool shared;
    bool owned; /* set by the granter */
} lum_lock_request;

/* Takes the lock for the caller, without announcing a wait. */
lum_status lum_lock_acquire(lum_lock *lock, bool shared, lum_time timeout);

lum_status lum_lock_release(lum_lock *lock, lum_job_state *job_state);

bool lum_lock_is_written_by(lum_lock *lock, const lum_job_state *job_state);

/* For a job or thread that ends: releases what it still holds, with an error in the log. */
void lum_lock_release_forgotten(lum_job_state *job_state);
