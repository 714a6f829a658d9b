/* The scheduler's pool of fibers, and the guarded stacks that they live on. */
#pragma once

#include "base/spinlock.h"
#include "job/fiber.h"

#include <pthread.h>

enum {
    LUM_STACK_CLASSES = 16, /* class n promises a job the scheduler's stack size times 2^n */
    LUM_STACK_GUARD_SIZE = 64 * 1024,
    LUM_MIN_STACK_SIZE = 32 * 1024,
    LUM_MAX_STACK_SIZE = 256 * 1024 * 1024,
};

typedef struct lum_slab lum_slab;

typedef struct lum_stacks {
    lum_scheduler *scheduler;
    size_t promise; /* of class 0 */
    size_t limit;

    lum_spinlock lock LUM_CACHE_ALIGNED;
    lum_fiber_context **idle; /* of class 0: an array, so that moving many does not touch their cold pages */
    size_t idle_count;
    lum_fiber_context *idle_large[LUM_STACK_CLASSES];

    pthread_mutex_t growth;
    lum_slab *slabs;
    char *uncarved; /* what is left of the newest slab of class 0 */
    size_t uncarved_count;
    size_t mapping_limit; /* how many fibers the kernel has mappings for; 0 while guards need none */
    _Atomic size_t made;
    _Atomic(lum_fiber_context *) newest; /* heads the list of all fibers, which only grows */
} lum_stacks;

lum_status lum_stacks_init(lum_stacks *stacks, lum_scheduler *scheduler, size_t promise, size_t limit);

/* No fiber may be in use. Accepts all zeroes. */
void lum_stacks_free(lum_stacks *stacks);

/* Takes up to `most` fibers of class 0. Returns how many, or 0 after lum_fail. */
size_t lum_stacks_take_many(lum_stacks *stacks, lum_fiber_context **fibers, size_t most);

/* Returns NULL after lum_fail. */
lum_fiber_context *lum_stacks_take(lum_stacks *stacks, unsigned stack_class);

void lum_stacks_give(lum_stacks *stacks, lum_fiber_context *const *fibers, size_t count);

/* The class that promises at least `size` bytes. */
lum_status lum_stacks_class_for(const lum_stacks *stacks, size_t size, uint8_t *stack_class);

static inline size_t lum_stacks_promise(const lum_stacks *stacks, unsigned stack_class)
{
    return stacks->promise << stack_class;
}
