/* A bounded ring for many producers and many consumers, with a list behind it.
 *
 * A thread claims a position by advancing `tail` or `head`, and each cell's `turn` says which position may use it
 * next: a cell is free for position p when its turn is p, and holds p's job when its turn is p + 1. */
#include "job/inbox.h"

#include "base/memory.h"
#include "base/status.h"

#include <stdlib.h>

lum_status lum_inbox_init(lum_inbox *inbox, uint32_t capacity)
{
    inbox->capacity = capacity;
    inbox->cells = lum_allocate(capacity, sizeof *inbox->cells, "a job queue");
    return inbox->cells ? LUM_OK : lum_error_status();
}

void lum_inbox_free(lum_inbox *inbox)
{
    free(inbox->cells);
}

/* Claims the position at `end` if its cell is `ahead` turns on from free, and gives the start of its lap. */
static lum_inbox_cell *claim(lum_inbox *inbox, _Atomic uint32_t *end, uint32_t ahead, uint32_t *lap)
{
    uint32_t position = atomic_load(end);
    for (;;) {
        lum_inbox_cell *cell = &inbox->cells[position & (inbox->capacity - 1)];
        *lap = position & ~(inbox->capacity - 1);
        const int32_t lead = (int32_t)(atomic_load(&cell->turn) - (*lap + ahead));
        if (lead < 0)
            return NULL;
        if (lead > 0)
            position = atomic_load(end);
        else if (atomic_compare_exchange_weak(end, &position, position + 1))
            return cell;
    }
}

bool lum_inbox_push(lum_inbox *inbox, const lum_job *job)
{
    uint32_t lap;
    lum_inbox_cell *cell = atomic_load(&inbox->overflow_count) ? NULL : claim(inbox, &inbox->tail, 0, &lap);
    if (!cell)
        return false;
    cell->job = *job;
    atomic_store_explicit(&cell->turn, lap + 1, memory_order_release); /* pairs with the load in claim */
    return true;
}

void lum_inbox_push_node(lum_inbox *inbox, lum_job_node *node)
{
    node->next = NULL;
    lum_spinlock_lock(&inbox->overflow_lock);
    *(inbox->overflow_first ? &inbox->overflow_last->next : &inbox->overflow_first) = node;
    inbox->overflow_last = node;
    atomic_fetch_add(&inbox->overflow_count, 1);
    lum_spinlock_unlock(&inbox->overflow_lock);
}

static lum_job_node *pop_node(lum_inbox *inbox)
{
    if (!atomic_load(&inbox->overflow_count))
        return NULL;
    lum_spinlock_lock(&inbox->overflow_lock);
    lum_job_node *node = inbox->overflow_first;
    if (node) {
        inbox->overflow_first = node->next;
        atomic_fetch_sub(&inbox->overflow_count, 1);
    }
    lum_spinlock_unlock(&inbox->overflow_lock);
    return node;
}

bool lum_inbox_pop(lum_inbox *inbox, lum_job *job, lum_job_node **node)
{
    uint32_t lap;
    lum_inbox_cell *cell = claim(inbox, &inbox->head, 1, &lap);
    *node = cell ? NULL : pop_node(inbox);
    if (cell) {
        *job = cell->job;
        atomic_store_explicit(&cell->turn, lap + inbox->capacity, memory_order_release); /* as in lum_inbox_push */
    } else if (*node) {
        *job = (*node)->job;
    }
    return cell || *node;
}
