/* The public calls on open files, and on files' metadata. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/sized_struct.h"
#include "base/status.h"
#include "io/transfer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Nothing changes once it is open. */
struct lum_file {
    lum_scheduler *scheduler; /* retained */
    lum_io_file open;
    lum_time timeout;
    char path[];
};

static lum_status report(const lum_io_call *call, int descriptor, lum_file_info *info, const char *function)
{
    struct statx facts;
    lum_io_request request = {
        .operation = LUM_IO_STAT, .descriptor = descriptor, .path = "", .flags = AT_EMPTY_PATH, .buffer = &facts
    };
    const int result = descriptor < 0 ? lum_io_stat(call, call->subject.name, &facts) : lum_io_run(call, &request);
    if (result < 0)
        return lum_io_status(call, result);
    const lum_file_info own = { .length = facts.stx_size,
                                .modified = lum_time_from_parts(facts.stx_mtime.tv_sec, facts.stx_mtime.tv_nsec),
                                .device = makedev(facts.stx_dev_major, facts.stx_dev_minor),
                                .inode = facts.stx_ino,
                                .kind = S_ISREG(facts.stx_mode)   ? LUM_FILE_KIND_REGULAR
                                        : S_ISDIR(facts.stx_mode) ? LUM_FILE_KIND_FOLDER
                                                                  : LUM_FILE_KIND_OTHER,
                                .mode = facts.stx_mode & ALLPERMS };
    return lum_descriptor_write(info, &own, sizeof own, function);
}

lum_status lum_file_stat(lum_scheduler *scheduler, const char *path, lum_file_info *info)
{
    LUM_REQUIRE_ARGUMENT(scheduler, LUM_ERROR_INVALID);
    LUM_REQUIRE_ARGUMENT(path, LUM_ERROR_INVALID);
    lum_io_call call;
    const lum_status status = lum_io_begin(&call, scheduler, "examine", path, LUM_FOREVER);
    return status == LUM_OK ? lum_io_end(&call, report(&call, -1, info, __func__)) : status;
}

static lum_status begin(lum_io_call *call, const lum_file *file, const char *verb)
{
    return lum_io_begin(call, file->scheduler, verb, file->path, file->timeout);
}

lum_status lum_file_get_info(lum_file *file, lum_file_info *info)
{
    LUM_REQUIRE_ARGUMENT(file, LUM_ERROR_INVALID);
    lum_io_call call;
    const lum_status status = begin(&call, file, "examine");
    return status == LUM_OK ? lum_io_end(&call, report(&call, file->open.descriptor, info, __func__)) : status;
}

static lum_status check(const lum_file_desc *desc)
{
    if (!desc->path)
        return lum_fail(LUM_ERROR_INVALID, "lum_file_open: .path is NULL");
    if (desc->flags & ~(uint32_t)(LUM_FILE_WRITE | LUM_FILE_CREATE | LUM_FILE_NEW | LUM_FILE_TRUNCATE))
        return lum_fail(LUM_ERROR_INVALID, "cannot open \"%s\": .flags, %#x, has an unknown flag", desc->path,
                        desc->flags);
    if (desc->mode & ~(uint32_t)ALLPERMS)
        return lum_fail(LUM_ERROR_INVALID, "cannot open \"%s\": .mode, %#o, is not a mode", desc->path, desc->mode);
    return LUM_OK;
}

static int open_flags(uint32_t flags)
{
    return (flags ? O_RDWR : O_RDONLY) | (flags & LUM_FILE_CREATE ? O_CREAT : 0) |
           (flags & LUM_FILE_NEW ? O_CREAT | O_EXCL : 0) | (flags & LUM_FILE_TRUNCATE ? O_TRUNC : 0);
}

static lum_status require_offsets(const lum_io_call *call, int descriptor)
{
    struct statx facts;
    const int result = lum_io_stat_descriptor(descriptor, &facts);
    if (result < 0 || S_ISDIR(facts.stx_mode))
        return lum_io_status(call, result < 0 ? result : -EISDIR);
    if (!S_ISREG(facts.stx_mode) && lseek(descriptor, 0, SEEK_CUR) < 0)
        return lum_io_refuse(call, LUM_ERROR_INVALID,
                             "a pipe or terminal has no offsets; use lum_file_read or lum_poll");
    return LUM_OK;
}

