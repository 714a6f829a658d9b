/* Creates every pipeline and sampler as the device opens, so that no frame waits for a compiler. */
#include "drivers/vulkan/device.h"

#include "drivers/vulkan/spirv.h"

typedef struct shader {
    const uint32_t *words;
    size_t size;
} shader;

#define SHADER(name) ((shader){ name, sizeof name })

typedef struct vertex_layout {
    VkVertexInputBindingDescription bindings[3];
    VkVertexInputAttributeDescription attributes[8]; /* up to the first with no format */
} vertex_layout;

/* By the shaders' constant_id. */
typedef struct variant {
    VkBool32 for_shadow;
    int32_t alpha_mode;
    VkBool32 detailed;
} variant;

typedef enum pass {
    SHADOW_PASS,
    SCENE_PASS,
    PASS_2D,
} pass;

typedef struct recipe {
    pass pass;
    shader vertex, fragment;
    const vertex_layout *layout;
    VkPrimitiveTopology topology;
    variant variant;
    bool blends;
} recipe;

#define AT(location, type, member, format)                      \
    {                                                           \
        location, 0, VK_FORMAT_##format, offsetof(type, member) \
    }

static const vertex_layout no_vertices;
static const vertex_layout mesh_vertices = {
    { { 0, sizeof(mesh_vertex), VK_VERTEX_INPUT_RATE_VERTEX },
      { 1, sizeof(uint32_t), VK_VERTEX_INPUT_RATE_INSTANCE },
      { 2, sizeof(mesh_influence), VK_VERTEX_INPUT_RATE_VERTEX } },
    { AT(0, mesh_vertex, position, R32G32B32_SFLOAT),
      AT(1, mesh_vertex, normal, R32G32B32_SFLOAT),
      AT(2, mesh_vertex, uvs, R32G32B32A32_SFLOAT),
      AT(3, mesh_vertex, tangent, R32G32B32A32_SFLOAT),
      AT(4, mesh_vertex, color, R16G16B16A16_UNORM),
      { 5, 1, VK_FORMAT_R32_UINT, 0 },
      { 6, 2, VK_FORMAT_R16G16B16A16_UINT, offsetof(mesh_influence, joints) },
      { 7, 2, VK_FORMAT_R16G16B16A16_UNORM, offsetof(mesh_influence, weights) } },
};
static const vertex_layout sprites = {
    { { 0, sizeof(lum_gpu_sprite), VK_VERTEX_INPUT_RATE_INSTANCE } },
    { AT(0, lum_gpu_sprite, position, R32G32_SFLOAT), AT(1, lum_gpu_sprite, across, R32G32B32A32_SFLOAT),
      AT(2, lum_gpu_sprite, size, R32G32_SFLOAT), AT(3, lum_gpu_sprite, region, R16G16B16A16_UINT),
      AT(4, lum_gpu_sprite, pivot, R16G16_SINT), AT(5, lum_gpu_sprite, tint, R8G8B8A8_UNORM) },
};

/* A line's texture is one white texel, so any uv will do. */
static const vertex_layout line_vertices = {
    { { 0, sizeof(lum_gpu_vertex), VK_VERTEX_INPUT_RATE_VERTEX } },
    { AT(0, lum_gpu_vertex, position, R32G32B32_SFLOAT), AT(1, lum_gpu_vertex, color, R8G8_UNORM),
      AT(2, lum_gpu_vertex, color, R8G8B8A8_UNORM) },
};
static const vertex_layout ui_vertices = {
    { { 0, sizeof(lum_gpu_ui_vertex), VK_VERTEX_INPUT_RATE_VERTEX } },
    { AT(0, lum_gpu_ui_vertex, position, R32G32_SFLOAT), AT(1, lum_gpu_ui_vertex, uv, R32G32_SFLOAT),
      AT(2, lum_gpu_ui_vertex, color, R8G8B8A8_UNORM) },
};

static VkPipelineVertexInputStateCreateInfo vertex_input_of(const vertex_layout *layout)
{
    VkPipelineVertexInputStateCreateInfo input = { .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                   .pVertexBindingDescriptions = layout->bindings,
                                                   .pVertexAttributeDescriptions = layout->attributes };
    for (size_t i = 0; i < LUM_COUNT_OF(layout->bindings); i++)
        input.vertexBindingDescriptionCount += layout->bindings[i].stride > 0;
    for (size_t i = 0; i < LUM_COUNT_OF(layout->attributes); i++)
        input.vertexAttributeDescriptionCount += layout->attributes[i].format != VK_FORMAT_UNDEFINED;
    return input;
}

