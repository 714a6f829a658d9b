/* Implements the global queue as a bounded ring for many producers and many consumers, with an overflow list.
 *
 * A thread claims a position by advancing `tail` or `head`, and each cell's `turn` says which position may use it
 * next: a cell is free for position p when its turn is p, and holds p's job when its turn is p + 1. */
#include "job/global_queue.h"

#include "base/memory.h"
#include "base/status.h"

#include <stdlib.h>

lum_status lum_global_queue_init(lum_global_queue *global_queue, uint32_t capacity)
{
    global_queue->capacity = capacity;
    global_queue->cells = lum_allocate(capacity, sizeof *global_queue->cells, "a job queue");
    return global_queue->cells ? LUM_OK : lum_error_status();
}

void lum_global_queue_free(lum_global_queue *global_queue)
{
    free(global_queue->cells);
}

/* Claims the position at `end` if its cell is `ahead` turns on from free, and gives the start of its lap. */
static lum_global_queue_cell *claim(lum_global_queue *global_queue, _Atomic uint32_t *end, uint32_t ahead,
                                    uint32_t *lap)
{
    uint32_t position = atomic_load(end);
    for (;;) {
        lum_global_queue_cell *cell = &global_queue->cells[position & (global_queue->capacity - 1)];
        *lap = position & ~(global_queue->capacity - 1);
        const int32_t lead = (int32_t)(atomic_load(&cell->turn) - (*lap + ahead));
        if (lead < 0)
            return NULL;
        if (lead > 0)
            position = atomic_load(end);
        else if (atomic_compare_exchange_weak(end, &position, position + 1))
            return cell;
    }
}

bool lum_global_queue_push(lum_global_queue *global_queue, const lum_job *job)
{
    uint32_t lap;
    lum_global_queue_cell *cell =
        atomic_load(&global_queue->overflow_count) ? NULL : claim(global_queue, &global_queue->tail, 0, &lap);
    if (!cell)
        return false;
    cell->job = *job;
    atomic_store_explicit(&cell->turn, lap + 1, memory_order_release); /* pairs with the load in claim */
    return true;
}

void lum_global_queue_push_node(lum_global_queue *global_queue, lum_job_node *node)
{
    node->next = NULL;
    lum_spinlock_lock(&global_queue->overflow_lock);
    *(global_queue->overflow_first ? &global_queue->overflow_last->next : &global_queue->overflow_first) = node;
    global_queue->overflow_last = node;
    atomic_fetch_add(&global_queue->overflow_count, 1);
    lum_spinlock_unlock(&global_queue->overflow_lock);
}

static lum_job_node *pop_node(lum_global_queue *global_queue)
{
    if (!atomic_load(&global_queue->overflow_count))
        return NULL;
    lum_spinlock_lock(&global_queue->overflow_lock);
    lum_job_node *node = global_queue->overflow_first;
    if (node) {
        global_queue->overflow_first = node->next;
        atomic_fetch_sub(&global_queue->overflow_count, 1);
    }
    lum_spinlock_unlock(&global_queue->overflow_lock);
    return node;
}

bool lum_global_queue_pop(lum_global_queue *global_queue, lum_job *job, lum_job_node **node)
{
    uint32_t lap;
    lum_global_queue_cell *cell = claim(global_queue, &global_queue->head, 1, &lap);
    *node = cell ? NULL : pop_node(global_queue);
    if (cell) {
        *job = cell->job;
        atomic_store_explicit(&cell->turn, lap + global_queue->capacity,
                              memory_order_release); /* as in lum_global_queue_push */
    } else if (*node) {
        *job = (*node)->job;
    }
    return cell || *node;
}
