/* Queues lines for a reader, and writes them from a thread that may block.
 *
 * O_NONBLOCK would reach every process that shares the pipe or the terminal, and without it no write is sure to return.
 * A full spool drops its older half, since the last lines are those that explain an exit.
 *
 * A fast reader is worth a wait when a burst fills the spool, and a slow one is not. So a reader earns credit with each
 * byte that it takes, and spends it on the time that others wait while its descriptor is full. */
#include "log/spool.h"

#include "base/clock.h"
#include "base/futex.h"
#include "base/memory.h"
#include "base/thread.h"
#include "log/backend.h"
#include "log/safe_write.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <unistd.h>

#define MAX_CREDIT LUM_MILLISECONDS(250)
#define CREDIT_PER_BYTE ((lum_time)100) /* so a reader of 10 MB/s never runs out */
#define WAIT_SLICE LUM_MILLISECONDS(5)
#define STALL_LIMIT LUM_SECONDS(1)

enum {
    MAX_SPOOLS = 32,                  /* twice the sinks, since a spool may outlast its own */
    BUFFER_SIZE = 2 * LUM_SPOOL_SIZE, /* the queue moves along it, and is copied back at the end */
    LAST_LINES_SIZE = 2048,
    NOTICE_SIZE = 512
};

struct lum_spool {
    atomic_bool in_use, closed;
    atomic_bool hurried; /* only the last lines are still wanted */
    atomic_int descriptor, error;
    _Atomic uint64_t added, done; /* bytes; a dropped one is done too */
    _Atomic uint64_t refused;     /* lines */
    _Atomic lum_time credit;
    _Atomic uint32_t wake_word; /* the spool's thread sleeps on this */
    _Atomic uint32_t writes;    /* those who wait for it sleep on this */
    lum_layout layout;

    pthread_mutex_t lock; /* of the rest */
    char *buffer;         /* stays for the next user of the place */
    size_t start, end;
    uint64_t missed; /* lines that the reader is yet to be told of */
};

static lum_spool spools[MAX_SPOOLS];

/* With the lock. Leaves the lines in the last `kept` bytes, and the one that reaches into them. */
static void drop_oldest(lum_spool *spool, size_t kept)
{
    const char *first = spool->buffer + spool->start;
    const size_t queued = spool->end - spool->start;
    const char *newline = queued > kept ? memrchr(first, '\n', queued - kept) : NULL;
    if (!newline)
        return;
    const size_t length = (size_t)(newline - first) + 1;
    spool->missed += lum_log_count_lost(first, length);
    spool->start += length;
    spool->done += length;
}

static void add_notice(lum_text *piece, uint64_t missed, lum_layout layout)
{
    char buffer[NOTICE_SIZE / 4];
    lum_text message = LUM_TEXT_IN(buffer);
    lum_text_add_string(&message, "dropped ");
    lum_text_add_unsigned(&message, missed, 1);
    lum_text_add_string(&message, missed == 1 ? " line" : " lines");
    lum_text_add_string(&message, " here, because this output is read too slowly");
    const lum_log_line line = lum_log_own_line(&message, lum_clock_read(CLOCK_REALTIME), LUM_SPOOL_THREAD_NAME);
    lum_layout_line(piece, &line, layout);
}

/* As many whole lines as a pipe takes in one write, or one longer line. */
static size_t piece_length(const char *lines, size_t length)
{
    const char *newline = memrchr(lines, '\n', LUM_MIN(length, PIPE_BUF));
    if (!newline)
        newline = memchr(lines, '\n', length);
    return newline ? (size_t)(newline - lines) + 1 : length;
}

/* Returns the length of the lines that it has moved to `piece`, where a notice may come before them. */
static size_t take_piece(lum_spool *spool, lum_text *piece)
{
    pthread_mutex_lock(&spool->lock);
    if (spool->hurried)
        drop_oldest(spool, LAST_LINES_SIZE);
    if (spool->missed)
        add_notice(piece, spool->missed, spool->layout);
    spool->missed = 0;
    const size_t length = piece_length(spool->buffer + spool->start, spool->end - spool->start);
    lum_text_add(piece, spool->buffer + spool->start, length);
    spool->start += length;
    if (spool->start == spool->end)
        spool->start = spool->end = 0;
    pthread_mutex_unlock(&spool->lock);
    return length;
}

/* Returns how much was written. The reader of a closed spool is given up at its first stall. */
static size_t write_piece(lum_spool *spool, lum_output *output, const lum_text *piece)
{
    size_t written = 0;
    do {
        if (!spool->closed)
            output->error = 0;
        written += lum_output_write(output, piece->bytes + written, piece->length - written);
    } while (output->error == EAGAIN && !spool->closed);
    return written;
}

/* Returns false if there was nothing to write. */
static bool write_next(lum_spool *spool, lum_output *output)
{
    char buffer[NOTICE_SIZE + LUM_LOG_MAX_LINE];
    lum_text piece = LUM_TEXT_IN(buffer);
    const size_t length = take_piece(spool, &piece);
    if (length == 0)
        return false;
    const size_t written = write_piece(spool, output, &piece), unwritten = LUM_MIN(piece.length - written, length);
    spool->refused += lum_log_count_lost(buffer + piece.length - unwritten, unwritten);
    spool->credit += (lum_time)written * CREDIT_PER_BYTE;
    if (spool->credit > MAX_CREDIT)
        spool->credit = MAX_CREDIT;
    if (atomic_exchange(&spool->error, output->error) != output->error)
        lum_backend_wake();
    spool->done += length;
    spool->writes++;
    lum_futex_wake(&spool->writes);
    return true;
}

