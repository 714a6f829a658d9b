/* Allocates job nodes once, and then reuses them. */
#include "job/node_pool.h"

#include "base/memory.h"
#include "job/scheduler.h"

#include <stdlib.h>

enum {
    BATCH = 32
};

static void push(lum_job_node **list, lum_job_node *node)
{
    node->next = *list;
    *list = node;
}

static lum_job_node *pop(lum_job_node **list)
{
    lum_job_node *node = *list;
    if (node)
        *list = node->next;
    return node;
}

static lum_job_node *make_node(lum_scheduler *scheduler)
{
    lum_job_node *node = NULL;
    if (atomic_fetch_add(&scheduler->nodes.made, 1) >= LUM_MAX_JOB_NODES)
        lum_fail(LUM_ERROR_LIMIT, "%d jobs are held back or queued from outside, which is the limit",
                 LUM_MAX_JOB_NODES);
    else
        node = lum_allocate(1, sizeof *node, "a queued job");
    if (node)
        node->scheduler = scheduler;
    else
        atomic_fetch_sub(&scheduler->nodes.made, 1);
    return node;
}

lum_job_node *lum_node_take(lum_scheduler *scheduler, lum_runner *runner)
{
    if (runner && runner->nodes) {
        runner->node_count--;
        return pop(&runner->nodes);
    }
    lum_node_pool *pool = &scheduler->nodes;
    lum_spinlock_lock(&pool->lock);
    lum_job_node *node = pop(&pool->idle);
    for (; runner && pool->idle && runner->node_count < BATCH; runner->node_count++)
        push(&runner->nodes, pop(&pool->idle));
    lum_spinlock_unlock(&pool->lock);
    return node ? node : make_node(scheduler);
}

void lum_node_give(lum_runner *runner, lum_job_node *node)
{
    if (runner && runner->node_count < 2 * BATCH) {
        runner->node_count++;
        push(&runner->nodes, node);
        return;
    }
    lum_node_pool *pool = &node->scheduler->nodes;
    lum_spinlock_lock(&pool->lock);
    push(&pool->idle, node);
    for (; runner && runner->node_count > BATCH; runner->node_count--)
        push(&pool->idle, pop(&runner->nodes));
    lum_spinlock_unlock(&pool->lock);
}

void lum_nodes_free(lum_job_node *list)
{
    while (list)
        free(pop(&list));
}
