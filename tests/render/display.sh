# shellcheck shell=bash
# A private X server, and a Vulkan that can be made to misbehave. It brings run.sh with it.
# shellcheck source=tests/support/run.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/run.sh"

export LSAN_OPTIONS="print_suppressions=0 suppressions='$top_srcdir/tests/render/leaks.supp'"

# Its socket is only an abstract one, so that killing it leaves nothing behind.
start_display() {
    needs_drivers glfw vulkan png pango imgui
    needs Xvfb xdotool import
    Xvfb -displayfd 3 -screen 0 800x600x24 -noreset -nolisten tcp -nolisten unix 3>display 2>display.log &
    await test -s display
    DISPLAY=:$(<display)
    export DISPLAY
}

# A game whose display is stuck leaves its device to the end of the process.
expect_abandoned_device() {
    { cat "$top_srcdir/tests/render/leaks.supp" && echo leak:libvulkan; } >leaks.supp
    LSAN_OPTIONS+=" suppressions='$PWD/leaks.supp'"
}

# pixel_is FILE X Y RRGGBB
pixel_is() {
    [[ $(convert "$1" -depth 8 -format "%[hex:p{$2,$3}]" info:) == "$4"* ]]
}

# screen_has X Y RRGGBB
screen_has() {
    import -window root -crop "1x1+$1+$2" +repage screen.png
    pixel_is screen.png 0 0 "$3"
}

# Makes faulty.so, for LD_PRELOAD. Each of these files is a fault for as long as it exists, and the last four make the
# file "refused" when they strike.
#
#     lost       the device is lost
#     full       there is no memory
#     turned     the display is on its side
#     draw-only  nothing may be copied to its images
#     discrete   the device is hardware
#     hidden     the display gives no image, and a call that would wait for one never returns
#     stuck      a present does not return
#     slow       nor does the making of a pipeline
#     meagre     there is no format of half floats or of 32-bit depth
build_faulty_vulkan() {
    cc -shared -fPIC -x c - -o faulty.so -ldl <<'END'
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#define REAL(name) ((PFN_##name)dlsym(dlopen("libvulkan.so.1", RTLD_NOW), #name))

static int strikes(const char *fault)
{
    return access(fault, F_OK) == 0 && close(open("refused", O_CREAT | O_WRONLY, 0600)) == 0;
}

static void block_while(const char *fault)
{
    if (strikes(fault))
        while (access(fault, F_OK) == 0)
            usleep(1000);
}

VkResult vkQueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
    block_while("stuck");
    return REAL(vkQueuePresentKHR)(queue, info);
}

VkResult vkCreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                   const VkGraphicsPipelineCreateInfo *infos, const VkAllocationCallbacks *callbacks,
                                   VkPipeline *pipelines)
{
    block_while("slow");
    return REAL(vkCreateGraphicsPipelines)(device, cache, count, infos, callbacks, pipelines);
}

void vkGetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties)
{
    REAL(vkGetPhysicalDeviceProperties)(device, properties);
    if (access("discrete", F_OK) == 0)
        properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

void vkGetPhysicalDeviceFormatProperties(VkPhysicalDevice device, VkFormat format, VkFormatProperties *properties)
{
    REAL(vkGetPhysicalDeviceFormatProperties)(device, format, properties);
    if ((format == VK_FORMAT_R16G16B16A16_SFLOAT || format == VK_FORMAT_D32_SFLOAT) && strikes("meagre"))
        properties->optimalTilingFeatures = 0;
}

VkResult vkAcquireNextImageKHR(VkDevice device, VkSwapchainKHR chain, uint64_t timeout, VkSemaphore semaphore,
                               VkFence fence, uint32_t *index)
{
    if (!strikes("hidden"))
        return REAL(vkAcquireNextImageKHR)(device, chain, timeout, semaphore, fence, index);
    while (timeout)
        pause();
    return VK_NOT_READY;
}

VkResult vkQueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *submits, VkFence fence)
{
    return access("lost", F_OK) == 0 ? VK_ERROR_DEVICE_LOST : REAL(vkQueueSubmit2)(queue, count, submits, fence);
}

VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info, const VkAllocationCallbacks *callbacks,
                          VkDeviceMemory *memory)
{
    if (access("full", F_OK) != 0)
        return REAL(vkAllocateMemory)(device, info, callbacks, memory);
    *memory = (VkDeviceMemory)8;
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

VkResult vkGetPhysicalDeviceSurfaceCapabilitiesKHR(VkPhysicalDevice device, VkSurfaceKHR surface,
                                                   VkSurfaceCapabilitiesKHR *can)
{
    const VkResult result = REAL(vkGetPhysicalDeviceSurfaceCapabilitiesKHR)(device, surface, can);
    if (access("turned", F_OK) == 0)
        can->supportedTransforms |= can->currentTransform = VK_SURFACE_TRANSFORM_ROTATE_90_BIT_KHR;
    if (access("draw-only", F_OK) == 0)
        can->supportedUsageFlags = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    return result;
}
END
}
