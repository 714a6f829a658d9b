/* Bounded blocking queues. A ring of items under a lock. Pushers wait only while it is full and poppers only while it
 * is empty, so they share one queue of waiters; whoever grants a wait also moves the item. */
#include "base/memory.h"
#include "base/sized_struct.h"
#include "job/waitable.h"

#include <lumina/queue.h>

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ITEM_SIZE = 64 * 1024,
    MAX_BYTES = 1 << 30,
    FIRST_SLOTS = 16
};

typedef struct ring {
    char *items;
    size_t slots, first, count;
} ring;

struct lum_queue {
    lum_waitable base;
    size_t item_size;
    size_t capacity;
    ring held;
    ring spare; /* the storage that lum_queue_pop_all has finished with */
    bool closed;
};

/* A waiter's `detail`. */
typedef struct transfer {
    const void *source; /* a pusher's item */
    void *target;       /* where a popper wants one */
    lum_status status;  /* set by the granter */
} transfer;

lum_queue *lum_queue_create(const lum_queue_desc *desc)
{
    lum_queue_desc own;
    if (LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return NULL;
    if (own.item_size == 0 || own.item_size > MAX_ITEM_SIZE || own.capacity > MAX_BYTES / own.item_size) {
        lum_fail(LUM_ERROR_LIMIT,
                 "%s cannot hold %zu items of %zu bytes: an item takes 1 byte to %d KiB, and all 1 GiB",
                 lum_subject_label(&(lum_subject){ LUM_WAIT_QUEUE, own.name }).text, own.capacity, own.item_size,
                 MAX_ITEM_SIZE >> 10);
        return NULL;
    }
    lum_queue *queue = lum_waitable_create(sizeof *queue, LUM_WAIT_QUEUE, own.name);
    if (queue) {
        queue->item_size = own.item_size;
        queue->capacity = own.capacity ? own.capacity : SIZE_MAX;
    }
    return queue;
}

void lum_queue_destroy(lum_queue *queue)
{
    if (!queue)
        return;
    lum_wait_queue_lock(&queue->base.queue);
    if (!lum_waitable_unlock_if_unused(&queue->base, false))
        return;
    free(queue->held.items);
    free(queue->spare.items);
    free(queue);
}

static char *item_at(const lum_queue *queue, const ring *items, size_t offset)
{
    const size_t slot = items->first + offset;
    return items->items + (slot < items->slots ? slot : slot - items->slots) * queue->item_size;
}

/* The caller holds the lock, as for the next three. The ring is full. */
static lum_status grow(lum_queue *queue)
{
    ring *held = &queue->held;
    const size_t slots = LUM_MIN(LUM_MAX(held->slots * 2, FIRST_SLOTS), MAX_BYTES / queue->item_size);
    if (slots == held->slots)
        return lum_fail(LUM_ERROR_LIMIT, "%s holds %zu items, which is its limit of 1 GiB",
                        lum_subject_label(&queue->base.subject).text, slots);
    char *items = lum_reallocate(held->items, slots, queue->item_size, lum_subject_label(&queue->base.subject).text);
    if (!items)
        return lum_error_status();
    if (held->first) {
        const size_t moved_first = held->first + slots - held->slots;
        memmove(items + moved_first * queue->item_size, items + held->first * queue->item_size,
                (held->slots - held->first) * queue->item_size);
        held->first = moved_first;
    }
    held->items = items;
    held->slots = slots;
    return LUM_OK;
}

static lum_status append(lum_queue *queue, const void *item)
{
    const lum_status status = queue->held.count < queue->held.slots ? LUM_OK : grow(queue);
    if (status == LUM_OK)
        memcpy(item_at(queue, &queue->held, queue->held.count++), item, queue->item_size);
    return status;
}

/* Grants the first pusher, or popper. One of the other kind can be in the way only if it has given up. */
static transfer *grant_next(lum_queue *queue, bool pusher, lum_list *granted)
{
    LUM_LIST_FOR_EACH(link, &queue->base.queue.waiters) {
        lum_waiter *waiter = lum_waiter_of(link);
        transfer *request = waiter->detail;
        if ((request->source != NULL) == pusher) {
            if (lum_wait_queue_grant(&queue->base.queue, waiter, granted))
                return request;
        } else if (atomic_load(&waiter->outcome) == LUM_OUTCOME_PENDING) {
            break;
        }
    }
    return NULL;
}

static void admit_pushers_and_unlock(lum_queue *queue)
{
    lum_list granted = { 0 };
    for (transfer *pusher; queue->held.count < queue->capacity && (pusher = grant_next(queue, true, &granted));)
        pusher->status = append(queue, pusher->source);
    lum_wait_queue_unlock_and_wake(&queue->base.queue, &granted);
}

static lum_status unlock_as_closed(lum_queue *queue)
{
    lum_fail(LUM_ERROR_CLOSED, "%s is closed", lum_subject_label(&queue->base.subject).text);
    lum_wait_queue_unlock(&queue->base.queue);
    return LUM_ERROR_CLOSED;
}

/* A waiter that was woken by lum_queue_close must not touch the queue again: it may be gone. */
static lum_status wait_for_transfer(lum_queue *queue, const lum_thread_state *thread, lum_time timeout,
                                    transfer request)
{
    if (timeout <= 0) {
        lum_wait_queue_unlock(&queue->base.queue);
        return lum_fail_plain(LUM_ERROR_TIMEOUT, request.source ? "the queue is full" : "the queue is empty");
    }
    const lum_status status = lum_waitable_wait(&queue->base, thread, timeout, &request);
    if (status != LUM_OK || request.status == LUM_OK)
        return status;
    return lum_fail(request.status, "while waiting for a queue: %s", lum_status_text(request.status));
}

static lum_status push(lum_queue *queue, const void *item, lum_time timeout, size_t capacity)
{
    const lum_thread_state *thread = lum_waitable_enter(&queue->base, timeout);
    if (queue->closed)
        return unlock_as_closed(queue);
    if (queue->held.count >= capacity)
        return wait_for_transfer(queue, thread, timeout, (transfer){ .source = item });

    lum_list granted = { 0 };
    lum_status status = LUM_OK;
    const transfer *popper = grant_next(queue, false, &granted);
    if (popper)
        memcpy(popper->target, item, queue->item_size);
    else
        status = append(queue, item);
    lum_wait_queue_unlock_and_wake(&queue->base.queue, &granted);
    return status;
}

lum_status lum_queue_push_for(lum_queue *queue, const void *item, lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(queue, LUM_ERROR_INVALID);
    LUM_REQUIRE_ARGUMENT(item, LUM_ERROR_INVALID);
    return push(queue, item, timeout, queue->capacity);
}

lum_status lum_queue_push(lum_queue *queue, const void *item)
{
    return lum_queue_push_for(queue, item, LUM_FOREVER);
}

lum_status lum_queue_try_push(lum_queue *queue, const void *item)
{
    return lum_queue_push_for(queue, item, 0);
}

lum_status lum_queue_force_push(lum_queue *queue, const void *item)
{
    LUM_REQUIRE_ARGUMENT(queue, LUM_ERROR_INVALID);
    LUM_REQUIRE_ARGUMENT(item, LUM_ERROR_INVALID);
    return push(queue, item, 0, SIZE_MAX);
}

lum_status lum_queue_pop_for(lum_queue *queue, void *item, lum_time timeout)
{
    LUM_REQUIRE_ARGUMENT(queue, LUM_ERROR_INVALID);
    LUM_REQUIRE_ARGUMENT(item, LUM_ERROR_INVALID);
    const lum_thread_state *thread = lum_waitable_enter(&queue->base, timeout);
    ring *held = &queue->held;
    if (!held->count)
        return queue->closed ? unlock_as_closed(queue)
                             : wait_for_transfer(queue, thread, timeout, (transfer){ .target = item });
    memcpy(item, item_at(queue, held, 0), queue->item_size);
    held->first = held->first + 1 == held->slots ? 0 : held->first + 1;
    held->count--;
    admit_pushers_and_unlock(queue);
    return LUM_OK;
}

lum_status lum_queue_pop(lum_queue *queue, void *item)
{
    return lum_queue_pop_for(queue, item, LUM_FOREVER);
}

lum_status lum_queue_try_pop(lum_queue *queue, void *item)
{
    return lum_queue_pop_for(queue, item, 0);
}

size_t lum_queue_pop_all(lum_queue *queue, void (*visit)(void *data, void *item), void *data)
{
    LUM_REQUIRE_ARGUMENT(queue, 0);
    LUM_REQUIRE_ARGUMENT(visit, 0);
    lum_wait_queue_lock(&queue->base.queue);
    const ring taken = queue->held;
    if (!taken.count) {
        lum_wait_queue_unlock(&queue->base.queue);
        return 0;
    }
    queue->held = queue->spare;
    queue->spare = (ring){ 0 };
    admit_pushers_and_unlock(queue);

    for (size_t i = 0; i < taken.count; i++)
        visit(data, item_at(queue, &taken, i));

    lum_wait_queue_lock(&queue->base.queue);
    char *surplus = queue->spare.items;
    queue->spare = (ring){ .items = taken.items, .slots = taken.slots };
    lum_wait_queue_unlock(&queue->base.queue);
    free(surplus);
    return taken.count;
}

void lum_queue_close(lum_queue *queue)
{
    lum_list granted = { 0 };
    if (!queue)
        return;
    lum_wait_queue_lock(&queue->base.queue);
    queue->closed = true;
    for (const lum_waiter *waiter; (waiter = lum_wait_queue_grant_next(&queue->base.queue, &granted));)
        ((transfer *)waiter->detail)->status = LUM_ERROR_CLOSED;
    lum_wait_queue_unlock_and_wake(&queue->base.queue, &granted);
}

size_t lum_queue_count(lum_queue *queue)
{
    LUM_REQUIRE_ARGUMENT(queue, 0);
    lum_wait_queue_lock(&queue->base.queue);
    const size_t count = queue->held.count;
    lum_wait_queue_unlock(&queue->base.queue);
    return count;
}
