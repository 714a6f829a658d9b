/* The handler of fatal signals. All that it does is async-signal-safe, and takes little stack. */
#include "watchdog/crash.h"

#include "base/clock.h"
#include "base/futex.h"
#include "job/fiber.h"
#include "log/backend.h"
#include "log/safe_write.h"
#include "watchdog/raw_sigaction.h"

#include <lumina/assert.h>

#include <setjmp.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The watchdog may have another report to finish first. */
#define PATIENCE (2 * LUM_REPORT_LIMIT)
#define FLUSH_LIMIT LUM_SECONDS(2)

static const int fatal_signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS };
static struct sigaction previous_actions[LUM_COUNT_OF(fatal_signals)];

static struct {
    _Atomic pid_t process, thread;
    _Atomic(_Atomic uint32_t *) wake_word;
} server;

static struct {
    _Atomic pid_t thread; /* the first to crash; the process is to die its way */
    _Atomic(const lum_crash *) crash;
    _Atomic uint32_t reported;
} first;

static _Thread_local sigjmp_buf *catch_point;

static void add_address(lum_text *text, uintptr_t address)
{
    lum_text_add_string(text, "0x");
    for (int shift = address ? (63 - __builtin_clzll(address)) / 4 * 4 : 0; shift >= 0; shift -= 4)
        lum_text_add(text, &"0123456789abcdef"[address >> shift & 15], 1);
}

static void add_cause(lum_text *text, const siginfo_t *signal)
{
    const int number = signal->si_signo, code = signal->si_code;
    if (code <= 0 && signal->si_pid != getpid()) {
        lum_text_add_string(text, "sent by process ");
        lum_text_add_signed(text, signal->si_pid);
    } else if (code <= 0) {
        lum_text_add_string(text, number == SIGABRT ? "abort" : "raised by the program");
    } else if ((number == SIGSEGV || number == SIGBUS) && code == SI_KERNEL) {
        lum_text_add_string(text, "a wild or misaligned pointer");
    } else if (number == SIGSEGV || number == SIGBUS) {
        lum_text_add_string(text, number == SIGSEGV && code != SEGV_MAPERR ? "no access to " : "no memory at ");
        add_address(text, (uintptr_t)signal->si_addr);
    } else {
        lum_text_add_string(text, number == SIGFPE && code == FPE_INTDIV ? "division by zero" : sigdescr_np(number));
    }
}

void lum_crash_describe(lum_text *text, const lum_crash *crash)
{
    if (crash->assertion) {
        lum_text_add_string(text, crash->assertion);
        return;
    }
    lum_text_add_string(text, "SIG");
    lum_text_add_string(text, sigabbrev_np(crash->signal.si_signo));
    lum_text_add_string(text, " (");
    add_cause(text, &crash->signal);
    lum_text_add_string(text, ")");
}

static void report_in_one_line(const lum_crash *crash)
{
    char line[640];
    lum_text text = LUM_TEXT_IN(line);
    lum_text_add_string(&text, "crash: ");
    lum_crash_describe(&text, crash);
    lum_text_add_string(&text, "\n");
    lum_log_crash_flush(lum_deadline_after(FLUSH_LIMIT));
    lum_output output = lum_output_to(STDERR_FILENO);
    lum_output_write(&output, line, text.length);
}

/* Returns false if there is no watchdog in this process, or it has failed. */
static bool have_reported(const lum_crash *crash)
{
    _Atomic uint32_t *wake_word = server.wake_word;
    if (!wake_word || server.process != getpid() || server.thread == crash->thread)
        return false;
    first.crash = crash;
    ++*wake_word;
    lum_futex_wake(wake_word);
    const lum_time deadline = lum_deadline_after(PATIENCE);
    while (!first.reported && lum_futex_wait(&first.reported, 0, deadline))
        continue;
    return first.reported == 1;
}

static _Noreturn void await_death(void)
{
    for (;;)
        pause();
}

