/* The portable fiber switch, through swapcontext. */
#include "job/switch.h"

#include "base/compiler.h"

#include <signal.h>

static _Thread_local sigset_t thread_mask;

LUM_NOINLINE void lum_switch_prepare_thread(void)
{
    pthread_sigmask(SIG_SETMASK, NULL, &thread_mask);
}

/* swapcontext installs the mask that `to` was suspended with, which may be another thread's. */
LUM_NOINLINE void lum_switch(ucontext_t *from, ucontext_t *to)
{
    to->uc_sigmask = thread_mask;
    swapcontext(from, to);
}
