/* Opens and closes files, within the process's limit on descriptors. */
#pragma once

#include "io/submit_and_wait.h"

#include <sys/stat.h>

typedef struct lum_io_file {
    int descriptor;
    lum_file_lifetime lifetime;
    lum_io_places *places; /* where it holds one, or NULL */
    bool writable;
    bool blocking; /* it is opened with O_NONBLOCK, in case it is a pipe */
} lum_io_file;

/* Waits while descriptors are short. A call holds at most one brief file at a time. Returns 0 or a failure. */
int lum_io_open(const lum_io_call *call, lum_io_file *file, const char *path, int flags, uint32_t mode,
                lum_file_lifetime lifetime);

/* For a brief file that has turned out to be a pipe or a device. */
void lum_io_prolong(const lum_io_call *call, lum_io_file *file);

/* Before a read or write of storage goes to the backend: older rings would not wait for it otherwise. */
void lum_io_allow_blocking(lum_io_file *file);

/* Closes it whatever it returns, even in a call that has been interrupted. */
int lum_io_close(const lum_io_call *call, const lum_io_file *file);

/* The first follows symbolic links. The second never waits, as opening has fetched the answer. */
int lum_io_stat(const lum_io_call *call, const char *path, struct statx *facts);
int lum_io_stat_descriptor(int descriptor, struct statx *facts);