static bool link_stages(const lum_gpu *gpu, const recipe *wanted, const VkPipelineShaderStageCreateInfo *stages,
                        VkPipeline *pipeline)
{
    static const VkDynamicState dynamic[] = { VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR,
                                              VK_DYNAMIC_STATE_CULL_MODE, VK_DYNAMIC_STATE_FRONT_FACE };
    const uint32_t colors = wanted->pass != SHADOW_PASS;
    const VkPipelineVertexInputStateCreateInfo input = vertex_input_of(wanted->layout);
    const VkPipelineColorBlendAttachmentState over = { .blendEnable = wanted->blends,
                                                       .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                       .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                                       .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                                                       .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                                       .colorWriteMask = 0xf };
    /* clang-format off */
    const VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        &(VkPipelineRenderingCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
            .colorAttachmentCount = colors, .pColorAttachmentFormats = &gpu->format,
            .depthAttachmentFormat = wanted->pass == PASS_2D ? VK_FORMAT_UNDEFINED : DEPTH_FORMAT },
        .stageCount = wanted->fragment.words ? 2 : 1, .pStages = stages, .pVertexInputState = &input,
        &(VkPipelineInputAssemblyStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = wanted->topology },
        .pViewportState = &(VkPipelineViewportStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
            .viewportCount = 1, .scissorCount = 1 },
        &(VkPipelineRasterizationStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
            .lineWidth = 1 },
        &(VkPipelineMultisampleStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
            .rasterizationSamples = wanted->pass == SCENE_PASS ? SAMPLES : VK_SAMPLE_COUNT_1_BIT },
        &(VkPipelineDepthStencilStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
            .depthTestEnable = wanted->pass != PASS_2D, .depthWriteEnable = !wanted->blends,
            .depthCompareOp = VK_COMPARE_OP_GREATER_OR_EQUAL },
        &(VkPipelineColorBlendStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .attachmentCount = colors, .pAttachments = &over },
        &(VkPipelineDynamicStateCreateInfo){ VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
            .dynamicStateCount = LUM_COUNT_OF(dynamic), .pDynamicStates = dynamic },
        gpu->pipelines.layout,
    };
    /* clang-format on */
    return succeeds(vkCreateGraphicsPipelines(gpu->device, gpu->pipelines.cache, 1, &info, NULL, pipeline),
                    "make a pipeline");
}

static bool make_pipeline(const lum_gpu *gpu, recipe wanted, VkPipeline *pipeline)
{
    static const VkSpecializationMapEntry constants[] = { { 0, 0, 4 }, { 1, 4, 4 }, { 2, 8, 4 } };
    const VkSpecializationInfo values = { LUM_COUNT_OF(constants), constants, sizeof wanted.variant, &wanted.variant };
    const shader shaders[] = { wanted.vertex, wanted.fragment };
    VkPipelineShaderStageCreateInfo stages[2];
    bool made = true;
    for (int i = 0; i < 2; i++) {
        stages[i] =
            (VkPipelineShaderStageCreateInfo){ .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                               .stage = i ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_VERTEX_BIT,
                                               .pName = "main",
                                               .pSpecializationInfo = &values };
        const VkShaderModuleCreateInfo code = { VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, shaders[i].size,
                                                shaders[i].words };
        if (made && code.pCode)
            made = CREATES(vkCreateShaderModule, gpu, &code, stages[i].module, "load a shader");
    }
    made = made && link_stages(gpu, &wanted, stages, pipeline);
    for (int i = 0; i < 2; i++)
        vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
    return made;
}

static bool make_thin_pipeline(const lum_gpu *gpu, VkPrimitiveTopology topology, VkPipeline *pipeline)
{
    const variant blended = { .alpha_mode = LUM_ALPHA_BLEND, .detailed = true };
    return make_pipeline(
        gpu, (recipe){ SCENE_PASS, SHADER(mesh_vert), SHADER(mesh_frag), &mesh_vertices, topology, blended, true },
        pipeline);
}

