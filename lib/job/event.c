/* Events, which stay set until they are reset. */
#include "base/sized_struct.h"
#include "job/waitable.h"

#include <lumina/sync.h>

struct lum_event {
    lum_waitable base;
    bool set;
};

lum_event *lum_event_create(const char *name)
{
    return lum_waitable_create(sizeof(lum_event), LUM_WAIT_EVENT, name);
}

void lum_event_destroy(lum_event *event)
{
    lum_waitable_destroy(event ? &event->base : NULL);
}

lum_status lum_event_wait_for(lum_event *event, lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(event, LUM_ERROR_INVALID);
    const lum_thread_state *thread = lum_waitable_enter(&event->base, timeout);
    if (!event->set)
        return lum_waitable_wait(&event->base, thread, timeout, NULL);
    lum_wait_queue_unlock(&event->base.queue);
    return LUM_OK;
}

lum_status lum_event_wait(lum_event *event)
{
    return lum_event_wait_for(event, LUM_FOREVER);
}

void lum_event_set(lum_event *event)
{
    if (!event)
        return;
    lum_list granted = { 0 };
    lum_deque *promiser = lum_wait_queue_begin_waking(&event->base.queue);
    event->set = true;
    lum_wait_queue_grant_all(&event->base.queue, &granted);
    lum_wait_queue_end_waking(&event->base.queue, &granted, promiser);
}

void lum_event_reset(lum_event *event)
{
    if (!event)
        return;
    lum_wait_queue_lock(&event->base.queue);
    event->set = false;
    lum_wait_queue_unlock(&event->base.queue);
}
