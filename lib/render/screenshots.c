/* Reads frames back, hands their pixels to the main thread, and has tasks write them as files. */
#include "render/screenshots.h"

#include "asset/decode.h"
#include "base/memory.h"

#include <lumina/log.h>

#include <stdatomic.h>
#include <stdlib.h>

static const char what[] = "a screenshot";

typedef struct pending {
    lum_screenshot_request request;
    lum_gpu_buffer *pixels;
    uint32_t width, height;
    uint64_t frame; /* that reads them back, or 0 */
} pending;

typedef struct writing {
    lum_render_task base;
    lum_scheduler *scheduler;
    char *path;
    lum_screenshot *screenshot;
} writing;

lum_status lum_screenshots_request(lum_screenshots *screenshots, lum_vector *requests)
{
    bool is_whole = true;
    for (size_t i = 0; is_whole && i < LUM_ITEM_COUNT(requests, lum_screenshot_request); i++) {
        lum_screenshot_request *request = &LUM_ITEMS(requests, lum_screenshot_request)[i];
        if ((is_whole =
                 lum_vector_append(&screenshots->pending, &(pending){ .request = *request }, sizeof(pending), what)))
            request->path = NULL;
    }
    lum_screenshot_requests_free(requests);
    return is_whole ? LUM_OK : lum_error_status();
}

bool lum_screenshots_want_frame(const lum_screenshots *screenshots)
{
    const size_t count = LUM_ITEM_COUNT(&screenshots->pending, pending);
    return count && !LUM_ITEMS(&screenshots->pending, pending)[count - 1].frame;
}

void lum_screenshots_plan(lum_screenshots *screenshots, lum_frame_plan *plan, lum_gpu_image *image, bool has_hud)
{
    const lum_gpu_resources *library = plan->library;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&screenshots->pending, pending); i++) {
        pending *own = &LUM_ITEMS(&screenshots->pending, pending)[i];
        if (own->frame || !(own->request.flags & LUM_SCREENSHOT_NO_HUD) != has_hud)
            continue;
        library->driver->destroy_buffer(library->gpu, own->pixels);
        own->width = image->width;
        own->height = image->height;
        own->pixels = library->driver->make_buffer(library->gpu, (size_t)4 * image->width * image->height, true);
        if (lum_pass_list_check(plan->passes, own->pixels))
            lum_pass_list_add_pass(plan->passes, (lum_gpu_pass){ LUM_PASS_HUD, image, .read_back = own->pixels });
    }
}

void lum_screenshots_commit(lum_screenshots *screenshots, uint64_t frame)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&screenshots->pending, pending); i++) {
        pending *own = &LUM_ITEMS(&screenshots->pending, pending)[i];
        own->frame = own->frame ? own->frame : frame;
    }
}

/* Returns NULL after lum_fail. */
static lum_screenshot *copy_pixels(const pending *own, bool is_blue_first)
{
    lum_screenshot *made = lum_allocate(1, sizeof *made + own->pixels->size, what);
    if (!made)
        return NULL;
    made->serial = own->request.serial;
    made->image = *LUM_IMAGE_DATA(own->width, own->height, .pixels = made->pixels);
    memcpy(made->pixels, own->pixels->memory, own->pixels->size);
    for (uint8_t *pixel = made->pixels; pixel < made->pixels + own->pixels->size; pixel += 4) {
        const uint8_t red = pixel[is_blue_first ? 2 : 0], blue = pixel[is_blue_first ? 0 : 2];
        pixel[0] = red;
        pixel[2] = blue;
        pixel[3] = UINT8_MAX;
    }
    return made;
}

lum_status lum_screenshot_write(const lum_screenshot *screenshot, lum_scheduler *scheduler, const char *path)
{
    lum_bytes file = { 0 };
    lum_status status = lum_image_encode(&screenshot->image, &file);
    if (status == LUM_OK)
        status = lum_file_replace(scheduler, path, file.data, file.size);
    lum_bytes_free(&file);
    return status == LUM_OK ? LUM_OK : lum_fail(status, "cannot write the screenshot: %s", lum_error_message());
}

static lum_status write_file(lum_render_task *base)
{
    const writing *task = LUM_CONTAINER_OF(base, writing, base);
    if (lum_screenshot_write(task->screenshot, task->scheduler, task->path) != LUM_OK)
        LUM_LOG_ERROR("render", "%s", lum_error_message());
    return LUM_OK;
}

static void destroy_writing(lum_render_task *base)
{
    writing *task = LUM_CONTAINER_OF(base, writing, base);
    if (base->outcome.status != LUM_OK)
        LUM_LOG_ERROR("render", "cannot write the screenshot \"%s\": %s", task->path, base->outcome.message);
    free(task->path);
    free(task->screenshot);
    free(task);
}

static lum_status start_writing(pending *own, const lum_gpu_device *device, lum_render_jobs *jobs)
{
    writing *task = lum_allocate(1, sizeof *task, what);
    lum_screenshot *copy = task ? copy_pixels(own, device->info.is_blue_first) : NULL;
    if (!copy) {
        free(task);
        return lum_error_status();
    }
    *task = (writing){ { write_file, .destroy = destroy_writing }, jobs->scheduler, own->request.path, copy };
    own->request.path = NULL;
    lum_render_task_start(jobs, &task->base, "write screenshot", LUM_DECODE_STACK_SIZE);
    lum_render_task_abandon(&task->base);
    return LUM_OK;
}

lum_status lum_screenshots_deliver(lum_screenshots *screenshots, const lum_gpu_device *device, lum_render_jobs *jobs,
                                   uint64_t finished)
{
    lum_vector *all = &screenshots->pending;
    for (pending *first = LUM_ITEMS(all, pending); all->length && first->frame && first->frame <= finished;) {
        lum_screenshot *made = NULL;
        if ((first->request.path && start_writing(first, device, jobs) != LUM_OK) ||
            !(made = copy_pixels(first, device->info.is_blue_first)))
            return lum_error_status();
        free(atomic_exchange(&screenshots->latest, made));
        device->driver->destroy_buffer(device->gpu, first->pixels);
        memmove(first, first + 1, all->length -= sizeof *first);
    }
    return all->length && LUM_ITEMS(all, pending)->frame ? LUM_ERROR_TIMEOUT : LUM_OK;
}

void lum_screenshots_free(lum_screenshots *screenshots, const lum_gpu_device *device)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&screenshots->pending, pending); i++) {
        const pending *own = &LUM_ITEMS(&screenshots->pending, pending)[i];
        device->driver->destroy_buffer(device->gpu, own->pixels);
        free(own->request.path);
    }
    lum_vector_free(&screenshots->pending);
    free(atomic_exchange(&screenshots->latest, NULL));
}
