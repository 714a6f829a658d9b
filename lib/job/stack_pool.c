/* Allocates fiber stacks from large mappings, and keeps them for reuse. From low address to high, each is a guard, the
 * stack, and the lum_fiber_context. Only the pages that a job touches take memory. */
#include "job/stack_pool.h"

#include "base/memory.h"
#include "base/procfs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102 /* Linux 6.13 */
#endif

enum {
    STACKS_PER_SLAB = 32,
    SLACK = 64 * 1024, /* beyond the promise: for the context, the loop, and the waits beneath an inlined job */
    DEFAULT_MAP_COUNT = 65530,
};

struct lum_slab {
    lum_slab *next;
    void *start;
    size_t size;
};

lum_status lum_stacks_init(lum_stacks *stacks, lum_scheduler *scheduler, size_t promise, size_t limit)
{
    stacks->scheduler = scheduler;
    stacks->promise = lum_align_up(promise, lum_page_size());
    stacks->limit = limit;
    pthread_mutex_init(&stacks->growth, NULL);
    stacks->idle = lum_map_pages(limit * sizeof(lum_fiber_context *), "the fiber pool");
    return stacks->idle ? LUM_OK : lum_error_status();
}

void lum_stacks_free(lum_stacks *stacks)
{
    for (lum_fiber_context *fiber = atomic_load(&stacks->newest); fiber; fiber = fiber->next_made)
        lum_fiber_destroy(fiber);
    for (lum_slab *slab = stacks->slabs, *next; slab; slab = next) {
        next = slab->next;
        munmap(slab->start, slab->size);
        free(slab);
    }
    if (stacks->idle)
        munmap(stacks->idle, stacks->limit * sizeof(lum_fiber_context *));
}

lum_status lum_stacks_class_for(const lum_stacks *stacks, size_t size, uint8_t *stack_class)
{
    if (size > LUM_MAX_STACK_SIZE)
        return lum_fail(LUM_ERROR_LIMIT, "a stack of %zu bytes is past the limit of %d MiB", size,
                        LUM_MAX_STACK_SIZE >> 20);
    for (*stack_class = 0; lum_stacks_promise(stacks, *stack_class) < size;)
        ++*stack_class;
    return LUM_OK;
}

static char *map_slab(lum_stacks *stacks, size_t size)
{
    lum_slab *slab = lum_allocate(1, sizeof *slab, "fiber stacks");
    void *start = slab ? lum_map_pages(size, "fiber stacks") : NULL;
    if (!start) {
        free(slab);
        return NULL;
    }
    madvise(start, size, MADV_NOHUGEPAGE); /* or one touched page would commit several whole stacks */
    *slab = (lum_slab){ .next = stacks->slabs, .start = start, .size = size };
    stacks->slabs = slab;
    return start;
}

/* An emulator may accept advice and ignore it, so make the kernel read the guard once. */
static bool install_guard_region(const lum_stacks *stacks, char *guard)
{
    if (madvise(guard, LUM_STACK_GUARD_SIZE, MADV_GUARD_INSTALL) != 0)
        return false;
    return atomic_load(&stacks->made) > 0 || (faccessat(-1, guard, F_OK, 0) != 0 && errno == EFAULT);
}

/* Without guard regions each stack takes two of the process's mappings. An eighth of them is left for the rest of the
 * program, which would otherwise find that malloc and pthread_create fail. */
static lum_status install_guard(lum_stacks *stacks, char *guard)
{
    if (!stacks->mapping_limit) {
        if (install_guard_region(stacks, guard))
            return LUM_OK;
        const long allowed = lum_kernel_number("/proc/sys/vm/max_map_count");
        stacks->mapping_limit =
            atomic_load(&stacks->made) + (size_t)(allowed > 16 ? allowed : DEFAULT_MAP_COUNT) / 16 * 7;
    }
    if (atomic_load(&stacks->made) >= stacks->mapping_limit)
        return lum_fail(LUM_ERROR_LIMIT,
                        "%zu fibers are in use, the limit on a kernel without guard regions; "
                        "raise vm.max_map_count, or use Linux 6.13 or later",
                        stacks->mapping_limit);
    if (mprotect(guard, LUM_STACK_GUARD_SIZE, PROT_NONE) != 0)
        return lum_fail_errno(errno, "cannot guard a fiber's stack (see vm.max_map_count)");
    return LUM_OK;
}

