/* Saves a snapshot of the rings to a file. */
#include "trace/save.h"

#include "base/memory.h"
#include "base/sized_struct.h"
#include "base/status.h"
#include "base/temp_file.h"
#include "trace/chrome_json.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static lum_stamp stamp_ago(lum_time span)
{
    const lum_stamp_scale scale = lum_stamp_measure();
    return lum_stamp_before(&scale, scale.stamp, span);
}

/* The open zones come first, since the longer that waits, the more of them will have ended unseen. */
static int write_snapshot(lum_trace_json *json, lum_stamp from)
{
    const lum_stamp now = lum_stamp_now();
    lum_trace_read_open(now, lum_trace_json_add, json);
    lum_trace_read_kept(from, now, lum_trace_json_add, json);
    return lum_trace_json_end(json);
}

bool lum_trace_dump(int descriptor, lum_time span, lum_time deadline)
{
    return lum_trace_dump_up_to(descriptor, span, deadline, UINT64_MAX);
}

bool lum_trace_dump_up_to(int descriptor, lum_time span, lum_time deadline, uint64_t size_limit)
{
    static lum_trace_json json;
    static atomic_bool busy;
    if (atomic_exchange(&busy, true))
        return false;
    const int saved_errno = errno;
    lum_trace_json_begin(&json, descriptor, false);
    json.output.deadline = deadline;
    json.size_limit = size_limit;
    const bool written = write_snapshot(&json, stamp_ago(span)) == 0;
    errno = saved_errno;
    busy = false;
    return written;
}

/* Without O_NONBLOCK, a FIFO that nobody reads would never open. */
int lum_trace_create_file(const char *path)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
    if (descriptor < 0)
        lum_fail_errno(errno, "cannot create the trace file \"%s\"", path);
    return descriptor;
}

static lum_status status_of_write(const char *path, int error)
{
    if (error)
        return lum_fail(LUM_ERROR_SYSTEM, "cannot write the trace file \"%s\": %s", path, lum_output_error_text(error));
    return LUM_OK;
}

lum_status lum_trace_close_file(int descriptor, const char *path, int error)
{
    if (close(descriptor) != 0 && errno != EINTR && !error)
        error = errno;
    return status_of_write(path, error);
}

lum_status lum_trace_save_from(const char *directory, const char *path, lum_stamp from, uint64_t size_limit)
{
    lum_trace_json *json = lum_allocate(1, sizeof *json, "a trace file's buffer");
    if (!json)
        return lum_error_status();
    lum_temp_file temp_file;
    int error = lum_temp_file_create(&temp_file, directory, 0666);
    if (!error) {
        lum_trace_json_begin(json, temp_file.descriptor, false);
        json->output.background = true;
        json->size_limit = size_limit;
        error = write_snapshot(json, from);
        const int naming_error = lum_temp_file_finish(&temp_file, error ? NULL : path);
        error = error ? error : naming_error;
    }
    free(json);
    return status_of_write(path, error);
}

lum_status lum_trace_save(const char *path, lum_time span)
{
    LUM_REQUIRE_ARGUMENT(path, LUM_ERROR_INVALID);
    if (span <= 0)
        return lum_fail(LUM_ERROR_INVALID, "lum_trace_save: the span must be above zero; LUM_FOREVER saves everything");
    const lum_stamp from = stamp_ago(span);
    lum_trace_json *json = lum_allocate(1, sizeof *json, "a trace file's buffer");
    const int descriptor = json ? lum_trace_create_file(path) : -1;
    lum_status status = lum_error_status();
    if (descriptor >= 0) {
        lum_trace_json_begin(json, descriptor, true);
        status = lum_trace_close_file(descriptor, path, write_snapshot(json, from));
    }
    free(json);
    return status;
}
