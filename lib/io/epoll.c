/* Waits for descriptors with epoll where io_uring is denied. An epoll set takes a descriptor only once, so it is armed
 * for what all that descriptor's polls want. */
#include "io/epoll.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef struct entry {
    lum_list polls;
    uint32_t events; /* what the set is armed for */
} entry;

struct lum_epoll {
    lum_epoll_report *report;
    void *data;
    int set;
    int stop_event; /* an eventfd in the set */

    pthread_mutex_t lock;
    entry *entries; /* by descriptor */
    size_t entry_count;
    bool started;
    pthread_t thread;
};

/* The caller holds the lock, as for the next three. Returns 0 or minus an errno. */
static int arm(lum_epoll *epoll, int descriptor, uint32_t events)
{
    entry *own = &epoll->entries[descriptor];
    struct epoll_event event = { .events = events | EPOLLONESHOT, .data.fd = descriptor };
    const int change = !events ? EPOLL_CTL_DEL : own->events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    if (epoll_ctl(epoll->set, change, descriptor, &event) < 0 && events)
        return -errno;
    own->events = events;
    return 0;
}

static void end_poll(lum_epoll *epoll, lum_io_request *request, int result)
{
    entry *own = &epoll->entries[request->descriptor];
    lum_list_remove(&own->polls, &request->link);
    if (lum_list_empty(&own->polls))
        arm(epoll, request->descriptor, 0);
    request->queued = false;
    request->result = result;
    epoll->report(epoll->data, request);
}

static void serve(lum_epoll *epoll, int descriptor, uint32_t happened)
{
    uint32_t still_wanted = 0;
    LUM_LIST_FOR_EACH(link, &epoll->entries[descriptor].polls) {
        lum_io_request *request = lum_io_request_of(link);
        const uint32_t wanted = (uint32_t)request->flags | EPOLLERR | EPOLLHUP;
        if (happened & wanted)
            end_poll(epoll, request, (int)(happened & wanted));
        else
            still_wanted |= wanted;
    }
    if (still_wanted)
        arm(epoll, descriptor, still_wanted);
}

static bool make_entry(lum_epoll *epoll, size_t descriptor)
{
    if (descriptor < epoll->entry_count)
        return true;
    const size_t count = 2 * descriptor + 1;
    entry *entries = lum_reallocate(epoll->entries, count, sizeof *entries, "a poll");
    if (!entries)
        return false;
    memset(entries + epoll->entry_count, 0, (count - epoll->entry_count) * sizeof *entries);
    epoll->entries = entries;
    epoll->entry_count = count;
    return true;
}

static void run_epoll_thread(void *data)
{
    lum_epoll *epoll = data;
    for (bool stopped = false; !stopped;) {
        struct epoll_event events[64];
        const int count = epoll_wait(epoll->set, events, LUM_COUNT_OF(events), -1);
        pthread_mutex_lock(&epoll->lock);
        for (int i = 0; i < count; i++) {
            if (events[i].data.fd == epoll->stop_event)
                stopped = true;
            else
                serve(epoll, events[i].data.fd, events[i].events);
        }
        pthread_mutex_unlock(&epoll->lock);
    }
}

void lum_epoll_add(lum_epoll *epoll, lum_io_request *request)
{
    const int descriptor = request->descriptor;
    pthread_mutex_lock(&epoll->lock);
    if (!epoll->started)
        epoll->started =
            lum_thread_start(&epoll->thread, "lum-io-poll", LUM_UNPINNED, run_epoll_thread, epoll) == LUM_OK;
    const int result = epoll->started && make_entry(epoll, (size_t)descriptor)
                           ? arm(epoll, descriptor, epoll->entries[descriptor].events | (uint32_t)request->flags)
                           : -ENOMEM;
    if (result == 0) {
        lum_list_append(&epoll->entries[descriptor].polls, &request->link);
        request->queued = true;
    } else {
        request->result = result;
        epoll->report(epoll->data, request);
    }
    pthread_mutex_unlock(&epoll->lock);
}

void lum_epoll_cancel(lum_epoll *epoll, lum_io_request *request)
{
    pthread_mutex_lock(&epoll->lock);
    if (request->queued)
        end_poll(epoll, request, -ECANCELED);
    pthread_mutex_unlock(&epoll->lock);
}

lum_epoll *lum_epoll_create(lum_epoll_report *report, void *data)
{
    lum_epoll *epoll = lum_allocate(1, sizeof *epoll, "the I/O threads");
    if (!epoll)
        return NULL;
    *epoll = (lum_epoll){ .report = report, .data = data, .lock = PTHREAD_MUTEX_INITIALIZER };
    epoll->set = epoll_create1(EPOLL_CLOEXEC);
    epoll->stop_event = epoll->set < 0 ? -1 : eventfd(0, EFD_CLOEXEC);
    struct epoll_event event = { .events = EPOLLIN, .data.fd = epoll->stop_event };
    if (epoll->stop_event >= 0 && epoll_ctl(epoll->set, EPOLL_CTL_ADD, epoll->stop_event, &event) == 0)
        return epoll;
    lum_fail_errno(errno, "cannot set up the I/O threads");
    lum_epoll_destroy(epoll);
    return NULL;
}

void lum_epoll_destroy(lum_epoll *epoll)
{
    if (!epoll)
        return;
    if (epoll->started) {
        eventfd_write(epoll->stop_event, 1);
        pthread_join(epoll->thread, NULL);
    }
    if (epoll->stop_event >= 0)
        close(epoll->stop_event);
    if (epoll->set >= 0)
        close(epoll->set);
    free(epoll->entries);
    free(epoll);
}
