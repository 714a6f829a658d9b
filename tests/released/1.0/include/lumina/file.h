/* Files and descriptors, without holding up a thread. See lum_file_read(3), lum_file_open(3) and lum_poll(3).
 *
 * Every call but lum_bytes_free works on any thread, in a job or not, and may park. It ends early when the calling job
 * is cancelled or its timeout runs out, but never while the kernel still uses the caller's memory. */
#ifndef LUMINA_FILE_H
#define LUMINA_FILE_H

#include <lumina/scheduler.h>

LUM_BEGIN_DECLS

/* A zero byte follows the data, and `size` does not count it. */
typedef struct lum_bytes {
    char *data;
    size_t size;
} lum_bytes;

#define LUM_FILE_DEFAULT_LIMIT ((size_t)256 << 20)

/* Reads a file, pipe or device to its end, and refuses one of more than `limit` bytes; 0 is LUM_FILE_DEFAULT_LIMIT.
 * The caller frees `bytes`, which a failure leaves empty. */
LUM_API lum_status lum_file_read(lum_scheduler *scheduler, const char *path, size_t limit, lum_bytes *bytes);
LUM_API lum_status lum_file_read_for(lum_scheduler *scheduler, const char *path, size_t limit, lum_bytes *bytes,
                                     lum_time timeout);

/* Leaves `bytes` empty. Accepts NULL. Any thread; never parks. */
LUM_API void lum_bytes_free(lum_bytes *bytes);

/* Makes `data` the file's contents, atomically and durably: whatever happens, the file is the old one or the new one.
 * Keeps its mode, and follows symbolic links. A device, a pipe or one of the process's descriptors is written to. */
LUM_API lum_status lum_file_replace(lum_scheduler *scheduler, const char *path, const void *data, size_t size);
LUM_API lum_status lum_file_replace_for(lum_scheduler *scheduler, const char *path, const void *data, size_t size,
                                        lum_time timeout);

typedef enum lum_file_kind {
    LUM_FILE_KIND_REGULAR = 1,
    LUM_FILE_KIND_FOLDER = 2,
    LUM_FILE_KIND_OTHER = 3, /* a pipe, a socket or a device */
} lum_file_kind;

typedef struct lum_file_info {
    size_t size;            /* set by the caller */
    uint64_t length;        /* of the contents, in bytes */
    lum_time modified;      /* since 1970, UTC */
    uint64_t device, inode; /* two paths with the same pair name the same file */
    lum_file_kind kind;
    uint32_t mode; /* the permission bits */
} lum_file_info;

/* Follows symbolic links. */
LUM_API lum_status lum_file_stat(lum_scheduler *scheduler, const char *path, lum_file_info *info);

/* An open file. It has no position, so any number of jobs may use it at once. */
typedef struct lum_file lum_file;

typedef enum lum_file_flags {
    LUM_FILE_WRITE = 1 << 0,    /* as well as read; each of the others implies it */
    LUM_FILE_CREATE = 1 << 1,   /* if it is missing */
    LUM_FILE_NEW = 1 << 2,      /* create it, and fail if it exists */
    LUM_FILE_TRUNCATE = 1 << 3, /* empty it */
} lum_file_flags;

typedef struct lum_file_desc {
    size_t size;
    const char *path; /* copied */
    uint32_t flags;   /* lum_file_flags; default: read a file that exists */
    uint32_t mode;    /* of a file that is created, less the umask; default 0666 */
    lum_time timeout; /* for the open, and for each later call on the file; default: none */
} lum_file_desc;

#define LUM_FILE(...) LUM_DESC(lum_file_desc, __VA_ARGS__)

/* Refuses a folder, and what has no offsets, such as a pipe. Returns NULL on failure. */
LUM_API lum_file *lum_file_open(lum_scheduler *scheduler, const lum_file_desc *desc);

/* Frees the file whatever it returns, and cannot be cancelled. No other call may be using it. Accepts NULL. It may come
 * after the scheduler has been destroyed. */
LUM_API lum_status lum_file_close(lum_file *file);

LUM_API lum_status lum_file_get_info(lum_file *file, lum_file_info *info);

/* Reads `size` bytes, or fewer where the file ends, and sets `*done` to how many. If `done` is NULL, fewer is an
 * error. */
LUM_API lum_status lum_file_read_at(lum_file *file, uint64_t offset, void *buffer, size_t size, size_t *done);

/* These come in arrays, so their size is fixed for good. */
typedef struct lum_file_range {
    uint64_t offset;
    void *buffer;
    size_t size;
    size_t done; /* set by the call */
} lum_file_range;

/* lum_file_read_at for each range, submitted in batches so that the disk works on many at once. */
LUM_API lum_status lum_file_read_ranges(lum_file *file, lum_file_range *ranges, size_t count);

/* Writes all of `data`. After a failure, any first part of it may have been written. */
LUM_API lum_status lum_file_write_at(lum_file *file, uint64_t offset, const void *data, size_t size);

/* Returns once what has been written is on the disk. */
LUM_API lum_status lum_file_sync(lum_file *file);

/* Waits until any descriptor is ready for one of `events`, such as POLLIN, and sets `*happened`, if that is not NULL,
 * as poll(2) sets `revents`. The descriptor must stay open meanwhile. */
LUM_API lum_status lum_poll(lum_scheduler *scheduler, int descriptor, int events, int *happened, lum_time timeout);

LUM_END_DECLS

#endif
