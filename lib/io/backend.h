/* The interface of an I/O backend, which carries out a scheduler's requests: io_uring, or a thread pool where that is
 * denied. It is the scheduler's poller, so runners reap its completions between jobs, and one idle runner sleeps on
 * it. */
#pragma once

#include "io/request.h"
#include "job/scheduler.h"

/* How long a descriptor stays open, which decides who may wait for it to be closed. */
typedef enum lum_file_lifetime {
    LUM_LIFETIME_BRIEF,   /* for part of one call, which needs nothing but storage to finish */
    LUM_LIFETIME_LASTING, /* for as long as the program, or the other end of a pipe, pleases */
    LUM_LIFETIME_COUNT
} lum_file_lifetime;

typedef struct lum_io_places {
    lum_wait_queue queue;
    uint32_t count, vacant;
} lum_io_places;

/* The descriptors that a scheduler's calls hold. See open.c. */
typedef struct lum_io_quota {
    lum_io_places places, coroutine_places;
    lum_wait_queue starved; /* for any descriptor to be closed */
    _Atomic uint32_t holders[LUM_LIFETIME_COUNT];
    _Atomic uint32_t closes;
} lum_io_quota;

typedef struct lum_io_backend {
    lum_poller poller;
    /* Takes the requests, in order, and sees to it that each reaches lum_io_complete. Any thread; never parks. */
    void (*submit)(struct lum_io_backend *backend, lum_list *requests);
    lum_io_quota quota LUM_CACHE_ALIGNED;
} lum_io_backend;

/* Requests that one caller waits for together. It lives on that caller's stack. */
struct lum_io_group {
    lum_wait_queue queue;
    size_t unfinished;
};

/* The scheduler's backend, which the first call makes. Returns NULL after lum_fail. */
lum_io_backend *lum_io_backend_of(lum_scheduler *scheduler);

/* Hands a request, with its result set, back to its caller, who may free it at once. */
void lum_io_complete(lum_io_backend *backend, lum_io_request *request);

/* These return NULL after lum_fail. */
lum_io_backend *lum_io_ring_create(void);
lum_io_backend *lum_io_thread_pool_create(void);
