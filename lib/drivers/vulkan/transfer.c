/* Records copies into, between and out of buffers and images. */
#include "drivers/vulkan/device.h"

static VkImageSubresourceLayers level_of(uint32_t level)
{
    return (VkImageSubresourceLayers){ VK_IMAGE_ASPECT_COLOR_BIT, level, 0, 1 };
}

static VkOffset3D end_of_level(const lum_gpu_image *image, uint32_t level)
{
    return (VkOffset3D){ (int32_t)LUM_MAX(image->width >> level, 1), (int32_t)LUM_MAX(image->height >> level, 1), 1 };
}

void write_buffer(lum_gpu *gpu, const lum_gpu_buffer *buffer, size_t offset, lum_gpu_span bytes)
{
    vkCmdCopyBuffer(gpu->slot->commands, resource_of(bytes.buffer)->buffer, resource_of(buffer)->buffer, 1,
                    &(VkBufferCopy){ bytes.offset, offset, bytes.size });
}

void write_image(lum_gpu *gpu, lum_gpu_image *image, uint32_t level, uint32_t first_row, uint32_t rows,
                 lum_gpu_span texels)
{
    const VkBufferImageCopy copy = { .bufferOffset = texels.offset,
                                     .imageSubresource = level_of(level),
                                     .imageOffset = { 0, (int32_t)first_row, 0 },
                                     .imageExtent = { (uint32_t)end_of_level(image, level).x, rows, 1 } };
    begin_use(gpu, image, COPY_TO, true);
    vkCmdCopyBufferToImage(gpu->slot->commands, resource_of(texels.buffer)->buffer, resource_of(image)->image,
                           COPY_TO.layout, 1, &copy);
}

/* Each level is the one before it, halved. An sRGB format makes the blit average light, and not bytes. */
void make_mipmaps(lum_gpu *gpu, lum_gpu_image *image)
{
    resource *own = resource_of(image);
    VkCommandBuffer commands = gpu->slot->commands;
    own->last_use = COPY_FROM;
    for (uint32_t level = 0;; level++) {
        image_barrier(commands, own->image, (VkImageSubresourceRange){ VK_IMAGE_ASPECT_COLOR_BIT, level, 1, 0, 1 },
                      COPY_TO, COPY_FROM);
        if (level + 1 == image->levels)
            return;
        const VkImageBlit halving = { .srcSubresource = level_of(level),
                                      .srcOffsets[1] = end_of_level(image, level),
                                      .dstSubresource = level_of(level + 1),
                                      .dstOffsets[1] = end_of_level(image, level + 1) };
        vkCmdBlitImage(commands, own->image, COPY_FROM.layout, own->image, COPY_TO.layout, 1, &halving,
                       VK_FILTER_LINEAR);
    }
}

void copy_texels(VkCommandBuffer commands, VkImage from, VkImage to, VkExtent2D extent)
{
    const VkImageCopy copy = { .srcSubresource = level_of(0),
                               .dstSubresource = level_of(0),
                               .extent = { extent.width, extent.height, 1 } };
    vkCmdCopyImage(commands, from, COPY_FROM.layout, to, COPY_TO.layout, 1, &copy);
}

void copy_image(lum_gpu *gpu, lum_gpu_image *from, lum_gpu_image *to)
{
    begin_use(gpu, from, COPY_FROM, true);
    begin_use(gpu, to, COPY_TO, false);
    copy_texels(gpu->slot->commands, resource_of(from)->image, resource_of(to)->image,
                (VkExtent2D){ to->width, to->height });
    make_mipmaps(gpu, to);
}

void read_image(lum_gpu *gpu, lum_gpu_image *from, const lum_gpu_buffer *to)
{
    const VkBufferImageCopy copy = { .imageSubresource = level_of(0), .imageExtent = { from->width, from->height, 1 } };
    begin_use(gpu, from, COPY_FROM, true);
    vkCmdCopyImageToBuffer(gpu->slot->commands, resource_of(from)->image, COPY_FROM.layout, resource_of(to)->buffer, 1,
                           &copy);
    memory_barrier(gpu, COPY_TO,
                   (use){ VK_PIPELINE_STAGE_2_HOST_BIT, VK_ACCESS_2_HOST_READ_BIT, VK_IMAGE_LAYOUT_UNDEFINED });
}
