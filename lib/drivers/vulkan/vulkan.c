/* The driver's table: opening and closing, and a frame from its beginning to its submission. */
#include "drivers/vulkan/device.h"

#include <string.h>

static const uint64_t time_to_finish = UINT64_C(5000000000);

static const use BUFFER_READ = { VK_PIPELINE_STAGE_2_VERTEX_INPUT_BIT | VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT |
                                     VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT,
                                 VK_ACCESS_2_VERTEX_ATTRIBUTE_READ_BIT | VK_ACCESS_2_INDEX_READ_BIT |
                                     VK_ACCESS_2_SHADER_READ_BIT,
                                 VK_IMAGE_LAYOUT_UNDEFINED };

/* What a stuck display or GPU still uses cannot be destroyed, and is left to the end of the process. */
static lum_status close_gpu(lum_gpu *gpu, bool *has_given_up)
{
    const VkSemaphoreWaitInfo last = {
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &gpu->timeline, &gpu->submitted
    };
    *has_given_up = true;
    if (gpu->submitted && vkWaitSemaphores(gpu->device, &last, time_to_finish) == VK_TIMEOUT)
        return host->fail(LUM_ERROR_TIMEOUT, "the GPU has not finished its last frame in five seconds");
    if (!stop_display(gpu))
        return LUM_OK;
    *has_given_up = false;
    if (gpu->device) {
        vkQueueWaitIdle(gpu->queue);
        destroy_swapchain(gpu);
        destroy_slots(gpu);
        discard(gpu, gpu->white);
        discard(gpu, gpu->blank);
        destroy_discarded(gpu, UINT64_MAX);
        destroy_layouts(gpu);
        vkDestroyPipelineCache(gpu->device, gpu->cache, NULL);
    }
    close_device(gpu);
    host->release(gpu);
    return LUM_OK;
}

static lum_gpu *open_gpu(const lum_gpu_desc *desc, lum_gpu_info *info)
{
    const VkPipelineCacheCreateInfo cache = { VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, NULL, 0, desc->cache_size,
                                              desc->cache };
    lum_gpu *gpu = host->allocate(1, sizeof *gpu, "the GPU");
    if (!gpu)
        return NULL;
    gpu->desc = *desc;
    if (open_device(gpu, info) && choose_formats(gpu, info) && make_slots(gpu) && make_layouts(gpu) &&
        CREATES(vkCreatePipelineCache, gpu, &cache, gpu->cache, "make the pipeline cache") && start_display(gpu))
        return gpu;
    close_gpu(gpu, &(bool){ false });
    return NULL;
}

static void *save_cache(lum_gpu *gpu, size_t *size)
{
    if (!succeeds(vkGetPipelineCacheData(gpu->device, gpu->cache, size, NULL), "read the pipeline cache"))
        return NULL;
    void *bytes = host->allocate(1, *size, "the pipeline cache");
    if (!bytes || succeeds(vkGetPipelineCacheData(gpu->device, gpu->cache, size, bytes), "read the pipeline cache"))
        return bytes;
    host->release(bytes);
    return NULL;
}

static void destroy_pipeline(lum_gpu *gpu, lum_gpu_pipeline *pipeline)
{
    discard(gpu, resource_of(pipeline));
}

static void destroy_image(lum_gpu *gpu, lum_gpu_image *image)
{
    discard(gpu, resource_of(image));
}

static void destroy_buffer(lum_gpu *gpu, lum_gpu_buffer *buffer)
{
    discard(gpu, resource_of(buffer));
}

static lum_status get_progress(lum_gpu *gpu, lum_gpu_progress *progress)
{
    progress->submitted = gpu->submitted;
    memcpy(progress->times, gpu->times, sizeof progress->times);
    return count_finished(gpu, &progress->finished);
}

static bool make_stand_ins(lum_gpu *gpu)
{
    const lum_gpu_span texel = reserve(gpu, 4);
    if (!texel.buffer || !(gpu->blank = resource_of(make_buffer(gpu, ALIGNMENT, false))) ||
        !(gpu->white = resource_of(make_image(gpu, &(lum_gpu_image){ 1, 1, 1, .format = LUM_GPU_LINEAR }))))
        return false;
    memset(lum_gpu_span_memory(texel), 255, 4);
    write_image(gpu, &gpu->white->as_image, 0, 0, 1, texel);
    begin_use(gpu, &gpu->white->as_image, SHADER_READ, true);
    return true;
}

static lum_status begin(lum_gpu *gpu, bool is_shown)
{
    uint64_t finished;
    if (count_finished(gpu, &finished) != LUM_OK)
        return host->failure();
    destroy_discarded(gpu, finished);
    const lum_status status =
        gpu->submitted - finished >= FRAMES_IN_FLIGHT ? LUM_ERROR_TIMEOUT : claim_queue(gpu, !is_shown);
    if (status != LUM_OK)
        return status;

    gpu->slot = &gpu->slots[gpu->submitted % FRAMES_IN_FLIGHT];
    gpu->recording = true;
    if (!begin_slot(gpu) || !(gpu->white || make_stand_ins(gpu)))
        return host->failure();

    /* The frame before may still be reading a buffer, or writing it. */
    memory_barrier(gpu, (use){ BUFFER_READ.stages | COPY_TO.stages, COPY_TO.access, VK_IMAGE_LAYOUT_UNDEFINED },
                   COPY_TO);
    return LUM_OK;
}

static lum_status submit(lum_gpu *gpu, const lum_gpu_frame *frame)
{
    memory_barrier(gpu, COPY_TO, BUFFER_READ);
    if (!record_passes(gpu, frame))
        return host->failure();
    if (frame->shown)
        begin_use(gpu, frame->shown, COPY_FROM, true);

    const VkSemaphoreSubmitInfo signal = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                                           .semaphore = gpu->timeline,
                                           .value = gpu->submitted + 1,
                                           .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT };
    const VkCommandBufferSubmitInfo commands = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL,
                                                 gpu->slot->commands, 0 };
    const VkSubmitInfo2 info = { VK_STRUCTURE_TYPE_SUBMIT_INFO_2, NULL, 0, 0, NULL, 1, &commands, 1, &signal };
    if (!succeeds(vkEndCommandBuffer(gpu->slot->commands), "record a frame") ||
        !succeeds(vkQueueSubmit2(gpu->queue, 1, &info, VK_NULL_HANDLE), "submit a frame"))
        return host->failure();
    gpu->submitted++;
    gpu->recording = false;
    const lum_gpu_image *shown = frame->shown;
    if (shown)
        show(gpu, (showing){ resource_of(shown)->image, { shown->width, shown->height }, frame->vsync });
    return LUM_OK;
}

static lum_status start(const lum_driver_host *given)
{
    host = given;
    return LUM_OK;
}

LUM_DRIVER_EXPORT const lum_gpu_driver lum_driver_table = {
    .header = LUM_DRIVER_HEADER(lum_gpu_driver, LUM_GPU_VERSION, start),
    .open = open_gpu,
    .save_cache = save_cache,
    .close = close_gpu,
    .make_pipeline = make_pipeline,
    .destroy_pipeline = destroy_pipeline,
    .destroy_image = destroy_image,
    .destroy_buffer = destroy_buffer,
    .get_progress = get_progress,
    .begin = begin,
    .reserve = reserve,
    .make_buffer = make_buffer,
    .write_buffer = write_buffer,
    .make_image = make_image,
    .write_image = write_image,
    .make_mipmaps = make_mipmaps,
    .submit = submit,
};
