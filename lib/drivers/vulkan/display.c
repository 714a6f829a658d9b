/* The thread that takes frames to the window.
 *
 * Acquiring, presenting and making a swapchain can each block for as long as the display likes, and on a hidden window
 * for ever. In a job that would cost a worker, and hold up the ticks that wait for it.
 *
 * The one queue goes back and forth. The render queue has it while there is no frame to show. The thread has it for the
 * steps that need it, and between those a frame can be taken back. */
#include "drivers/vulkan/device.h"

#include <time.h>

static const long time_to_let_go = 500000000, time_between_tries = 1000000; /* nanoseconds */

static struct timespec from_now(long nanoseconds)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    nanoseconds += time.tv_nsec;
    return (struct timespec){ time.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000 };
}

/* With the lock held before and after. */
static void take_step(lum_gpu *gpu)
{
    display *own = &gpu->display;
    const showing frame = own->next;
    const bool suits = swapchain_suits(&own->swapchain, &frame), presents = own->swapchain.has_image;
    const char *action = NULL;
    own->has_queue = !suits || presents;
    pthread_mutex_unlock(&own->lock);
    const VkResult result = presents ? present(gpu, &frame, &action)
                            : suits  ? acquire(gpu, &action)
                                     : renew_swapchain(gpu, &frame, &action);
    if (result == VK_NOT_READY)
        nanosleep(&(struct timespec){ 0, time_between_tries }, NULL);
    pthread_mutex_lock(&own->lock);
    own->has_queue = false;
    if (result < VK_SUCCESS) {
        own->failure = result;
        own->failed_action = action;
    }
    if (presents || result < VK_SUCCESS || (!suits && result == VK_NOT_READY))
        own->next.image = VK_NULL_HANDLE;
}

static void serve(void *data)
{
    lum_gpu *gpu = data;
    display *own = &gpu->display;
    pthread_mutex_lock(&own->lock);
    while (!own->is_closing) {
        if (own->next.image)
            take_step(gpu);
        else
            pthread_cond_wait(&own->has_changed, &own->lock);
    }
    own->has_ended = true;
    pthread_cond_broadcast(&own->has_changed);
    pthread_mutex_unlock(&own->lock);
}

bool start_display(lum_gpu *gpu)
{
    display *own = &gpu->display;
    if (!own->surface)
        return true;
    pthread_mutex_init(&own->lock, NULL);
    pthread_cond_init(&own->has_changed, NULL);
    own->has_thread =
        prepare_swapchain(gpu) && gpu->desc.start_thread(&own->thread, "lum-display", serve, gpu) == LUM_OK;
    return own->has_thread;
}

lum_status claim_queue(lum_gpu *gpu, bool drops_frame)
{
    display *own = &gpu->display;
    if (!own->has_thread)
        return LUM_OK;
    pthread_mutex_lock(&own->lock);
    if (drops_frame)
        own->next.image = VK_NULL_HANDLE;
    const lum_status status = !succeeds(own->failure, own->failed_action) ? host->failure()
                              : own->next.image || own->has_queue         ? LUM_ERROR_TIMEOUT
                                                                          : LUM_OK;
    pthread_mutex_unlock(&own->lock);
    return status;
}

void show(lum_gpu *gpu, showing frame)
{
    display *own = &gpu->display;
    if (!own->has_thread)
        return;
    pthread_mutex_lock(&own->lock);
    own->next = frame;
    pthread_cond_broadcast(&own->has_changed);
    pthread_mutex_unlock(&own->lock);
}

bool stop_display(lum_gpu *gpu)
{
    display *own = &gpu->display;
    if (!own->has_thread)
        return true;
    const struct timespec deadline = from_now(time_to_let_go);
    pthread_mutex_lock(&own->lock);
    own->is_closing = true;
    pthread_cond_broadcast(&own->has_changed);
    while (!own->has_ended && pthread_cond_clockwait(&own->has_changed, &own->lock, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    const bool has_ended = own->has_ended;
    pthread_mutex_unlock(&own->lock);
    if (has_ended)
        pthread_join(own->thread, NULL);
    else
        pthread_detach(own->thread);
    return has_ended;
}
