/* A priority level's shared first-in, first-out queue: for threads that have no deque, and for jobs that yield. */
#pragma once

#include "base/spinlock.h"
#include "job/job_record.h"

typedef struct lum_global_queue_cell {
    _Atomic uint32_t turn; /* less the cell's index, so that zeroed memory is a ready ring */
    lum_job job;
} lum_global_queue_cell;

typedef struct lum_global_queue {
    lum_global_queue_cell *cells;
    uint32_t capacity;
    _Atomic uint32_t head LUM_CACHE_ALIGNED;
    _Atomic uint32_t tail;

    /* What the ring had no room for. While this holds anything the ring takes nothing new, so order is kept. */
    _Atomic uint32_t overflow_count;
    lum_spinlock overflow_lock;
    lum_job_node *overflow_first, *overflow_last;
} lum_global_queue;

/* `capacity` is a power of two. */
lum_status lum_global_queue_init(lum_global_queue *global_queue, uint32_t capacity);
void lum_global_queue_free(lum_global_queue *global_queue);

/* Takes no lock. If it returns false, use lum_global_queue_push_node. */
bool lum_global_queue_push(lum_global_queue *global_queue, const lum_job *job);

/* Cannot fail. The node is the global queue's until lum_global_queue_pop hands it back. */
void lum_global_queue_push_node(lum_global_queue *global_queue, lum_job_node *node);

/* `*node` is the node that the job came in, or NULL. */
bool lum_global_queue_pop(lum_global_queue *global_queue, lum_job *job, lum_job_node **node);

/* Includes jobs that are still being pushed. */
static inline uint32_t lum_global_queue_count(const lum_global_queue *global_queue)
{
    const uint32_t head = atomic_load(&global_queue->head);
    return atomic_load(&global_queue->tail) - head + atomic_load(&global_queue->overflow_count);
}
