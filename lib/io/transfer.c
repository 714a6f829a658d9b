/* Reads, writes and polls, in steps short enough to interrupt. */
#include "io/transfer.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>

static lum_io_request step_of(lum_io_operation operation, int descriptor, uint64_t offset, const void *buffer,
                              size_t size)
{
    return (lum_io_request){ .operation = operation,
                             .descriptor = descriptor,
                             .offset = offset,
                             .buffer = (void *)buffer,
                             .size = (uint32_t)LUM_MIN(size, LUM_IO_MAX_STEP) };
}

int lum_io_read_storage(const lum_io_call *call, lum_io_file *file, uint64_t offset, void *buffer, size_t size)
{
    lum_io_request request = step_of(LUM_IO_READ, file->descriptor, offset, buffer, size);
    const int result = lum_io_attempt(&request);
    if (result != -EAGAIN)
        return result;
    lum_io_allow_blocking(file);
    return lum_io_run(call, &request);
}

static int finish_range(const lum_io_call *call, lum_io_file *file, lum_file_range *range)
{
    while (range->done < range->size) {
        const int result = lum_io_read_storage(call, file, range->offset + range->done,
                                               (char *)range->buffer + range->done, range->size - range->done);
        if (result <= 0)
            return result;
        range->done += (size_t)result;
    }
    return 0;
}

/* Submits the first step of as many ranges as make one group, and returns how many that was. */
static LUM_NOINLINE int read_group(const lum_io_call *call, lum_io_file *file, lum_file_range *ranges, size_t available)
{
    lum_io_request requests[LUM_IO_MAX_GROUP];
    size_t count = 0;
    for (size_t bytes = 0; count < LUM_MIN(available, LUM_IO_MAX_GROUP) && bytes < LUM_IO_MAX_STEP; count++) {
        const lum_file_range *range = &ranges[count];
        requests[count] = step_of(LUM_IO_READ, file->descriptor, range->offset, range->buffer, range->size);
        bytes += requests[count].size;
    }
    lum_io_run_all(call, requests, count);
    for (size_t i = 0; i < count; i++) {
        ranges[i].done = (size_t)LUM_MAX(requests[i].result, 0);
        const int result = requests[i].result > 0 ? finish_range(call, file, &ranges[i]) : requests[i].result;
        if (result < 0)
            return result;
    }
    return (int)count;
}

int lum_io_read_ranges(const lum_io_call *call, lum_io_file *file, lum_file_range *ranges, size_t count)
{
    if (count == 1)
        return finish_range(call, file, ranges);
    for (size_t first = 0; first < count;) {
        const int result = read_group(call, file, ranges + first, count - first);
        if (result < 0)
            return result;
        first += (size_t)result;
    }
    return 0;
}

int lum_io_write_storage(const lum_io_call *call, int descriptor, uint64_t offset, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        lum_io_request request = step_of(LUM_IO_WRITE, descriptor, offset == LUM_IO_NO_OFFSET ? offset : offset + done,
                                         (const char *)data + done, size - done);
        if (lum_io_run(call, &request) <= 0)
            return request.result ? request.result : -ENOSPC;
        done += (size_t)request.result;
    }
    return 0;
}

int lum_io_sync(const lum_io_call *call, int descriptor)
{
    return lum_io_run(call, &(lum_io_request){ .operation = LUM_IO_SYNC, .descriptor = descriptor });
}

/* Looking first also serves the files that cannot be polled, which are always ready. A ring reports a socket that is
 * half closed whether asked to or not, and then cannot wait for anything else on it. */
int lum_io_poll(const lum_io_call *call, int descriptor, int events)
{
    lum_io_request request = { .operation = LUM_IO_POLL, .descriptor = descriptor, .flags = events };
    for (;;) {
        int result = lum_io_perform(&request);
        if (result == 0 || result == -EINTR)
            result = lum_io_run(call, &request);
        if (result > 0)
            result &= events | POLLERR | POLLHUP;
        if (result)
            return result;
        lum_io_pause(call);
    }
}

/* The poll comes first: a pipe whose writer has yet to arrive reads as if it had ended. */
static int transfer_when_ready(const lum_io_call *call, const lum_io_request *request, int event)
{
    for (;;) {
        int result = lum_io_is_cancelled(call) ? -ECANCELED : lum_io_poll(call, request->descriptor, event);
        if (result < 0)
            return result;
        result = lum_io_perform(request);
        if (result != -EAGAIN && result != -EINTR)
            return result;
        result = lum_io_interruption(call);
        if (result < 0)
            return result;
    }
}

int lum_io_read_stream(const lum_io_call *call, int descriptor, void *buffer, size_t size)
{
    const lum_io_request request =
        step_of(LUM_IO_READ, descriptor, LUM_IO_NO_OFFSET, buffer, LUM_MIN(size, LUM_IO_BRIEF_SIZE));
    return transfer_when_ready(call, &request, POLLIN);
}

/* A pipe that is ready takes PIPE_BUF bytes without blocking, whatever its descriptor's flags. */
int lum_io_write_stream(const lum_io_call *call, int descriptor, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        const lum_io_request request = step_of(LUM_IO_WRITE, descriptor, LUM_IO_NO_OFFSET, (const char *)data + done,
                                               LUM_MIN(size - done, PIPE_BUF));
        const int result = transfer_when_ready(call, &request, POLLOUT);
        if (result <= 0)
            return result ? result : -ENOSPC;
        done += (size_t)result;
    }
    return 0;
}
