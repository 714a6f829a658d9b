/* The resources of each frame in flight: commands, host memory and descriptor sets. All are handed out in order and
 * taken back at once, so none needs a lifetime of its own. */
#include "drivers/vulkan/device.h"

enum {
    CHUNK_SIZE = 4 << 20,
    SETS_A_POOL = 256,
};

bool make_slots(lum_gpu *gpu)
{
    const VkCommandPoolCreateInfo pool = { .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                           .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                           .queueFamilyIndex = gpu->family };
    for (slot *each = gpu->slots; each < gpu->slots + FRAMES_IN_FLIGHT; each++) {
        if (!CREATES(vkCreateCommandPool, gpu, &pool, each->pool, "make a command pool"))
            return false;
        const VkCommandBufferAllocateInfo commands = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                       .commandPool = each->pool,
                                                       .commandBufferCount = 1 };
        if (!succeeds(vkAllocateCommandBuffers(gpu->device, &commands, &each->commands), "make a command buffer") ||
            !make_semaphore(gpu, VK_SEMAPHORE_TYPE_BINARY, &each->acquired))
            return false;
    }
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
        vkDestroySemaphore(gpu->device, each->acquired, NULL);
        vkDestroyCommandPool(gpu->device, each->pool, NULL);
    }
}

/* A chunk that a whole frame has not wanted goes, so that one large upload is not paid for ever after. */
bool begin_slot(lum_gpu *gpu)
{
    slot *own = gpu->slot;
    discard_all(gpu, own->spare_chunks);
    own->spare_chunks = own->chunks;
    own->chunks = NULL;
    for (set_pool *sets = own->set_pool = own->set_pools; sets && sets->left < SETS_A_POOL; sets = sets->next) {
        vkResetDescriptorPool(gpu->device, sets->pool, 0);
        sets->left = SETS_A_POOL;
    }
    const VkCommandBufferBeginInfo info = { .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT };
    return succeeds(vkResetCommandPool(gpu->device, own->pool, 0), "reset a command pool") &&
           succeeds(vkBeginCommandBuffer(own->commands, &info), "begin a frame");
}

static resource *find_chunk(lum_gpu *gpu, size_t size)
{
    VkDeviceSize wanted = CHUNK_SIZE;
    while (wanted < size)
        wanted *= 2;
    for (resource **link = &gpu->slot->spare_chunks, *spare; (spare = *link); link = &spare->next) {
        if (spare->size == wanted) {
            *link = spare->next;
            return spare;
        }
    }
    return make_buffer(gpu, sizeof(resource), wanted,
                       VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                           VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                           VK_BUFFER_USAGE_INDEX_BUFFER_BIT,
                       true);
}

lum_gpu_span reserve(lum_gpu *gpu, size_t size)
{
    slot *own = gpu->slot;
    size = lum_align_up(LUM_MAX(size, 1), ALIGNMENT);
    if (!own->chunks || own->filled + size > own->chunks->size) {
        resource *chunk = find_chunk(gpu, size);
        if (!chunk)
            return (lum_gpu_span){ 0 };
        chunk->next = own->chunks;
        own->chunks = chunk;
        own->filled = 0;
    }
    own->filled += size;
    return (lum_gpu_span){ own->chunks->mapped + own->filled - size, own->chunks, own->filled - size };
}

static set_pool *make_set_pool(lum_gpu *gpu)
{
    const VkDescriptorPoolSize sizes[] = { { VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, SETS_A_POOL * LUM_MAP_COUNT },
                                           { VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1 },
                                           { VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1 },
                                           { VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, SETS_A_POOL + 1 } };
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

/* A frame has one set for the scene, at most. */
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
