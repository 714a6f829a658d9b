/* Blocks SIGPIPE and SIGXFSZ around a write. Writing to a closed pipe, or past the limit on a file's size, raises a
 * signal that would end the process. Between these two calls it only fails. The caller must not park between them. Safe
 * in a signal handler. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <time.h>

typedef struct lum_sigpipe_guard {
    sigset_t fatal, previous;
} lum_sigpipe_guard;

static inline void lum_sigpipe_guard_begin(lum_sigpipe_guard *sigpipe_guard)
{
    sigemptyset(&sigpipe_guard->fatal);
    sigaddset(&sigpipe_guard->fatal, SIGPIPE);
    sigaddset(&sigpipe_guard->fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &sigpipe_guard->fatal, &sigpipe_guard->previous);
}

/* With `may_have_raised` it first discards the signal, if one is pending. */
static inline void lum_sigpipe_guard_end(const lum_sigpipe_guard *sigpipe_guard, bool may_have_raised)
{
    if (may_have_raised)
        sigtimedwait(&sigpipe_guard->fatal, NULL, &(struct timespec){ 0 });
    pthread_sigmask(SIG_SETMASK, &sigpipe_guard->previous, NULL);
}
