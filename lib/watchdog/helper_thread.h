/* Helper threads, for work that may never return because it takes locks or runs a user's code. Each piece of work gets
 * a thread of its own, and the watchdog waits for it only so long. */
#pragma once

#include <lumina/clock.h>
#include <lumina/status.h>

#include <stdatomic.h>

#define LUM_HELPER_THREAD_NAME "lumina-report"

typedef enum lum_helper_thread_state {
    LUM_HELPER_IDLE,
    LUM_HELPER_BUSY,
    LUM_HELPER_CRASHED
} lum_helper_thread_state;

/* In static storage, since it may outlive the watchdog. */
typedef struct lum_helper_thread {
    _Atomic uint32_t state;
    void (*run)(void *data);
    void *data;
    struct lum_helper_thread *next;
} lum_helper_thread;

lum_status lum_helper_threads_open(void);
void lum_helper_threads_close(void);

/* Never blocks. The helper thread must not be busy. */
void lum_helper_thread_start(lum_helper_thread *helper, void (*run)(void *data), void *data);

/* Returns its state once it is not busy, or at the deadline. */
lum_helper_thread_state lum_helper_thread_await(lum_helper_thread *helper, lum_time deadline);

static inline bool lum_helper_thread_is_busy(const lum_helper_thread *helper)
{
    return helper->state == LUM_HELPER_BUSY;
}
