/* Handles the signals that stop a run or reread its configuration. The handlers only set flags, for the frame loop and
 * for the watchdog. */
#include "service/signals.h"

#include "service/service.h"
#include "watchdog/crash.h"
#include "watchdog/engine_hooks.h"
#include "watchdog/raw_sigaction.h"

#include <errno.h>

/* timeout(1) and others signal a process and then its whole group. So a second signal on the heels of the first may be
 * the same request, and leaves a moment for a clean stop. */
static const lum_time echo = LUM_MILLISECONDS(100), grace = LUM_SECONDS(2);

static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
static struct sigaction previous[LUM_COUNT_OF(numbers)];
static _Atomic(lum_engine *) running;
static _Atomic lum_time first_asked; /* or 0 */

void lum_engine_stop_by_deadline(lum_engine *engine, int number)
{
    lum_watchdog_set_exit_deadline(lum_deadline_after(atomic_load(&lum_service_of(engine)->stop_timeout)), number,
                                   "stopping has taken longer than --stop-timeout");
    lum_engine_request_exit(engine, 0);
}

static void ask_to_stop(int number)
{
    const int saved_errno = errno;
    const lum_time now = lum_clock_now();
    lum_time first = 0;
    if (atomic_compare_exchange_strong(&first_asked, &first, now))
        lum_engine_stop_by_deadline(atomic_load(&running), number);
    else if (!lum_watchdog_set_exit_deadline(now - first > echo ? now : now + grace, number, "a second signal to stop"))
        lum_crash_end_by(number);
    errno = saved_errno;
}

static void ask_to_reread(int number)
{
    (void)number;
    atomic_store(&lum_service_of(atomic_load(&running))->is_hung_up, true);
}

static void do_nothing(int number)
{
    (void)number;
}

/* The write that raised the signal then just fails. A child would inherit SIG_IGN, but exec resets a handler. */
static void survive(int number)
{
    struct sigaction current;
    if (sigaction(number, NULL, &current) == 0 && (current.sa_handler == SIG_DFL || current.sa_handler == SIG_IGN))
        sigaction(number, &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART }, NULL);
}

/* A game in a window stops when its terminal goes, unless nohup(1) has said otherwise. */
void lum_signals_catch(lum_engine *engine)
{
    const bool rereads = engine->options.headless || engine->options.config;
    atomic_store(&running, engine);
    atomic_store(&first_asked, 0);
    survive(SIGPIPE);
    survive(SIGXFSZ);
    for (size_t i = 0; i < LUM_COUNT_OF(numbers); i++) {
        const bool is_hangup = numbers[i] == SIGHUP;
        struct sigaction action = { .sa_handler = is_hangup && rereads ? ask_to_reread : ask_to_stop,
                                    .sa_flags = SA_RESTART };
        sigfillset(&action.sa_mask);
        lum_sigaction(numbers[i], NULL, &previous[i]);
        if (!is_hangup || rereads || previous[i].sa_handler != SIG_IGN)
            lum_sigaction(numbers[i], &action, NULL);
    }
}

void lum_signals_release(void)
{
    for (size_t i = 0; i < LUM_COUNT_OF(numbers); i++)
        lum_sigaction(numbers[i], &previous[i], NULL);
}
