/* Turns Vulkan's results into error messages, and detects a lost device. */
#include "drivers/vulkan/device.h"

const lum_driver_host *host;

bool succeeds(VkResult result, const char *action)
{
    if (result >= VK_SUCCESS)
        return true;
    if (result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        host->fail(LUM_ERROR_NO_MEMORY, "cannot %s: the GPU is out of memory", action);
    else if (result == VK_ERROR_DEVICE_LOST)
        host->fail(LUM_ERROR_CLOSED, "cannot %s: the Vulkan device is lost", action);
    else if (result == VK_ERROR_SURFACE_LOST_KHR)
        host->fail(LUM_ERROR_SYSTEM, "cannot %s: the window is gone", action);
    else if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        host->fail(LUM_ERROR_NOT_FOUND, "there is no Vulkan device");
    else
        host->fail(LUM_ERROR_SYSTEM, "cannot %s: Vulkan gives the error %d", action, result);
    return false;
}

/* Some drivers tell of a reset only by a count that cannot be. */
lum_status count_finished(const lum_gpu *gpu, uint64_t *finished)
{
    VkResult result = vkGetSemaphoreCounterValue(gpu->device, gpu->timeline, finished);
    if (result == VK_SUCCESS && *finished > gpu->submitted)
        result = VK_ERROR_DEVICE_LOST;
    return succeeds(result, "finish a frame") ? LUM_OK : host->failure();
}
