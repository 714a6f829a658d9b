/* A first-in, first-out queue of fixed-size items, copied in and out, for any threads and jobs.
 * See lum_queue_create(3). */
#ifndef LUMINA_QUEUE_H
#define LUMINA_QUEUE_H

#include <lumina/job.h>

LUM_BEGIN_DECLS

typedef struct lum_queue lum_queue;

typedef struct lum_queue_desc {
    size_t size;
    const char *name; /* copied */
    size_t item_size; /* from 1 byte to 64 KiB */
    size_t capacity;  /* in items; by default only the limit of 1 GiB bounds it */
} lum_queue_desc;

#define LUM_QUEUE(...) LUM_DESC(lum_queue_desc, __VA_ARGS__)

/* Returns NULL on failure. */
LUM_API lum_queue *lum_queue_create(const lum_queue_desc *desc);

/* Drops the items. Accepts NULL; a queue with waiters is left alone, with an error in the log. */
LUM_API void lum_queue_destroy(lum_queue *queue);

/* Wait for room, or for an item. May park; can be cancelled. */
LUM_API lum_status lum_queue_push(lum_queue *queue, const void *item);
LUM_API lum_status lum_queue_push_for(lum_queue *queue, const void *item, lum_time timeout);
LUM_API lum_status lum_queue_pop(lum_queue *queue, void *item);
LUM_API lum_status lum_queue_pop_for(lum_queue *queue, void *item, lum_time timeout);

/* Never park: a full or an empty queue gives LUM_ERROR_TIMEOUT. */
LUM_API lum_status lum_queue_try_push(lum_queue *queue, const void *item);
LUM_API lum_status lum_queue_try_pop(lum_queue *queue, void *item);

/* Pushes past the capacity, and drops nothing. Never parks. */
LUM_API lum_status lum_queue_force_push(lum_queue *queue, const void *item);

/* Takes every item in one step, calls `visit` on each in order, and returns how many there were. `visit` may use the
 * queue; what it pushes stays for the next call. */
LUM_API size_t lum_queue_pop_all(lum_queue *queue, void (*visit)(void *data, void *item), void *data);

/* From now on a push gives LUM_ERROR_CLOSED, and so does a pop once the queue is empty. Wakes the waiters. */
LUM_API void lum_queue_close(lum_queue *queue);

/* How many items it held a moment ago. */
LUM_API size_t lum_queue_count(lum_queue *queue);

LUM_END_DECLS

#endif
