/* Creates the swapchain, and acquires and presents its images. Nothing here waits for the display, which may have
 * hidden the window and want no more of them. */
#include "drivers/vulkan/device.h"

enum {
    MOST = 256 /* of formats or modes */
};

/* A frame is copied to the window byte for byte, so only the order of the channels has to agree. */
bool choose_format(lum_gpu *gpu)
{
    gpu->format = VK_FORMAT_B8G8R8A8_SRGB;
    if (!gpu->swapchain.surface)
        return true;
    VkSurfaceFormatKHR formats[MOST];
    uint32_t count = MOST;
    if (!succeeds(vkGetPhysicalDeviceSurfaceFormatsKHR(gpu->physical, gpu->swapchain.surface, &count, formats),
                  "ask for the window's formats"))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const VkFormat format = formats[i].format;
        const bool red_first = format == VK_FORMAT_R8G8B8A8_SRGB || format == VK_FORMAT_R8G8B8A8_UNORM;
        if (formats[i].colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR &&
            (red_first || format == VK_FORMAT_B8G8R8A8_SRGB || format == VK_FORMAT_B8G8R8A8_UNORM)) {
            gpu->swapchain.format = formats[i];
            gpu->format = red_first ? VK_FORMAT_R8G8B8A8_SRGB : VK_FORMAT_B8G8R8A8_SRGB;
            return true;
        }
    }
    host->fail(LUM_ERROR_NOT_FOUND, "the display has no format of 8 bits a channel");
    return false;
}

/* Under Wayland a FIFO present to a hidden window never returns. A mailbox does not tear either, and the engine keeps
 * to the monitor's rate by itself. */
static VkPresentModeKHR choose_mode(const lum_gpu *gpu)
{
    const swapchain *chain = &gpu->swapchain;
    VkPresentModeKHR modes[MOST], chosen = VK_PRESENT_MODE_FIFO_KHR;
    uint32_t count = MOST;
    if (vkGetPhysicalDeviceSurfacePresentModesKHR(gpu->physical, chain->surface, &count, modes) < VK_SUCCESS)
        return chosen;
    for (uint32_t i = 0; i < count; i++) {
        if (modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR && !chain->wanted.vsync)
            return modes[i];
        if (modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR && chain->never_fifo && chosen == VK_PRESENT_MODE_FIFO_KHR)
            chosen = modes[i];
        if (modes[i] == VK_PRESENT_MODE_MAILBOX_KHR && (!chain->wanted.vsync || chain->never_fifo))
            chosen = modes[i];
    }
    return chosen;
}

void destroy_swapchain(lum_gpu *gpu)
{
    swapchain *chain = &gpu->swapchain;
    for (uint32_t i = 0; i < MAX_SWAPCHAIN_IMAGES; i++) {
        vkDestroySemaphore(gpu->device, chain->drawn[i], NULL);
        chain->drawn[i] = VK_NULL_HANDLE;
    }
    if (chain->handle)
        vkDestroySwapchainKHR(gpu->device, chain->handle, NULL);
    chain->handle = VK_NULL_HANDLE;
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

static bool take_images(lum_gpu *gpu)
{
    swapchain *chain = &gpu->swapchain;
    uint32_t count = MAX_SWAPCHAIN_IMAGES;
    const VkResult result = vkGetSwapchainImagesKHR(gpu->device, chain->handle, &count, chain->images);
    if (!succeeds(result == VK_INCOMPLETE ? VK_ERROR_TOO_MANY_OBJECTS : result, "get the window's images"))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!make_semaphore(gpu, VK_SEMAPHORE_TYPE_BINARY, &chain->drawn[i]))
            return false;
    return true;
}

