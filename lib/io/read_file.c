/* Reading a whole file. Its stated size is only a first guess: /proc says 0, /sys says a page, and files grow. */
#include "base/huge_pages.h"
#include "base/sized_struct.h"
#include "io/transfer.h"

#include <lumina/file.h>

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_GUESS = 4096
};

/* `size` is 0 where it is not known. */
static LUM_COLD lum_status refuse_as_too_big(const lum_io_call *call, uint64_t size, size_t limit)
{
    char cause[96];
    if (size)
        snprintf(cause, sizeof cause, "it has %" PRIu64 " bytes, and the limit is %zu", size, limit);
    else
        snprintf(cause, sizeof cause, "it goes on past the limit of %zu bytes", limit);
    return lum_io_refuse(call, LUM_ERROR_LIMIT, cause);
}

static bool resize(lum_bytes *bytes, size_t capacity)
{
    char *data = realloc(bytes->data, capacity);
    if (!data)
        return false;
    lum_advise_huge_pages(bytes->data = data, capacity);
    return true;
}

/* Each read asks for the terminator's byte too. One that stops short of it, at the stated size, has found the end. */
static lum_status read_to_end(const lum_io_call *call, lum_io_file *file, size_t stated, size_t limit, lum_bytes *bytes)
{
    size_t capacity = 0;
    for (bool ended = false; !ended;) {
        if (bytes->size > limit)
            return refuse_as_too_big(call, 0, limit);
        if (bytes->size == capacity) {
            const size_t guess = capacity ? 2 * capacity : stated ? stated : FIRST_GUESS;
            capacity = LUM_MIN(guess, limit) + 1;
            if (!resize(bytes, capacity))
                return lum_io_status(call, -ENOMEM);
        }
        char *next = bytes->data + bytes->size;
        const size_t room = capacity - bytes->size;
        const int count = stated ? lum_io_read_storage(call, file, bytes->size, next, room)
                                 : lum_io_read_stream(call, file->descriptor, next, room);
        if (count < 0)
            return lum_io_status(call, count);
        bytes->size += (size_t)count;
        ended = count == 0 || (bytes->size == stated && count < LUM_IO_MAX_STEP);
    }
    if (bytes->size + 1 < capacity)
        resize(bytes, bytes->size + 1);
    bytes->data[bytes->size] = '\0';
    return LUM_OK;
}

static lum_status read_open_file(const lum_io_call *call, lum_io_file *file, size_t limit, lum_bytes *bytes)
{
    struct statx facts;
    const int result = lum_io_stat_descriptor(file->descriptor, &facts);
    if (result < 0 || S_ISDIR(facts.stx_mode))
        return lum_io_status(call, result < 0 ? result : -EISDIR);
    const uint64_t stated = S_ISREG(facts.stx_mode) ? facts.stx_size : 0;
    if (stated > limit)
        return refuse_as_too_big(call, stated, limit);
    if (!stated)
        lum_io_prolong(call, file);
    return read_to_end(call, file, (size_t)stated, limit, bytes);
}

lum_status lum_file_read_for(lum_scheduler *scheduler, const char *path, size_t limit, lum_bytes *bytes,
                             lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(bytes, LUM_ERROR_INVALID);
    *bytes = (lum_bytes){ 0 };
    LUM_REQUIRE_ARGUMENT(scheduler, LUM_ERROR_INVALID);
    LUM_REQUIRE_ARGUMENT(path, LUM_ERROR_INVALID);
    lum_io_call call;
    lum_status status = lum_io_begin(&call, scheduler, "read", path, timeout);
    if (status != LUM_OK)
        return status;

    lum_io_file file;
    status = lum_io_status(&call, lum_io_open(&call, &file, path, O_RDONLY, 0, LUM_LIFETIME_BRIEF));
    if (status == LUM_OK) {
        status = read_open_file(&call, &file, limit ? LUM_MIN(limit, SIZE_MAX / 2 - 1) : LUM_FILE_DEFAULT_LIMIT, bytes);
        lum_io_close(&call, &file);
    }
    if (status != LUM_OK)
        lum_bytes_free(bytes);
    return lum_io_end(&call, status);
}

lum_status lum_file_read(lum_scheduler *scheduler, const char *path, size_t limit, lum_bytes *bytes)
{
    return lum_file_read_for(scheduler, path, limit, bytes, LUM_FOREVER);
}

void lum_bytes_free(lum_bytes *bytes)
{
    if (!bytes)
        return;
    free(bytes->data);
    *bytes = (lum_bytes){ 0 };
}
