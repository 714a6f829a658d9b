/* The driver's table: opening and closing, and a frame from its beginning to its submission. */
#include "drivers/vulkan/device.h"

#include <string.h>

static const uint64_t time_to_finish = UINT64_C(5000000000);

static const use VERTICES = { VK_PIPELINE_STAGE_2_VERTEX_INPUT_BIT | VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT,
                              VK_ACCESS_2_VERTEX_ATTRIBUTE_READ_BIT | VK_ACCESS_2_INDEX_READ_BIT |
                                  VK_ACCESS_2_SHADER_READ_BIT,
                              VK_IMAGE_LAYOUT_UNDEFINED };

static void discard_targets(lum_gpu *gpu)
{
    discard(gpu, gpu->target);
    discard(gpu, gpu->samples);
    discard(gpu, gpu->depth);
    gpu->target = gpu->samples = gpu->depth = NULL;
}

/* What a GPU that never finishes still uses cannot be destroyed, and is left to the end of the process. */
static lum_status close_gpu(lum_gpu *gpu)
{
    const VkSemaphoreWaitInfo last = {
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &gpu->timeline, &gpu->submitted
    };
    if (gpu->submitted && vkWaitSemaphores(gpu->device, &last, time_to_finish) == VK_TIMEOUT)
        return host->fail(LUM_ERROR_TIMEOUT, "the GPU has not finished its last frame in five seconds");
    if (gpu->device) {
        vkQueueWaitIdle(gpu->queue);
        destroy_swapchain(gpu);
        destroy_slots(gpu);
        destroy_pipelines(gpu);
        discard_targets(gpu);
        discard(gpu, gpu->shadow_map);
        discard(gpu, gpu->instances);
        discard(gpu, gpu->pixels);
        discard(gpu, (resource *)gpu->white);
        destroy_discarded(gpu, UINT64_MAX);
    }
    close_device(gpu);
    host->release(gpu);
    return LUM_OK;
}

static lum_gpu *open_gpu(const lum_gpu_desc *desc, lum_gpu_info *info)
{
    lum_gpu *gpu = host->allocate(1, sizeof *gpu, "the GPU");
    if (!gpu)
        return NULL;
    gpu->desc = *desc;
    if (open_device(gpu, info) && choose_format(gpu) && make_slots(gpu) && make_pipelines(gpu))
        return gpu;
    close_gpu(gpu);
    return NULL;
}

static void *save_cache(lum_gpu *gpu, size_t *size)
{
    if (!succeeds(vkGetPipelineCacheData(gpu->device, gpu->pipelines.cache, size, NULL), "read the pipeline cache"))
        return NULL;
    void *bytes = host->allocate(1, *size, "the pipeline cache");
    if (!bytes ||
        succeeds(vkGetPipelineCacheData(gpu->device, gpu->pipelines.cache, size, bytes), "read the pipeline cache"))
        return bytes;
    host->release(bytes);
    return NULL;
}

static void destroy_texture(lum_gpu *gpu, lum_gpu_texture *texture)
{
    discard(gpu, (resource *)texture);
}

static void destroy_mesh(lum_gpu *gpu, lum_gpu_mesh *mesh)
{
    discard(gpu, (resource *)mesh);
}

static bool size_target(lum_gpu *gpu, const lum_gpu_target *target)
{
    if (gpu->target && gpu->extent.width == target->width && gpu->extent.height == target->height)
        return true;
    discard_targets(gpu);
    gpu->extent = (VkExtent2D){ target->width, target->height };
    gpu->target = make_image(
        gpu, sizeof(resource),
        (VkImageCreateInfo){ .format = gpu->format,
                             .extent = { target->width, target->height, 1 },
                             .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT });
    return gpu->target;
}

static bool make_white(lum_gpu *gpu)
{
    const lum_gpu_span texel = reserve(gpu, 4);
    if (!texel.memory || !(gpu->white = make_texture(gpu, 1, 1, LUM_TEXELS_LINEAR)))
        return false;
    memset(texel.memory, 255, 4);
    write_texture(gpu, gpu->white, texel, 0, 1);
    return true;
}

static lum_status begin(lum_gpu *gpu, lum_gpu_target *target)
{
    uint64_t finished;
    if (count_finished(gpu, &finished) != LUM_OK)
        return host->failure();
    destroy_discarded(gpu, finished);
    if (gpu->submitted - finished >= FRAMES_IN_FLIGHT)
        return LUM_ERROR_TIMEOUT;
    gpu->slot = &gpu->slots[gpu->submitted % FRAMES_IN_FLIGHT];
    const lum_status status = target->is_shown ? acquire(gpu, target, finished == gpu->submitted) : LUM_OK;
    if (status != LUM_OK)
        return status;

    gpu->recording = true;
    gpu->is_shown = target->is_shown;
    if (!begin_slot(gpu) || !size_target(gpu, target) || !(gpu->white || make_white(gpu)))
        return host->failure();

    /* The frame before may still be reading the instances, or writing them. */
    memory_barrier(gpu, (use){ VERTICES.stages | COPY_TO.stages, COPY_TO.access, VK_IMAGE_LAYOUT_UNDEFINED }, COPY_TO);
    return LUM_OK;
}

