/* One buffer for each thread, handed on to a later thread when its owner exits. A buffer is never unmapped, so any
 * thread or signal handler may walk the roster without a lock. */
#pragma once

#include "base/thread.h"

#include <stdatomic.h>

typedef enum lum_seat_state {
    LUM_SEAT_TAKEN,
    LUM_SEAT_LEFT, /* its thread has gone, but it is not ready for another */
    LUM_SEAT_FREE
} lum_seat_state;

/* The first member of a buffer. */
typedef struct lum_seat {
    _Atomic lum_seat_state state;
    uint32_t index;
    int32_t thread_id;
    char thread_name[LUM_THREAD_NAME_SIZE];
} lum_seat;

typedef struct lum_roster {
    atomic_uint count;
    pthread_key_t exit_hook;
    bool ready;
    lum_seat *_Atomic seats[LUM_MAX_THREADS];
} lum_roster;

/* Call once, before main. `leave` runs on an exiting thread, with its seat, and must change the seat's state. */
void lum_roster_init(lum_roster *roster, void (*leave)(void *seat));

/* Gives the calling thread a free buffer as it was left, or a new one of `size` zeroes, or NULL. It keeps errno and the
 * caller's error message, which may be the very thing being logged. */
void *lum_roster_take(lum_roster *roster, size_t size);

/* In the child of a fork: frees every seat. */
void lum_roster_vacate(lum_roster *roster);

/* Buffers have indexes below this. */
static inline unsigned lum_roster_count(const lum_roster *roster)
{
    return atomic_load(&roster->count);
}

static inline void *lum_roster_at(const lum_roster *roster, unsigned index)
{
    return atomic_load(&roster->seats[index]);
}
