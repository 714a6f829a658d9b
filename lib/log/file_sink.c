/* The sinks that write to a file or a descriptor. */
#include "log/file_sink.h"

#include "base/status.h"
#include "log/backend.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DEFAULT_KEEP = 3,
    NUMBERED_PATH_SIZE = PATH_MAX + 16
};

void lum_log_file_attach(lum_log_file *file, int descriptor)
{
    struct stat status;
    file->output = lum_output_to(descriptor);
    file->output.background = true;
    file->has_reader = isatty(descriptor) ||
                       (fstat(descriptor, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
}

/* Without O_NONBLOCK, a FIFO that nobody reads would never open. */
static int open_for_appending(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, 0666);
}

static lum_status open_path(lum_log_file *file, const char *path)
{
    const int descriptor = open_for_appending(path);
    if (descriptor < 0)
        return lum_fail_errno(errno, "cannot open the log file \"%s\"", path);
    lum_log_file_attach(file, descriptor);
    /* Rotation must find the file again after a change of directory. */
    file->path = file->output.regular ? realpath(path, NULL) : NULL;
    if (!file->path && !(file->path = strdup(path))) {
        close(descriptor);
        return lum_fail(LUM_ERROR_NO_MEMORY, "out of memory for the name of a log file");
    }
    const off_t size = lseek(descriptor, 0, SEEK_END);
    file->size = size > 0 ? (uint64_t)size : 0;
    return LUM_OK;
}

static lum_status borrow_descriptor(lum_log_file *file, int descriptor)
{
    const int flags = fcntl(descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
        return lum_fail(LUM_ERROR_INVALID, "cannot log to descriptor %d: it is not open for writing", descriptor);
    lum_log_file_attach(file, descriptor);
    return LUM_OK;
}

lum_status lum_log_file_open(lum_log_file *file, const lum_log_sink_desc *desc)
{
    const lum_status status = desc->path ? open_path(file, desc->path)
                                         : borrow_descriptor(file, desc->descriptor ? desc->descriptor : STDERR_FILENO);
    file->rotate_size = file->output.regular ? desc->rotate_size : 0;
    file->rotate_keep = desc->rotate_keep ? desc->rotate_keep : DEFAULT_KEEP;
    return status;
}

void lum_log_file_close(lum_log_file *file)
{
    if (file->spool)
        lum_spool_close(file->spool);
    file->spool = NULL;
    if (file->path)
        close(file->output.descriptor);
    free(file->path);
    file->path = NULL;
}

/* Without a spool the caller writes, and a slow reader holds it up. */
static bool spool_batch(lum_log_file *file)
{
    if (!file->has_reader || !lum_backend_may_spool())
        return false;
    if (!file->spool && !(file->spool = lum_spool_open(file->output.descriptor, file->layout)))
        return false;
    file->lags |= !lum_spool_add(file->spool, file->batch, file->batch_length);
    return true;
}

static void write_batch(lum_log_file *file)
{
    if (file->torn && lum_output_write(&file->output, "\n", 1) == 1) {
        file->torn = false;
        file->size++;
    }
    const size_t written = file->torn ? 0 : lum_output_write(&file->output, file->batch, file->batch_length);
    if (written > 0)
        file->torn = file->batch[written - 1] != '\n';
    file->lost += lum_log_count_lost(file->batch + written, file->batch_length - written);
    file->size += written;
}

void lum_log_file_write(lum_log_file *file)
{
    if (file->batch_length == 0)
        return;
    file->writing = true;
    if (!spool_batch(file))
        write_batch(file);
    file->batch_length = 0;
    file->writing = false;
}

static const char *numbered_path(char buffer[NUMBERED_PATH_SIZE], const char *path, uint32_t number)
{
    lum_text text = lum_text_in(buffer, NUMBERED_PATH_SIZE);
    lum_text_add_string(&text, path);
    if (number > 0) {
        lum_text_add_string(&text, ".");
        lum_text_add_unsigned(&text, number, 1);
    }
    return lum_text_string(&text);
}

/* Returns 0 or an error number. */
static int begin_new_file(lum_log_file *file)
{
    static char from[NUMBERED_PATH_SIZE], to[NUMBERED_PATH_SIZE];
    for (uint32_t number = file->rotate_keep; number > 0; number--)
        if (rename(numbered_path(from, file->path, number - 1), numbered_path(to, file->path, number)) != 0 &&
            errno != ENOENT)
            return errno;
    const int descriptor = open_for_appending(file->path);
    if (descriptor < 0)
        return errno;
    const int old = file->output.descriptor;
    file->output.descriptor = descriptor;
    file->torn = false;
    close(old);
    return 0;
}

void lum_log_file_add(lum_log_file *file, const char *line, size_t length)
{
    const uint64_t size = file->size + file->batch_length;
    if (file->rotate_size && size > 0 && size + length > file->rotate_size) {
        lum_log_file_write(file);
        /* After a failure the old file takes another `rotate_size` before the next try. */
        file->rotate_error = begin_new_file(file);
        file->size = 0;
    }
    if (length > sizeof file->batch - file->batch_length)
        lum_log_file_write(file);
    memcpy(file->batch + file->batch_length, line, length);
    file->batch_length += length;
}

static void add_name(lum_text *message, const char *before, const lum_log_file *file)
{
    lum_text_add_string(message, before);
    if (file->path) {
        lum_text_add_string(message, "\"");
        lum_text_add_string(message, file->path);
        lum_text_add_string(message, "\"");
    } else {
        lum_text_add_string(message, "descriptor ");
        lum_text_add_signed(message, file->output.descriptor);
    }
}

static void consult_spool(lum_log_file *file)
{
    file->output.error = lum_spool_error(file->spool, &file->lost);
    if (file->lag_reported && lum_spool_is_empty(file->spool))
        file->lags = file->lag_reported = false;
}

bool lum_log_file_status_change(lum_log_file *file, lum_text *message)
{
    if (file->spool && lum_backend_may_spool())
        consult_spool(file);
    if (file->rotate_error) {
        add_name(message, "cannot rotate ", file);
        lum_text_add_string(message, ": ");
        lum_text_add_string(message, lum_output_error_text(file->rotate_error));
        file->rotate_error = 0;
    } else if (file->output.error && !file->failure_reported) {
        add_name(message, "cannot write to ", file);
        lum_text_add_string(message, ": ");
        lum_text_add_string(message, lum_output_error_text(file->output.error));
        file->failure_reported = true;
    } else if (!file->output.error && file->lost) {
        lum_text_add_string(message, "dropped ");
        lum_text_add_unsigned(message, file->lost, 1);
        add_name(message, file->lost == 1 ? " line that could not go to " : " lines that could not go to ", file);
        file->lost = 0;
        file->failure_reported = false;
    } else if (file->lags && !file->lag_reported) {
        add_name(message, "the reader of ", file);
        lum_text_add_string(message, " is too slow, and misses lines");
        file->lag_reported = true;
    } else {
        return false;
    }
    return true;
}
