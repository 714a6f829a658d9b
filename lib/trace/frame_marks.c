/* Marks frames in the trace, and saves a trace around each slow one. The frame's own thread only notes that one was
 * slow. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/spinlock.h"
#include "base/status.h"
#include "log/backend.h"
#include "trace/background_task.h"
#include "trace/retention.h"
#include "trace/ring.h"
#include "trace/save.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define TIME_BEFORE LUM_SECONDS(1)
#define TIME_AFTER LUM_MILLISECONDS(100)

enum {
    MAX_FILES = 16,
    PATH_SIZE = PATH_MAX + 64
};

/* Slow frames that come close together share a file, named after the slowest. */
typedef struct incident {
    uint32_t frame_count;
    uint32_t worst_frame;
    lum_stamp worst_length;
    lum_stamp begin;
    lum_time due;
    const lum_trace_ring *ring;
    uint64_t head;
} incident;

typedef struct watch {
    lum_trace_task task;
    size_t file_count;
    incident files[MAX_FILES];
    char directory[PATH_MAX];
} watch;

typedef struct watch_options {
    lum_time threshold;
    const char *directory;
} watch_options;

static _Thread_local lum_zone frame;
static _Atomic uint32_t frame_count;
static _Atomic lum_stamp slow_length = UINT64_MAX;

static lum_spinlock pending_lock;
static incident pending;

static LUM_COLD void note_slow_frame(uint32_t number, lum_stamp begin, lum_stamp length)
{
    const lum_trace_ring *ring = lum_trace_own_ring();
    if (!ring)
        return;
    lum_spinlock_lock(&pending_lock);
    const bool first = pending.frame_count == 0;
    if (first)
        pending = (incident){ .begin = begin, .due = lum_deadline_after(TIME_AFTER), .ring = ring, .head = ring->head };
    pending.frame_count++;
    if (length > pending.worst_length) {
        pending.worst_length = length;
        pending.worst_frame = number;
    }
    lum_spinlock_unlock(&pending_lock);
    if (first)
        lum_backend_wake();
}

LUM_NOINLINE void lum_trace_frame_end(void)
{
    if (!frame.name)
        return;
    const uint32_t number = ++frame_count;
    const lum_stamp end = lum_zone_end_on_thread(&frame, LUM_EVENT_ZONE, number);
    frame.name = NULL;
    if (end > frame.begin && end - frame.begin > slow_length)
        note_slow_frame(number, frame.begin, end - frame.begin);
}

LUM_NOINLINE void lum_trace_frame_begin(void)
{
    lum_trace_frame_end();
    frame = lum_zone_begin_on_thread(LUM_CATEGORY_FRAME, "frame");
}

static const char *path_of(char path[PATH_SIZE], const watch *self, const incident *slow)
{
    snprintf(path, PATH_SIZE, "%s/" LUM_SLOW_FRAME_PREFIX "%d-%u.json", self->directory, (int)getpid(),
             slow->worst_frame);
    return path;
}

static incident *mildest_file(watch *self)
{
    incident *mildest = self->files;
    for (incident *file = self->files; file < self->files + self->file_count; file++)
        if (file->worst_length < mildest->worst_length)
            mildest = file;
    return mildest;
}

/* Once the files are all used, only a frame a tenth slower than the mildest of them takes its place. */
static void keep_file(watch *self, const incident *slow)
{
    char path[PATH_SIZE];
    if (self->file_count < MAX_FILES) {
        self->files[self->file_count++] = *slow;
    } else {
        incident *mildest = mildest_file(self);
        unlink(path_of(path, self, mildest));
        *mildest = *slow;
    }
    if (self->file_count == MAX_FILES)
        slow_length = mildest_file(self)->worst_length / 10 * 11;
}