/* Every frame has finished, so the wait for the queue is only for its last present to be handed over. */
static lum_status make_swapchain(void *data)
{
    lum_gpu *gpu = data;
    swapchain *chain = &gpu->swapchain;
    VkSurfaceCapabilitiesKHR can;
    if (!succeeds(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu->physical, chain->surface, &can),
                  "measure the window") ||
        !succeeds(vkQueueWaitIdle(gpu->queue), "finish the last frame"))
        return host->failure();
    if (!(can.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT))
        return host->fail(LUM_ERROR_NOT_FOUND, "the display takes no copies into its images");
    chain->extent = (VkExtent2D){
        side_of(can.currentExtent.width, chain->wanted.width, can.minImageExtent.width, can.maxImageExtent.width),
        side_of(can.currentExtent.height, chain->wanted.height, can.minImageExtent.height, can.maxImageExtent.height)
    };
    if (!chain->extent.width || !chain->extent.height)
        return LUM_ERROR_TIMEOUT;

    const uint32_t count = LUM_MAX(can.minImageCount, FRAMES_IN_FLIGHT + 1);
    const VkCompositeAlphaFlagsKHR alphas = can.supportedCompositeAlpha;
    const VkSwapchainCreateInfoKHR info = { .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                            .surface = chain->surface,
                                            .minImageCount =
                                                can.maxImageCount ? LUM_MIN(count, can.maxImageCount) : count,
                                            .imageFormat = chain->format.format,
                                            .imageColorSpace = chain->format.colorSpace,
                                            .imageExtent = chain->extent,
                                            .imageArrayLayers = 1,
                                            .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                            .preTransform = choose_transform(&can),
                                            .compositeAlpha = (VkCompositeAlphaFlagBitsKHR)(alphas & -alphas),
                                            .presentMode = choose_mode(gpu),
                                            .clipped = VK_TRUE,
                                            .oldSwapchain = chain->handle };
    VkSwapchainKHR fresh;
    const VkResult result = vkCreateSwapchainKHR(gpu->device, &info, NULL, &fresh);
    destroy_swapchain(gpu);
    chain->handle = result >= VK_SUCCESS ? fresh : VK_NULL_HANDLE;
    if (result == VK_ERROR_OUT_OF_DATE_KHR)
        return LUM_ERROR_TIMEOUT;
    chain->stale = false;
    return succeeds(result, "make the window's images") && take_images(gpu) ? LUM_OK : host->failure();
}

/* Some drivers go on presenting to a window of another size without a word, so the caller's size counts too. */
lum_status acquire(lum_gpu *gpu, lum_gpu_target *target, bool idle)
{
    swapchain *chain = &gpu->swapchain;
    chain->stale |= !chain->handle || target->width != chain->wanted.width || target->height != chain->wanted.height ||
                    target->vsync != chain->wanted.vsync;
    if (chain->stale) {
        chain->wanted = *target;
        const lum_status status =
            idle ? gpu->desc.call_unpinned("lum-swapchain", make_swapchain, gpu) : LUM_ERROR_TIMEOUT;
        if (status != LUM_OK)
            return status;
    }
    uint32_t index;
    const VkResult result =
        vkAcquireNextImageKHR(gpu->device, chain->handle, 0, gpu->slot->acquired, VK_NULL_HANDLE, &index);
    chain->stale = result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_SUBOPTIMAL_KHR;
    if (result == VK_NOT_READY || result == VK_TIMEOUT || result == VK_ERROR_OUT_OF_DATE_KHR)
        return LUM_ERROR_TIMEOUT;
    if (!succeeds(result, "get an image of the window"))
        return host->failure();
    chain->current = index;
    target->width = chain->extent.width;
    target->height = chain->extent.height;
    return LUM_OK;
}

/* A driver that draws with the processor would wait here for the frame to finish. */
lum_status present(lum_gpu *gpu)
{
    swapchain *chain = &gpu->swapchain;
    uint64_t finished = gpu->submitted;
    if (gpu->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU && count_finished(gpu, &finished) != LUM_OK)
        return host->failure();
    if (finished < gpu->submitted)
        return LUM_ERROR_TIMEOUT;
    const VkPresentInfoKHR info = { VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                    NULL,
                                    1,
                                    &chain->drawn[chain->current],
                                    1,
                                    &chain->handle,
                                    &chain->current,
                                    NULL };
    const VkResult result = vkQueuePresentKHR(gpu->queue, &info);
    chain->stale |= result == VK_ERROR_OUT_OF_DATE_KHR || result == VK_SUBOPTIMAL_KHR;
    return result == VK_ERROR_OUT_OF_DATE_KHR || succeeds(result, "show a frame") ? LUM_OK : host->failure();
}