static bool make_scene_pipelines(lum_gpu *gpu)
{
    const VkPrimitiveTopology triangles = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
    pipelines *all = &gpu->pipelines;
    recipe mesh = { SCENE_PASS, SHADER(mesh_vert), SHADER(mesh_frag), &mesh_vertices, .topology = triangles };
    for (int32_t mode = 0; mode < ALPHA_MODES; mode++) {
        mesh.blends = mode == LUM_ALPHA_BLEND;
        for (VkBool32 detailed = 0; detailed < 2; detailed++) {
            mesh.variant = (variant){ .alpha_mode = mode, .detailed = detailed };
            if (!make_pipeline(gpu, mesh, &all->mesh[mode][detailed]))
                return false;
        }
    }
    const recipe sky = { SCENE_PASS, SHADER(sky_vert), SHADER(sky_frag), &no_vertices, .topology = triangles };
    recipe shadow = { SHADOW_PASS, SHADER(mesh_vert), .layout = &mesh_vertices, triangles, .variant.for_shadow = true };
    if (!make_pipeline(gpu, sky, &all->sky) || !make_pipeline(gpu, shadow, &all->shadow[false]))
        return false;
    shadow.fragment = SHADER(shadow_frag);
    return make_pipeline(gpu, shadow, &all->shadow[true]);
}

static bool make_2d_pipeline(lum_gpu *gpu, lum_draw_2d_kind kind, shader vertex, const vertex_layout *layout,
                             VkPrimitiveTopology topology)
{
    return make_pipeline(gpu, (recipe){ PASS_2D, vertex, SHADER(draw_2d_frag), layout, topology, .blends = true },
                         &gpu->pipelines.of_2d[kind]);
}

static bool make_layouts(lum_gpu *gpu)
{
    const VkShaderStageFlags vertex = VK_SHADER_STAGE_VERTEX_BIT, fragment = VK_SHADER_STAGE_FRAGMENT_BIT;
    const VkDescriptorSetLayoutBinding scene[] = {
        { 0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, vertex | fragment, NULL },
        { 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1, vertex | fragment, NULL },
        { 2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, vertex, NULL },
        { 3, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, fragment, NULL },
        { 4, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, vertex, NULL },
    };
    const VkDescriptorSetLayoutBinding morphs = { 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, vertex, NULL };
    VkDescriptorSetLayoutBinding maps[LUM_MAP_COUNT];
    for (uint32_t i = 0; i < LUM_MAP_COUNT; i++)
        maps[i] = (VkDescriptorSetLayoutBinding){ i, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, fragment, NULL };

    pipelines *all = &gpu->pipelines;
    const VkStructureType type = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO;
    const VkDescriptorSetLayoutCreateInfo sets[] = { { type, NULL, 0, LUM_COUNT_OF(scene), scene },
                                                     { type, NULL, 0, LUM_COUNT_OF(maps), maps },
                                                     { type, NULL, 0, 1, &morphs } };
    if (!CREATES(vkCreateDescriptorSetLayout, gpu, &sets[0], all->scene_set, "make a layout") ||
        !CREATES(vkCreateDescriptorSetLayout, gpu, &sets[1], all->map_set, "make a layout") ||
        !CREATES(vkCreateDescriptorSetLayout, gpu, &sets[2], all->morph_set, "make a layout"))
        return false;
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = LUM_COUNT_OF(sets),
        .pSetLayouts = (VkDescriptorSetLayout[]){ all->scene_set, all->map_set, all->morph_set },
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){ vertex, 0, sizeof(constants_2d) }
    };
    return CREATES(vkCreatePipelineLayout, gpu, &info, all->layout, "make a layout");
}

static bool make_sampler(const lum_gpu *gpu, VkSamplerCreateInfo info, lum_filter filter, lum_wrap u, lum_wrap v,
                         VkSampler *sampler)
{
    static const VkSamplerAddressMode modes[] = { [LUM_WRAP_REPEAT] = VK_SAMPLER_ADDRESS_MODE_REPEAT,
                                                  [LUM_WRAP_CLAMP] = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                                  [LUM_WRAP_MIRROR] = VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT };
    info.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO;
    info.magFilter = info.minFilter = filter == LUM_FILTER_NEAREST ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
    info.mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR;
    info.addressModeU = modes[u];
    info.addressModeV = modes[v];
    return CREATES(vkCreateSampler, gpu, &info, *sampler, "make a sampler");
}

