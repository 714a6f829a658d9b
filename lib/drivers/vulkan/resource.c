/* Creates buffers and images, and destroys each once the last frame that uses it has finished. */
#include "drivers/vulkan/device.h"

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
    if (!CREATES(vkCreateBuffer, gpu, &info, made->buffer, "make a buffer"))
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
    if (!CREATES(vkCreateImage, gpu, info, made->image, "make an image"))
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
           CREATES(vkCreateImageView, gpu, &view, made->view, "make a view of an image");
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
