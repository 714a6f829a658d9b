/* Creates buffers and images, and destroys each, or a pipeline, once the last frame that uses it has finished. */
#include "drivers/vulkan/device.h"

static void destroy(lum_gpu *gpu, resource *unwanted)
{
    vkDestroyPipeline(gpu->device, unwanted->pipeline, NULL);
    vkDestroyImageView(gpu->device, unwanted->view, NULL);
    vkDestroyImageView(gpu->device, unwanted->encoded_view, NULL);
    vkDestroyImage(gpu->device, unwanted->image, NULL);
    vkDestroyBuffer(gpu->device, unwanted->buffer, NULL);
    free_memory(gpu, unwanted->memory);
    host->release(unwanted);
}

static bool set_up_buffer(lum_gpu *gpu, resource *made, bool for_host)
{
    const VkBufferCreateInfo info = { .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                      .size = made->as_buffer.size,
                                      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                               VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                               VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT };
    if (!CREATES(vkCreateBuffer, gpu, &info, made->buffer, "make a buffer"))
        return false;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, made->buffer, &needs);
    if (!allocate_memory(gpu, &needs, false, for_host, &made->memory))
        return false;
    made->as_buffer.memory = memory_address(made->memory);
    return succeeds(vkBindBufferMemory(gpu->device, made->buffer, memory_handle(made->memory), made->memory.offset),
                    "give a buffer its memory");
}

lum_gpu_buffer *make_buffer(lum_gpu *gpu, size_t size, bool for_host)
{
    resource *made = host->allocate(1, sizeof *made, "a GPU buffer");
    if (!made)
        return NULL;
    made->as_buffer.size = size;
    if (set_up_buffer(gpu, made, for_host))
        return &made->as_buffer;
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
    const VkImageViewCreateInfo view = { .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                         .image = made->image,
                                         .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                         .format = info->format,
                                         .components = { all, all, all, all },
                                         .subresourceRange = { aspect_of(&made->as_image), 0, info->mipLevels, 0, 1 } };
    VkImageViewCreateInfo encoded = view;
    encoded.format = gpu->formats[LUM_GPU_ENCODED];
    return allocate_memory(gpu, &needs, true, false, &made->memory) &&
           succeeds(vkBindImageMemory(gpu->device, made->image, memory_handle(made->memory), made->memory.offset),
                    "give an image its memory") &&
           CREATES(vkCreateImageView, gpu, &view, made->view, "make a view of an image") &&
           (!info->flags || CREATES(vkCreateImageView, gpu, &encoded, made->encoded_view, "make a view of an image"));
}

static VkImageUsageFlags usage_of(const lum_gpu_image *desc)
{
    const VkImageUsageFlags texture = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    if (desc->format == LUM_GPU_DEPTH)
        return VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    return texture | (desc->is_target ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : VK_IMAGE_USAGE_TRANSFER_DST_BIT);
}

lum_gpu_image *make_image(lum_gpu *gpu, const lum_gpu_image *desc)
{
    const uint32_t most = gpu->properties.limits.maxImageDimension2D;
    if (desc->width > most || desc->height > most) {
        host->fail(LUM_ERROR_LIMIT, "%u x %u pixels are past this GPU's limit of %u a side", desc->width, desc->height,
                   most);
        return NULL;
    }
    const bool has_two_views = desc->is_target && desc->format == LUM_GPU_DISPLAY;
    const VkFormat formats[] = { gpu->formats[desc->format], gpu->formats[LUM_GPU_ENCODED] };
    const VkImageFormatListCreateInfo views = { VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO, NULL,
                                                has_two_views ? 2 : 1, formats };
    const VkImageCreateInfo info = { .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .pNext = &views,
                                     .flags = has_two_views ? VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT : 0,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = gpu->formats[desc->format],
                                     .extent = { desc->width, desc->height, 1 },
                                     .mipLevels = desc->levels,
                                     .arrayLayers = 1,
                                     .samples = desc->is_multisampled ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT,
                                     .usage = usage_of(desc) };
    resource *made = host->allocate(1, sizeof *made, "a GPU image");
    if (!made)
        return NULL;
    made->as_image = *desc;
    if (set_up_image(gpu, made, &info))
        return &made->as_image;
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
