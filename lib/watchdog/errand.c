/* Starting a thread takes locks too, so that is left to a dispatcher, which sleeps until there is a report. */
#include "watchdog/errand.h"

#include "base/futex.h"
#include "base/thread.h"
#include "watchdog/crash.h"

static struct {
    pthread_t thread;
    atomic_bool closing;
    _Atomic uint32_t bell;
    _Atomic(lum_errand *) waiting;
} dispatcher;

static void perform(void *data)
{
    lum_errand *errand = data;
    errand->state = lum_crash_shield(errand->run, errand->data) ? LUM_ERRAND_IDLE : LUM_ERRAND_CRASHED;
    lum_futex_wake(&errand->state);
}

static void dispatch(void *unused)
{
    (void)unused;
    for (;;) {
        const uint32_t bell = dispatcher.bell;
        const bool closing = dispatcher.closing;
        for (lum_errand *errand = atomic_exchange(&dispatcher.waiting, NULL), *next; errand; errand = next) {
            next = errand->next;
            pthread_t thread;
            if (lum_thread_start(&thread, LUM_ERRAND_THREAD_NAME, LUM_UNPINNED, perform, errand) == LUM_OK)
                pthread_detach(thread);
            else
                perform(errand);
        }
        if (closing)
            return;
        lum_futex_wait(&dispatcher.bell, bell, LUM_FOREVER);
    }
}

static void ring(void)
{
    dispatcher.bell++;
    lum_futex_wake(&dispatcher.bell);
}

lum_status lum_errands_open(void)
{
    dispatcher.closing = false;
    dispatcher.waiting = NULL;
    return lum_thread_start(&dispatcher.thread, LUM_ERRAND_THREAD_NAME, LUM_UNPINNED, dispatch, NULL);
}

void lum_errands_close(void)
{
    dispatcher.closing = true;
    ring();
    pthread_join(dispatcher.thread, NULL);
}

void lum_errand_send(lum_errand *errand, void (*run)(void *data), void *data)
{
    errand->state = LUM_ERRAND_BUSY;
    errand->run = run;
    errand->data = data;
    errand->next = dispatcher.waiting;
    while (!atomic_compare_exchange_weak(&dispatcher.waiting, &errand->next, errand))
        continue;
    ring();
}

lum_errand_state lum_errand_await(lum_errand *errand, lum_time deadline)
{
    while (lum_errand_is_busy(errand) && lum_futex_wait(&errand->state, LUM_ERRAND_BUSY, deadline))
        continue;
    return errand->state;
}
