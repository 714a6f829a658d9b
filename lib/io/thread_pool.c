/* The backend for where io_uring is denied: threads that make blocking calls, each started when the others are busy.
 *
 * Only storage ever blocks one of them. Pipes and devices are read and written without blocking, and waited for by the
 * epoll thread. The threads wake no waiter themselves: like the kernel, they leave completions for a runner to reap. */
#include "base/memory.h"
#include "base/status.h"
#include "base/thread.h"
#include "io/backend.h"
#include "io/epoll.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    MAX_THREADS = 8
};

typedef struct thread_pool {
    lum_io_backend backend;
    lum_epoll *epoll;

    pthread_mutex_t lock;
    pthread_cond_t has_work;
    lum_list queue;
    size_t load; /* requests that are queued or under way */
    bool closing;
    size_t thread_count;
    pthread_t threads[MAX_THREADS];

    pthread_mutex_t finished_lock; /* taken last */
    lum_list finished;
    atomic_bool has_finished; /* and just then the poller's descriptor is readable */
} thread_pool;

static void finish(void *data, lum_io_request *request)
{
    thread_pool *self = data;
    pthread_mutex_lock(&self->finished_lock);
    lum_list_append(&self->finished, &request->link);
    if (!atomic_exchange(&self->has_finished, true))
        eventfd_write(self->backend.poller.descriptor, 1);
    pthread_mutex_unlock(&self->finished_lock);
}

static void reap(lum_poller *poller)
{
    thread_pool *self = LUM_CONTAINER_OF(poller, thread_pool, backend.poller);
    if (!atomic_load(&self->has_finished))
        return;
    pthread_mutex_lock(&self->finished_lock);
    const lum_list finished = self->finished;
    self->finished = (lum_list){ 0 };
    if (atomic_exchange(&self->has_finished, false))
        eventfd_read(poller->descriptor, &(eventfd_t){ 0 });
    pthread_mutex_unlock(&self->finished_lock);
    LUM_LIST_FOR_EACH(link, &finished)
        lum_io_complete(&self->backend, lum_io_request_of(link));
}

/* The caller holds the lock. */
static void dequeue(thread_pool *self, lum_io_request *request)
{
    lum_list_remove(&self->queue, &request->link);
    request->queued = false;
}

static void work(void *data)
{
    thread_pool *self = data;
    pthread_mutex_lock(&self->lock);
    while (!self->closing) {
        if (lum_list_empty(&self->queue)) {
            pthread_cond_wait(&self->has_work, &self->lock);
            continue;
        }
        lum_io_request *request = lum_io_request_of(self->queue.first);
        dequeue(self, request);
        pthread_mutex_unlock(&self->lock);
        request->result = lum_io_perform(request);
        pthread_mutex_lock(&self->lock);
        self->load--;
        finish(self, request);
    }
    pthread_mutex_unlock(&self->lock);
}

/* The caller holds the lock. */
static void start_thread(thread_pool *self)
{
    char name[32];
    snprintf(name, sizeof name, "lum-io-%zu", self->thread_count);
    if (lum_thread_start(&self->threads[self->thread_count], name, LUM_UNPINNED, work, self) == LUM_OK)
        self->thread_count++;
}

static void enqueue(thread_pool *self, lum_io_request *request)
{
    pthread_mutex_lock(&self->lock);
    if (self->load >= self->thread_count && self->thread_count < MAX_THREADS)
        start_thread(self);
    const bool has_threads = self->thread_count > 0;
    if (has_threads) {
        lum_list_append(&self->queue, &request->link);
        request->queued = true;
        self->load++;
    }
    pthread_mutex_unlock(&self->lock);
    if (has_threads) {
        pthread_cond_signal(&self->has_work);
    } else { /* blocking the caller is better than losing a save */
        request->result = lum_io_perform(request);
        finish(self, request);
    }
}

static void cancel(thread_pool *self, lum_io_request *target)
{
    if (target->operation == LUM_IO_POLL) {
        lum_epoll_cancel(self->epoll, target);
        return;
    }
    pthread_mutex_lock(&self->lock);
    if (target->queued) {
        dequeue(self, target);
        self->load--;
        target->result = -ECANCELED;
        finish(self, target);
    }
    pthread_mutex_unlock(&self->lock);
}

static void submit(lum_io_backend *backend, lum_list *requests)
{
    thread_pool *self = LUM_CONTAINER_OF(backend, thread_pool, backend);
    LUM_LIST_FOR_EACH(link, requests) {
        lum_io_request *request = lum_io_request_of(link);
        if (request->operation == LUM_IO_POLL) {
            lum_epoll_add(self->epoll, request);
        } else if (request->operation == LUM_IO_CANCEL) {
            cancel(self, request->target);
            finish(self, request);
        } else {
            enqueue(self, request);
        }
    }
}

static void destroy(lum_poller *poller)
{
    thread_pool *self = LUM_CONTAINER_OF(poller, thread_pool, backend.poller);
    pthread_mutex_lock(&self->lock);
    self->closing = true;
    pthread_cond_broadcast(&self->has_work);
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < self->thread_count; i++)
        pthread_join(self->threads[i], NULL);
    lum_epoll_destroy(self->epoll);
    if (poller->descriptor >= 0)
        close(poller->descriptor);
    free(self);
}

/* It takes all its descriptors now: there may be none to spare when it is busy. */
lum_io_backend *lum_io_thread_pool_create(void)
{
    thread_pool *self = lum_allocate_aligned(sizeof *self, "the I/O threads");
    if (!self)
        return NULL;
    pthread_mutex_init(&self->lock, NULL);
    pthread_mutex_init(&self->finished_lock, NULL);
    pthread_cond_init(&self->has_work, NULL);
    self->backend.submit = submit;
    self->backend.poller =
        (lum_poller){ .descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), .reap = reap, .destroy = destroy };
    if (self->backend.poller.descriptor < 0)
        lum_fail_errno(errno, "cannot set up the I/O threads");
    else
        self->epoll = lum_epoll_create(finish, self);
    if (self->epoll)
        return &self->backend;
    destroy(&self->backend.poller);
    return NULL;
}
