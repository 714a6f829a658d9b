/* Flushes denormal numbers to zero.
 *
 * A sound that dies away passes through denormal numbers, which some processors take a hundred times as long over. */
#pragma once

#include <stdint.h>

typedef uint64_t lum_float_mode;

#if defined(__x86_64__)
static inline void lum_float_mode_restore(lum_float_mode mode)
{
    __builtin_ia32_ldmxcsr((uint32_t)mode);
}

/* Makes the calling thread take them for zero, and returns its mode from before. */
static inline lum_float_mode lum_denormals_flush(void)
{
    enum {
        MASKED_EXCEPTIONS = 0x1f80,
        ZERO_INPUTS = 0x40,
        ZERO_RESULTS = 0x8000
    };
    const lum_float_mode mode = __builtin_ia32_stmxcsr();
    lum_float_mode_restore(MASKED_EXCEPTIONS | ZERO_INPUTS | ZERO_RESULTS);
    return mode;
}
#elif defined(__aarch64__)
static inline void lum_float_mode_restore(lum_float_mode mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}

static inline lum_float_mode lum_denormals_flush(void)
{
    lum_float_mode mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    lum_float_mode_restore(mode | 1 << 24);
    return mode;
}
#else
static inline void lum_float_mode_restore(lum_float_mode mode)
{
    (void)mode;
}

static inline lum_float_mode lum_denormals_flush(void)
{
    return 0;
}
#endif
