/* Records pipeline barriers between the uses of images and of memory. */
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
