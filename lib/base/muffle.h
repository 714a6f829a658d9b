/* Writing to a closed pipe, or past the limit on a file's size, raises a signal that would end the process. Between
 * these two calls it only fails. The caller must not park between them. Safe in a signal handler. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <time.h>

typedef struct lum_muffle {
    sigset_t fatal, previous;
} lum_muffle;

static inline void lum_muffle_begin(lum_muffle *muffle)
{
    sigemptyset(&muffle->fatal);
    sigaddset(&muffle->fatal, SIGPIPE);
    sigaddset(&muffle->fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &muffle->fatal, &muffle->previous);
}

/* With `may_have_raised` it first discards the signal, if one is pending. */
static inline void lum_muffle_end(const lum_muffle *muffle, bool may_have_raised)
{
    if (may_have_raised)
        sigtimedwait(&muffle->fatal, NULL, &(struct timespec){ 0 });
    pthread_sigmask(SIG_SETMASK, &muffle->previous, NULL);
}
