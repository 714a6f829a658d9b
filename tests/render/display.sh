# shellcheck shell=bash
# A private X server, and a Vulkan that can be made to misbehave. It brings run.sh with it.
# shellcheck source=tests/support/run.sh
. "$(dirname "${BASH_SOURCE[0]}")/../support/run.sh"

export LSAN_OPTIONS="print_suppressions=0 suppressions='$top_srcdir/tests/render/leaks.supp'"

# Its socket is only an abstract one, so that killing it leaves nothing behind.
start_display() {
    needs_drivers glfw vulkan png freetype imgui
    needs Xvfb xdotool import
    Xvfb -displayfd 3 -screen 0 800x600x24 -noreset -nolisten tcp -nolisten unix 3>display 2>display.log &
    await test -s display
    DISPLAY=:$(<display)
    export DISPLAY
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

# Makes faulty.so, for LD_PRELOAD. While there is a file "hidden", the display gives no image, and a call that would wait
# for one never returns; while there is "lost", the device is lost; "full", there is no memory; "turned", the display is
# on its side; and "draw-only", nothing may be copied to its images.
build_faulty_vulkan() {
    cc -shared -fPIC -x c - -o faulty.so -ldl <<'END'
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#define REAL(name) ((PFN_##name)dlsym(dlopen("libvulkan.so.1", RTLD_NOW), #name))

VkResult vkAcquireNextImageKHR(VkDevice device, VkSwapchainKHR chain, uint64_t timeout, VkSemaphore semaphore,
                               VkFence fence, uint32_t *index)
{
    if (access("hidden", F_OK) != 0)
        return REAL(vkAcquireNextImageKHR)(device, chain, timeout, semaphore, fence, index);
    close(open("refused", O_CREAT | O_WRONLY, 0600));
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
