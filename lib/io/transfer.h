/* Moving bytes to and from an open file.
 *
 * Storage is always ready and may still be slow, so its transfers go to the backend. A stream, such as a pipe or a
 * terminal, may never be ready, so it is polled, and then the caller itself moves what can be moved at once. */
#pragma once

#include "io/open.h"

#include <lumina/file.h>

enum {
    LUM_IO_MAX_STEP = 4 << 20 /* of one request, and so how much a cancellation may have to wait for */
};

/* These read something, and return how much, which is 0 only at the end. */
int lum_io_read_storage(const lum_io_call *call, lum_io_file *file, uint64_t offset, void *buffer, size_t size);
int lum_io_read_stream(const lum_io_call *call, int descriptor, void *buffer, size_t size);

/* Fills each range, up to the end of the file, and counts that in its `done`. Returns 0. */
int lum_io_read_ranges(const lum_io_call *call, lum_io_file *file, lum_file_range *ranges, size_t count);

/* These write everything, and return 0. The descriptor of the first is a blocking one; that of the second may be. */
int lum_io_write_storage(const lum_io_call *call, int descriptor, uint64_t offset, const void *data, size_t size);
int lum_io_write_stream(const lum_io_call *call, int descriptor, const void *data, size_t size);

int lum_io_sync(const lum_io_call *call, int descriptor);

/* Waits for any of the poll `events`, and returns those that have happened. */
int lum_io_poll(const lum_io_call *call, int descriptor, int events);