/* Returns if the caller is to end the process. */
static void report(const lum_crash *crash)
{
    pid_t earlier = 0;
    if (atomic_compare_exchange_strong(&first.thread, &earlier, crash->thread)) {
        if (!have_reported(crash))
            report_in_one_line(crash);
    } else if (earlier != crash->thread) {
        if (crash->thread == server.thread) {
            first.reported = 2;
            lum_futex_wake(&first.reported);
        }
        await_death();
    }
}

/* The signal is sent again, and arrives as the handler returns. So a core dump shows the fault, and not the handler. */
static void handle_fatal_signal(int number, siginfo_t *signal, void *registers)
{
    if (catch_point && (signal->si_code > 0 || signal->si_pid == getpid()))
        siglongjmp(*catch_point, 1);
    report(&(lum_crash){ .thread = gettid(), .answer = { registers, lum_thread_state_peek() }, .signal = *signal });
    lum_sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
    if (syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), number, signal) != 0)
        tgkill(getpid(), gettid(), number);
}

void lum_crash_install_handlers(void)
{
    const struct sigaction action = { .sa_sigaction = handle_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK };
    for (size_t i = 0; i < LUM_COUNT_OF(fatal_signals); i++)
        lum_sigaction(fatal_signals[i], &action, &previous_actions[i]);
}

/* One that the program has installed since then stays. */
void lum_crash_remove_handlers(void)
{
    for (size_t i = 0; i < LUM_COUNT_OF(fatal_signals); i++) {
        struct sigaction action;
        if (lum_sigaction(fatal_signals[i], NULL, &action) == 0 && action.sa_sigaction == handle_fatal_signal)
            lum_sigaction(fatal_signals[i], &previous_actions[i], NULL);
    }
}

void lum_crash_serve(_Atomic uint32_t *wake_word)
{
    server.process = getpid();
    server.thread = wake_word ? gettid() : 0;
    server.wake_word = wake_word;
}

const lum_crash *lum_crash_pending(void)
{
    return first.crash;
}

void lum_crash_reported(void)
{
    first.reported = 1;
    lum_futex_wake(&first.reported);
    await_death();
}

bool lum_crash_catch(void (*run)(void *data), void *data)
{
    sigjmp_buf landing;
    if (sigsetjmp(landing, true) != 0) {
        catch_point = NULL;
        return false;
    }
    catch_point = &landing;
    run(data);
    catch_point = NULL;
    return true;
}

/* Not abort: some versions of it flush streams, whose locks a hung thread may hold. The first process of a container
 * outlives a signal that it does not handle. */
void lum_crash_end_by(int number)
{
    sigset_t only;
    lum_log_crash_flush(lum_deadline_after(FLUSH_LIMIT));
    lum_sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
    sigemptyset(&only);
    sigaddset(&only, number);
    pthread_sigmask(SIG_UNBLOCK, &only, NULL);
    tgkill(getpid(), gettid(), number);
    _exit(128 + number);
}

static void add_escaped(lum_text *text, const char *string)
{
    lum_text_add_terminal(text, string ? string : "", string ? strnlen(string, 200) : 0);
}

void lum_assert_fail(const char *condition, const char *file, int line)
{
    char message[512];
    lum_text text = LUM_TEXT_IN(message);
    lum_text_add_string(&text, "LUM_ASSERT(");
    add_escaped(&text, condition);
    lum_text_add_string(&text, ") failed at ");
    add_escaped(&text, file);
    lum_text_add_string(&text, ":");
    lum_text_add_signed(&text, line);

    if (catch_point)
        siglongjmp(*catch_point, 1);
    ucontext_t registers;
    getcontext(&registers);
    report(&(lum_crash){
        .thread = gettid(), .answer = { &registers, lum_thread_state_peek() }, .assertion = lum_text_string(&text) });
    abort();
}

/* Another thread's exit must not cut the report short, nor hide the crash from the parent. */
__attribute__((destructor)) static void hold_exit(void)
{
    if (first.crash && first.thread != gettid())
        await_death();
}

static void forget_crash_in_child(void)
{
    first.thread = 0;
    first.crash = NULL;
}

__attribute__((constructor)) static void guard_against_fork(void)
{
    pthread_atfork(NULL, NULL, forget_crash_in_child);
}
