/* Holds the other threads still, each in a signal handler that says where it was. For the watchdog's thread. */
#pragma once

#include "base/thread.h"
#include "watchdog/unwind.h"

/* After this long a thread goes on by itself, whatever has become of the report. */
#define LUM_FREEZE_LIMIT LUM_SECONDS(3)

typedef struct lum_thread_state lum_thread_state;

typedef struct lum_answer {
    const ucontext_t *registers;
    const lum_thread_state *thread_state;
} lum_answer;

typedef struct lum_frozen_thread {
    pid_t id;
    char name[LUM_THREAD_NAME_SIZE];
    const lum_thread_state *thread_state; /* NULL if it did not answer */
    char absence[128];                    /* and then its state, as the kernel has it */
    bool has_registers;
    lum_registers registers;
} lum_frozen_thread;

/* Takes a real-time signal that has no handler, for good: one that came late would otherwise end the process. */
lum_status lum_freeze_prepare(void);

/* Asks every thread but the caller, and returns how many there are, up to LUM_MAX_THREADS. The thread `excused`, if not
 * 0, has given `answer` already. */
size_t lum_freeze(pid_t excused, lum_answer answer, lum_time deadline);

/* Returns false if that thread has ended. */
bool lum_freeze_thread_at(size_t index, lum_frozen_thread *frozen);

void lum_thaw_one(size_t index);
void lum_thaw_all(void);
