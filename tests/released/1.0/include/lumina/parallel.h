/* Loops that run on every core. See lum_parallel_for(3). */
#ifndef LUMINA_PARALLEL_H
#define LUMINA_PARALLEL_H

#include <lumina/job.h>

LUM_BEGIN_DECLS

typedef struct lum_for_desc {
    size_t size;
    const char *name;
    size_t count;
    size_t min_batch; /* the fewest items that are worth a call; default 1 */
    lum_status (*run)(void *data, size_t begin, size_t end);
    void *data;
    lum_priority priority;
    uint32_t flags; /* lum_job_flags */
} lum_for_desc;

#define LUM_FOR(...) LUM_DESC(lum_for_desc, __VA_ARGS__)

/* Calls .run on batches that cover 0 to .count, cut by .count and .min_batch alone. Returns when they have ended,
 * with the failure of the lowest batch that failed. Any thread, and loops nest. May park. */
LUM_API lum_status lum_parallel_for(lum_scheduler *scheduler, const lum_for_desc *desc);

typedef struct lum_reduce_desc {
    size_t size;
    const char *name;
    size_t count;
    size_t min_batch;
    size_t value_size;    /* at most 64 KiB */
    const void *identity; /* what each batch's value starts as; default all zeroes */
    lum_status (*run)(void *data, size_t begin, size_t end, void *value);
    void (*combine)(void *data, void *value, const void *next);
    void *data;
    lum_priority priority;
    uint32_t flags; /* lum_job_flags */
} lum_reduce_desc;

#define LUM_REDUCE(...) LUM_DESC(lum_reduce_desc, __VA_ARGS__)

/* Like lum_parallel_for, and then combines the batches' values in order into `result`, which is therefore the same,
 * bit for bit, with any number of workers. On failure `result` is untouched. */
LUM_API lum_status lum_parallel_reduce(lum_scheduler *scheduler, const lum_reduce_desc *desc, void *result);

LUM_END_DECLS

#endif
