/* The log's thread: when it runs, how others wait for it, and what happens when it cannot run. */
#pragma once

#include "base/compiler.h"

#include <lumina/log.h>

#include <stdatomic.h>

#define LUM_BACKEND_NAME "lumina-log"

/* Set while a new line would go unnoticed: the backend is asleep, or there is none. */
extern atomic_bool lum_backend_needs_telling;

void lum_backend_tell(void);

/* Call after queueing a line. Keeps errno and the caller's error message. There is no fence between the caller's store
 * and this relaxed load; the backend makes up for that by looking once more, well after it has set the flag. */
static inline void lum_backend_notify(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (LUM_UNLIKELY(atomic_load_explicit(&lum_backend_needs_telling, memory_order_relaxed)))
        lum_backend_tell();
}

/* Makes the backend, if there is one, go round at once. Safe in a signal handler. */
void lum_backend_wake(void);

/* Starts the backend, and has it call `task` each time round. The task returns when it next wants to be called, or
 * LUM_FOREVER. There is room for one, which is the trace's. */
lum_status lum_backend_set_task(lum_time (*task)(void));

/* Whether lines may be left to a spool. If not, they must be written before the pass ends. */
bool lum_backend_may_spool(void);

/* Waits until the lines logged so far have left the rings, and not for the spools. Returns false if a sink is stuck. */
bool lum_backend_await_pass(void);

/* lum_log_flush with a deadline and no message. For a hang report, after which the process may go on. */
bool lum_log_flush_until(lum_time deadline);

/* For a process about to die: writes every finished line, from a signal handler on any thread, and returns by about
 * `deadline`. If the crash is inside the log, or a sink is stuck, the caller writes the lines itself, to every sink but
 * the callbacks, and the log takes no more. Only a disk that hangs during that write can hold it longer. */
void lum_log_crash_flush(lum_time deadline);
