/* One buffer for each thread, handed on to a later thread when its owner exits. A buffer is never unmapped, so any
 * thread or signal handler may walk the set without a lock. */
#pragma once

#include "base/thread.h"

#include <stdatomic.h>

typedef enum lum_thread_buffer_state {
    LUM_THREAD_BUFFER_TAKEN,
    LUM_THREAD_BUFFER_LEFT, /* its thread has gone, but it is not ready for another */
    LUM_THREAD_BUFFER_FREE
} lum_thread_buffer_state;

/* The first member of a buffer. */
typedef struct lum_thread_buffer {
    _Atomic lum_thread_buffer_state state;
    uint32_t index;
    int32_t thread_id;
    char thread_name[LUM_THREAD_NAME_SIZE];
} lum_thread_buffer;

typedef struct lum_thread_buffers {
    atomic_uint count;
    pthread_key_t exit_hook;
    bool ready;
    lum_thread_buffer *_Atomic buffers[LUM_MAX_THREADS];
} lum_thread_buffers;

/* Call once, before main. `leave` runs on an exiting thread, with its buffer, and must change the buffer's state. */
void lum_thread_buffers_init(lum_thread_buffers *buffers, void (*leave)(void *buffer));

/* Gives the calling thread a free buffer as it was left, or a new one of `size` zeroes, or NULL. It keeps errno and the
 * caller's error message, which may be the very thing being logged. */
void *lum_thread_buffers_take(lum_thread_buffers *buffers, size_t size);

/* In the child of a fork: frees every buffer. */
void lum_thread_buffers_release_all(lum_thread_buffers *buffers);

/* Buffers have indexes below this. */
static inline unsigned lum_thread_buffers_count(const lum_thread_buffers *buffers)
{
    return atomic_load(&buffers->count);
}

static inline void *lum_thread_buffers_at(const lum_thread_buffers *buffers, unsigned index)
{
    return atomic_load(&buffers->buffers[index]);
}