static void vacate(lum_spool *spool)
{
    const int descriptor = atomic_exchange(&spool->descriptor, -1);
    if (descriptor > STDERR_FILENO)
        close(descriptor);
    spool->in_use = false;
}

static void run_spool(void *data)
{
    lum_spool *spool = data;
    lum_output output = lum_output_to(spool->descriptor);
    for (bool closed = false; !closed;) {
        const uint32_t wake_word = spool->wake_word;
        closed = spool->closed;
        while (write_next(spool, &output))
            continue;
        if (!closed)
            lum_futex_wait(&spool->wake_word, wake_word, LUM_FOREVER);
    }
    vacate(spool);
}

static void ring(lum_spool *spool)
{
    spool->wake_word++;
    lum_futex_wake(&spool->wake_word);
}

/* A standard descriptor is not copied, so that the log follows when the program redirects it. */
lum_spool *lum_spool_open(int descriptor, lum_layout layout)
{
    lum_spool *spool = spools;
    while (spool < spools + MAX_SPOOLS && spool->in_use)
        spool++;
    if (spool == spools + MAX_SPOOLS ||
        (!spool->buffer && !(spool->buffer = lum_map_pages(BUFFER_SIZE, "the log's spool"))))
        return NULL;
    spool->descriptor = descriptor > STDERR_FILENO ? fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1) : descriptor;
    spool->closed = spool->hurried = false;
    spool->error = 0;
    spool->refused = 0;
    spool->credit = MAX_CREDIT;
    spool->layout = layout;
    pthread_mutex_init(&spool->lock, NULL);
    spool->in_use = true;

    pthread_t thread;
    if (spool->descriptor < 0 ||
        lum_thread_start(&thread, LUM_SPOOL_THREAD_NAME, LUM_UNPINNED, run_spool, spool) != LUM_OK) {
        vacate(spool);
        return NULL;
    }
    pthread_detach(thread);
    return spool;
}

void lum_spool_close(lum_spool *spool)
{
    spool->closed = true;
    ring(spool);
}

static bool is_reader_behind(const lum_spool *spool)
{
    return poll(&(struct pollfd){ .fd = spool->descriptor, .events = POLLOUT }, 1, 0) == 0;
}

/* Returns whether `done` has reached `target`. Time is counted in slices, so a stop in a debugger uses up only one. */
static bool await_done(lum_spool *spool, uint64_t target, lum_time deadline, bool on_credit)
{
    for (lum_time stalled = 0; stalled < STALL_LIMIT;) {
        const uint32_t writes = spool->writes;
        if (spool->done >= target)
            return true;
        const bool costs = on_credit && is_reader_behind(spool);
        const lum_time now = lum_clock_now();
        if (now >= deadline || (costs && spool->credit <= 0))
            return false;
        lum_futex_wait(&spool->writes, writes, LUM_MIN(now + WAIT_SLICE, deadline));
        const lum_time waited = LUM_MIN(lum_clock_now() - now, WAIT_SLICE);
        spool->credit -= costs ? waited : 0;
        stalled = spool->writes == writes ? stalled + waited : 0;
    }
    return false;
}

bool lum_spool_add(lum_spool *spool, const char *lines, size_t length)
{
    const uint64_t total = spool->added + length;
    const bool has_room = total <= LUM_SPOOL_SIZE || await_done(spool, total - LUM_SPOOL_SIZE, LUM_FOREVER, true);
    pthread_mutex_lock(&spool->lock);
    if (!has_room)
        drop_oldest(spool, LUM_SPOOL_SIZE / 2);
    if (spool->end + length > BUFFER_SIZE) {
        spool->end -= spool->start;
        memmove(spool->buffer, spool->buffer + spool->start, spool->end);
        spool->start = 0;
    }
    memcpy(spool->buffer + spool->end, lines, length);
    spool->end += length;
    spool->added = total;
    pthread_mutex_unlock(&spool->lock);
    ring(spool);
    return has_room;
}

bool lum_spool_is_empty(const lum_spool *spool)
{
    return spool->done == spool->added;
}

int lum_spool_error(lum_spool *spool, uint64_t *refused)
{
    const int error = spool->error;
    *refused += atomic_exchange(&spool->refused, 0);
    return error;
}

void lum_spools_flush(lum_time deadline)
{
    for (lum_spool *spool = spools; spool < spools + MAX_SPOOLS; spool++)
        await_done(spool, spool->added, deadline, true);
}

void lum_spools_finish(lum_time deadline)
{
    const lum_time now = lum_clock_now();
    for (lum_spool *spool = spools; spool < spools + MAX_SPOOLS; spool++)
        if (!await_done(spool, spool->added, now + (deadline - now) / 2, false))
            spool->hurried = true;
    for (lum_spool *spool = spools; spool < spools + MAX_SPOOLS; spool++)
        if (spool->hurried)
            await_done(spool, spool->added, deadline, false);
}

/* The queued lines are the parent's to write. */
static void vacate_in_child(void)
{
    for (lum_spool *spool = spools; spool < spools + MAX_SPOOLS; spool++) {
        if (!spool->in_use)
            continue;
        spool->start = spool->end = 0;
        spool->missed = 0;
        spool->done = spool->added;
        vacate(spool);
    }
}

__attribute__((constructor(101))) static void guard_against_fork(void)
{
    pthread_atfork(NULL, NULL, vacate_in_child);
}
