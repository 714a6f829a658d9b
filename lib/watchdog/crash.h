/* Fatal signals and failed assertions. The thread that crashes only says where it is and waits, and the watchdog's
 * thread writes the report: its stack is sound, and it holds no lock. */
#pragma once

#include "base/text.h"
#include "watchdog/freeze_threads.h"

#include <signal.h>
#include <stdatomic.h>

/* The longest that a report takes, short of a disk that hangs. */
#define LUM_REPORT_LIMIT LUM_SECONDS(8)

typedef struct lum_crash {
    pid_t thread;
    lum_answer answer;
    siginfo_t signal;
    const char *assertion; /* the whole message, safe to print; or NULL */
} lum_crash;

void lum_crash_install_handlers(void);
void lum_crash_remove_handlers(void);

/* From now on the calling thread reports crashes: one wakes it through `wake_word`. With NULL nobody does, and a crash
 * gets one line.
 */
void lum_crash_serve(_Atomic uint32_t *wake_word);

/* The crash to report, or NULL. */
const lum_crash *lum_crash_pending(void);

/* Lets the process die. */
_Noreturn void lum_crash_reported(void);

/* Such as `SIGSEGV (no memory at address 0x8)`. Safe in a signal handler. */
void lum_crash_describe(lum_text *text, const lum_crash *crash);

/* Calls `run`. If the handlers are installed and it crashes, gives it up and returns false. */
bool lum_crash_catch(void (*run)(void *data), void *data);

/* Flushes the log and dies by a signal, with no report. Safe in a signal handler. */
_Noreturn void lum_crash_end_by(int number);
