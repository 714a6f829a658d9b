/* The Vulkan driver's state.
 *
 * A frame is one command buffer on one queue: its uploads, and then its passes. One timeline semaphore counts the
 * frames that have finished, and tells when anything may be reused. No pass draws into the window: a thread of its own
 * copies a finished frame there, since the display may block it for any length of time. */
#pragma once

#include "base/compiler.h"
#include "render/gpu_driver.h"

#include <vulkan/vulkan.h>

enum {
    FRAMES_IN_FLIGHT = 2,
    ALIGNMENT = 256, /* enough for any use of a buffer, on any device */
    MAX_SWAPCHAIN_IMAGES = 16,
    MAX_TIMED_PASSES = 255,
    WRAPS = LUM_WRAP_MIRROR + 1,
    FIRST_IMAGE_BINDING = 1 + LUM_GPU_MAX_BUFFERS,
};

#define SHADER_STAGES (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

extern const lum_driver_host *host;

typedef struct memory_block memory_block;

typedef struct allocation {
    memory_block *block;
    VkDeviceSize offset, size;
} allocation;

/* One use of an image or of memory. */
typedef struct use {
    VkPipelineStageFlags2 stages;
    VkAccessFlags2 access;
    VkImageLayout layout;
} use;

/* A buffer or an image, with its memory; or a pipeline. The renderer has a pointer to its first member. */
typedef struct resource resource;
struct resource {
    union {
        lum_gpu_buffer as_buffer;
        lum_gpu_image as_image;
    };
    VkBuffer buffer;
    VkImage image;
    VkImageView view, encoded_view; /* the second only of a target of LUM_GPU_DISPLAY */
    VkPipeline pipeline;
    allocation memory;
    use last_use;        /* of an image, in the commands so far */
    uint64_t last_frame; /* that may use it, once it has been discarded */
    resource *next;
};

typedef struct set_pool set_pool;
struct set_pool {
    VkDescriptorPool pool;
    uint32_t left;
    set_pool *next;
};

/* What a frame in flight has to itself. */
typedef struct slot {
    VkCommandPool pool;
    VkCommandBuffer commands;
    resource *chunks, *spare_chunks; /* of host memory; the first is being filled */
    VkDeviceSize filled;
    set_pool *set_pools, *set_pool;
    VkQueryPool timestamps; /* one before the passes and one after each; null if the queue has none */
    uint32_t timed_count;
    uint8_t timers[MAX_TIMED_PASSES];
} slot;

/* The display thread's. */
typedef struct swapchain {
    VkSwapchainKHR handle;
    VkExtent2D wanted, extent;
    bool vsync, is_stale, has_image;
    uint32_t current;
    VkImage images[MAX_SWAPCHAIN_IMAGES];
    VkSemaphore copied[MAX_SWAPCHAIN_IMAGES]; /* by image, since only acquiring one again shows its present is over */
    VkSemaphore acquired;
    VkFence fence; /* of the last copy */
    VkCommandPool pool;
    VkCommandBuffer commands;
} swapchain;

/* A frame on its way to the window. */
typedef struct showing {
    VkImage image; /* null for none */
    VkExtent2D extent;
    bool vsync;
} showing;

typedef struct display {
    VkSurfaceKHR surface;
    VkSurfaceFormatKHR format;
    swapchain swapchain;
    pthread_t thread;
    bool has_thread;

    pthread_mutex_t lock; /* of the rest */
    pthread_cond_t has_changed;
    showing next;
    bool has_queue, is_closing, has_ended;
    VkResult failure;
    const char *failed_action;
} display;

struct lum_gpu {
    lum_gpu_desc desc;
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    VkFormat formats[LUM_GPU_FORMATS];
    bool anisotropic, filters_depth;
    VkDevice device;
    uint32_t family, timestamp_bits;
    VkQueue queue;

    VkSemaphore timeline;
    uint64_t submitted; /* frames */
    bool recording;
    slot slots[FRAMES_IN_FLIGHT], *slot;
    lum_time times[LUM_GPU_TIMERS];
    memory_block *blocks;
    resource *discarded;

    VkPipelineCache cache;
    VkDescriptorSetLayout set_layouts[LUM_GPU_SETS];
    VkPipelineLayout layout;
    VkSampler samplers[LUM_GPU_SAMPLINGS][2][WRAPS][WRAPS]; /* the second index is a lum_filter */
    resource *white, *blank;                                /* stand in for an image and a buffer that are left out */
    display display;
};

static inline resource *resource_of(const void *public_part)
{
    return (resource *)public_part;
}

