/* Starts the helper threads. Starting a thread takes locks too, so that is left to a dispatcher, which sleeps until
 * there is a report. */
#include "watchdog/helper_thread.h"

#include "base/futex.h"
#include "base/thread.h"
#include "watchdog/crash.h"

static struct {
    pthread_t thread;
    atomic_bool closing;
    _Atomic uint32_t wake_word;
    _Atomic(lum_helper_thread *) waiting;
} dispatcher;

static void perform(void *data)
{
    lum_helper_thread *helper = data;
    helper->state = lum_crash_catch(helper->run, helper->data) ? LUM_HELPER_IDLE : LUM_HELPER_CRASHED;
    lum_futex_wake(&helper->state);
}

static void dispatch(void *unused)
{
    (void)unused;
    for (;;) {
        const uint32_t wake_word = dispatcher.wake_word;
        const bool closing = dispatcher.closing;
        for (lum_helper_thread *helper = atomic_exchange(&dispatcher.waiting, NULL), *next; helper; helper = next) {
            next = helper->next;
            pthread_t thread;
            if (lum_thread_start(&thread, LUM_HELPER_THREAD_NAME, LUM_UNPINNED, perform, helper) == LUM_OK)
                pthread_detach(thread);
            else
                perform(helper);
        }
        if (closing)
            return;
        lum_futex_wait(&dispatcher.wake_word, wake_word, LUM_FOREVER);
    }
}

static void ring(void)
{
    dispatcher.wake_word++;
    lum_futex_wake(&dispatcher.wake_word);
}

lum_status lum_helper_threads_open(void)
{
    dispatcher.closing = false;
    dispatcher.waiting = NULL;
    return lum_thread_start(&dispatcher.thread, LUM_HELPER_THREAD_NAME, LUM_UNPINNED, dispatch, NULL);
}

void lum_helper_threads_close(void)
{
    dispatcher.closing = true;
    ring();
    pthread_join(dispatcher.thread, NULL);
}

void lum_helper_thread_start(lum_helper_thread *helper, void (*run)(void *data), void *data)
{
    helper->state = LUM_HELPER_BUSY;
    helper->run = run;
    helper->data = data;
    helper->next = dispatcher.waiting;
    while (!atomic_compare_exchange_weak(&dispatcher.waiting, &helper->next, helper))
        continue;
    ring();
}

lum_helper_thread_state lum_helper_thread_await(lum_helper_thread *helper, lum_time deadline)
{
    while (lum_helper_thread_is_busy(helper) && lum_futex_wait(&helper->state, LUM_HELPER_BUSY, deadline))
        continue;
    return helper->state;
}
