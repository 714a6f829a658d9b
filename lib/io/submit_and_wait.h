/* The state of one public I/O call: its subject, its deadline, and the submission of its requests.
 *
 * Inside io/ a result is an int, and minus an errno on failure, because errno does not survive a wait. */
#pragma once

#include "io/backend.h"

#include <lumina/trace.h>

enum {
    LUM_IO_MAX_GROUP = 32 /* they are on the caller's stack */
};

typedef struct lum_io_call {
    const char *verb;    /* such as "read" */
    lum_subject subject; /* named by the path */
    lum_time deadline;
    lum_token *token;         /* or NULL */
    lum_scheduler *scheduler; /* the one that the caller named, whose quota it uses */
    lum_io_quota *quota;
    lum_scheduler *served;   /* the one whose jobs the calling thread runs, or NULL */
    lum_io_backend *backend; /* of `served`; a thread that has no jobs to run just blocks */
    bool in_coroutine;
    lum_zone zone;
    char zone_name[64];
} lum_io_call;

/* Unless this fails, lum_io_end must follow. It returns `status`. */
lum_status lum_io_begin(lum_io_call *call, lum_scheduler *scheduler, const char *verb, const char *path,
                        lum_time timeout);
lum_status lum_io_end(lum_io_call *call, lum_status status);

/* For a call that nothing may prevent, on a scheduler that has had a call before. */
void lum_io_begin_committed(lum_io_call *call, lum_scheduler *scheduler, const char *verb, const char *path);

/* The status of a result, with a message of the form `cannot read "PATH": CAUSE` for a failure. */
lum_status lum_io_status(const lum_io_call *call, int result);
lum_status lum_io_refuse(const lum_io_call *call, lum_status status, const char *cause);

/* From here on nothing ends the call early: what is left is to clean up, or cannot be taken back. */
static inline void lum_io_commit(lum_io_call *call)
{
    call->deadline = LUM_FOREVER;
    call->token = NULL;
}

static inline bool lum_io_is_cancelled(const lum_io_call *call)
{
    return call->token && atomic_load(&call->token->cancelled);
}

/* -ECANCELED or -ETIMEDOUT if the call is to wait no more, and otherwise 0. */
int lum_io_interruption(const lum_io_call *call);

/* Waits in the locked `queue`, which it unlocks, until granted, interrupted, or `until`. Returns whether granted. */
bool lum_io_wait(const lum_io_call *call, lum_wait_queue *queue, lum_time until);

/* Waits a little before another try, in the rare cases where the kernel cannot say when to try. */
void lum_io_pause(const lum_io_call *call);

/* Submits up to LUM_IO_MAX_GROUP requests together, and returns when each has its result, which for one that was cut
 * short is the call's interruption. */
void lum_io_run_all(const lum_io_call *call, lum_io_request *requests, size_t count);

/* Returns the result. */
int lum_io_run(const lum_io_call *call, lum_io_request *request);
