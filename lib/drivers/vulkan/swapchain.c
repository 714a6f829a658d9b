/* Creates the swapchain, acquires its images, and copies frames into them. */
#include "drivers/vulkan/device.h"

enum {
    MOST_MODES = 32
};

static const uint64_t time_to_acquire = 20000000; /* nanoseconds, between two looks at whether the frame is wanted */

static const VkSemaphoreCreateInfo binary = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO };

bool prepare_swapchain(lum_gpu *gpu)
{
    const VkFenceCreateInfo passed = { VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, NULL, VK_FENCE_CREATE_SIGNALED_BIT };
    swapchain *chain = &gpu->display.swapchain;
    VkSurfaceCapabilitiesKHR can;
    if (!succeeds(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu->physical, gpu->display.surface, &can),
                  "measure the window"))
        return false;
    if (!(can.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT)) {
        host->fail(LUM_ERROR_NOT_FOUND, "the display takes no copies into its images");
        return false;
    }
    return make_commands(gpu, &chain->pool, &chain->commands) &&
           CREATES(vkCreateSemaphore, gpu, &binary, chain->acquired, "make a semaphore") &&
           CREATES(vkCreateFence, gpu, &passed, chain->fence, "make a fence");
}

static void destroy_images(lum_gpu *gpu)
{
    swapchain *chain = &gpu->display.swapchain;
    for (uint32_t i = 0; i < MAX_SWAPCHAIN_IMAGES; i++) {
        vkDestroySemaphore(gpu->device, chain->copied[i], NULL);
        chain->copied[i] = VK_NULL_HANDLE;
    }
    if (chain->handle)
        vkDestroySwapchainKHR(gpu->device, chain->handle, NULL);
    chain->handle = VK_NULL_HANDLE;
}

void destroy_swapchain(lum_gpu *gpu)
{
    const swapchain *chain = &gpu->display.swapchain;
    destroy_images(gpu);
    vkDestroySemaphore(gpu->device, chain->acquired, NULL);
    vkDestroyFence(gpu->device, chain->fence, NULL);
    vkDestroyCommandPool(gpu->device, chain->pool, NULL);
}

/* Some drivers go on presenting to a window of another size without a word, so the frame's size counts too. An image
 * that has been acquired is presented, whatever has changed since. */
bool swapchain_suits(const swapchain *chain, const showing *frame)
{
    return chain->has_image ||
           (chain->handle && !chain->is_stale && chain->vsync == frame->vsync &&
            chain->wanted.width == frame->extent.width && chain->wanted.height == frame->extent.height);
}

/* FIFO, which every display has, is also what keeps a window that Wayland has hidden from being drawn. */
static VkPresentModeKHR choose_mode(const lum_gpu *gpu, bool vsync)
{
    VkPresentModeKHR modes[MOST_MODES], chosen = VK_PRESENT_MODE_FIFO_KHR;
    uint32_t count = MOST_MODES;
    if (vsync ||
        vkGetPhysicalDeviceSurfacePresentModesKHR(gpu->physical, gpu->display.surface, &count, modes) < VK_SUCCESS)
        return chosen;
    for (uint32_t i = 0; i < count && chosen != VK_PRESENT_MODE_IMMEDIATE_KHR; i++)
        if (modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR || modes[i] == VK_PRESENT_MODE_MAILBOX_KHR)
            chosen = modes[i];
    return chosen;
}

static uint32_t side_of(uint32_t current, uint32_t wanted, uint32_t least, uint32_t most)
{
    return current != UINT32_MAX ? current : LUM_MAX(LUM_MIN(wanted, most), least);
}

/* It says how the picture has been turned already, which is not at all. */
static VkSurfaceTransformFlagBitsKHR choose_transform(const VkSurfaceCapabilitiesKHR *can)
{
    const VkSurfaceTransformFlagBitsKHR upright = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR;
    return can->supportedTransforms & upright ? upright : can->currentTransform;
}

static VkResult take_images(lum_gpu *gpu)
{
    swapchain *chain = &gpu->display.swapchain;
    uint32_t count = MAX_SWAPCHAIN_IMAGES;
    VkResult result = vkGetSwapchainImagesKHR(gpu->device, chain->handle, &count, chain->images);
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++)
        if ((result = vkCreateSemaphore(gpu->device, &binary, NULL, &chain->copied[i])) != VK_SUCCESS)
            chain->copied[i] = VK_NULL_HANDLE;
    return result == VK_INCOMPLETE ? VK_ERROR_TOO_MANY_OBJECTS : result;
}

static VkResult replace_images(lum_gpu *gpu, const VkSurfaceCapabilitiesKHR *can)
{
    swapchain *chain = &gpu->display.swapchain;
    const uint32_t count = LUM_MAX(can->minImageCount, FRAMES_IN_FLIGHT + 1);
    const VkCompositeAlphaFlagsKHR alphas = can->supportedCompositeAlpha;
    const VkSwapchainCreateInfoKHR info = { .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                            .surface = gpu->display.surface,
                                            .minImageCount =
                                                can->maxImageCount ? LUM_MIN(count, can->maxImageCount) : count,
                                            .imageFormat = gpu->display.format.format,
                                            .imageColorSpace = gpu->display.format.colorSpace,
                                            .imageExtent = chain->extent,
                                            .imageArrayLayers = 1,
                                            .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                            .preTransform = choose_transform(can),
                                            .compositeAlpha = (VkCompositeAlphaFlagBitsKHR)(alphas & -alphas),
                                            .presentMode = choose_mode(gpu, chain->vsync),
                                            .clipped = VK_TRUE,
                                            .oldSwapchain = chain->handle };
    VkSwapchainKHR fresh;
    const VkResult result = vkCreateSwapchainKHR(gpu->device, &info, NULL, &fresh);
    destroy_images(gpu);
    if (result < VK_SUCCESS)
        return result == VK_ERROR_OUT_OF_DATE_KHR ? VK_NOT_READY : result;
    chain->handle = fresh;
    chain->is_stale = false;
    return take_images(gpu);
}

