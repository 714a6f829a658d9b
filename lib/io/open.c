/* Opens and closes files, with back-pressure on descriptors in two steps.
 *
 * A brief file needs one of a fixed number of places, so a flood of loads leaves most descriptors to the program.
 * Lasting files cannot be rationed like that: their holders may be waiting for each other. A coroutine goes on only
 * when the main thread lets it, and that may be waiting for a file too; so coroutines have places of their own.
 *
 * An open that finds the process out of descriptors all the same waits for another file to be closed. It gives up when
 * that is hopeless: at once if no file is open, and if only lasting ones are, when none has been closed for a while. */
#include "io/open.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>

#define PATIENCE LUM_SECONDS(1)

static int take_place(const lum_io_call *call, lum_io_places *places)
{
    lum_wait_queue_lock(&places->queue);
    if (!places->vacant)
        return lum_io_wait(call, &places->queue, LUM_FOREVER) ? 0 : lum_io_is_cancelled(call) ? -ECANCELED : -ETIMEDOUT;
    places->vacant--;
    lum_wait_queue_unlock(&places->queue);
    return 0;
}

static void give_place(lum_io_places *places)
{
    lum_list granted = { 0 };
    lum_wait_queue_lock(&places->queue);
    if (!lum_wait_queue_grant_next(&places->queue, &granted))
        places->vacant++;
    lum_wait_queue_unlock_and_wake(&places->queue, &granted);
}

/* For whoever has closed a file, or failed to open one. Both give a starved caller reason to try again. */
static void leave(lum_io_quota *quota, const lum_io_file *file)
{
    lum_list granted = { 0 };
    lum_wait_queue_lock(&quota->starved);
    lum_wait_queue_grant_next(&quota->starved, &granted);
    lum_wait_queue_unlock_and_wake(&quota->starved, &granted);
    if (file->places)
        give_place(file->places);
}

/* `closes` is the count from before the open that failed. Returns whether to try again. */
static bool await_close(const lum_io_call *call, uint32_t closes, lum_time give_up_at)
{
    lum_io_quota *quota = call->quota;
    const lum_time now = lum_clock_now();
    lum_wait_queue_lock(&quota->starved);
    const bool hopeful = atomic_load(&quota->holders[LUM_LIFETIME_BRIEF]) ||
                         (atomic_load(&quota->holders[LUM_LIFETIME_LASTING]) && now < give_up_at);
    const bool closed = atomic_load(&quota->closes) != closes;
    if (hopeful && !closed)
        lum_io_wait(call, &quota->starved, now < give_up_at ? give_up_at : now + PATIENCE);
    else
        lum_wait_queue_unlock(&quota->starved);
    return hopeful || closed;
}

/* An open would have blocked on a lease, or on a pipe that nobody reads yet. Neither can be polled for. */
static bool is_too_early(const lum_io_call *call, const lum_io_request *request)
{
    if (request->result != -ENXIO)
        return request->result == -EWOULDBLOCK;
    struct statx facts;
    return lum_io_stat(call, request->path, &facts) == 0 ? S_ISFIFO(facts.stx_mode) : lum_io_interruption(call) != 0;
}

/* The caller counts as a holder from before the open, when the kernel may already have given it the descriptor. */
static int open_patiently(const lum_io_call *call, lum_io_request *request, lum_file_lifetime lifetime)
{
    lum_io_quota *quota = call->quota;
    lum_time give_up_at = 0;
    for (uint32_t earlier_closes = 0;;) {
        const uint32_t closes = atomic_load(&quota->closes);
        atomic_fetch_add(&quota->holders[lifetime], 1);
        request->result = lum_io_attempt(request);
        if (request->result >= 0 || (request->result == -EAGAIN && lum_io_run(call, request) >= 0))
            return request->result;
        atomic_fetch_sub(&quota->holders[lifetime], 1);

        if (!give_up_at || closes != earlier_closes)
            give_up_at = lum_deadline_after(PATIENCE);
        earlier_closes = closes;
        if (is_too_early(call, request))
            lum_io_pause(call);
        else if ((request->result != -EMFILE && request->result != -ENFILE) || !await_close(call, closes, give_up_at))
            return request->result;
        const int interruption = lum_io_interruption(call);
        if (interruption)
            return interruption;
    }
}

int lum_io_open(const lum_io_call *call, lum_io_file *file, const char *path, int flags, uint32_t mode,
                lum_file_lifetime lifetime)
{
    *file = (lum_io_file){ .lifetime = lifetime, .writable = (flags & O_ACCMODE) != O_RDONLY };
    if (lifetime == LUM_LIFETIME_BRIEF) {
        file->lifetime = call->in_coroutine ? LUM_LIFETIME_LASTING : LUM_LIFETIME_BRIEF;
        file->places = call->in_coroutine ? &call->quota->coroutine_places : &call->quota->places;
        const int interruption = take_place(call, file->places);
        if (interruption)
            return interruption;
    }
    lum_io_request request = {
        .operation = LUM_IO_OPEN, .path = path, .flags = flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, .mode = mode
    };
    file->descriptor = open_patiently(call, &request, file->lifetime);
    if (file->descriptor < 0)
        leave(call->quota, file);
    return LUM_MIN(file->descriptor, 0);
}

void lum_io_prolong(const lum_io_call *call, lum_io_file *file)
{
    atomic_fetch_add(&call->quota->holders[LUM_LIFETIME_LASTING], 1);
    atomic_fetch_sub(&call->quota->holders[file->lifetime], 1);
    give_place(file->places);
    file->lifetime = LUM_LIFETIME_LASTING;
    file->places = NULL;
}

void lum_io_allow_blocking(lum_io_file *file)
{
    if (!file->blocking)
        fcntl(file->descriptor, F_SETFL, 0);
    file->blocking = true;
}

/* Closing a file that has been written can wait for a server to take the data. */
int lum_io_close(const lum_io_call *call, const lum_io_file *file)
{
    lum_io_request request = { .operation = LUM_IO_CLOSE, .descriptor = file->descriptor };
    if (file->writable) {
        lum_io_call committed = *call;
        lum_io_commit(&committed);
        lum_io_run(&committed, &request);
    } else {
        request.result = lum_io_perform(&request);
    }
    atomic_fetch_add(&call->quota->closes, 1);
    atomic_fetch_sub(&call->quota->holders[file->lifetime], 1);
    leave(call->quota, file);
    return request.result;
}

int lum_io_stat(const lum_io_call *call, const char *path, struct statx *facts)
{
    lum_io_request request = { .operation = LUM_IO_STAT, .descriptor = AT_FDCWD, .path = path, .buffer = facts };
    return lum_io_run(call, &request);
}

int lum_io_stat_descriptor(int descriptor, struct statx *facts)
{
    return lum_io_perform(&(lum_io_request){ .operation = LUM_IO_STAT,
                                             .descriptor = descriptor,
                                             .path = "",
                                             .flags = AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                                             .buffer = facts });
}
