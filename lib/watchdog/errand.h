/* Work that may never return, because it takes locks or runs a user's code. Each errand gets a thread of its own, and
 * the watchdog waits for it only so long. */
#pragma once

#include <lumina/clock.h>
#include <lumina/status.h>

#include <stdatomic.h>

#define LUM_ERRAND_THREAD_NAME "lumina-report"

typedef enum lum_errand_state {
    LUM_ERRAND_IDLE,
    LUM_ERRAND_BUSY,
    LUM_ERRAND_CRASHED
} lum_errand_state;

/* In static storage, since it may outlive the watchdog. */
typedef struct lum_errand {
    _Atomic uint32_t state;
    void (*run)(void *data);
    void *data;
    struct lum_errand *next;
} lum_errand;

lum_status lum_errands_open(void);
void lum_errands_close(void);

/* Never blocks. The errand must not be busy. */
void lum_errand_send(lum_errand *errand, void (*run)(void *data), void *data);

/* Returns its state once it is not busy, or at the deadline. */
lum_errand_state lum_errand_await(lum_errand *errand, lum_time deadline);

static inline bool lum_errand_is_busy(const lum_errand *errand)
{
    return errand->state == LUM_ERRAND_BUSY;
}