/* Returns the start of a guarded stretch of `stride` bytes. */
static char *carve_small(lum_stacks *stacks, size_t stride)
{
    if (!stacks->uncarved_count) {
        stacks->uncarved = map_slab(stacks, stride * STACKS_PER_SLAB);
        stacks->uncarved_count = stacks->uncarved ? STACKS_PER_SLAB : 0;
    }
    if (!stacks->uncarved_count || install_guard(stacks, stacks->uncarved) != LUM_OK)
        return NULL;
    stacks->uncarved_count--;
    stacks->uncarved += stride;
    return stacks->uncarved - stride;
}

static char *carve_large(lum_stacks *stacks, size_t stride)
{
    char *start = map_slab(stacks, stride);
    if (!start || install_guard(stacks, start) == LUM_OK)
        return start;
    lum_slab *slab = stacks->slabs;
    stacks->slabs = slab->next;
    munmap(start, stride);
    free(slab);
    return NULL;
}

/* Pooled fibers are of no use to a job that needs a larger one, so they do not count against it. */
static bool at_limit(lum_stacks *stacks, unsigned stack_class)
{
    lum_spinlock_lock(&stacks->lock);
    const size_t useless = stack_class ? stacks->idle_count : 0;
    lum_spinlock_unlock(&stacks->lock);
    return atomic_load(&stacks->made) - useless >= stacks->limit;
}

static LUM_COLD lum_fiber_context *make_fiber(lum_stacks *stacks, unsigned stack_class)
{
    const size_t size = lum_stacks_promise(stacks, stack_class) + SLACK;
    char *start = NULL;
    lum_fiber_context *fiber = NULL;

    pthread_mutex_lock(&stacks->growth);
    if (at_limit(stacks, stack_class))
        lum_fail(LUM_ERROR_LIMIT, "%zu fibers are in use, which is the limit; raise .max_fibers", stacks->limit);
    else
        start = (stack_class ? carve_large : carve_small)(stacks, LUM_STACK_GUARD_SIZE + size);
    if (start) {
        fiber = lum_fiber_create(stacks->scheduler, start + LUM_STACK_GUARD_SIZE, size);
        fiber->stack_class = (uint8_t)stack_class;
        fiber->next_made = atomic_load(&stacks->newest);
        atomic_store(&stacks->newest, fiber);
        atomic_fetch_add(&stacks->made, 1);
    }
    pthread_mutex_unlock(&stacks->growth);
    return fiber;
}

static lum_fiber_context *take_large(lum_stacks *stacks, unsigned stack_class)
{
    lum_spinlock_lock(&stacks->lock);
    lum_fiber_context *fiber = stacks->idle_large[stack_class];
    if (fiber)
        stacks->idle_large[stack_class] = fiber->next_free;
    lum_spinlock_unlock(&stacks->lock);
    return fiber;
}

size_t lum_stacks_take_many(lum_stacks *stacks, lum_fiber_context **fibers, size_t most)
{
    lum_spinlock_lock(&stacks->lock);
    const size_t count = LUM_MIN(most, stacks->idle_count);
    stacks->idle_count -= count;
    memcpy(fibers, stacks->idle + stacks->idle_count, count * sizeof(lum_fiber_context *));
    lum_spinlock_unlock(&stacks->lock);
    if (count)
        return count;

    *fibers = make_fiber(stacks, 0);
    for (unsigned larger = 1; !*fibers && larger < LUM_STACK_CLASSES; larger++)
        *fibers = take_large(stacks, larger);
    return *fibers != NULL;
}

lum_fiber_context *lum_stacks_take(lum_stacks *stacks, unsigned stack_class)
{
    lum_fiber_context *fiber = NULL;
    if (stack_class == 0)
        lum_stacks_take_many(stacks, &fiber, 1);
    else if (!(fiber = take_large(stacks, stack_class)))
        fiber = make_fiber(stacks, stack_class);
    return fiber;
}

void lum_stacks_give(lum_stacks *stacks, lum_fiber_context *const *fibers, size_t count)
{
    lum_spinlock_lock(&stacks->lock);
    for (size_t i = 0; i < count; i++) {
        lum_fiber_context *fiber = fibers[i];
        if (fiber->stack_class) {
            fiber->next_free = stacks->idle_large[fiber->stack_class];
            stacks->idle_large[fiber->stack_class] = fiber;
        } else {
            stacks->idle[stacks->idle_count++] = fiber;
        }
    }
    lum_spinlock_unlock(&stacks->lock);
}
