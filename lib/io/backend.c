/* Chooses a scheduler's backend, and passes completions on to those who wait for them. */
#include "io/backend.h"

#include "base/status.h"

#include <lumina/log.h>

#include <stdio.h>
#include <sys/resource.h>

enum {
    MAX_PLACES = 256 /* more requests than this at once make no disk faster */
};

/* Three quarters of the process's descriptors are left to the rest of it. */
static void share_out(lum_io_quota *quota)
{
    struct rlimit limit = { .rlim_cur = RLIM_INFINITY };
    getrlimit(RLIMIT_NOFILE, &limit);
    const uint32_t places = (uint32_t)LUM_MAX(LUM_MIN(limit.rlim_cur / 4, MAX_PLACES), 2);
    quota->coroutine_places.vacant = quota->coroutine_places.count = LUM_MAX(places / 4, 1);
    quota->places.vacant = quota->places.count = places - quota->coroutine_places.count;
}

static bool is_loading(lum_poller *poller)
{
    lum_io_places *places = &LUM_CONTAINER_OF(poller, lum_io_backend, poller)->quota.places;
    lum_wait_queue_lock(&places->queue);
    const bool taken = places->vacant < places->count;
    lum_wait_queue_unlock(&places->queue);
    return taken;
}

static lum_io_backend *create(void)
{
    lum_io_backend *backend = lum_io_ring_create();
    if (backend)
        return backend;
    char reason[LUM_MESSAGE_SIZE];
    snprintf(reason, sizeof reason, "%s", lum_error_message());
    backend = lum_io_thread_pool_create();
    if (backend)
        LUM_LOG_INFO("io", "%s; using threads instead", reason);
    return backend;
}

static LUM_COLD lum_poller *attach(lum_scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->extension);
    lum_io_backend *backend = atomic_load(&scheduler->poller) ? NULL : create();
    if (backend) {
        share_out(&backend->quota);
        backend->poller.is_loading = is_loading;
        atomic_store(&scheduler->poller, &backend->poller);
        lum_idle_watch(scheduler, 0);
    }
    pthread_mutex_unlock(&scheduler->extension);
    return atomic_load(&scheduler->poller);
}

lum_io_backend *lum_io_backend_of(lum_scheduler *scheduler)
{
    lum_poller *poller = atomic_load(&scheduler->poller);
    if (LUM_UNLIKELY(!poller))
        poller = attach(scheduler);
    return poller ? LUM_CONTAINER_OF(poller, lum_io_backend, poller) : NULL;
}

void lum_io_complete(lum_io_backend *backend, lum_io_request *request)
{
    lum_io_group *group = request->group;
    lum_list granted = { 0 };
    atomic_fetch_sub(&backend->poller.pending, 1);
    lum_wait_queue_lock(&group->queue);
    if (--group->unfinished == 0)
        lum_wait_queue_grant_all(&group->queue, &granted);
    lum_wait_queue_unlock_and_wake(&group->queue, &granted);
}
