/* The resources of each frame in flight: commands, host memory, descriptor sets and timestamps. All are handed out in
 * order and taken back at once, so none needs a lifetime of its own. */
#include "drivers/vulkan/device.h"

#include <string.h>

enum {
    CHUNK_SIZE = 4 << 20,
    SETS_A_POOL = 256,
};

bool make_commands(const lum_gpu *gpu, VkCommandPool *pool, VkCommandBuffer *commands)
{
    const VkCommandPoolCreateInfo kind = { .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                           .queueFamilyIndex = gpu->family };
    if (!CREATES(vkCreateCommandPool, gpu, &kind, *pool, "make a command pool"))
        return false;
    const VkCommandBufferAllocateInfo info = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               .commandPool = *pool,
                                               .commandBufferCount = 1 };
    return succeeds(vkAllocateCommandBuffers(gpu->device, &info, commands), "make a command buffer");
}

VkResult begin_commands(const lum_gpu *gpu, VkCommandPool pool, VkCommandBuffer commands)
{
    const VkCommandBufferBeginInfo info = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT };
    const VkResult result = vkResetCommandPool(gpu->device, pool, 0);
    return result == VK_SUCCESS ? vkBeginCommandBuffer(commands, &info) : result;
}

bool make_slots(lum_gpu *gpu)
{
    const VkQueryPoolCreateInfo queries = { .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                            .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                            .queryCount = MAX_TIMED_PASSES + 1 };
    for (slot *each = gpu->slots; each < gpu->slots + FRAMES_IN_FLIGHT; each++)
        if (!make_commands(gpu, &each->pool, &each->commands) ||
            (gpu->timestamp_bits && !CREATES(vkCreateQueryPool, gpu, &queries, each->timestamps, "make timers")))
            return false;
    return true;
}

static void discard_all(lum_gpu *gpu, resource *list)
{
    for (resource *next; list; list = next) {
        next = list->next;
        discard(gpu, list);
    }
}

void destroy_slots(lum_gpu *gpu)
{
    for (slot *each = gpu->slots; each < gpu->slots + FRAMES_IN_FLIGHT; each++) {
        discard_all(gpu, each->chunks);
        discard_all(gpu, each->spare_chunks);
        for (set_pool *sets; (sets = each->set_pools);) {
            each->set_pools = sets->next;
            vkDestroyDescriptorPool(gpu->device, sets->pool, NULL);
            host->release(sets);
        }
        vkDestroyQueryPool(gpu->device, each->timestamps, NULL);
        vkDestroyCommandPool(gpu->device, each->pool, NULL);
    }
}

/* Of the slot's last frame, which has finished. */
static void read_times(lum_gpu *gpu, slot *own)
{
    uint64_t stamps[MAX_TIMED_PASSES + 1];
    const uint32_t count = own->timed_count;
    own->timed_count = 0;
    if (!count || vkGetQueryPoolResults(gpu->device, own->timestamps, 0, count + 1, sizeof stamps, stamps,
                                        sizeof *stamps, VK_QUERY_RESULT_64_BIT) != VK_SUCCESS)
        return;
    const uint64_t mask = UINT64_MAX >> (64 - gpu->timestamp_bits);
    memset(gpu->times, 0, sizeof gpu->times);
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t ticks = (stamps[i + 1] - stamps[i]) & mask;
        if (ticks <= mask / 2)
            gpu->times[own->timers[i]] += (lum_time)((double)ticks * gpu->properties.limits.timestampPeriod);
    }
}

/* A chunk that a whole frame has not wanted goes, so that one large upload is not paid for ever after. */
bool begin_slot(lum_gpu *gpu)
{
    slot *own = gpu->slot;
    read_times(gpu, own);
    discard_all(gpu, own->spare_chunks);
    own->spare_chunks = own->chunks;
    own->chunks = NULL;
    for (set_pool *sets = own->set_pool = own->set_pools; sets && sets->left < SETS_A_POOL; sets = sets->next) {
        vkResetDescriptorPool(gpu->device, sets->pool, 0);
        sets->left = SETS_A_POOL;
    }
    return succeeds(begin_commands(gpu, own->pool, own->commands), "begin a frame");
}

static resource *find_chunk(lum_gpu *gpu, size_t size)
{
    VkDeviceSize wanted = CHUNK_SIZE;
    while (wanted < size)
        wanted *= 2;
    for (resource **link = &gpu->slot->spare_chunks, *spare; (spare = *link); link = &spare->next) {
        if (spare->as_buffer.size == wanted) {
            *link = spare->next;
            return spare;
        }
    }
    return resource_of(make_buffer(gpu, wanted, true));
}

lum_gpu_span reserve(lum_gpu *gpu, size_t size)
{
    slot *own = gpu->slot;
    const size_t room = lum_align_up(LUM_MAX(size, 1), ALIGNMENT);
    if (!own->chunks || own->filled + room > own->chunks->as_buffer.size) {
        resource *chunk = find_chunk(gpu, room);
        if (!chunk)
            return (lum_gpu_span){ 0 };
        chunk->next = own->chunks;
        own->chunks = chunk;
        own->filled = 0;
    }
    own->filled += room;
    return (lum_gpu_span){ &own->chunks->as_buffer, own->filled - room, size };
}

static set_pool *make_set_pool(lum_gpu *gpu)
{
    const VkDescriptorPoolSize sizes[] = { { VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, SETS_A_POOL },
                                           { VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, SETS_A_POOL * LUM_GPU_MAX_BUFFERS },
                                           { VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                             SETS_A_POOL * LUM_GPU_MAX_IMAGES } };
    const VkDescriptorPoolCreateInfo info = { .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                              .maxSets = SETS_A_POOL,
                                              .poolSizeCount = LUM_COUNT_OF(sizes),
                                              .pPoolSizes = sizes };
    set_pool *sets = host->allocate(1, sizeof *sets, "descriptor sets");
    if (sets && CREATES(vkCreateDescriptorPool, gpu, &info, sets->pool, "make a descriptor pool")) {
        sets->left = SETS_A_POOL;
        return sets;
    }
    host->release(sets);
    return NULL;
}

VkDescriptorSet make_set(lum_gpu *gpu, VkDescriptorSetLayout layout)
{
    slot *own = gpu->slot;
    if (!own->set_pool || !own->set_pool->left) {
        set_pool **link = own->set_pool ? &own->set_pool->next : &own->set_pools;
        if (!*link && !(*link = make_set_pool(gpu)))
            return VK_NULL_HANDLE;
        own->set_pool = *link;
    }
    own->set_pool->left--;
    const VkDescriptorSetAllocateInfo info = { VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                               own->set_pool->pool, 1, &layout };
    VkDescriptorSet set;
    return succeeds(vkAllocateDescriptorSets(gpu->device, &info, &set), "make a descriptor set") ? set : VK_NULL_HANDLE;
}
