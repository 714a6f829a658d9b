/* The one pipeline layout, and the descriptor sets and samplers that fill it. */
#include "drivers/vulkan/device.h"

enum {
    MOST_BINDINGS = FIRST_IMAGE_BINDING + LUM_GPU_MAX_IMAGES
};

static bool make_set_layout(lum_gpu *gpu, uint32_t index)
{
    const lum_gpu_set_layout *wanted = &gpu->desc.sets[index];
    VkDescriptorSetLayoutBinding bindings[MOST_BINDINGS] = { { 0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, SHADER_STAGES,
                                                               NULL } };
    uint32_t count = 1;
    for (uint32_t i = 0; i < wanted->buffer_count; i++)
        bindings[count++] =
            (VkDescriptorSetLayoutBinding){ 1 + i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, SHADER_STAGES, NULL };
    for (uint32_t i = 0; i < wanted->image_count; i++)
        bindings[count++] =
            (VkDescriptorSetLayoutBinding){ FIRST_IMAGE_BINDING + i, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1,
                                            SHADER_STAGES, NULL };
    const VkDescriptorSetLayoutCreateInfo info = { VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0, count,
                                                   bindings };
    return CREATES(vkCreateDescriptorSetLayout, gpu, &info, gpu->set_layouts[index], "make a layout");
}

bool make_layouts(lum_gpu *gpu)
{
    for (uint32_t i = 0; i < LUM_GPU_SETS; i++)
        if (!make_set_layout(gpu, i))
            return false;
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = LUM_GPU_SETS,
        .pSetLayouts = gpu->set_layouts,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){ SHADER_STAGES, 0, LUM_GPU_CONSTANTS_SIZE },
    };
    return CREATES(vkCreatePipelineLayout, gpu, &info, gpu->layout, "make a layout");
}

void destroy_layouts(lum_gpu *gpu)
{
    for (int i = 0; i < 2 * LUM_GPU_SAMPLINGS; i++)
        for (int wraps = 0; wraps < WRAPS * WRAPS; wraps++)
            vkDestroySampler(gpu->device, gpu->samplers[i / 2][i % 2][wraps / WRAPS][wraps % WRAPS], NULL);
    vkDestroyPipelineLayout(gpu->device, gpu->layout, NULL);
    for (uint32_t i = 0; i < LUM_GPU_SETS; i++)
        vkDestroyDescriptorSetLayout(gpu->device, gpu->set_layouts[i], NULL);
}

/* Returns a null handle after host->fail. */
static VkSampler sampler_for(lum_gpu *gpu, const lum_gpu_texture *texture)
{
    static const VkSamplerAddressMode modes[] = { [LUM_WRAP_REPEAT] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                                  [LUM_WRAP_CLAMP] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                                  [LUM_WRAP_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT };
    VkSampler *sampler = &gpu->samplers[texture->sampling][texture->filter][texture->wrap_u][texture->wrap_v];
    if (*sampler)
        return *sampler;
    const bool compares = texture->sampling == LUM_GPU_COMPARING;
    const bool filters = texture->filter == LUM_FILTER_LINEAR && (!compares || gpu->filters_depth);
    const bool has_levels = !compares && (filters || texture->sampling != LUM_GPU_TRILINEAR);
    const VkSamplerCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = filters ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
        .minFilter = filters ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
        .mipmapMode = has_levels ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = modes[texture->wrap_u],
        .addressModeV = modes[texture->wrap_v],
        .mipLodBias = texture->sampling == LUM_GPU_SHARPENED ? -0.25f : 0,
        .anisotropyEnable = gpu->anisotropic && filters && texture->sampling == LUM_GPU_ANISOTROPIC,
        .maxAnisotropy = 8,
        .compareEnable = compares,
        .compareOp = VK_COMPARE_OP_GREATER_OR_EQUAL,
        .maxLod = VK_LOD_CLAMP_NONE,
    };
    return CREATES(vkCreateSampler, gpu, &info, *sampler, "make a sampler") ? *sampler : VK_NULL_HANDLE;
}

static VkDescriptorBufferInfo describe_buffer(const lum_gpu *gpu, lum_gpu_span span)
{
    return span.buffer && span.size
               ? (VkDescriptorBufferInfo){ resource_of(span.buffer)->buffer, span.offset, span.size }
               : (VkDescriptorBufferInfo){ gpu->blank->buffer, 0, VK_WHOLE_SIZE };
}

static VkWriteDescriptorSet write_of(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                                     const VkDescriptorImageInfo *image, const VkDescriptorBufferInfo *buffer)
{
    return (VkWriteDescriptorSet){
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, set, binding, 0, 1, type, image, buffer, NULL
    };
}

VkDescriptorSet write_set(lum_gpu *gpu, uint32_t index, const lum_gpu_bindings *bindings)
{
    const lum_gpu_set_layout *layout = &gpu->desc.sets[index];
    VkDescriptorSet set = make_set(gpu, gpu->set_layouts[index]);
    VkDescriptorBufferInfo buffers[1 + LUM_GPU_MAX_BUFFERS] = { describe_buffer(gpu, bindings->uniforms) };
    VkDescriptorImageInfo images[LUM_GPU_MAX_IMAGES];
    VkWriteDescriptorSet writes[MOST_BINDINGS] = { write_of(set, 0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, NULL, buffers) };
    uint32_t count = 1;
    for (uint32_t i = 1; i <= layout->buffer_count; i++) {
        buffers[i] = describe_buffer(gpu, bindings->buffers[i - 1]);
        writes[count++] = write_of(set, i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, NULL, &buffers[i]);
    }
    for (uint32_t i = 0; i < layout->image_count; i++) {
        const lum_gpu_texture *texture = &bindings->textures[i];
        images[i] = (VkDescriptorImageInfo){ sampler_for(gpu, texture),
                                             (texture->image ? resource_of(texture->image) : gpu->white)->view,
                                             SHADER_READ.layout };
        if (!images[i].sampler)
            return VK_NULL_HANDLE;
        writes[count++] =
            write_of(set, FIRST_IMAGE_BINDING + i, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, &images[i], NULL);
    }
    if (set)
        vkUpdateDescriptorSets(gpu->device, count, writes, 0, NULL);
    return set;
}
