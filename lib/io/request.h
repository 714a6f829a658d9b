/* One system call, described so that the ring, a fallback thread or the caller itself can make it. */
#pragma once

#include "base/list.h"

#include <stdint.h>

/* As an offset: wherever the descriptor stands. */
#define LUM_IO_NO_OFFSET UINT64_MAX

typedef enum lum_io_operation {
    LUM_IO_OPEN,   /* path, flags, mode */
    LUM_IO_CLOSE,  /* descriptor */
    LUM_IO_STAT,   /* descriptor, path, flags; `buffer` is a struct statx */
    LUM_IO_READ,   /* descriptor, buffer, size, offset */
    LUM_IO_WRITE,  /* likewise */
    LUM_IO_SYNC,   /* descriptor */
    LUM_IO_LINK,   /* path, which is followed; new_path */
    LUM_IO_RENAME, /* path, new_path */
    LUM_IO_UNLINK, /* path */
    LUM_IO_POLL,   /* descriptor; `flags` and the result are poll events */
    LUM_IO_CANCEL, /* target, which still completes, with -ECANCELED or -EINTR if this came in time */
    LUM_IO_OPERATION_COUNT
} lum_io_operation;

enum {
    /* The most that a thread with jobs to run copies in one go: some tens of microseconds' worth. */
    LUM_IO_BRIEF_SIZE = 256 * 1024
};

typedef struct lum_io_group lum_io_group;

typedef struct lum_io_request {
    lum_io_operation operation;
    int descriptor;
    int flags;
    uint32_t mode;
    const char *path, *new_path;
    void *buffer;
    uint32_t size;
    uint64_t offset;
    struct lum_io_request *target;
    int result; /* what the system call returns, or minus its errno */

    /* The backend's, from submission to completion. */
    lum_io_group *group;
    lum_link link;
    bool queued; /* it can still be taken back */
} lum_io_request;

/* Makes the system call, and returns its result. It may block, except that a poll only looks. */
int lum_io_perform(const lum_io_request *request);

/* Opens or reads from the kernel's caches alone, which costs less than any hand-over. Gives -EAGAIN if it cannot. */
int lum_io_attempt(const lum_io_request *request);

static inline lum_io_request *lum_io_request_of(lum_link *link)
{
    return LUM_CONTAINER_OF(link, lum_io_request, link);
}