/* A sprite's bias keeps rounding from mixing the second level into a picture that is drawn at its own size. */
static bool make_samplers(lum_gpu *gpu)
{
    pipelines *all = &gpu->pipelines;
    const lum_wrap clamp = LUM_WRAP_CLAMP;
    for (lum_filter filter = LUM_FILTER_LINEAR; filter <= LUM_FILTER_NEAREST; filter++) {
        const VkSamplerCreateInfo map = { .anisotropyEnable = gpu->anisotropic && filter == LUM_FILTER_LINEAR,
                                          .maxAnisotropy = 8,
                                          .maxLod = VK_LOD_CLAMP_NONE };
        const VkSamplerCreateInfo info_2d = { .mipLodBias = -0.25f, .maxLod = VK_LOD_CLAMP_NONE };
        for (lum_wrap u = 0; u <= LUM_WRAP_MIRROR; u++)
            for (lum_wrap v = 0; v <= LUM_WRAP_MIRROR; v++)
                if (!make_sampler(gpu, map, filter, u, v, &all->samplers[filter][u][v]))
                    return false;
        if (!make_sampler(gpu, info_2d, filter, clamp, clamp, &all->samplers_2d[filter]))
            return false;
    }
    const VkSamplerCreateInfo shadow = { .compareEnable = VK_TRUE, .compareOp = VK_COMPARE_OP_GREATER_OR_EQUAL };
    return make_sampler(gpu, shadow, LUM_FILTER_LINEAR, clamp, clamp, &all->shadow_sampler);
}

bool make_pipelines(lum_gpu *gpu)
{
    const VkPipelineCacheCreateInfo cache = { VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, NULL, 0,
                                              gpu->desc.cache_size, gpu->desc.cache };
    return CREATES(vkCreatePipelineCache, gpu, &cache, gpu->pipelines.cache, "make the pipeline cache") &&
           make_layouts(gpu) && make_samplers(gpu) && make_scene_pipelines(gpu) &&
           make_thin_pipeline(gpu, VK_PRIMITIVE_TOPOLOGY_POINT_LIST, &gpu->pipelines.points) &&
           make_thin_pipeline(gpu, VK_PRIMITIVE_TOPOLOGY_LINE_LIST, &gpu->pipelines.lines) &&
           make_2d_pipeline(gpu, LUM_2D_SPRITES, SHADER(sprite_vert), &sprites, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP) &&
           make_2d_pipeline(gpu, LUM_2D_LINES, SHADER(lines_and_ui_vert), &line_vertices,
                            VK_PRIMITIVE_TOPOLOGY_LINE_LIST) &&
           make_2d_pipeline(gpu, LUM_2D_TRIANGLES, SHADER(lines_and_ui_vert), &ui_vertices,
                            VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
}

void destroy_pipelines(lum_gpu *gpu)
{
    const pipelines *all = &gpu->pipelines;
    for (int i = 0; i < 2; i++) {
        for (int mode = 0; mode < ALPHA_MODES; mode++)
            vkDestroyPipeline(gpu->device, all->mesh[mode][i], NULL);
        for (int wraps = 0; wraps < WRAPS * WRAPS; wraps++)
            vkDestroySampler(gpu->device, all->samplers[i][wraps / WRAPS][wraps % WRAPS], NULL);
        vkDestroyPipeline(gpu->device, all->shadow[i], NULL);
        vkDestroySampler(gpu->device, all->samplers_2d[i], NULL);
    }
    for (size_t kind = 0; kind < LUM_COUNT_OF(all->of_2d); kind++)
        vkDestroyPipeline(gpu->device, all->of_2d[kind], NULL);
    vkDestroyPipeline(gpu->device, all->points, NULL);
    vkDestroyPipeline(gpu->device, all->lines, NULL);
    vkDestroyPipeline(gpu->device, all->sky, NULL);
    vkDestroySampler(gpu->device, all->shadow_sampler, NULL);
    vkDestroyPipelineLayout(gpu->device, all->layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, all->scene_set, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, all->map_set, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, all->morph_set, NULL);
    vkDestroyPipelineCache(gpu->device, all->cache, NULL);
}
