/* Which CPUs the process may use, and how much of them. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct lum_cpus {
    int count;                   /* in the affinity mask; 0 if the kernel would not say */
    int usable;                  /* at least 1; less than `count` where a quota shares the CPUs with others */
    uint16_t order[CPU_SETSIZE]; /* one CPU of each physical core, and then their siblings */
} lum_cpus;

/* For the process's affinity mask. The order begins with the caller's CPU, and differs from call to call. */
void lum_cpus_detect(lum_cpus *cpus);

/* For `mask`, with /proc and /sys found under the folder `root`. The order begins with the CPU `first`, if that is in
 * the mask, and `seed` decides the rest. */
void lum_cpus_describe(lum_cpus *cpus, const cpu_set_t *mask, const char *root, int first, uint64_t seed);
