/* Writes to a descriptor without raising SIGPIPE or blocking for ever. */
#include "log/safe_write.h"

#include "base/clock.h"
#include "base/compiler.h"
#include "base/sigpipe.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

LUM_CACHE_ALIGNED _Atomic uint64_t lum_backend_progress;
_Atomic uint64_t lum_log_refused;

uint64_t lum_log_count_lost(const char *bytes, size_t length)
{
    uint64_t lines = 0;
    for (size_t i = 0; i < length; i++)
        lines += bytes[i] == '\n';
    lum_log_refused += lines;
    return lines;
}

lum_output lum_output_to(int descriptor)
{
    struct stat status;
    const bool regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    return (lum_output){ .descriptor = descriptor, .regular = regular, .deadline = LUM_FOREVER };
}

static bool await_room(const lum_output *output, lum_time patience)
{
    const lum_time deadline = lum_deadline_after(patience);
    struct pollfd request = { .fd = output->descriptor, .events = POLLOUT };
    int ready;
    do {
        const struct timespec left = lum_time_to_timespec(LUM_MIN(deadline, output->deadline) - lum_clock_now());
        ready = ppoll(&request, 1, &left, NULL);
    } while (ready < 0 && errno == EINTR);
    return ready != 0;
}

/* A pipe with room takes PIPE_BUF bytes without blocking, and in one piece. Ending the piece with a line keeps other
 * writers from cutting into one. */
static size_t piece_length(const char *bytes, size_t length)
{
    if (length <= PIPE_BUF)
        return length;
    const char *newline = memrchr(bytes, '\n', PIPE_BUF);
    return newline ? (size_t)(newline - bytes) + 1 : PIPE_BUF;
}

static size_t write_pieces(lum_output *output, const char *bytes, size_t length)
{
    size_t done = 0;
    while (done < length) {
        if (output->background)
            lum_backend_note_progress();
        if (!output->regular && !await_room(output, output->error == EAGAIN ? 0 : LUM_OUTPUT_PATIENCE)) {
            output->error = EAGAIN;
            break;
        }
        const size_t piece = output->regular ? length - done : piece_length(bytes + done, length - done);
        const ssize_t written = write(output->descriptor, bytes + done, piece);
        if (written > 0) {
            done += (size_t)written;
            output->error = 0;
        } else if (written == 0 || (errno != EINTR && (errno != EAGAIN || output->regular))) {
            output->error = written == 0 ? EIO : errno;
            break;
        }
    }
    return done;
}

size_t lum_output_write(lum_output *output, const char *bytes, size_t length)
{
    lum_sigpipe_guard sigpipe_guard;
    lum_sigpipe_guard_begin(&sigpipe_guard);
    const size_t done = write_pieces(output, bytes, length);
    lum_sigpipe_guard_end(&sigpipe_guard, done < length && (output->error == EPIPE || output->error == EFBIG));
    return done;
}

bool lum_output_reader_has_left(int descriptor)
{
    struct pollfd request = { .fd = descriptor };
    return poll(&request, 1, 0) == 1 && request.revents & (POLLERR | POLLHUP);
}

/* Otherwise the next file or socket would get the number of a closed stdout or stderr, and with it the log. */
__attribute__((constructor(101))) static void fill_standard_descriptors(void)
{
    const int saved_errno = errno;
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
            break;
    errno = saved_errno;
}

const char *lum_output_error_text(int error)
{
    const char *text = error == EAGAIN ? "nothing is reading it" : strerrordesc_np(error);
    return text ? text : "unknown error";
}
