/* Signal handlers that run when the kernel delivers the signal. */
#pragma once

#include "base/compiler.h"

#include <signal.h>

#if LUM_TSAN
/* TSan's sigaction puts a signal off until the thread next calls the C library, which a hung one never does. */
int __sigaction(int number, const struct sigaction *action, struct sigaction *previous);
#define lum_sigaction __sigaction

/* So a handler may interrupt TSan itself, and had better stay out of it. */
#if __has_attribute(disable_sanitizer_instrumentation)
#define LUM_UNINSTRUMENTED __attribute__((disable_sanitizer_instrumentation))
#else
#define LUM_UNINSTRUMENTED __attribute__((no_sanitize_thread))
#endif
#else
#define lum_sigaction sigaction
#define LUM_UNINSTRUMENTED
#endif
