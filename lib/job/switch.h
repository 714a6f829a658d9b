/* The machine's part of a fiber switch. The build picks switch_native.c or switch_swapcontext.c. Either way a
 * suspended stack is a ucontext_t that libunwind and gdb can read, and the signal mask stays with the thread. */
#pragma once

#include <ucontext.h>

/* Call before a thread leaves its own stack. */
void lum_switch_prepare_thread(void);

/* Suspends the caller into `from`, and continues `to`. */
void lum_switch(ucontext_t *from, ucontext_t *to);