static lum_status open_as_described(lum_file *file, const lum_file_desc *desc)
{
    lum_io_call call;
    lum_status status = begin(&call, file, "open");
    if (status != LUM_OK)
        return status;
    const int result = lum_io_open(&call, &file->open, file->path, open_flags(desc->flags),
                                   desc->mode ? desc->mode : DEFFILEMODE, LUM_LIFETIME_LASTING);
    if (result < 0)
        return lum_io_end(&call, lum_io_status(&call, result));
    status = require_offsets(&call, file->open.descriptor);
    if (status == LUM_OK) {
        lum_io_allow_blocking(&file->open);
        lum_scheduler_retain(file->scheduler);
    } else {
        lum_io_close(&call, &file->open);
    }
    return lum_io_end(&call, status);
}

lum_file *lum_file_open(lum_scheduler *scheduler, const lum_file_desc *desc)
{
    LUM_REQUIRE_ARGUMENT(scheduler, NULL);
    lum_file_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK || check(&own) != LUM_OK)
        return NULL;
    const size_t path_size = strlen(own.path) + 1;
    lum_file *file = lum_allocate(1, sizeof *file + path_size, "an open file");
    if (!file)
        return NULL;
    file->scheduler = scheduler;
    file->timeout = own.timeout ? own.timeout : LUM_FOREVER;
    memcpy(file->path, own.path, path_size);
    if (open_as_described(file, &own) == LUM_OK)
        return file;
    free(file);
    return NULL;
}

lum_status lum_file_close(lum_file *file)
{
    if (!file)
        return LUM_OK;
    lum_io_call call;
    lum_io_begin_committed(&call, file->scheduler, "close", file->path);
    const lum_status status = lum_io_end(&call, lum_io_status(&call, lum_io_close(&call, &file->open)));
    lum_scheduler_release(file->scheduler);
    free(file);
    return status;
}

static lum_status check_range(const lum_io_call *call, uint64_t offset, const void *buffer, size_t size)
{
    if (size && !buffer)
        return lum_io_refuse(call, LUM_ERROR_INVALID, "the buffer is NULL");
    if (offset > INT64_MAX || size > INT64_MAX - offset)
        return lum_io_refuse(call, LUM_ERROR_INVALID, "no file reaches past offset 2^63 - 1");
    return LUM_OK;
}

lum_status lum_file_read_ranges(lum_file *file, lum_file_range *ranges, size_t count)
{
    LUM_REQUIRE_ARGUMENT(file, LUM_ERROR_INVALID);
    if (count)
        LUM_REQUIRE_ARGUMENT(ranges, LUM_ERROR_INVALID);
    for (size_t i = 0; i < count; i++)
        ranges[i].done = 0;
    lum_io_call call;
    lum_status status = begin(&call, file, "read");
    if (status != LUM_OK)
        return status;
    for (size_t i = 0; i < count && status == LUM_OK; i++)
        status = check_range(&call, ranges[i].offset, ranges[i].buffer, ranges[i].size);
    if (status == LUM_OK)
        status = lum_io_status(&call, lum_io_read_ranges(&call, &file->open, ranges, count));
    return lum_io_end(&call, status);
}

lum_status lum_file_read_at(lum_file *file, uint64_t offset, void *buffer, size_t size, size_t *done)
{
    if (done)
        *done = 0;
    LUM_REQUIRE_ARGUMENT(file, LUM_ERROR_INVALID);
    lum_file_range range = { .offset = offset, .buffer = buffer, .size = size };
    const lum_status status = lum_file_read_ranges(file, &range, 1);
    if (done)
        *done = range.done;
    else if (status == LUM_OK && range.done < size)
        return lum_fail(LUM_ERROR_INVALID, "cannot read \"%s\": it has only %zu of the %zu bytes at offset %" PRIu64,
                        file->path, range.done, size, offset);
    return status;
}

lum_status lum_file_write_at(lum_file *file, uint64_t offset, const void *data, size_t size)
{
    LUM_REQUIRE_ARGUMENT(file, LUM_ERROR_INVALID);
    lum_io_call call;
    lum_status status = begin(&call, file, "write");
    if (status != LUM_OK)
        return status;
    status = file->open.writable ? check_range(&call, offset, data, size)
                                 : lum_io_refuse(&call, LUM_ERROR_INVALID, "it was opened without LUM_FILE_WRITE");
    if (status == LUM_OK)
        status = lum_io_status(&call, lum_io_write_storage(&call, file->open.descriptor, offset, data, size));
    return lum_io_end(&call, status);
}

lum_status lum_file_sync(lum_file *file)
{
    LUM_REQUIRE_ARGUMENT(file, LUM_ERROR_INVALID);
    lum_io_call call;
    const lum_status status = begin(&call, file, "sync");
    if (status != LUM_OK)
        return status;
    return lum_io_end(&call, lum_io_status(&call, lum_io_sync(&call, file->open.descriptor)));
}
