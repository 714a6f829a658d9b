/* Streams the rings to a file, for the length of a run. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/sized_struct.h"
#include "base/status.h"
#include "trace/background_task.h"
#include "trace/chrome_json.h"
#include "trace/save.h"

#include <lumina/log.h>

#include <inttypes.h>
#include <stdlib.h>

typedef struct stream {
    lum_trace_task task;
    lum_trace_cursor cursor;
    lum_trace_json json;
    char path[];
} stream;

static void catch_up(stream *self)
{
    lum_trace_read_new(&self->cursor, lum_trace_json_add, &self->json);
    self->json.dropped = self->cursor.dropped;
}

static lum_time run_stream(lum_trace_task *task)
{
    stream *self = (stream *)task;
    if (self->json.error)
        return LUM_FOREVER;
    catch_up(self);
    lum_trace_json_write(&self->json);
    if (self->json.error)
        LUM_LOG_WARNING("trace", "the trace file \"%s\" ends here: %s", self->path,
                        lum_output_error_text(self->json.error));
    return lum_deadline_after(LUM_TRACE_PERIOD);
}

static lum_status close_stream(stream *self, uint64_t *dropped)
{
    self->json.output.background = false;
    catch_up(self);
    lum_trace_read_open(lum_stamp_now(), lum_trace_json_add, &self->json);
    if (dropped)
        *dropped = self->cursor.dropped;
    if (self->cursor.dropped)
        LUM_LOG_WARNING("trace", "dropped %" PRIu64 " events that came faster than \"%s\" could take them",
                        self->cursor.dropped, self->path);
    const int error = lum_trace_json_end(&self->json);
    const lum_status status = lum_trace_close_file(self->json.output.descriptor, self->path, error);
    free(self);
    return status;
}

static void finish_stream(lum_trace_task *task)
{
    if (close_stream((stream *)task, NULL) != LUM_OK)
        LUM_LOG_ERROR("trace", "%s", lum_error_message());
}

static lum_trace_task *create_stream(const void *path)
{
    stream *self = lum_allocate(1, sizeof *self + strlen(path) + 1, "a trace stream");
    const int descriptor = self ? lum_trace_create_file(path) : -1;
    if (descriptor < 0) {
        free(self);
        return NULL;
    }
    self->task = (lum_trace_task){ run_stream, finish_stream };
    strcpy(self->path, path);
    lum_trace_json_begin(&self->json, descriptor, true);
    lum_trace_json_write(&self->json);
    if (self->json.error) {
        lum_trace_close_file(descriptor, path, self->json.error);
        free(self);
        return NULL;
    }
    self->json.output.background = true;
    lum_trace_cursor_start(&self->cursor);
    return &self->task;
}

lum_status lum_trace_stream_start(const char *path)
{
    LUM_REQUIRE_ARGUMENT(path, LUM_ERROR_INVALID);
    return lum_trace_task_start(LUM_TASK_STREAM, create_stream, path);
}

lum_status lum_trace_stream_stop(uint64_t *dropped)
{
    lum_trace_task *task = lum_trace_task_stop(LUM_TASK_STREAM);
    return task ? close_stream((stream *)task, dropped) : lum_error_status();
}
