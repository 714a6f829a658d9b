/* The pool of job nodes. Each runner keeps a few, and trades the rest with the scheduler in batches. */
#pragma once

#include "base/spinlock.h"
#include "job/fiber.h"

enum {
    LUM_MAX_JOB_NODES = 1 << 22
};

typedef struct lum_node_pool {
    lum_spinlock lock;
    lum_job_node *idle;
    _Atomic uint32_t made;
} lum_node_pool;

/* `runner` is the caller's in this scheduler, or NULL. Taking returns NULL after lum_fail. */
lum_job_node *lum_node_take(lum_scheduler *scheduler, lum_runner *runner);
void lum_node_give(lum_runner *runner, lum_job_node *node);

void lum_nodes_free(lum_job_node *list);
