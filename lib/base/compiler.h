/* Macros for compiler attributes and builtins. */
#pragma once

#include <stddef.h>

#define LUM_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define LUM_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LUM_COLD __attribute__((cold, noinline))
#define LUM_NOINLINE __attribute__((noinline))
#define LUM_INLINE inline __attribute__((always_inline))

/* Two 64-byte lines, because processors fetch them in pairs. */
#define LUM_CACHE_LINE 128
#define LUM_CACHE_ALIGNED __attribute__((aligned(LUM_CACHE_LINE)))

#define LUM_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LUM_CONTAINER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* These evaluate an argument twice. */
#define LUM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define LUM_MAX(a, b) ((a) > (b) ? (a) : (b))

/* Compilers assume that a function stays on one thread, and keep the address of a thread-local across calls. A fiber
 * breaks that assumption at every wait. So a thread-local is read only in a LUM_NOINLINE function that passes the
 * result through this, which stops the compiler from proving the function pure and merging calls to it. */
#define LUM_OPAQUE(pointer) __asm__ volatile("" : "+r"(pointer))

#ifndef __has_feature
#define __has_feature(name) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#define LUM_ASAN 1
#else
#define LUM_ASAN 0
#endif

#if defined(__SANITIZE_THREAD__) || __has_feature(thread_sanitizer)
#define LUM_TSAN 1
#else
#define LUM_TSAN 0
#endif

/* Tells the processor that the caller is spinning. */
static inline void lum_cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* `alignment` is a power of two. */
static inline size_t lum_align_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

/* For a signal handler and all that it calls, since the signal may have interrupted TSan itself. */
#if !LUM_TSAN
#define LUM_UNINSTRUMENTED
#elif __has_attribute(disable_sanitizer_instrumentation)
#define LUM_UNINSTRUMENTED __attribute__((disable_sanitizer_instrumentation))
#else
#define LUM_UNINSTRUMENTED __attribute__((no_sanitize_thread))
#endif
