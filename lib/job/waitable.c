/* Creates and destroys what locks, events and queues have in common: a name and a queue of waiters. */
#include "job/waitable.h"

#include "base/memory.h"

#include <lumina/log.h>

#include <stdlib.h>
#include <string.h>

void *lum_waitable_create(size_t size, lum_wait_kind kind, const char *name)
{
    const size_t name_size = name ? strlen(name) + 1 : 0;
    lum_waitable *object = lum_allocate_aligned(size + name_size, lum_subject_label(&(lum_subject){ kind, name }).text);
    if (object)
        object->subject = (lum_subject){ kind, name ? memcpy((char *)object + size, name, name_size) : NULL };
    return object;
}

bool lum_waitable_unlock_if_unused(lum_waitable *object, bool busy)
{
    busy = busy || !lum_list_empty(&object->queue.waiters);
    lum_wait_queue_unlock(&object->queue);
    if (busy)
        LUM_LOG_ERROR("job", "%s is not destroyed, because it is in use", lum_subject_label(&object->subject).text);
    return !busy;
}

void lum_waitable_destroy(lum_waitable *object)
{
    if (!object)
        return;
    lum_wait_queue_lock(&object->queue);
    if (lum_waitable_unlock_if_unused(object, false))
        free(object);
}
