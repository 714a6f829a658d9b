/* The Vulkan driver's state.
 *
 * A frame is one command buffer on one queue: its uploads, the shadow map, the 3D scene with MSAA, the 2D draws over
 * that, and a copy to the window or back to memory. Every frame is drawn into the same image, so a window changes only
 * that last step. One timeline semaphore counts the frames that have finished, and tells when anything may be reused.
 */
#pragma once

#include "base/compiler.h"
#include "render/gpu_driver.h"

#include <vulkan/vulkan.h>

enum {
    FRAMES_IN_FLIGHT = 2,
    ALIGNMENT = 256, /* enough for any use of a buffer, on any device */
    MAX_SWAPCHAIN_IMAGES = 16,
    WRAPS = LUM_WRAP_MIRROR + 1,
    ALPHA_MODES = LUM_ALPHA_BLEND + 1,
};

#define DEPTH_FORMAT VK_FORMAT_D32_SFLOAT
#define SAMPLES VK_SAMPLE_COUNT_4_BIT /* which every device has */

extern const lum_driver_host *host;

typedef struct memory_block memory_block;

typedef struct allocation {
    memory_block *block;
    VkDeviceSize offset, size;
} allocation;

/* A buffer or an image, with its memory. */
typedef struct resource resource;
struct resource {
    VkBuffer buffer;
    VkImage image;
    VkImageView view;
    allocation memory;
    char *mapped;
    VkDeviceSize size;   /* of a buffer */
    uint64_t last_frame; /* that may use it, once it has been discarded */
    resource *next;
};

struct lum_gpu_texture {
    resource base;
    uint32_t width, height, levels;
    bool written;
};

typedef struct mesh_vertex {
    lum_vec3 position, normal;
    lum_vec2 uvs[2];
    lum_vec4 tangent;
    uint16_t color[4];
} mesh_vertex;

typedef struct mesh_influence {
    uint16_t joints[4], weights[4];
} mesh_influence;

struct lum_gpu_mesh {
    resource base;                 /* the vertices, any influences, the indices, and any morph targets */
    VkDeviceSize influence_offset; /* without any it is 0, and the shader ignores what it finds there */
    VkDeviceSize index_offset;
    VkDeviceSize morph_offset; /* or 0 */
    uint32_t index_count;
    lum_topology topology;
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
    VkSemaphore acquired;
    resource *chunks, *spare_chunks; /* of host memory; the first is being filled */
    VkDeviceSize filled;
    set_pool *set_pools, *set_pool;
} slot;

typedef struct swapchain {
    VkSurfaceKHR surface;
    VkSurfaceFormatKHR format;
    VkSwapchainKHR handle;
    lum_gpu_target wanted; /* when it was made */
    VkExtent2D extent;
    bool stale;
    bool never_fifo;
    uint32_t current;
    VkImage images[MAX_SWAPCHAIN_IMAGES];

    /* By image, since only acquiring one again shows that its present is over. */
    VkSemaphore drawn[MAX_SWAPCHAIN_IMAGES];
} swapchain;

typedef struct pipelines {
    VkPipelineCache cache;
    VkDescriptorSetLayout scene_set, map_set, morph_set;
    VkPipelineLayout layout;
    VkPipeline mesh[ALPHA_MODES][2], shadow[2], sky, of_2d[LUM_2D_TRIANGLES + 1];
    VkPipeline points, lines;
    VkSampler samplers[2][WRAPS][WRAPS], samplers_2d[2], shadow_sampler; /* by lum_filter first */
} pipelines;

/* The shaders'. */
typedef struct constants_2d {
    lum_projection to_clip;
    lum_vec2 target_size, texture_size;
    float pixelated, additive;
} constants_2d;

struct lum_gpu {
    lum_gpu_desc desc;
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMemoryProperties memory;
    bool anisotropic;
    VkDevice device;
    uint32_t family;
    VkQueue queue;

    VkSemaphore timeline;
    uint64_t submitted; /* frames */
    bool recording, is_shown;
    slot slots[FRAMES_IN_FLIGHT], *slot;
    memory_block *blocks;
    resource *discarded;

