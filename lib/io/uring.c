/* The io_uring backend: one ring for a scheduler, and no thread.
 *
 * Nobody waits for a turn at the ring. A caller leaves its requests in the backlog and, unless another thread is at it
 * already, submits all that is there; so the busier the ring, the more each system call carries. Requests in flight
 * have no bound, since any number may be polls that never end. The kernel keeps the completions that do not fit. */
#include "base/memory.h"
#include "base/status.h"
#include "io/backend.h"

#include <errno.h>
#include <fcntl.h>
#include <liburing.h>
#include <stdlib.h>
#include <sys/stat.h>

enum {
    SUBMISSION_ENTRIES = 64,
    COMPLETION_ENTRIES = 1024,
    REAP_BATCH = 64,
};

typedef struct ring {
    lum_io_backend backend;
    struct io_uring uring;

    lum_spinlock backlog_lock LUM_CACHE_ALIGNED;
    lum_list backlog;
    bool submitting; /* whoever set it owns the submission queue and `fatal_error` */
    int fatal_error; /* minus the errno with which the kernel has stopped taking requests, or 0 */

    /* Stored before a submission and loaded after its completion, for the sanitizer that cannot see the kernel. */
    atomic_bool handover;

    lum_spinlock completion_lock LUM_CACHE_ALIGNED;
} ring;

static const struct {
    uint8_t code;
    const char *name;
} opcodes[LUM_IO_OPERATION_COUNT] = {
    [LUM_IO_OPEN] = { IORING_OP_OPENAT, "openat" },
    [LUM_IO_CLOSE] = { IORING_OP_CLOSE, "close" },
    [LUM_IO_STAT] = { IORING_OP_STATX, "statx" },
    [LUM_IO_READ] = { IORING_OP_READ, "read" },
    [LUM_IO_WRITE] = { IORING_OP_WRITE, "write" },
    [LUM_IO_SYNC] = { IORING_OP_FSYNC, "fsync" },
    [LUM_IO_LINK] = { IORING_OP_LINKAT, "linkat" },
    [LUM_IO_RENAME] = { IORING_OP_RENAMEAT, "renameat" },
    [LUM_IO_UNLINK] = { IORING_OP_UNLINKAT, "unlinkat" },
    [LUM_IO_POLL] = { IORING_OP_POLL_ADD, "poll" },
    [LUM_IO_CANCEL] = { IORING_OP_ASYNC_CANCEL, "cancellation" },
};

static void describe(struct io_uring_sqe *entry, const lum_io_request *request)
{
    const int descriptor = request->descriptor;
    const int code = opcodes[request->operation].code;
    switch (request->operation) {
    case LUM_IO_OPEN:
        io_uring_prep_openat(entry, AT_FDCWD, request->path, request->flags, request->mode);
        break;
    case LUM_IO_STAT:
        io_uring_prep_statx(entry, descriptor, request->path, request->flags, STATX_BASIC_STATS, request->buffer);
        break;
    case LUM_IO_LINK:
        io_uring_prep_linkat(entry, AT_FDCWD, request->path, AT_FDCWD, request->new_path, AT_SYMLINK_FOLLOW);
        break;
    case LUM_IO_RENAME:
        io_uring_prep_renameat(entry, AT_FDCWD, request->path, AT_FDCWD, request->new_path, 0);
        break;
    case LUM_IO_UNLINK:
        io_uring_prep_unlinkat(entry, AT_FDCWD, request->path, 0);
        break;
    case LUM_IO_POLL:
        io_uring_prep_poll_add(entry, descriptor, (unsigned)request->flags);
        break;
    case LUM_IO_CANCEL: /* io_uring_prep_cancel differs between versions of liburing */
        io_uring_prep_rw(code, entry, -1, request->target, 0, 0);
        break;
    default:
        io_uring_prep_rw(code, entry, descriptor, request->buffer, request->size, request->offset);
    }
}

/* Left alone, the kernel does on the submitting thread whatever needs no disk, however long that takes. */
static bool belongs_on_kernel_thread(const lum_io_request *request)
{
    return request->operation == LUM_IO_READ ? request->size > LUM_IO_BRIEF_SIZE
                                             : request->operation != LUM_IO_POLL && request->operation != LUM_IO_CANCEL;
}

/* Needs no lock. The loads are relaxed because io_uring_peek_batch_cqe repeats them. */
static bool has_completions(const struct io_uring *uring)
{
    return __atomic_load_n(uring->cq.khead, __ATOMIC_RELAXED) != __atomic_load_n(uring->cq.ktail, __ATOMIC_RELAXED) ||
           __atomic_load_n(uring->sq.kflags, __ATOMIC_RELAXED) & IORING_SQ_CQ_OVERFLOW;
}