static void copy_to_window(const lum_gpu *gpu)
{
    VkImage image = gpu->swapchain.images[gpu->swapchain.current];
    const VkImageSubresourceLayers whole = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 };
    const VkImageCopy copy = { .srcSubresource = whole,
                               .dstSubresource = whole,
                               .extent = { gpu->extent.width, gpu->extent.height, 1 } };
    color_barrier(gpu, image, forgotten(COPY_TO), COPY_TO);
    vkCmdCopyImage(gpu->slot->commands, gpu->target->image, COPY_FROM.layout, image, COPY_TO.layout, 1, &copy);
    color_barrier(gpu, image, COPY_TO,
                  (use){ VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, 0, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR });
}

static bool copy_to_host(lum_gpu *gpu)
{
    discard(gpu, gpu->pixels);
    gpu->pixels = make_buffer(gpu, sizeof(resource), (VkDeviceSize)gpu->extent.width * gpu->extent.height * 4,
                              VK_BUFFER_USAGE_TRANSFER_DST_BIT, true);
    if (!gpu->pixels)
        return false;
    const VkBufferImageCopy copy = { .imageSubresource = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1 },
                                     .imageExtent = { gpu->extent.width, gpu->extent.height, 1 } };
    vkCmdCopyImageToBuffer(gpu->slot->commands, gpu->target->image, COPY_FROM.layout, gpu->pixels->buffer, 1, &copy);
    memory_barrier(gpu, COPY_TO,
                   (use){ VK_PIPELINE_STAGE_2_HOST_BIT, VK_ACCESS_2_HOST_READ_BIT, VK_IMAGE_LAYOUT_UNDEFINED });
    return true;
}

static bool submit(lum_gpu *gpu, bool shows)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO;
    const VkPipelineStageFlags2 all = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT;
    const VkSemaphoreSubmitInfo wait = { type, NULL, gpu->slot->acquired, 0, COPY_TO.stages, 0 };
    const VkSemaphoreSubmitInfo signals[] = { { type, NULL, gpu->timeline, gpu->submitted + 1, all, 0 },
                                              { type, NULL, gpu->swapchain.drawn[gpu->swapchain.current], 0, all, 0 } };
    const VkCommandBufferSubmitInfo commands = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL,
                                                 gpu->slot->commands, 0 };
    const VkSubmitInfo2 info = {
        VK_STRUCTURE_TYPE_SUBMIT_INFO_2, NULL, 0, shows, &wait, 1, &commands, 1u + shows, signals
    };
    return succeeds(vkEndCommandBuffer(gpu->slot->commands), "record a frame") &&
           succeeds(vkQueueSubmit2(gpu->queue, 1, &info, VK_NULL_HANDLE), "submit a frame");
}

static lum_status draw(lum_gpu *gpu, const lum_gpu_frame *frame, bool keep_pixels)
{
    memory_barrier(gpu, COPY_TO, VERTICES);
    if (!record_passes(gpu, frame))
        return host->failure();
    color_barrier(gpu, gpu->target->image, COLOR_TARGET, COPY_FROM);
    if (gpu->is_shown)
        copy_to_window(gpu);
    if ((keep_pixels && !copy_to_host(gpu)) || !submit(gpu, gpu->is_shown))
        return host->failure();
    gpu->submitted++;
    gpu->recording = false;
    return LUM_OK;
}

static lum_status read_pixels(lum_gpu *gpu, uint8_t *pixels)
{
    uint64_t finished;
    if (count_finished(gpu, &finished) != LUM_OK)
        return host->failure();
    if (finished < gpu->submitted)
        return LUM_ERROR_TIMEOUT;
    memcpy(pixels, gpu->pixels->mapped, gpu->pixels->size);
    for (size_t i = 0; gpu->format == VK_FORMAT_B8G8R8A8_SRGB && i < gpu->pixels->size; i += 4) {
        const uint8_t blue = pixels[i];
        pixels[i] = pixels[i + 2];
        pixels[i + 2] = blue;
    }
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
    .destroy_texture = destroy_texture,
    .destroy_mesh = destroy_mesh,
    .begin = begin,
    .reserve = reserve,
    .make_texture = make_texture,
    .write_texture = write_texture,
    .make_mesh = make_mesh,
    .make_room = make_room,
    .write_instances = write_instances,
    .draw = draw,
    .present = present,
    .read_pixels = read_pixels,
};
