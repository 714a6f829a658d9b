/* Files when memory, threads or descriptors run out. */
#include "sweep/sweep.h"
#include "support/deny.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

static void use_files(lum_scheduler *scheduler, const char *path)
{
    lum_bytes bytes;
    lum_file *file;
    const bool saved = succeeded(lum_file_replace(scheduler, path, "new", 3));
    if (succeeded(lum_file_read(scheduler, path, 0, &bytes)))
        REQUIRE(strcmp(bytes.data, saved ? "new" : "old") == 0);
    lum_bytes_free(&bytes);
    if (succeeded(lum_file_read(scheduler, "/proc/self/status", 0, &bytes)))
        REQUIRE_CONTAINS(bytes.data, "Threads:");
    lum_bytes_free(&bytes);
    if (succeeded(STATUS_OF(file = lum_file_open(scheduler, LUM_FILE(.path = path, .flags = LUM_FILE_WRITE))))) {
        REQUIRE_OK(lum_file_write_at(file, 0, "x", 1));
        REQUIRE_OK(lum_file_close(file));
    }
}

static void poll_in_vain(lum_scheduler *scheduler)
{
    int ends[2];
    REQUIRE_EQUAL(pipe(ends), 0);
    const lum_status status = lum_poll(scheduler, ends[0], POLLIN, NULL, LUM_MILLISECONDS(2));
    REQUIRE(status == LUM_ERROR_TIMEOUT || !succeeded(status));
    close(ends[0]);
    close(ends[1]);
}

static void use_everything(void)
{
    char path[] = "test-io.XXXXXX";
    lum_log_flush(); /* frees the log's ring of the last run's thread, or this one's would pass for a leak */
    const int descriptor = mkstemp(path);
    REQUIRE(write(descriptor, "old", 3) == 3 && close(descriptor) == 0);
    lum_scheduler *scheduler = lum_scheduler_create(LUM_SCHEDULER(.workers = LUM_NO_WORKERS));
    if (made(scheduler)) {
        use_files(scheduler, path);
        poll_in_vain(scheduler);
    }
    lum_scheduler_destroy(scheduler);
    unlink(path);
}

SWEEP_COPING(files_are_used_through_io_uring)
{
    use_everything();
}

SWEEP_COPING(files_are_used_through_threads)
{
    REQUIRE(deny_io_uring(EPERM));
    use_everything();
}
