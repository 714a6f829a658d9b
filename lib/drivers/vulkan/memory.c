/* Suballocates device memory. Devices allow only a few thousand allocations, so resources share large blocks. A block
 * lists the ranges that are in use, in order, and a new one takes the last gap that fits. */
#include "drivers/vulkan/device.h"

#include <string.h>

enum {
    BLOCK_SIZE = 32 << 20 /* anything larger than half gets a block of its own */
};

typedef struct range {
    VkDeviceSize offset, end;
} range;

struct memory_block {
    VkDeviceMemory memory;
    VkDeviceSize size, used;
    char *mapped;
    uint32_t type;
    bool for_images, for_host;
    range *ranges;
    size_t count, capacity;
    memory_block *next;
};

static bool take_gap(memory_block *block, const VkMemoryRequirements *needs, allocation *result)
{
    if (block->size - block->used < needs->size)
        return false;
    if (block->count == block->capacity) {
        range *ranges = host->reallocate(block->ranges, block->count * 2 + 8, sizeof *ranges, "GPU memory");
        if (!ranges)
            return false;
        block->ranges = ranges;
        block->capacity = block->count * 2 + 8;
    }
    for (size_t i = block->count + 1; i--;) {
        const VkDeviceSize offset = i ? lum_align_up(block->ranges[i - 1].end, needs->alignment) : 0;
        if (offset + needs->size > (i < block->count ? block->ranges[i].offset : block->size))
            continue;
        memmove(&block->ranges[i + 1], &block->ranges[i], (block->count++ - i) * sizeof(range));
        block->ranges[i] = (range){ offset, offset + needs->size };
        block->used += needs->size;
        *result = (allocation){ block, offset, needs->size };
        return true;
    }
    return false;
}

static void destroy_block(lum_gpu *gpu, memory_block *block)
{
    memory_block **link = &gpu->blocks;
    while (*link != block)
        link = &(*link)->next;
    *link = block->next;
    vkFreeMemory(gpu->device, block->memory, NULL);
    host->release(block->ranges);
    host->release(block);
}

static bool take_new_block(lum_gpu *gpu, memory_block kind, const VkMemoryRequirements *needs, allocation *result)
{
    memory_block *block = host->allocate(1, sizeof *block, "GPU memory");
    if (!block)
        return false;
    *block = kind;
    block->size = needs->size > BLOCK_SIZE / 2 ? needs->size : BLOCK_SIZE;
    block->next = gpu->blocks;
    gpu->blocks = block;
    const VkMemoryAllocateInfo info = { VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, block->size, block->type };
    if (CREATES(vkAllocateMemory, gpu, &info, block->memory, "allocate memory") &&
        (!block->for_host ||
         succeeds(vkMapMemory(gpu->device, block->memory, 0, VK_WHOLE_SIZE, 0, (void **)&block->mapped),
                  "map memory")) &&
        take_gap(block, needs, result))
        return true;
    destroy_block(gpu, block);
    return false;
}

static bool allocate_with(lum_gpu *gpu, const VkMemoryRequirements *needs, memory_block kind,
                          VkMemoryPropertyFlags flags, allocation *result)
{
    for (kind.type = 0; kind.type < gpu->memory.memoryTypeCount; kind.type++) {
        if (!(needs->memoryTypeBits & 1u << kind.type) ||
            (gpu->memory.memoryTypes[kind.type].propertyFlags & flags) != flags)
            continue;
        for (memory_block *block = gpu->blocks; block; block = block->next)
            if (block->type == kind.type && block->for_images == kind.for_images && block->for_host == kind.for_host &&
                take_gap(block, needs, result))
                return true;
        return take_new_block(gpu, kind, needs, result);
    }
    return succeeds(VK_ERROR_OUT_OF_DEVICE_MEMORY, "find a kind of memory");
}

/* When the device's own memory is full, the host's is slower but will do. */
bool allocate_memory(lum_gpu *gpu, const VkMemoryRequirements *needs, bool for_image, bool for_host, allocation *result)
{
    const memory_block kind = { .for_images = for_image, .for_host = for_host };
    if (for_host)
        return allocate_with(gpu, needs, kind,
                             VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, result);
    return allocate_with(gpu, needs, kind, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, result) ||
           allocate_with(gpu, needs, kind, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT, result);
}

void free_memory(lum_gpu *gpu, allocation memory)
{
    memory_block *block = memory.block;
    if (!block)
        return;
    size_t i = 0;
    while (block->ranges[i].offset != memory.offset)
        i++;
    memmove(&block->ranges[i], &block->ranges[i + 1], (--block->count - i) * sizeof(range));
    block->used -= memory.size;
    if (!block->count)
        destroy_block(gpu, block);
}

VkDeviceMemory memory_handle(allocation memory)
{
    return memory.block->memory;
}

char *memory_address(allocation memory)
{
    return memory.block->mapped ? memory.block->mapped + memory.offset : NULL;
}
