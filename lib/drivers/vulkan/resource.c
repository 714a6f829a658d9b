/* Buffers and images, from their making to the end of the last frame that uses them, and the barriers between uses. */
#include "drivers/vulkan/device.h"

const use COPY_FROM = { VK_PIPELINE_STAGE_2_TRANSFER_BIT, VK_ACCESS_2_TRANSFER_READ_BIT,
                        VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL };
const use COPY_TO = { VK_PIPELINE_STAGE_2_TRANSFER_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT,
                      VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL };
const use SAMPLED = { VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT, VK_ACCESS_2_SHADER_READ_BIT,
                      VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL };
const use COLOR_TARGET = { VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT,
                           VK_ACCESS_2_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT,
                           VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL };
const use DEPTH_TARGET = { VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT,
                           VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_READ_BIT |
                               VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT,
                           VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL };

static void destroy(lum_gpu *gpu, resource *unwanted)
{
    vkDestroyImageView(gpu->device, unwanted->view, NULL);
    vkDestroyImage(gpu->device, unwanted->image, NULL);
    vkDestroyBuffer(gpu->device, unwanted->buffer, NULL);
    free_memory(gpu, unwanted->memory);
    host->release(unwanted);
}

static bool set_up_buffer(lum_gpu *gpu, resource *made, VkBufferUsageFlags usage, bool for_host)
{
    const VkBufferCreateInfo info = { .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                      .size = made->size,
                                      .usage = usage };
    if (!succeeds(vkCreateBuffer(gpu->device, &info, NULL, &made->buffer), "make a buffer"))
        return false;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, made->buffer, &needs);
    if (!allocate_memory(gpu, &needs, false, for_host, &made->memory))
        return false;
    made->mapped = memory_address(made->memory);
    return succeeds(vkBindBufferMemory(gpu->device, made->buffer, memory_handle(made->memory), made->memory.offset),
                    "give a buffer its memory");
}

resource *make_buffer(lum_gpu *gpu, size_t struct_size, VkDeviceSize size, VkBufferUsageFlags usage, bool for_host)
{
    resource *made = host->allocate(1, struct_size, "a GPU buffer");
    if (!made)
        return NULL;
    made->size = size;
    if (set_up_buffer(gpu, made, usage, for_host))
        return made;
    destroy(gpu, made);
    return NULL;
}

static bool set_up_image(lum_gpu *gpu, resource *made, const VkImageCreateInfo *info)
{
    if (!succeeds(vkCreateImage(gpu->device, info, NULL, &made->image), "make an image"))
        return false;
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, made->image, &needs);
    const VkComponentSwizzle all =
        info->format == VK_FORMAT_R8_UNORM ? VK_COMPONENT_SWIZZLE_R : VK_COMPONENT_SWIZZLE_IDENTITY;
    const VkImageAspectFlags aspect =
        info->format == DEPTH_FORMAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    const VkImageViewCreateInfo view = { .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                         .image = made->image,
                                         .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                         .format = info->format,
                                         .components = { all, all, all, all },
                                         .subresourceRange = { aspect, 0, info->mipLevels, 0, 1 } };
    return allocate_memory(gpu, &needs, true, false, &made->memory) &&
           succeeds(vkBindImageMemory(gpu->device, made->image, memory_handle(made->memory), made->memory.offset),
                    "give an image its memory") &&
           succeeds(vkCreateImageView(gpu->device, &view, NULL, &made->view), "make a view of an image");
}

/* Of `info` the caller gives the format, the width and height, the usage, and whatever else is not 1. */
resource *make_image(lum_gpu *gpu, size_t struct_size, VkImageCreateInfo info)
{
    const uint32_t most = gpu->properties.limits.maxImageDimension2D;
    if (info.extent.width > most || info.extent.height > most) {
        host->fail(LUM_ERROR_LIMIT, "%u x %u pixels are past this GPU's limit of %u a side", info.extent.width,
                   info.extent.height, most);
        return NULL;
    }
    info.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO;
    info.imageType = VK_IMAGE_TYPE_2D;
    info.extent.depth = info.arrayLayers = 1;
    info.mipLevels = LUM_MAX(info.mipLevels, 1);
    info.samples = LUM_MAX(info.samples, VK_SAMPLE_COUNT_1_BIT);
    resource *made = host->allocate(1, struct_size, "a GPU image");
    if (!made || set_up_image(gpu, made, &info))
        return made;
    destroy(gpu, made);
    return NULL;
}

void discard(lum_gpu *gpu, resource *unwanted)
{
    if (!unwanted)
        return;
    unwanted->last_frame = gpu->submitted + gpu->recording;
    unwanted->next = gpu->discarded;
    gpu->discarded = unwanted;
}

void destroy_discarded(lum_gpu *gpu, uint64_t finished)
{
    for (resource **link = &gpu->discarded, *unwanted; (unwanted = *link);) {
        if (unwanted->last_frame > finished) {
            link = &unwanted->next;
        } else {
            *link = unwanted->next;
            destroy(gpu, unwanted);
        }
    }
}

use forgotten(use before)
{
    before.layout = VK_IMAGE_LAYOUT_UNDEFINED;
    return before;
}

void image_barrier(const lum_gpu *gpu, VkImage image, VkImageAspectFlags aspect, uint32_t level, uint32_t level_count,
                   use before, use after)
{
    const VkImageMemoryBarrier2 barrier = { .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                            .srcStageMask = before.stages,
                                            .srcAccessMask = before.access,
                                            .dstStageMask = after.stages,
                                            .dstAccessMask = after.access,
                                            .oldLayout = before.layout,
                                            .newLayout = after.layout,
                                            .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                            .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                            .image = image,
                                            .subresourceRange = { aspect, level, level_count, 0, 1 } };
    vkCmdPipelineBarrier2(gpu->slot->commands, &(VkDependencyInfo){ .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                                                    .imageMemoryBarrierCount = 1,
                                                                    .pImageMemoryBarriers = &barrier });
}

void color_barrier(const lum_gpu *gpu, VkImage image, use before, use after)
{
    image_barrier(gpu, image, VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, before, after);
}

void memory_barrier(const lum_gpu *gpu, use before, use after)
{
    const VkMemoryBarrier2 barrier = {
        VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, NULL, before.stages, before.access, after.stages, after.access
    };
    vkCmdPipelineBarrier2(gpu->slot->commands, &(VkDependencyInfo){ .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                                                    .memoryBarrierCount = 1,
                                                                    .pMemoryBarriers = &barrier });
}
