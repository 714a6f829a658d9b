/* The head of every named object that has waiters. */
#pragma once

#include "job/wait.h"

typedef struct lum_waitable {
    lum_wait_queue queue;
    lum_subject subject;
} lum_waitable;

/* Allocates `size` zeroed bytes that begin with a lum_waitable, and a copy of `name`, as one block for free() that
 * shares no cache line. Returns NULL after lum_fail. */
void *lum_waitable_create(size_t size, lum_wait_kind kind, const char *name);

/* Call with the lock held; releases it. If the object has waiters, or is `busy`, logs that it cannot be destroyed and
 * returns false: leaking it is the lesser harm. */
bool lum_waitable_unlock_if_unused(lum_waitable *object, bool busy);

/* Frees an object that has nothing but waiters to its name. Accepts NULL. */
void lum_waitable_destroy(lum_waitable *object);

/* Begins a waiting call: announces it and takes the lock. */
static inline lum_thread_state *lum_waitable_enter(lum_waitable *object, lum_time timeout)
{
    lum_thread_state *thread = lum_wait_announce(lum_thread_state_current(), &object->subject, timeout);
    lum_wait_queue_lock(&object->queue);
    return thread;
}

/* Ends it by waiting, with `detail` for whoever grants the wait. */
static inline lum_status lum_waitable_wait(lum_waitable *object, const lum_thread_state *thread, lum_time timeout,
                                           void *detail)
{
    return lum_wait_simply(&object->queue, thread, &object->subject, timeout, detail);
}