static lum_status save_pending(watch *self)
{
    lum_spinlock_lock(&pending_lock);
    const incident slow = pending;
    pending.frame_count = 0;
    lum_spinlock_unlock(&pending_lock);
    if (slow.frame_count == 0 || slow.worst_length <= slow_length)
        return LUM_OK;

    char path[PATH_SIZE];
    const lum_stamp_scale scale = lum_stamp_measure();
    const lum_stamp from = lum_stamp_before(&scale, slow.begin, TIME_BEFORE);
    keep_file(self, &slow);
    const uint64_t room = lum_slow_frames_make_room(self->directory);
    const lum_status status = lum_trace_save_from(self->directory, path_of(path, self, &slow), from, room);
    if (status == LUM_OK)
        LUM_LOG_WARNING("trace", "frame %u took %.1f ms; the trace around it is in \"%s\"", slow.worst_frame,
                        (double)slow.worst_length * scale.nanoseconds_per_stamp / 1e6, path);
    return status;
}

static lum_time run_watch(lum_trace_task *task)
{
    lum_spinlock_lock(&pending_lock);
    const incident slow = pending;
    lum_spinlock_unlock(&pending_lock);
    if (slow.frame_count == 0)
        return LUM_FOREVER;
    /* A game that runs flat out would soon overwrite the frame. */
    if (lum_clock_now() < slow.due && slow.ring->head - slow.head < LUM_TRACE_RING_WORDS / 16)
        return slow.due;
    if (save_pending((watch *)task) != LUM_OK)
        LUM_LOG_ERROR("trace", "%s", lum_error_message());
    return LUM_FOREVER;
}

static lum_status close_watch(watch *self)
{
    const lum_status status = save_pending(self);
    slow_length = UINT64_MAX;
    free(self);
    return status;
}

static void finish_watch(lum_trace_task *task)
{
    if (close_watch((watch *)task) != LUM_OK)
        LUM_LOG_ERROR("trace", "%s", lum_error_message());
}

/* Returns false with errno set. */
static bool prepare_directory(const char *directory, char resolved[PATH_MAX])
{
    struct stat status;
    if ((mkdir(directory, 0777) != 0 && errno != EEXIST) || !realpath(directory, resolved) ||
        stat(resolved, &status) != 0)
        return false;
    errno = ENOTDIR;
    return S_ISDIR(status.st_mode) && access(resolved, W_OK | X_OK) == 0;
}

static lum_trace_task *create_watch(const void *data)
{
    const watch_options *options = data;
    watch *self = lum_allocate(1, sizeof *self, "the watch for slow frames");
    if (!self)
        return NULL;
    if (!prepare_directory(options->directory, self->directory)) {
        lum_fail_errno(errno, "cannot keep slow frames in \"%s\"", options->directory);
        free(self);
        return NULL;
    }
    self->task = (lum_trace_task){ run_watch, finish_watch };
    const double length = (double)options->threshold / lum_stamp_measure().nanoseconds_per_stamp;
    slow_length = length < (double)INT64_MAX ? (lum_stamp)length : UINT64_MAX;
    return &self->task;
}

lum_status lum_trace_slow_frames_start(lum_time threshold, const char *directory)
{
    if (threshold <= 0)
        return lum_fail(LUM_ERROR_INVALID, "the time that makes a frame slow must be above zero");
    const watch_options options = { threshold, directory ? directory : "." };
    return lum_trace_task_start(LUM_TASK_SLOW_FRAMES, create_watch, &options);
}

lum_status lum_trace_slow_frames_stop(void)
{
    lum_trace_task *task = lum_trace_task_stop(LUM_TASK_SLOW_FRAMES);
    return task ? close_watch((watch *)task) : lum_error_status();
}

static void forget_slow_frames_in_child(void)
{
    slow_length = UINT64_MAX;
    pending.frame_count = 0;
    lum_spinlock_unlock(&pending_lock);
}

__attribute__((constructor(101))) static void guard_against_fork(void)
{
    pthread_atfork(NULL, NULL, forget_slow_frames_in_child);
}
