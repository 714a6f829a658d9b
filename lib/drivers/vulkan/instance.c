/* Creates the Vulkan instance, chooses a physical device, and opens it. */
#include "drivers/vulkan/device.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST = 64 /* of devices, queue families, layers or extensions */
};

static const char validation_layer[] = "VK_LAYER_KHRONOS_validation";

/* These two never free their globals. If they are unloaded, a leak checker blames the game, and names no library. */
static void keep_loaded(void)
{
    const char *const libraries[] = { "libvulkan_lvp.so", "libVkLayer_khronos_validation.so" };
    for (size_t i = 0; i < LUM_COUNT_OF(libraries); i++)
        dlopen(libraries[i], RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
}

static VkBool32 on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                           const VkDebugUtilsMessengerCallbackDataEXT *message, void *data)
{
    const lum_gpu *gpu = data;
    (void)severity, (void)types;
    gpu->desc.complain(gpu->desc.data, message->pMessage);
    return VK_FALSE;
}

static bool has_validation_layer(void)
{
    VkLayerProperties layers[MOST];
    uint32_t count = MOST;
    if (vkEnumerateInstanceLayerProperties(&count, layers) < VK_SUCCESS)
        return false;
    while (count--)
        if (strcmp(layers[count].layerName, validation_layer) == 0)
            return true;
    return false;
}

static bool make_instance(lum_gpu *gpu, bool validates)
{
    const char *extensions[MOST];
    uint32_t count = 0;
    for (; count < LUM_MIN(gpu->desc.extension_count, MOST - 2); count++)
        extensions[count] = gpu->desc.extensions[count];
    extensions[count] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    extensions[count + 1] = VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME;

    const VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = on_message,
        .pUserData = gpu,
    };
    const VkValidationFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures =
            &(VkValidationFeatureEnableEXT){ VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT },
    };
    const VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = validates ? &features : NULL,
        .pApplicationInfo = &(VkApplicationInfo){ .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                  .pApplicationName = gpu->desc.name,
                                                  .pEngineName = "Lumina",
                                                  .apiVersion = VK_API_VERSION_1_3 },
        .enabledLayerCount = validates,
        .ppEnabledLayerNames = (const char *[]){ validation_layer },
        .enabledExtensionCount = count + (validates ? 2 : 0),
        .ppEnabledExtensionNames = extensions,
    };
    if (!MAKES(gpu->instance, vkCreateInstance(&info, NULL, &gpu->instance), "start Vulkan"))
        return false;
    keep_loaded();
    const PFN_vkCreateDebugUtilsMessengerEXT create =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(gpu->instance, "vkCreateDebugUtilsMessengerEXT");
    return !validates ||
           MAKES(gpu->messenger, create(gpu->instance, &messenger, NULL, &gpu->messenger), "start validation");
}

/* Returns UINT32_MAX if none can both draw and present. */
static uint32_t find_family(const lum_gpu *gpu, VkPhysicalDevice device, uint32_t *timestamp_bits)
{
    VkQueueFamilyProperties families[MOST];
    uint32_t count = MOST;
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        VkBool32 presents = !gpu->display.surface;
        if (gpu->display.surface &&
            vkGetPhysicalDeviceSurfaceSupportKHR(device, i, gpu->display.surface, &presents) != VK_SUCCESS)
            continue;
        *timestamp_bits = families[i].timestampValidBits;
        if (presents && families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT)
            return i;
    }
    return UINT32_MAX;
}

static int merit_of(VkPhysicalDeviceType type)
{
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU     ? 4
           : type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? 3
           : type == VK_PHYSICAL_DEVICE_TYPE_CPU            ? 1
                                                            : 2;
}

