/* An epoll set takes a descriptor only once, so it is armed for what all that descriptor's polls want. */
#include "io/sentry.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef struct post {
    lum_list polls;
    uint32_t events; /* what the set is armed for */
} post;

struct lum_sentry {
    lum_sentry_report *report;
    void *data;
    int set;
    int dismissal; /* an eventfd in the set */

    pthread_mutex_t lock;
    post *posts; /* by descriptor */
    size_t post_count;
    bool started;
    pthread_t thread;
};

/* The caller holds the lock, as for the next three. Returns 0 or minus an errno. */
static int arm(lum_sentry *sentry, int descriptor, uint32_t events)
{
    post *own = &sentry->posts[descriptor];
    struct epoll_event event = { .events = events | EPOLLONESHOT, .data.fd = descriptor };
    const int change = !events ? EPOLL_CTL_DEL : own->events ? EPOLL_CTL_MOD : EPOLL_CTL_ADD;
    if (epoll_ctl(sentry->set, change, descriptor, &event) < 0 && events)
        return -errno;
    own->events = events;
    return 0;
}

static void end_poll(lum_sentry *sentry, lum_io_request *request, int result)
{
    post *own = &sentry->posts[request->descriptor];
    lum_list_remove(&own->polls, &request->link);
    if (lum_list_empty(&own->polls))
        arm(sentry, request->descriptor, 0);
    request->queued = false;
    request->result = result;
    sentry->report(sentry->data, request);
}

static void serve(lum_sentry *sentry, int descriptor, uint32_t happened)
{
    uint32_t still_wanted = 0;
    LUM_LIST_FOR_EACH(link, &sentry->posts[descriptor].polls) {
        lum_io_request *request = lum_io_request_of(link);
        const uint32_t wanted = (uint32_t)request->flags | EPOLLERR | EPOLLHUP;
        if (happened & wanted)
            end_poll(sentry, request, (int)(happened & wanted));
        else
            still_wanted |= wanted;
    }
    if (still_wanted)
        arm(sentry, descriptor, still_wanted);
}

static bool make_post(lum_sentry *sentry, size_t descriptor)
{
    if (descriptor < sentry->post_count)
        return true;
    const size_t count = 2 * descriptor + 1;
    post *posts = lum_reallocate(sentry->posts, count, sizeof *posts, "a poll");
    if (!posts)
        return false;
    memset(posts + sentry->post_count, 0, (count - sentry->post_count) * sizeof *posts);
    sentry->posts = posts;
    sentry->post_count = count;
    return true;
}

static void keep_watch(void *data)
{
    lum_sentry *sentry = data;
    for (bool dismissed = false; !dismissed;) {
        struct epoll_event events[64];
        const int count = epoll_wait(sentry->set, events, LUM_COUNT_OF(events), -1);
        pthread_mutex_lock(&sentry->lock);
        for (int i = 0; i < count; i++) {
            if (events[i].data.fd == sentry->dismissal)
                dismissed = true;
            else
                serve(sentry, events[i].data.fd, events[i].events);
        }
        pthread_mutex_unlock(&sentry->lock);
    }
}

void lum_sentry_add(lum_sentry *sentry, lum_io_request *request)
{
    const int descriptor = request->descriptor;
    pthread_mutex_lock(&sentry->lock);
    if (!sentry->started)
        sentry->started = lum_thread_start(&sentry->thread, "lum-io-poll", LUM_UNPINNED, keep_watch, sentry) == LUM_OK;
    const int result = sentry->started && make_post(sentry, (size_t)descriptor)
                           ? arm(sentry, descriptor, sentry->posts[descriptor].events | (uint32_t)request->flags)
                           : -ENOMEM;
    if (result == 0) {
        lum_list_append(&sentry->posts[descriptor].polls, &request->link);
        request->queued = true;
    } else {
        request->result = result;
        sentry->report(sentry->data, request);
    }
    pthread_mutex_unlock(&sentry->lock);
}

void lum_sentry_cancel(lum_sentry *sentry, lum_io_request *request)
{
    pthread_mutex_lock(&sentry->lock);
    if (request->queued)
        end_poll(sentry, request, -ECANCELED);
    pthread_mutex_unlock(&sentry->lock);
}

lum_sentry *lum_sentry_create(lum_sentry_report *report, void *data)
{
    lum_sentry *sentry = lum_allocate(1, sizeof *sentry, "the I/O threads");
    if (!sentry)
        return NULL;
    *sentry = (lum_sentry){ .report = report, .data = data, .lock = PTHREAD_MUTEX_INITIALIZER };
    sentry->set = epoll_create1(EPOLL_CLOEXEC);
    sentry->dismissal = sentry->set < 0 ? -1 : eventfd(0, EFD_CLOEXEC);
    struct epoll_event event = { .events = EPOLLIN, .data.fd = sentry->dismissal };
    if (sentry->dismissal >= 0 && epoll_ctl(sentry->set, EPOLL_CTL_ADD, sentry->dismissal, &event) == 0)
        return sentry;
    lum_fail_errno(errno, "cannot set up the I/O threads");
    lum_sentry_destroy(sentry);
    return NULL;
}

void lum_sentry_destroy(lum_sentry *sentry)
{
    if (!sentry)
        return;
    if (sentry->started) {
        eventfd_write(sentry->dismissal, 1);
        pthread_join(sentry->thread, NULL);
    }
    if (sentry->dismissal >= 0)
        close(sentry->dismissal);
    if (sentry->set >= 0)
        close(sentry->set);
    free(sentry->posts);
    free(sentry);
}
