/* A sigaction whose handlers run as soon as the kernel delivers the signal, even under ThreadSanitizer. */
#pragma once

#include "base/compiler.h"

#include <signal.h>

#if LUM_TSAN
/* TSan's sigaction puts a signal off until the thread next calls the C library, which a hung one never does. */
int __sigaction(int number, const struct sigaction *action, struct sigaction *previous);
#define lum_sigaction __sigaction
#else
#define lum_sigaction sigaction
#endif
