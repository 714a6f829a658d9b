/* Asks the device and the display which formats serve each of the renderer's purposes. */
#include "drivers/vulkan/device.h"

enum {
    MOST_SURFACE_FORMATS = 256,
    CANDIDATES = 3,

    SAMPLED = VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT,
    FILTERED = SAMPLED | VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT,
    MIPMAPPED = FILTERED | VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT,
    BLENDED = VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT,
};

typedef struct purpose {
    const char *name;
    VkFormatFeatureFlags needs;
    VkFormat candidates[CANDIDATES]; /* the best first */
} purpose;

static const purpose purposes[LUM_GPU_FORMATS] = {
    [LUM_GPU_SRGB] = { "colour textures", MIPMAPPED, { VK_FORMAT_R8G8B8A8_SRGB } },
    [LUM_GPU_LINEAR] = { "textures", MIPMAPPED, { VK_FORMAT_R8G8B8A8_UNORM } },
    [LUM_GPU_COVERAGE] = { "glyphs", FILTERED, { VK_FORMAT_R8_UNORM } },
    [LUM_GPU_SHARED_EXPONENT] = { "HDR textures", FILTERED, { VK_FORMAT_E5B9G9R9_UFLOAT_PACK32 } },
    [LUM_GPU_DISPLAY] = { "the picture", MIPMAPPED | BLENDED, { VK_FORMAT_B8G8R8A8_SRGB, VK_FORMAT_R8G8B8A8_SRGB } },
    [LUM_GPU_ENCODED] = { "the picture", BLENDED, { VK_FORMAT_R8G8B8A8_UNORM } },
    [LUM_GPU_HDR] = { "HDR", FILTERED | BLENDED, { VK_FORMAT_R16G16B16A16_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT } },
    [LUM_GPU_FLOAT] = { "distances", SAMPLED | VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT, { VK_FORMAT_R32_SFLOAT } },
    [LUM_GPU_DEPTH] = { "depth",
                        SAMPLED | VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT,
                        { VK_FORMAT_D32_SFLOAT, VK_FORMAT_X8_D24_UNORM_PACK32, VK_FORMAT_D16_UNORM } },
};

static bool serves(const lum_gpu *gpu, VkFormat format, VkFormatFeatureFlags needs)
{
    VkFormatProperties offered;
    vkGetPhysicalDeviceFormatProperties(gpu->physical, format, &offered);
    return (offered.optimalTilingFeatures & needs) == needs;
}

/* A frame is copied to the window byte for byte, so only the order of the channels has to agree. */
static bool choose_surface_format(lum_gpu *gpu)
{
    VkSurfaceFormatKHR formats[MOST_SURFACE_FORMATS];
    uint32_t count = MOST_SURFACE_FORMATS;
    if (!succeeds(vkGetPhysicalDeviceSurfaceFormatsKHR(gpu->physical, gpu->display.surface, &count, formats),
                  "ask for the window's formats"))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const VkFormat format = formats[i].format;
        const bool is_red_first = format == VK_FORMAT_R8G8B8A8_SRGB || format == VK_FORMAT_R8G8B8A8_UNORM;
        const VkFormat own = is_red_first ? VK_FORMAT_R8G8B8A8_SRGB : VK_FORMAT_B8G8R8A8_SRGB;
        if (formats[i].colorSpace == VK_COLOR_SPACE_SRGB_NONLINEAR_KHR &&
            (is_red_first || format == VK_FORMAT_B8G8R8A8_SRGB || format == VK_FORMAT_B8G8R8A8_UNORM) &&
            serves(gpu, own, purposes[LUM_GPU_DISPLAY].needs)) {
            gpu->display.format = formats[i];
            gpu->formats[LUM_GPU_DISPLAY] = own;
            return true;
        }
    }
    host->fail(LUM_ERROR_NOT_FOUND, "the display has no format of 8 bits a channel");
    return false;
}

bool choose_formats(lum_gpu *gpu, lum_gpu_info *info)
{
    if (gpu->display.surface && !choose_surface_format(gpu))
        return false;
    for (int format = LUM_GPU_NO_FORMAT + 1; format < LUM_GPU_FORMATS; format++) {
        const purpose *wanted = &purposes[format];
        for (int i = 0; !gpu->formats[format] && i < CANDIDATES && wanted->candidates[i]; i++)
            if (serves(gpu, wanted->candidates[i], wanted->needs))
                gpu->formats[format] = wanted->candidates[i];
        if (!gpu->formats[format]) {
            host->fail(LUM_ERROR_NOT_FOUND, "the GPU has no format for %s", wanted->name);
            return false;
        }
    }
    gpu->filters_depth = serves(gpu, gpu->formats[LUM_GPU_DEPTH], FILTERED);
    info->is_blue_first = gpu->formats[LUM_GPU_DISPLAY] == VK_FORMAT_B8G8R8A8_SRGB;
    gpu->formats[LUM_GPU_ENCODED] = info->is_blue_first ? VK_FORMAT_B8G8R8A8_UNORM : VK_FORMAT_R8G8B8A8_UNORM;
    return true;
}
