/* lumina-run: hands its command line to the engine, and turns signals into a request to stop. */
#include <lumina.h>

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum {
    GRACE_SECONDS = 2
};

static _Atomic(lum_engine *) running;
static _Atomic lum_time first_asked; /* or 0 */
static _Atomic int fatal_signal;

/* The first process of a container is not killed by a signal that it does not handle. */
static void die(int unused)
{
    (void)unused;
    const int number = atomic_load(&fatal_signal);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(128 + number);
}

/* timeout(1) and others signal a process and then its whole group. So a second signal on the heels of the first may be
 * the same request, and leaves a moment for a clean stop. */
static void ask_to_stop(int number)
{
    const lum_time now = lum_clock_now();
    lum_time first = 0;
    if (atomic_compare_exchange_strong(&first_asked, &first, now)) {
        lum_engine_quit(atomic_load(&running), 0);
        return;
    }
    atomic_store(&fatal_signal, number);
    if (now - first > LUM_MILLISECONDS(100))
        die(0);
    signal(SIGALRM, die);
    alarm(GRACE_SECONDS);
}

int main(int argc, char **argv)
{
    lum_engine *engine = lum_engine_create(LUM_ENGINE(.argc = argc, .argv = argv));
    if (!engine) {
        fprintf(stderr, "lumina-run: %s\n", lum_error_message());
        return 1;
    }
    atomic_store(&running, engine);
    const struct sigaction action = { .sa_handler = ask_to_stop, .sa_flags = SA_RESTART };
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);

    const int status = lum_engine_run(engine);
    atomic_store(&running, NULL);
    lum_engine_destroy(engine);
    return status;
}
