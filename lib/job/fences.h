/* Memory fences that are cheaper than C11's, and prefetching for a write. */
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>

/* For a side that stores one thing and must then load another.
 * TSan does not model fences, and gcc refuses them under it. The processor takes a locked instruction for one. */
static inline void lum_memory_fence(void)
{
#if LUM_TSAN
    atomic_int unshared = 0;
    atomic_fetch_add(&unshared, 1);
#else
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

/* Makes a fence of the sequentially consistent read-modify-write just before it. On x86 that is one already. */
static inline void lum_memory_fence_after_update(void)
{
#ifdef __x86_64__
    atomic_signal_fence(memory_order_seq_cst);
#else
    lum_memory_fence();
#endif
}

/* Reading a line that another core has written, and then writing it, is two misses. After this it is one. Compilers
 * emit the x86 instruction only when told the exact processor, though every one of them accepts it. */
static LUM_INLINE void lum_prefetch_to_write(const void *address)
{
#ifdef __x86_64__
    __asm__ volatile("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}
