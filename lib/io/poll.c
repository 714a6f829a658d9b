/* Waiting for a descriptor that the program opened itself. */
#include "base/sized_struct.h"
#include "io/transfer.h"

#include <poll.h>
#include <stdio.h>

lum_status lum_poll(lum_scheduler *scheduler, int descriptor, int events, int *happened, lum_time timeout)
{
    if (happened)
        *happened = 0;
    LUM_REQUIRE_ARGUMENT(scheduler, LUM_ERROR_INVALID);
    if (descriptor < 0)
        return lum_fail(LUM_ERROR_INVALID, "%s: %d is not a descriptor", __func__, descriptor);
    if (!events || events & ~(POLLIN | POLLOUT | POLLPRI | POLLRDHUP | POLLERR | POLLHUP))
        return lum_fail(LUM_ERROR_INVALID, "%s: events is %#x; give flags of poll(2), such as POLLIN or POLLOUT",
                        __func__, (unsigned)events);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    lum_io_call call;
    const lum_status status = lum_io_begin(&call, scheduler, "poll", path, timeout);
    if (status != LUM_OK)
        return status;
    const int result = lum_io_poll(&call, descriptor, events);
    if (happened && result > 0)
        *happened = result;
    return lum_io_end(&call, lum_io_status(&call, result));
}