static bool choose_device(lum_gpu *gpu)
{
    VkPhysicalDevice devices[MOST];
    uint32_t count = MOST;
    if (vkEnumeratePhysicalDevices(gpu->instance, &count, devices) < VK_SUCCESS)
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        uint32_t timestamp_bits = 0;
        const uint32_t family =
            properties.apiVersion >= VK_API_VERSION_1_3 ? find_family(gpu, devices[i], &timestamp_bits) : UINT32_MAX;
        if (family != UINT32_MAX &&
            (!gpu->physical || merit_of(properties.deviceType) > merit_of(gpu->properties.deviceType))) {
            gpu->physical = devices[i];
            gpu->properties = properties;
            gpu->family = family;
            gpu->timestamp_bits = timestamp_bits;
        }
    }
    if (!gpu->physical)
        host->fail(LUM_ERROR_NOT_FOUND, "%s",
                   !count                 ? "there is no Vulkan device"
                   : gpu->display.surface ? "no device has Vulkan 1.3 and can draw to this display"
                                          : "no device has Vulkan 1.3");
    return gpu->physical;
}

static bool make_timeline(lum_gpu *gpu)
{
    const VkSemaphoreTypeCreateInfo kind = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                             .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE };
    const VkSemaphoreCreateInfo info = { .sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &kind };
    return CREATES(vkCreateSemaphore, gpu, &info, gpu->timeline, "make a semaphore");
}

static bool make_device(lum_gpu *gpu)
{
    VkPhysicalDeviceFeatures offered;
    vkGetPhysicalDeviceFeatures(gpu->physical, &offered);
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &gpu->memory);

    /* A processor has better things to do. */
    gpu->anisotropic = offered.samplerAnisotropy && gpu->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU;
    VkPhysicalDeviceVulkan13Features newest = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                .dynamicRendering = VK_TRUE,
                                                .synchronization2 = VK_TRUE };
    const VkPhysicalDeviceVulkan12Features newer = { .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                     .pNext = &newest,
                                                     .separateDepthStencilLayouts = VK_TRUE,
                                                     .timelineSemaphore = VK_TRUE };
    const VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &newer,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &(VkDeviceQueueCreateInfo){ .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                         .queueFamilyIndex = gpu->family,
                                                         .queueCount = 1,
                                                         .pQueuePriorities = &(float){ 1 } },
        .enabledExtensionCount = gpu->display.surface ? 1 : 0,
        .ppEnabledExtensionNames = (const char *[]){ VK_KHR_SWAPCHAIN_EXTENSION_NAME },
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){ .samplerAnisotropy = gpu->anisotropic },
    };
    if (!MAKES(gpu->device, vkCreateDevice(gpu->physical, &info, NULL, &gpu->device), "open the device"))
        return false;
    vkGetDeviceQueue(gpu->device, gpu->family, 0, &gpu->queue);
    return make_timeline(gpu);
}

static bool make_surface(lum_gpu *gpu)
{
    const lum_gpu_desc *desc = &gpu->desc;
    return !desc->extension_count || desc->make_surface(desc->window, gpu->instance, &gpu->display.surface) == LUM_OK;
}

bool open_device(lum_gpu *gpu, lum_gpu_info *info)
{
    info->validates = gpu->desc.validate && has_validation_layer();
    if (!make_instance(gpu, info->validates) || !make_surface(gpu) || !choose_device(gpu))
        return false;
    snprintf(info->name, sizeof info->name, "%s", gpu->properties.deviceName);
    info->is_software = gpu->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    return make_device(gpu);
}

void close_device(lum_gpu *gpu)
{
    if (gpu->device) {
        vkDestroySemaphore(gpu->device, gpu->timeline, NULL);
        vkDestroyDevice(gpu->device, NULL);
    }
    if (gpu->display.surface)
        vkDestroySurfaceKHR(gpu->instance, gpu->display.surface, NULL);
    if (gpu->messenger)
        ((PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(gpu->instance, "vkDestroyDebugUtilsMessengerEXT"))(
            gpu->instance, gpu->messenger, NULL);
    vkDestroyInstance(gpu->instance, NULL);
}
