/* Creates graphics pipelines. It reads only what never changes, so any thread may. */
#include "drivers/vulkan/device.h"

typedef struct vertex_input {
    VkPipelineVertexInputStateCreateInfo state;
    VkVertexInputBindingDescription streams[LUM_GPU_MAX_STREAMS];
    VkVertexInputAttributeDescription attributes[LUM_GPU_MAX_ATTRIBUTES];
} vertex_input;

static void describe_vertices(vertex_input *input, const lum_gpu_vertex_layout *layout)
{
    static const VkFormat formats[] = {
        [LUM_GPU_FLOAT2] = VK_FORMAT_R32G32_SFLOAT,
        [LUM_GPU_FLOAT3] = VK_FORMAT_R32G32B32_SFLOAT,
        [LUM_GPU_FLOAT4] = VK_FORMAT_R32G32B32A32_SFLOAT,
        [LUM_GPU_UINT3] = VK_FORMAT_R32G32B32_UINT,
        [LUM_GPU_SHORT2] = VK_FORMAT_R16G16_SINT,
        [LUM_GPU_USHORT4] = VK_FORMAT_R16G16B16A16_UINT,
        [LUM_GPU_USHORT4_NORMALIZED] = VK_FORMAT_R16G16B16A16_UNORM,
        [LUM_GPU_UBYTE4_NORMALIZED] = VK_FORMAT_R8G8B8A8_UNORM,
    };
    uint32_t streams = 0, attributes = 0;
    for (; layout && streams < LUM_GPU_MAX_STREAMS && layout->streams[streams].stride; streams++)
        input->streams[streams] =
            (VkVertexInputBindingDescription){ streams, layout->streams[streams].stride,
                                               layout->streams[streams].is_per_instance ? VK_VERTEX_INPUT_RATE_INSTANCE
                                                                                        : VK_VERTEX_INPUT_RATE_VERTEX };
    for (; layout && attributes < LUM_GPU_MAX_ATTRIBUTES && layout->attributes[attributes].type; attributes++) {
        const struct lum_gpu_attribute *own = &layout->attributes[attributes];
        input->attributes[attributes] =
            (VkVertexInputAttributeDescription){ attributes, own->stream, formats[own->type], own->offset };
    }
    input->state = (VkPipelineVertexInputStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                           NULL,
                                                           0,
                                                           streams,
                                                           input->streams,
                                                           attributes,
                                                           input->attributes };
}

static VkPipelineColorBlendAttachmentState blending_of(lum_gpu_blend blend)
{
    return (VkPipelineColorBlendAttachmentState){
        .blendEnable = blend != LUM_GPU_REPLACE,
        .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
        .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .srcAlphaBlendFactor = blend == LUM_GPU_OVER_ERASING_ALPHA ? VK_BLEND_FACTOR_ZERO : VK_BLEND_FACTOR_ONE,
        .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .colorWriteMask = 0xf,
    };
}

static bool link_stages(const lum_gpu *gpu, const lum_gpu_pipeline_desc *desc,
                        const VkPipelineShaderStageCreateInfo *stages, VkPipeline *pipeline)
{
    static const VkDynamicState dynamic[] = { VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR,
                                              VK_DYNAMIC_STATE_CULL_MODE, VK_DYNAMIC_STATE_FRONT_FACE };
    static const VkPrimitiveTopology topologies[] = {
        [LUM_TOPOLOGY_TRIANGLES] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
        [LUM_TOPOLOGY_TRIANGLE_STRIP] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
        [LUM_TOPOLOGY_LINES] = VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
        [LUM_TOPOLOGY_POINTS] = VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
    };
    const uint32_t colors = desc->color != LUM_GPU_NO_FORMAT;
    const VkPipelineColorBlendAttachmentState blending = blending_of(desc->blend);
    vertex_input input;
    describe_vertices(&input, desc->layout);
    /* clang-format off */
    const VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        &(VkPipelineRenderingCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
            .colorAttachmentCount = colors, .pColorAttachmentFormats = &gpu->formats[desc->color],
            .depthAttachmentFormat = desc->has_depth ? gpu->formats[LUM_GPU_DEPTH] : VK_FORMAT_UNDEFINED },
        .stageCount = desc->fragment.size ? 2 : 1, .pStages = stages, .pVertexInputState = &input.state,
        &(VkPipelineInputAssemblyStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = topologies[desc->topology] },
        .pViewportState = &(VkPipelineViewportStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
            .viewportCount = 1, .scissorCount = 1 },
        &(VkPipelineRasterizationStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
            .lineWidth = 1 },
        &(VkPipelineMultisampleStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
            .rasterizationSamples = desc->is_multisampled ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT },
        &(VkPipelineDepthStencilStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
            .depthTestEnable = desc->has_depth, .depthWriteEnable = !blending.blendEnable,
            .depthCompareOp = VK_COMPARE_OP_GREATER_OR_EQUAL },
        &(VkPipelineColorBlendStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .attachmentCount = colors, .pAttachments = &blending },
        &(VkPipelineDynamicStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
            .dynamicStateCount = LUM_COUNT_OF(dynamic), .pDynamicStates = dynamic },
        gpu->layout,
    };
    /* clang-format on */
    return succeeds(vkCreateGraphicsPipelines(gpu->device, gpu->cache, 1, &info, NULL, pipeline), "make a pipeline");
}

lum_gpu_pipeline *make_pipeline(lum_gpu *gpu, const lum_gpu_pipeline_desc *desc)
{
    static const VkSpecializationMapEntry constants[LUM_GPU_SPECIALIZATIONS] = { { 0, 0, 4 },
                                                                                 { 1, 4, 4 },
                                                                                 { 2, 8, 4 } };
    const VkSpecializationInfo values = { LUM_GPU_SPECIALIZATIONS, constants, sizeof desc->specializations,
                                          desc->specializations };
    const lum_spirv shaders[] = { desc->vertex, desc->fragment };
    VkPipelineShaderStageCreateInfo stages[2];
    resource *made = host->allocate(1, sizeof *made, "a pipeline");
    bool is_whole = made;
    for (int i = 0; i < 2; i++) {
        stages[i] =
            (VkPipelineShaderStageCreateInfo){ .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = i ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_VERTEX_BIT,
                                               .pName = "main",
                                               .pSpecializationInfo = &values };
        const VkShaderModuleCreateInfo code = { VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, shaders[i].size,
                                                shaders[i].words };
        if (is_whole && code.codeSize)
            is_whole = CREATES(vkCreateShaderModule, gpu, &code, stages[i].module, "load a shader");
    }
    is_whole = is_whole && link_stages(gpu, desc, stages, &made->pipeline);
    for (int i = 0; i < 2; i++)
        vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
    if (is_whole)
        return (lum_gpu_pipeline *)made;
    host->release(made);
    return NULL;
}