static inline VkImageAspectFlags aspect_of(const lum_gpu_image *image)
{
    return image->format == LUM_GPU_DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

/* errors.c. The first returns false after host->fail has said what could not be done, and why. */
bool succeeds(VkResult result, const char *action);
lum_status count_finished(const lum_gpu *gpu, uint64_t *finished);

/* The same, for a call that sets `handle`. A failure leaves that undefined, so this clears it for whoever cleans up. */
#define MAKES(handle, result, action) (succeeds(result, action) || ((handle) = VK_NULL_HANDLE, false))

/* The same, for one of the many functions that make something from a device and a description. */
#define CREATES(function, gpu, info, handle, action) \
    MAKES(handle, function((gpu)->device, info, NULL, &(handle)), action)

/* instance.c. The first leaves what it has made for the second, even if it fails. */
bool open_device(lum_gpu *gpu, lum_gpu_info *info);
void close_device(lum_gpu *gpu);

/* formats.c */
bool choose_formats(lum_gpu *gpu, lum_gpu_info *info);

/* memory.c. An image's memory shares no block with a buffer's. */
bool allocate_memory(lum_gpu *gpu, const VkMemoryRequirements *needs, bool for_image, bool for_host,
                     allocation *result);
void free_memory(lum_gpu *gpu, allocation memory);
VkDeviceMemory memory_handle(allocation memory);
char *memory_address(allocation memory);

/* resource.c */
lum_gpu_buffer *make_buffer(lum_gpu *gpu, size_t size, bool for_host);
lum_gpu_image *make_image(lum_gpu *gpu, const lum_gpu_image *desc);
void discard(lum_gpu *gpu, resource *unwanted); /* accepts NULL */
void destroy_discarded(lum_gpu *gpu, uint64_t finished);

/* barrier.c */
extern const use COPY_FROM, COPY_TO, SHADER_READ, COLOR_TARGET, DEPTH_TARGET;

void image_barrier(VkCommandBuffer commands, VkImage image, VkImageSubresourceRange levels, use before, use after);
void memory_barrier(const lum_gpu *gpu, use before, use after);

/* Takes all of an image from its last use to the next, unless both only read it in one way. */
void begin_use(const lum_gpu *gpu, lum_gpu_image *image, use next, bool keeps_texels);

/* frame_resources.c */
bool make_commands(const lum_gpu *gpu, VkCommandPool *pool, VkCommandBuffer *commands);
VkResult begin_commands(const lum_gpu *gpu, VkCommandPool pool, VkCommandBuffer commands);
bool make_slots(lum_gpu *gpu);
void destroy_slots(lum_gpu *gpu);
bool begin_slot(lum_gpu *gpu);
lum_gpu_span reserve(lum_gpu *gpu, size_t size);
VkDescriptorSet make_set(lum_gpu *gpu, VkDescriptorSetLayout layout);

/* transfer.c */
void write_buffer(lum_gpu *gpu, const lum_gpu_buffer *buffer, size_t offset, lum_gpu_span bytes);
void write_image(lum_gpu *gpu, lum_gpu_image *image, uint32_t level, uint32_t first_row, uint32_t rows,
                 lum_gpu_span texels);
void make_mipmaps(lum_gpu *gpu, lum_gpu_image *image);
void copy_texels(VkCommandBuffer commands, VkImage from, VkImage to, VkExtent2D extent);
void copy_image(lum_gpu *gpu, lum_gpu_image *from, lum_gpu_image *to);
void read_image(lum_gpu *gpu, lum_gpu_image *from, const lum_gpu_buffer *to);

/* bindings.c. The first leaves what it has made for the second, even if it fails. */
bool make_layouts(lum_gpu *gpu);
void destroy_layouts(lum_gpu *gpu);
VkDescriptorSet write_set(lum_gpu *gpu, uint32_t index, const lum_gpu_bindings *bindings);

/* pipelines.c */
lum_gpu_pipeline *make_pipeline(lum_gpu *gpu, const lum_gpu_pipeline_desc *desc);

/* passes.c */
bool record_passes(lum_gpu *gpu, const lum_gpu_frame *frame);

/* swapchain.c. The first two are for the main thread, and the rest for the display thread. Those give a negative result
 * with its `action`, or VK_NOT_READY. Only `acquire` does without the queue. */
bool prepare_swapchain(lum_gpu *gpu);
void destroy_swapchain(lum_gpu *gpu);
bool swapchain_suits(const swapchain *chain, const showing *frame);
VkResult renew_swapchain(lum_gpu *gpu, const showing *frame, const char **action);
VkResult acquire(lum_gpu *gpu, const char **action);
VkResult present(lum_gpu *gpu, const showing *frame, const char **action);

/* display.c. Without a window they do nothing. `claim_queue` gives LUM_ERROR_TIMEOUT while the thread may use the
 * queue. `stop_display` returns false if the display does not let go of the thread. */
bool start_display(lum_gpu *gpu);
lum_status claim_queue(lum_gpu *gpu, bool drops_frame);
void show(lum_gpu *gpu, showing frame);
bool stop_display(lum_gpu *gpu);