    pipelines pipelines;
    swapchain swapchain;
    VkFormat format;
    VkExtent2D extent;
    resource *target, *samples, *depth, *shadow_map, *instances, *pixels;
    lum_gpu_texture *white;
};

/* Returns false after host->fail has said what could not be done, and why. */
bool succeeds(VkResult result, const char *action);

/* The same, for a call that sets `handle`. A failure leaves that undefined, so this clears it for whoever cleans up. */
#define MAKES(handle, result, action) (succeeds(result, action) || ((handle) = VK_NULL_HANDLE, false))

/* The same, for one of the many functions that make something from a device and a description. */
#define CREATES(function, gpu, info, handle, action) \
    MAKES(handle, function((gpu)->device, info, NULL, &(handle)), action)

/* instance.c. Each leaves what it has made for close_device, even if it fails. */
bool open_device(lum_gpu *gpu, lum_gpu_info *info);
void close_device(lum_gpu *gpu);
bool make_semaphore(const lum_gpu *gpu, VkSemaphoreType type, VkSemaphore *semaphore);

/* memory.c. An image's memory shares no block with a buffer's. */
bool allocate_memory(lum_gpu *gpu, const VkMemoryRequirements *needs, bool for_image, bool for_host,
                     allocation *result);
void free_memory(lum_gpu *gpu, allocation memory);
VkDeviceMemory memory_handle(allocation memory);
char *memory_address(allocation memory);

/* resource.c. `struct_size` is that of a struct that begins with the resource. */
resource *make_buffer(lum_gpu *gpu, size_t struct_size, VkDeviceSize size, VkBufferUsageFlags usage, bool for_host);
resource *make_image(lum_gpu *gpu, size_t struct_size, VkImageCreateInfo info);
void discard(lum_gpu *gpu, resource *unwanted); /* accepts NULL */
void destroy_discarded(lum_gpu *gpu, uint64_t finished);

/* barrier.c. One use of an image or of memory. */
typedef struct use {
    VkPipelineStageFlags2 stages;
    VkAccessFlags2 access;
    VkImageLayout layout;
} use;

extern const use COPY_FROM, COPY_TO, SAMPLED, COLOR_TARGET, DEPTH_TARGET;

/* The same use, where what it left is not wanted. */
use forgotten(use before);
void image_barrier(const lum_gpu *gpu, VkImage image, VkImageAspectFlags aspect, uint32_t level, uint32_t level_count,
                   use before, use after);
void color_barrier(const lum_gpu *gpu, VkImage image, use before, use after);
void memory_barrier(const lum_gpu *gpu, use before, use after);

/* frame_resources.c */
bool make_slots(lum_gpu *gpu);
void destroy_slots(lum_gpu *gpu);
bool begin_slot(lum_gpu *gpu);
lum_gpu_span reserve(lum_gpu *gpu, size_t size);
VkDescriptorSet make_set(lum_gpu *gpu, VkDescriptorSetLayout layout);

static inline VkBuffer buffer_of(lum_gpu_span span)
{
    return ((const resource *)span.buffer)->buffer;
}

/* upload.c */
lum_gpu_texture *make_texture(lum_gpu *gpu, uint32_t width, uint32_t height, lum_texel_format format);
void write_texture(lum_gpu *gpu, lum_gpu_texture *texture, lum_gpu_span texels, uint32_t first_row, uint32_t rows);
lum_gpu_mesh *make_mesh(lum_gpu *gpu, const lum_mesh_data *mesh);
lum_status make_room(lum_gpu *gpu, size_t instance_count);
void write_instances(lum_gpu *gpu, size_t first, lum_gpu_span instances, size_t count);

/* pipelines.c */
bool make_pipelines(lum_gpu *gpu);
void destroy_pipelines(lum_gpu *gpu);

/* swapchain.c */
bool choose_format(lum_gpu *gpu);
lum_status acquire(lum_gpu *gpu, lum_gpu_target *target, bool idle);
lum_status present(lum_gpu *gpu);
void destroy_swapchain(lum_gpu *gpu);

/* passes.c. It leaves the target as a COLOR_TARGET. */
bool record_passes(lum_gpu *gpu, const lum_gpu_frame *frame);

/* errors.c */
lum_status count_finished(const lum_gpu *gpu, uint64_t *finished);
