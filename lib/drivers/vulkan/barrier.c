/* Records pipeline barriers between the uses of images and of memory. */
#include "drivers/vulkan/device.h"

const use COPY_FROM = { VK_PIPELINE_STAGE_2_TRANSFER_BIT, VK_ACCESS_2_TRANSFER_READ_BIT,
                        VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL };
const use COPY_TO = { VK_PIPELINE_STAGE_2_TRANSFER_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT,
                      VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL };
const use SHADER_READ = { VK_PIPELINE_STAGE_2_VERTEX_SHADER_BIT | VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT,
                          VK_ACCESS_2_SHADER_READ_BIT, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL };
const use COLOR_TARGET = { VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT,
                           VK_ACCESS_2_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_2_COLOR_ATTACHMENT_WRITE_BIT,
                           VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL };
const use DEPTH_TARGET = { VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT,
                           VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_READ_BIT |
                               VK_ACCESS_2_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT,
                           VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL };

void image_barrier(VkCommandBuffer commands, VkImage image, VkImageSubresourceRange levels, use before, use after)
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
                                            .subresourceRange = levels };
    vkCmdPipelineBarrier2(commands, &(VkDependencyInfo){ .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                                         .imageMemoryBarrierCount = 1,
                                                         .pImageMemoryBarriers = &barrier });
}

void begin_use(const lum_gpu *gpu, lum_gpu_image *image, use next, bool keeps_texels)
{
    resource *own = resource_of(image);
    use before = own->last_use;
    if (before.layout == next.layout && (next.layout == SHADER_READ.layout || next.layout == COPY_FROM.layout))
        return;
    before.layout = keeps_texels ? before.layout : VK_IMAGE_LAYOUT_UNDEFINED;
    image_barrier(gpu->slot->commands, own->image,
                  (VkImageSubresourceRange){ aspect_of(image), 0, image->levels, 0, 1 }, before, next);
    own->last_use = next;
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