static void reap(lum_poller *poller)
{
    ring *self = LUM_CONTAINER_OF(poller, ring, backend.poller);
    if (!has_completions(&self->uring) || !lum_spinlock_try(&self->completion_lock))
        return;
    struct io_uring_cqe *entries[REAP_BATCH];
    lum_list finished = { 0 };
    const unsigned count = io_uring_peek_batch_cqe(&self->uring, entries, REAP_BATCH);
    (void)atomic_load(&self->handover);
    for (unsigned i = 0; i < count; i++) {
        lum_io_request *request = io_uring_cqe_get_data(entries[i]);
        request->result = entries[i]->res;
        lum_list_append(&finished, &request->link);
    }
    io_uring_cq_advance(&self->uring, count);
    lum_spinlock_unlock(&self->completion_lock);
    LUM_LIST_FOR_EACH(link, &finished)
        lum_io_complete(&self->backend, lum_io_request_of(link));
}

/* Returns how many entries the kernel has not taken, which is none unless the ring has broken. */
static unsigned flush(ring *self)
{
    unsigned steps = 0;
    while (!self->fatal_error && io_uring_sq_ready(&self->uring)) {
        const int result = io_uring_submit(&self->uring);
        if (result == -EBUSY || result == -EAGAIN || result == -ENOMEM || result == -EINTR) {
            reap(&self->backend.poller);
            lum_back_off(&steps);
        } else if (result < 0) {
            self->fatal_error = result;
        }
    }
    return io_uring_sq_ready(&self->uring);
}

static void refuse(ring *self, lum_io_request *request)
{
    request->result = self->fatal_error;
    lum_io_complete(&self->backend, request);
}

/* Submits as many of `requests` as the ring holds. */
static void submit_some(ring *self, lum_list *requests)
{
    lum_io_request *entered[SUBMISSION_ENTRIES];
    unsigned count = 0;
    while (count < SUBMISSION_ENTRIES && !lum_list_empty(requests)) {
        lum_io_request *request = entered[count++] = lum_io_request_of(lum_list_shift(requests));
        struct io_uring_sqe *entry = io_uring_get_sqe(&self->uring);
        describe(entry, request);
        io_uring_sqe_set_flags(entry, belongs_on_kernel_thread(request) ? IOSQE_ASYNC : 0);
        io_uring_sqe_set_data(entry, request);
    }
    atomic_store(&self->handover, true);
    for (unsigned i = count - flush(self); i < count; i++)
        refuse(self, entered[i]);
}

static void submit(lum_io_backend *backend, lum_list *requests)
{
    ring *self = LUM_CONTAINER_OF(backend, ring, backend);
    lum_spinlock_lock(&self->backlog_lock);
    LUM_LIST_FOR_EACH(link, requests)
        lum_list_append(&self->backlog, link);
    while (!self->submitting && !lum_list_empty(&self->backlog)) {
        lum_list taken = self->backlog;
        self->backlog = (lum_list){ 0 };
        self->submitting = true;
        lum_spinlock_unlock(&self->backlog_lock);
        while (!self->fatal_error && !lum_list_empty(&taken))
            submit_some(self, &taken);
        LUM_LIST_FOR_EACH(link, &taken)
            refuse(self, lum_io_request_of(link));
        lum_spinlock_lock(&self->backlog_lock);
        self->submitting = false;
    }
    lum_spinlock_unlock(&self->backlog_lock);
}

static void destroy(lum_poller *poller)
{
    ring *self = LUM_CONTAINER_OF(poller, ring, backend.poller);
    io_uring_queue_exit(&self->uring);
    free(self);
}

static lum_status check_operations(struct io_uring *uring)
{
    struct io_uring_probe *probe = io_uring_get_probe_ring(uring);
    if (!probe)
        return lum_fail(LUM_ERROR_SYSTEM, "io_uring does not say what it supports");
    lum_status status = LUM_OK;
    for (size_t i = 0; i < LUM_COUNT_OF(opcodes); i++)
        if (!io_uring_opcode_supported(probe, opcodes[i].code))
            status = lum_fail(LUM_ERROR_SYSTEM, "this kernel's io_uring lacks %s", opcodes[i].name);
    io_uring_free_probe(probe);
    return status;
}

/* A sandbox may allow a ring to be made, and not to be used. */
static lum_status check_submission(struct io_uring *uring)
{
    io_uring_prep_nop(io_uring_get_sqe(uring));
    const int result = io_uring_submit_and_wait(uring, 1);
    if (result < 0)
        return lum_fail_errno(-result, "cannot submit to io_uring");
    io_uring_cq_advance(uring, 1);
    return LUM_OK;
}

lum_io_backend *lum_io_ring_create(void)
{
    ring *self = lum_allocate_aligned(sizeof *self, "an io_uring");
    if (!self)
        return NULL;
    struct io_uring_params parameters = { .flags = IORING_SETUP_CQSIZE, .cq_entries = COMPLETION_ENTRIES };
    const int result = io_uring_queue_init_params(SUBMISSION_ENTRIES, &self->uring, &parameters);
    if (result < 0) {
        free(self);
        lum_fail_errno(-result, "cannot set up io_uring");
        return NULL;
    }
    self->backend.poller = (lum_poller){ .descriptor = self->uring.ring_fd, .reap = reap, .destroy = destroy };
    self->backend.submit = submit;
    if (check_operations(&self->uring) == LUM_OK && check_submission(&self->uring) == LUM_OK)
        return &self->backend;
    destroy(&self->backend.poller);
    return NULL;
}
