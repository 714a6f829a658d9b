/* Full memory fences, for a side that stores one thing and must then load another. */
#pragma once

#include "base/compiler.h"

#include <stdatomic.h>

/* TSan does not model fences, and gcc refuses them under it. The processor takes a locked instruction for one. */
static inline void lum_fence(void)
{
#if LUM_TSAN
    atomic_int unshared = 0;
    atomic_fetch_add(&unshared, 1);
#else
    atomic_thread_fence(memory_order_seq_cst);
#endif
}

/* Makes a fence of the sequentially consistent read-modify-write just before it. On x86 that is one already. */
static inline void lum_fence_after_update(void)
{
#ifdef __x86_64__
    atomic_signal_fence(memory_order_seq_cst);
#else
    lum_fence();
#endif
}