VkResult renew_swapchain(lum_gpu *gpu, const showing *frame, const char **action)
{
    swapchain *chain = &gpu->display.swapchain;
    VkSurfaceCapabilitiesKHR can;
    *action = "make the window's images";
    VkResult result = vkQueueWaitIdle(gpu->queue);
    if (result != VK_SUCCESS ||
        (result = vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu->physical, gpu->display.surface, &can)) != VK_SUCCESS)
        return result;
    chain->is_stale = true;
    chain->wanted = frame->extent;
    chain->vsync = frame->vsync;
    chain->extent = (VkExtent2D){
        side_of(can.currentExtent.width, chain->wanted.width, can.minImageExtent.width, can.maxImageExtent.width),
        side_of(can.currentExtent.height, chain->wanted.height, can.minImageExtent.height, can.maxImageExtent.height)
    };
    return chain->extent.width && chain->extent.height ? replace_images(gpu, &can) : VK_NOT_READY;
}

/* The last copy must be over first, since it has the semaphore. */
VkResult acquire(lum_gpu *gpu, const char **action)
{
    swapchain *chain = &gpu->display.swapchain;
    *action = "get an image of the window";
    VkResult result = vkWaitForFences(gpu->device, 1, &chain->fence, VK_TRUE, time_to_acquire);
    if (result == VK_SUCCESS)
        result = vkAcquireNextImageKHR(gpu->device, chain->handle, time_to_acquire, chain->acquired, VK_NULL_HANDLE,
                                       &chain->current);
    chain->is_stale = result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_SUBOPTIMAL_KHR;
    chain->has_image = result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR;
    if (chain->has_image)
        return VK_SUCCESS;
    return result >= VK_SUCCESS || chain->is_stale ? VK_NOT_READY : result;
}

/* While a window is being resized, it may be larger than the frame. */
static void record_copy(const swapchain *chain, const showing *frame)
{
    const VkImageSubresourceRange whole = { VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1 };
    const VkExtent2D shared = { LUM_MIN(frame->extent.width, chain->extent.width),
                                LUM_MIN(frame->extent.height, chain->extent.height) };
    VkImage image = chain->images[chain->current];
    image_barrier(chain->commands, image, whole, (use){ COPY_TO.stages, 0, VK_IMAGE_LAYOUT_UNDEFINED }, COPY_TO);
    if (shared.width < chain->extent.width || shared.height < chain->extent.height) {
        vkCmdClearColorImage(chain->commands, image, COPY_TO.layout, &(VkClearColorValue){ { 0, 0, 0, 1 } }, 1, &whole);
        image_barrier(chain->commands, image, whole, COPY_TO, COPY_TO);
    }
    copy_texels(chain->commands, frame->image, image, shared);
    image_barrier(chain->commands, image, whole, COPY_TO,
                  (use){ VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, 0, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR });
}

static VkResult submit_copy(lum_gpu *gpu, const showing *frame)
{
    const swapchain *chain = &gpu->display.swapchain;
    const VkStructureType type = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO;
    const VkSemaphoreSubmitInfo wait = { type, NULL, chain->acquired, 0, COPY_TO.stages, 0 };
    const VkSemaphoreSubmitInfo signal = {
        type, NULL, chain->copied[chain->current], 0, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, 0
    };
    const VkCommandBufferSubmitInfo commands = { VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL, chain->commands,
                                                 0 };
    const VkSubmitInfo2 info = { VK_STRUCTURE_TYPE_SUBMIT_INFO_2, NULL, 0, 1, &wait, 1, &commands, 1, &signal };
    VkResult result = begin_commands(gpu, chain->pool, chain->commands);
    if (result != VK_SUCCESS)
        return result;
    record_copy(chain, frame);
    if ((result = vkEndCommandBuffer(chain->commands)) != VK_SUCCESS ||
        (result = vkResetFences(gpu->device, 1, &chain->fence)) != VK_SUCCESS)
        return result;
    return vkQueueSubmit2(gpu->queue, 1, &info, chain->fence);
}

VkResult present(lum_gpu *gpu, const showing *frame, const char **action)
{
    swapchain *chain = &gpu->display.swapchain;
    const VkPresentInfoKHR info = { .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                    .waitSemaphoreCount = 1,
                                    .pWaitSemaphores = &chain->copied[chain->current],
                                    .swapchainCount = 1,
                                    .pSwapchains = &chain->handle,
                                    .pImageIndices = &chain->current };
    *action = "show a frame";
    chain->has_image = false;
    VkResult result = submit_copy(gpu, frame);
    if (result == VK_SUCCESS)
        result = vkQueuePresentKHR(gpu->queue, &info);
    if (result != VK_ERROR_OUT_OF_DATE_KHR && result != VK_SUBOPTIMAL_KHR)
        return result;
    chain->is_stale = true;
    return VK_SUCCESS;
}
