/* A job as the queues hold it: by value, so that submitting one allocates nothing. */
#pragma once

#include "base/list.h"

#include <lumina/job.h>

typedef struct lum_fiber_context lum_fiber_context;
typedef struct lum_counter_impl lum_counter_impl;
typedef struct lum_token lum_token;

/* Each priority level has its own queues. In order of urgency. */
typedef enum lum_priority_level {
    LUM_PRIORITY_LEVEL_HIGH,
    LUM_PRIORITY_LEVEL_LONG, /* high and normal jobs marked LUM_JOB_LONG */
    LUM_PRIORITY_LEVEL_NORMAL,
    LUM_PRIORITY_LEVEL_LOW,
    LUM_PRIORITY_LEVEL_BACKGROUND,
    LUM_PRIORITY_LEVEL_COUNT,
} lum_priority_level;

/* Sets of priority levels, a bit each. */
enum {
    LUM_PRIORITY_LEVELS_ALL = (1 << LUM_PRIORITY_LEVEL_COUNT) - 1,
    LUM_PRIORITY_LEVELS_BRIEF = 1 << LUM_PRIORITY_LEVEL_HIGH | 1 << LUM_PRIORITY_LEVEL_NORMAL,
};

/* A run of a parallel loop's batches. The loop's counter counts batches, so a job stands for 1 + `extra` on it. */
typedef struct lum_batches {
    uint16_t first, extra;
} lum_batches;

static inline lum_batches lum_batches_from(uint32_t first, uint32_t end)
{
    return (lum_batches){ (uint16_t)first, (uint16_t)(end - first - 1) };
}

typedef struct lum_job {
    lum_job_function *run; /* NULL for a parked fiber that can go on, which is then in `data` */
    void *data;
    const char *name;
    lum_counter_impl *counter;
    lum_token *cancel;
    union {
        lum_batches batches;
        uint32_t ticket; /* with `refusal`: where its message is */
    };
    uint8_t level;
    uint8_t stack_class;
    uint8_t refusal; /* a lum_status: the job is to fail with it, unstarted */
} lum_job;

static inline bool lum_job_is_resumption(const lum_job *job)
{
    return job->run == NULL;
}

/* What the job stands for on its counter. */
static inline uint32_t lum_job_weight(const lum_job *job)
{
    return job->refusal ? 1 : 1u + job->batches.extra;
}

/* A job outside the queues: held back by a counter, or waiting for room. */
typedef struct lum_job_node {
    struct lum_job_node *next;
    lum_scheduler *scheduler;
    lum_job job;
} lum_job_node;
