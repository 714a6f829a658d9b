/* A lane's shared first-in, first-out queue: for threads that have no deque, and for jobs that yield. */
#pragma once

#include "base/spinlock.h"
#include "job/record.h"

typedef struct lum_inbox_cell {
    _Atomic uint32_t turn; /* less the cell's index, so that zeroed memory is a ready ring */
    lum_job job;
} lum_inbox_cell;

typedef struct lum_inbox {
    lum_inbox_cell *cells;
    uint32_t capacity;
    _Atomic uint32_t head LUM_CACHE_ALIGNED;
    _Atomic uint32_t tail;

    /* What the ring had no room for. While this holds anything the ring takes nothing new, so order is kept. */
    _Atomic uint32_t overflow_count;
    lum_spinlock overflow_lock;
    lum_job_node *overflow_first, *overflow_last;
} lum_inbox;

/* `capacity` is a power of two. */
lum_status lum_inbox_init(lum_inbox *inbox, uint32_t capacity);
void lum_inbox_free(lum_inbox *inbox);

/* Takes no lock. If it returns false, use lum_inbox_push_node. */
bool lum_inbox_push(lum_inbox *inbox, const lum_job *job);

/* Cannot fail. The node is the inbox's until lum_inbox_pop hands it back. */
void lum_inbox_push_node(lum_inbox *inbox, lum_job_node *node);

/* `*node` is the node that the job came in, or NULL. */
bool lum_inbox_pop(lum_inbox *inbox, lum_job *job, lum_job_node **node);

/* Includes jobs that are still being pushed. */
static inline uint32_t lum_inbox_count(const lum_inbox *inbox)
{
    const uint32_t head = atomic_load(&inbox->head);
    return atomic_load(&inbox->tail) - head + atomic_load(&inbox->overflow_count);
}
