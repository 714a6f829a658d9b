/* On an x86-64 host, qemu 7.2 lets a load pass an earlier store even when both are seq_cst, which no aarch64 processor
 * does. Every source is given this header, to put a fence between them. */
#ifndef __ASSEMBLER__
#include <stdatomic.h>

#undef atomic_store_explicit
#define atomic_store_explicit(object, value, order)                 \
    __extension__({                                                 \
        __auto_type fenced_object = (object);                       \
        __typeof__((void)0, *fenced_object) fenced_value = (value); \
        __atomic_store(fenced_object, &fenced_value, order);        \
        if ((order) == memory_order_seq_cst)                        \
            atomic_thread_fence(memory_order_seq_cst);              \
    })
#endif
