/* Gives each thread a buffer, and reuses those of threads that have exited. */
#include "log/thread_buffers.h"

#include "base/fiber_state.h"
#include "base/memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

void lum_thread_buffers_init(lum_thread_buffers *buffers, void (*leave)(void *buffer))
{
    buffers->ready = pthread_key_create(&buffers->exit_hook, leave) == 0;
}

static lum_thread_buffer *reuse_buffer(const lum_thread_buffers *buffers)
{
    for (unsigned i = 0; i < lum_thread_buffers_count(buffers); i++) {
        lum_thread_buffer *buffer = lum_thread_buffers_at(buffers, i);
        lum_thread_buffer_state expected = LUM_THREAD_BUFFER_FREE;
        if (buffer->state == expected &&
            atomic_compare_exchange_strong(&buffer->state, &expected, LUM_THREAD_BUFFER_TAKEN))
            return buffer;
    }
    return NULL;
}

/* Whoever finds the place at `count` filled moves `count` on, so nobody waits for the thread that filled it. */
static lum_thread_buffer *add_buffer(lum_thread_buffers *buffers, size_t size)
{
    lum_thread_buffer *buffer = lum_map_pages(size, "a thread's ring");
    if (!buffer)
        return NULL;
    for (unsigned index; (index = lum_thread_buffers_count(buffers)) < LUM_MAX_THREADS;) {
        lum_thread_buffer *vacant = NULL;
        buffer->index = index;
        const bool placed = atomic_compare_exchange_strong(&buffers->buffers[index], &vacant, buffer);
        atomic_compare_exchange_strong(&buffers->count, &index, index + 1);
        if (placed)
            return buffer;
    }
    munmap(buffer, size);
    return NULL;
}

static lum_thread_buffer *take_buffer(lum_thread_buffers *buffers, size_t size)
{
    lum_thread_buffer *buffer = reuse_buffer(buffers);
    if (!buffer && !(buffer = add_buffer(buffers, size)))
        return NULL;
    if (pthread_setspecific(buffers->exit_hook, buffer) != 0) {
        buffer->state = LUM_THREAD_BUFFER_FREE;
        return NULL;
    }
    buffer->thread_id = gettid();
    prctl(PR_GET_NAME, buffer->thread_name);
    return buffer;
}

void *lum_thread_buffers_take(lum_thread_buffers *buffers, size_t size)
{
    const int saved_errno = errno;
    const lum_error saved_error = lum_fiber_state_current()->error;
    lum_thread_buffer *buffer = buffers->ready ? take_buffer(buffers, size) : NULL;
    lum_fiber_state_current()->error = saved_error;
    errno = saved_errno;
    return buffer;
}

void lum_thread_buffers_release_all(lum_thread_buffers *buffers)
{
    if (buffers->ready)
        pthread_setspecific(buffers->exit_hook, NULL);
    for (unsigned i = 0; i < lum_thread_buffers_count(buffers); i++)
        ((lum_thread_buffer *)lum_thread_buffers_at(buffers, i))->state = LUM_THREAD_BUFFER_FREE;
}
