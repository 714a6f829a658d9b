/* Counting semaphores. A permit goes straight to the first waiter. */
#include "base/sized_struct.h"
#include "job/waitable.h"

#include <lumina/sync.h>

struct lum_semaphore {
    lum_waitable base;
    uint32_t permits;
};

lum_semaphore *lum_semaphore_create(const char *name, uint32_t permits)
{
    lum_semaphore *semaphore = lum_waitable_create(sizeof *semaphore, LUM_WAIT_SEMAPHORE, name);
    if (semaphore)
        semaphore->permits = permits;
    return semaphore;
}

void lum_semaphore_destroy(lum_semaphore *semaphore)
{
    lum_waitable_destroy(semaphore ? &semaphore->base : NULL);
}

lum_status lum_semaphore_wait_for(lum_semaphore *semaphore, lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(semaphore, LUM_ERROR_INVALID);
    const lum_thread_state *thread = lum_waitable_enter(&semaphore->base, timeout);
    if (!semaphore->permits)
        return lum_waitable_wait(&semaphore->base, thread, timeout, NULL);
    semaphore->permits--;
    lum_wait_queue_unlock(&semaphore->base.queue);
    return LUM_OK;
}

lum_status lum_semaphore_wait(lum_semaphore *semaphore)
{
    return lum_semaphore_wait_for(semaphore, LUM_FOREVER);
}

lum_status lum_semaphore_post(lum_semaphore *semaphore, uint32_t permits)
{
    LUM_REQUIRE_ARGUMENT(semaphore, LUM_ERROR_INVALID);
    lum_wait_queue *queue = &semaphore->base.queue;
    lum_list granted = { 0 };
    lum_deque *promiser = lum_wait_queue_begin_waking(queue);
    if (permits > UINT32_MAX - semaphore->permits) {
        lum_wait_queue_end_waking(queue, &granted, promiser);
        return lum_fail(LUM_ERROR_LIMIT, "%s would have more than %u permits",
                        lum_subject_label(&semaphore->base.subject).text, UINT32_MAX);
    }
    while (permits && lum_wait_queue_grant_next(queue, &granted))
        permits--;
    semaphore->permits += permits;
    lum_wait_queue_end_waking(queue, &granted, promiser);
    return LUM_OK;
}
