/* Which CPU each worker is pinned to, and for how long. */
#pragma once

#include "base/cpu_topology.h"

#include <lumina/clock.h>

#include <stdatomic.h>

/* A worker's. Only that worker changes it once it runs. */
typedef struct lum_pin {
    _Atomic int cpu; /* or LUM_UNPINNED */
    lum_time reviewed_at;
    lum_time delay; /* how long the thread had waited for a CPU by then, in all */
} lum_pin;

/* Whether a pool of that many workers is to be pinned. */
bool lum_pinning_helps(const lum_cpus *cpus, uint32_t worker_count);

/* The CPU for a worker of such a pool. */
int lum_pinning_cpu(const lum_cpus *cpus, uint32_t worker);

/* For a thread that is about to sleep: unpins it for good if others have kept it from its CPU. */
void lum_pin_review(lum_pin *pin);
