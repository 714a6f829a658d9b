/* Makes a request's system call on the calling thread.
 *
 * The calls bypass libc. Its wrappers are cancellation points, and ThreadSanitizer, which cannot see the ring open and
 * close descriptors, would take each reuse of a number for a race. */
#include "io/request.h"

#include "base/sigpipe.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static int result_of(long returned)
{
    return returned < 0 ? -errno : (int)returned;
}

static int transfer(long system_call, const lum_io_request *request, int flags)
{
    const struct iovec part = { request->buffer, request->size };
    return result_of(syscall(system_call, request->descriptor, &part, 1, (unsigned long)request->offset,
                             (unsigned long)(request->offset >> 32), flags));
}

/* Unlike preadv2 and pwritev2, these work under qemu-user and in older sandboxes. */
static int transfer_plainly(long at_offset, long at_position, const lum_io_request *request)
{
    return transfer(request->offset == LUM_IO_NO_OFFSET ? at_position : at_offset, request, 0);
}

static int write_without_signals(const lum_io_request *request)
{
    lum_sigpipe_guard sigpipe_guard;
    lum_sigpipe_guard_begin(&sigpipe_guard);
    const int result = transfer_plainly(SYS_pwritev, SYS_writev, request);
    lum_sigpipe_guard_end(&sigpipe_guard, result != (int)request->size);
    return result;
}

static int look(const lum_io_request *request)
{
    struct pollfd source = { .fd = request->descriptor, .events = (short)request->flags };
    const int result = result_of(poll(&source, 1, 0));
    return result < 0 ? result : source.revents & POLLNVAL ? -EBADF : source.revents;
}

int lum_io_perform(const lum_io_request *request)
{
    const int descriptor = request->descriptor;
    const char *path = request->path;
    switch (request->operation) {
    case LUM_IO_OPEN:
        return result_of(syscall(SYS_openat, AT_FDCWD, path, request->flags, request->mode));
    case LUM_IO_CLOSE:
        return result_of(syscall(SYS_close, descriptor));
    case LUM_IO_STAT:
        return result_of(syscall(SYS_statx, descriptor, path, request->flags, STATX_BASIC_STATS, request->buffer));
    case LUM_IO_READ:
        return transfer_plainly(SYS_preadv, SYS_readv, request);
    case LUM_IO_WRITE:
        return write_without_signals(request);
    case LUM_IO_SYNC:
        return result_of(syscall(SYS_fsync, descriptor));
    case LUM_IO_LINK:
        return result_of(syscall(SYS_linkat, AT_FDCWD, path, AT_FDCWD, request->new_path, AT_SYMLINK_FOLLOW));
    case LUM_IO_RENAME:
        return result_of(syscall(SYS_renameat2, AT_FDCWD, path, AT_FDCWD, request->new_path, 0));
    case LUM_IO_UNLINK:
        return result_of(syscall(SYS_unlinkat, AT_FDCWD, path, 0));
    case LUM_IO_POLL:
        return look(request);
    default:
        return -EINVAL;
    }
}

/* A sandbox or a file system may refuse the attempt itself, so few of its errors say anything about the file. */
int lum_io_attempt(const lum_io_request *request)
{
    int result = -EAGAIN;
    if (request->operation == LUM_IO_READ && request->size <= LUM_IO_BRIEF_SIZE) {
        result = transfer(SYS_preadv2, request, RWF_NOWAIT);
    } else if (request->operation == LUM_IO_OPEN && (request->flags & (O_ACCMODE | O_CREAT)) == O_RDONLY) {
        const struct open_how how = { .flags = (unsigned)request->flags, .resolve = RESOLVE_CACHED };
        result = result_of(syscall(SYS_openat2, AT_FDCWD, request->path, &how, sizeof how));
    }
    return result >= 0 || result == -ENOENT || result == -EMFILE ? result : -EAGAIN;
}
