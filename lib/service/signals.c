/* Handles the signals that stop a run or reread its configuration. The handlers only set flags, for the frame loop and
 * for the watchdog. */
#include "service/signals.h"

#include "service/service.h"
#include "watchdog/crash.h"
#include "watchdog/engine_hooks.h"
#include "watchdog/raw_sigaction.h"

#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* timeout(1) and others signal a process and then its whole group. So a second signal on the heels of the first may be
 * the same request, and leaves a moment for a clean stop. */
static const lum_time echo = LUM_MILLISECONDS(100), grace = LUM_SECONDS(2);

static const int numbers[] = { SIGINT, SIGTERM, SIGHUP };
static struct sigaction previous[LUM_COUNT_OF(numbers)];
static _Atomic(lum_engine *) running;
static _Atomic(lum_service *) running_service;
static _Atomic lum_time first_asked; /* or 0 */

/* The C library's function is one that ThreadSanitizer intercepts. */
static LUM_UNINSTRUMENTED lum_time read_clock(void)
{
    struct timespec now = { 0 };
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static LUM_UNINSTRUMENTED void stop_by_deadline(lum_engine *engine, const lum_service *service, int number)
{
    lum_time deadline;
    if (__builtin_add_overflow(read_clock(), atomic_load(&service->stop_timeout), &deadline))
        deadline = LUM_FOREVER;
    lum_watchdog_set_exit_deadline(deadline, number, "stopping has taken longer than --stop-timeout");
    atomic_store(&engine->quitting, true);
}

void lum_engine_stop_by_deadline(lum_engine *engine, int number)
{
    stop_by_deadline(engine, lum_service_of(engine), number);
}

static LUM_UNINSTRUMENTED void ask_to_stop(int number)
{
    const int saved_errno = errno;
    const lum_time now = read_clock();
    lum_time first = 0;
    if (atomic_compare_exchange_strong(&first_asked, &first, now))
        stop_by_deadline(atomic_load(&running), atomic_load(&running_service), number);
    else if (!lum_watchdog_set_exit_deadline(now - first > echo ? now : now + grace, number, "a second signal to stop"))
        lum_crash_end_by(number);
    errno = saved_errno;
}

static LUM_UNINSTRUMENTED void ask_to_reread(int number)
{
    (void)number;
    atomic_store(&atomic_load(&running_service)->is_hung_up, true);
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
    atomic_store(&running_service, lum_service_of(engine));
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
