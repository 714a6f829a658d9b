/* Records a frame's render passes: the shadow map, the 3D scene and the 2D draws. */
#include "drivers/vulkan/device.h"

#include <string.h>

enum {
    SURFACE_STRIDE = 512
};

_Static_assert(sizeof(lum_gpu_surface) <= SURFACE_STRIDE, "each has room");

/* What is bound, so that nothing is bound twice. */
typedef struct recording {
    lum_gpu *gpu;
    const lum_gpu_frame *frame;
    VkCommandBuffer commands;
    VkDescriptorSet scene;
    VkPipeline pipeline;
    VkDescriptorImageInfo maps[LUM_MAP_COUNT];
    const lum_gpu_mesh *morphs;
} recording;

static void bind_pipeline(recording *work, VkPipeline pipeline)
{
    if (pipeline != work->pipeline)
        vkCmdBindPipeline(work->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, work->pipeline = pipeline);
}

static VkDescriptorImageInfo describe(const lum_gpu *gpu, const lum_gpu_texture *texture, VkSampler sampler)
{
    return (VkDescriptorImageInfo){ sampler, (texture ? texture : gpu->white)->base.view, SAMPLED.layout };
}

static VkWriteDescriptorSet write_of(VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                                     const VkDescriptorImageInfo *image, const VkDescriptorBufferInfo *buffer)
{
    return (VkWriteDescriptorSet){
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, set, binding, 0, 1, type, image, buffer, NULL
    };
}

static bool bind_maps(recording *work, const VkDescriptorImageInfo maps[LUM_MAP_COUNT])
{
    lum_gpu *gpu = work->gpu;
    bool same = true;
    for (int i = 0; i < LUM_MAP_COUNT; i++)
        same &= maps[i].imageView == work->maps[i].imageView && maps[i].sampler == work->maps[i].sampler;
    if (same)
        return true;
    VkDescriptorSet set = make_set(gpu, gpu->pipelines.map_set);
    if (!set)
        return false;
    VkWriteDescriptorSet writes[LUM_MAP_COUNT];
    for (uint32_t i = 0; i < LUM_MAP_COUNT; i++)
        writes[i] = write_of(set, i, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, &maps[i], NULL);
    vkUpdateDescriptorSets(gpu->device, LUM_MAP_COUNT, writes, 0, NULL);
    vkCmdBindDescriptorSets(work->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, gpu->pipelines.layout, 1, 1, &set, 0,
                            NULL);
    memcpy(work->maps, maps, sizeof work->maps);
    return true;
}

/* A mesh without morph targets reads none, but the shader must have some buffer. */
static bool bind_morphs(recording *work, const lum_gpu_mesh *mesh)
{
    lum_gpu *gpu = work->gpu;
    if (work->morphs && (!mesh->morph_offset || mesh == work->morphs))
        return true;
    VkDescriptorSet set = make_set(gpu, gpu->pipelines.morph_set);
    if (!set)
        return false;
    const VkDescriptorBufferInfo targets = { (mesh->morph_offset ? &mesh->base : gpu->instances)->buffer,
                                             mesh->morph_offset, VK_WHOLE_SIZE };
    const VkWriteDescriptorSet write = write_of(set, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, NULL, &targets);
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    vkCmdBindDescriptorSets(work->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, gpu->pipelines.layout, 2, 1, &set, 0,
                            NULL);
    work->morphs = mesh;
    return true;
}

static void bind_scene(const recording *work, uint32_t part)
{
    vkCmdBindDescriptorSets(work->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, work->gpu->pipelines.layout, 0, 1,
                            &work->scene, 1, &(uint32_t){ part * SURFACE_STRIDE });
}

static bool make_scene_set(recording *work)
{
    lum_gpu *gpu = work->gpu;
    const lum_gpu_frame *frame = work->frame;
    const lum_gpu_span view = reserve(gpu, sizeof *frame->view);
    const lum_gpu_span surfaces = reserve(gpu, LUM_MAX(frame->part_count, 1) * SURFACE_STRIDE);
    if (!view.memory || !surfaces.memory || !(work->scene = make_set(gpu, gpu->pipelines.scene_set)))
        return false;
    memcpy(view.memory, frame->view, sizeof *frame->view);
    for (size_t i = 0; i < frame->part_count; i++)
        memcpy((char *)surfaces.memory + i * SURFACE_STRIDE, &frame->parts[i].surface, sizeof(lum_gpu_surface));

    const VkDescriptorBufferInfo buffers[] = { { buffer_of(view), view.offset, sizeof *frame->view },
                                               { buffer_of(surfaces), surfaces.offset, sizeof(lum_gpu_surface) },
                                               { gpu->instances->buffer, 0, VK_WHOLE_SIZE },
                                               { buffer_of(frame->matrices), frame->matrices.offset,
                                                 LUM_MAX(frame->matrix_count, 1) * sizeof(lum_affine) } };
    const VkDescriptorImageInfo shadows = { gpu->pipelines.shadow_sampler, gpu->shadow_map->view, SAMPLED.layout };
    const VkWriteDescriptorSet writes[] = {
        write_of(work->scene, 0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, NULL, &buffers[0]),
        write_of(work->scene, 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, NULL, &buffers[1]),
        write_of(work->scene, 2, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, NULL, &buffers[2]),
        write_of(work->scene, 3, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, &shadows, NULL),
        write_of(work->scene, 4, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, NULL, &buffers[3]),
    };
    vkUpdateDescriptorSets(gpu->device, LUM_COUNT_OF(writes), writes, 0, NULL);
    return true;
}

static VkPipeline scene_pipeline(const pipelines *all, const lum_gpu_part *part, bool detailed)
{
    if (part->mesh->topology == LUM_TOPOLOGY_TRIANGLES)
        return all->mesh[part->alpha_mode][detailed];
    return part->mesh->topology == LUM_TOPOLOGY_LINES ? all->lines : all->points;
}

static bool bind_part(recording *work, uint32_t index, bool for_shadow)
{
    const lum_gpu *gpu = work->gpu;
    const lum_gpu_part *part = &work->frame->parts[index];
    VkDescriptorImageInfo maps[LUM_MAP_COUNT];
    bool detailed = false;
    for (int i = 0; i < LUM_MAP_COUNT; i++) {
        const lum_gpu_map *map = &part->maps[i];
        maps[i] = describe(gpu, map->texture, gpu->pipelines.samplers[map->filter][map->wrap_u][map->wrap_v]);
        detailed |= i != LUM_MAP_COLOR && map->texture;
    }
    const bool masked = part->alpha_mode != LUM_ALPHA_OPAQUE;
    bind_pipeline(work, for_shadow ? gpu->pipelines.shadow[masked] : scene_pipeline(&gpu->pipelines, part, detailed));
    bind_scene(work, index);
    vkCmdSetCullMode(work->commands, part->double_sided || for_shadow ? VK_CULL_MODE_NONE : VK_CULL_MODE_BACK_BIT);
    vkCmdSetFrontFace(work->commands, part->mirrored ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE);
    vkCmdBindVertexBuffers(
        work->commands, 0, 3,
        (VkBuffer[]){ part->mesh->base.buffer, buffer_of(work->frame->visible), part->mesh->base.buffer },
        (VkDeviceSize[]){ 0, work->frame->visible.offset, part->mesh->influence_offset });
    vkCmdBindIndexBuffer(work->commands, part->mesh->base.buffer, part->mesh->index_offset, VK_INDEX_TYPE_UINT32);
    return bind_morphs(work, part->mesh) && ((for_shadow && !masked) || bind_maps(work, maps));
}

static bool draw_parts(recording *work, lum_gpu_draws draws, bool for_shadow)
{
    for (size_t i = 0; i < draws.count; i++) {
        const lum_gpu_draw *draw = &draws.items[i];
        if (!bind_part(work, draw->part, for_shadow))
            return false;
        vkCmdDrawIndexed(work->commands, work->frame->parts[draw->part].mesh->index_count, draw->count, 0, 0,
                         draw->first);
    }
    return true;
}

static VkRenderingAttachmentInfo attachment_of(const resource *image, use how, VkAttachmentLoadOp load, bool kept)
{
    return (VkRenderingAttachmentInfo){ .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                        .imageView = image->view,
                                        .imageLayout = how.layout,
                                        .loadOp = load,
                                        .storeOp =
                                            kept ? VK_ATTACHMENT_STORE_OP_STORE : VK_ATTACHMENT_STORE_OP_DONT_CARE };
}

static void begin_pass(const recording *work, VkExtent2D extent, const VkRenderingAttachmentInfo *color,
                       const VkRenderingAttachmentInfo *depth)
{
    const VkRenderingInfo info = { .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                   .renderArea.extent = extent,
                                   .layerCount = 1,
                                   .colorAttachmentCount = color != NULL,
                                   .pColorAttachments = color,
                                   .pDepthAttachment = depth };
    vkCmdBeginRendering(work->commands, &info);
    vkCmdSetViewport(work->commands, 0, 1, &(VkViewport){ 0, 0, (float)extent.width, (float)extent.height, 0, 1 });
    vkCmdSetScissor(work->commands, 0, 1, &info.renderArea);
    vkCmdSetCullMode(work->commands, VK_CULL_MODE_NONE);
    vkCmdSetFrontFace(work->commands, VK_FRONT_FACE_COUNTER_CLOCKWISE);
}

static void depth_barrier(const lum_gpu *gpu, const resource *image, use before, use after)
{
    image_barrier(gpu, image->image, VK_IMAGE_ASPECT_DEPTH_BIT, 0, 1, before, after);
}

static bool draw_shadows(recording *work)
{
    const lum_gpu *gpu = work->gpu;
    bool drawn = true;
    depth_barrier(gpu, gpu->shadow_map, forgotten(SAMPLED), DEPTH_TARGET);
    if (work->frame->view->shadow_texel > 0) {
        const VkRenderingAttachmentInfo depth =
            attachment_of(gpu->shadow_map, DEPTH_TARGET, VK_ATTACHMENT_LOAD_OP_CLEAR, true);
        begin_pass(work, (VkExtent2D){ LUM_SHADOW_MAP_SIDE, LUM_SHADOW_MAP_SIDE }, NULL, &depth);
        drawn = draw_parts(work, work->frame->shadows, true);
        vkCmdEndRendering(work->commands);
    }
    depth_barrier(gpu, gpu->shadow_map, DEPTH_TARGET, SAMPLED);
    return drawn;
}

/* The sky comes after what is solid, so that it is shaded only where it shows. */
static bool draw_scene(recording *work)
{
    const lum_gpu *gpu = work->gpu;
    VkRenderingAttachmentInfo color = attachment_of(gpu->samples, COLOR_TARGET, VK_ATTACHMENT_LOAD_OP_DONT_CARE, false);
    color.resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
    color.resolveImageView = gpu->target->view;
    color.resolveImageLayout = COLOR_TARGET.layout;
    const VkRenderingAttachmentInfo depth = attachment_of(gpu->depth, DEPTH_TARGET, VK_ATTACHMENT_LOAD_OP_CLEAR, false);
    color_barrier(gpu, gpu->samples->image, forgotten(COLOR_TARGET), COLOR_TARGET);
    depth_barrier(gpu, gpu->depth, forgotten(DEPTH_TARGET), DEPTH_TARGET);
    begin_pass(work, gpu->extent, &color, &depth);

    bool drawn = draw_parts(work, work->frame->solid, false);
    bind_pipeline(work, gpu->pipelines.sky);
    bind_scene(work, 0);
    vkCmdSetCullMode(work->commands, VK_CULL_MODE_NONE);
    vkCmdDraw(work->commands, 3, 1, 0, 0);
    drawn = drawn && draw_parts(work, work->frame->clear, false);
    vkCmdEndRendering(work->commands);
    color_barrier(gpu, gpu->target->image, COLOR_TARGET, COLOR_TARGET);
    return drawn;
}

static VkRect2D scissor_of(const lum_gpu *gpu, const lum_gpu_draw_2d *draw)
{
    if (draw->kind != LUM_2D_TRIANGLES)
        return (VkRect2D){ .extent = gpu->extent };
    const uint32_t right = LUM_MIN(draw->clip[2], gpu->extent.width),
                   bottom = LUM_MIN(draw->clip[3], gpu->extent.height);
    const uint32_t left = LUM_MIN(draw->clip[0], right), top = LUM_MIN(draw->clip[1], bottom);
    return (VkRect2D){ { (int32_t)left, (int32_t)top }, { right - left, bottom - top } };
}

static bool record_draw_2d(recording *work, const lum_gpu_draw_2d *draw)
{
    const lum_gpu *gpu = work->gpu;
    const lum_gpu_texture *texture = draw->texture ? draw->texture : gpu->white;
    const bool pixelated = draw->flags & LUM_DRAW_PIXELATED, additive = draw->flags & LUM_DRAW_ADDITIVE;
    VkDescriptorImageInfo maps[LUM_MAP_COUNT];
    for (int i = 0; i < LUM_MAP_COUNT; i++)
        maps[i] = describe(gpu, draw->texture,
                           gpu->pipelines.samplers_2d[pixelated ? LUM_FILTER_NEAREST : LUM_FILTER_LINEAR]);
    if (!bind_maps(work, maps))
        return false;

    const constants_2d constants = { draw->to_clip,
                                     { (float)gpu->extent.width, (float)gpu->extent.height },
                                     { (float)texture->width, (float)texture->height },
                                     pixelated,
                                     additive };
    const VkRect2D scissor = scissor_of(gpu, draw);
    bind_pipeline(work, gpu->pipelines.of_2d[draw->kind]);
    vkCmdSetScissor(work->commands, 0, 1, &scissor);
    vkCmdPushConstants(work->commands, gpu->pipelines.layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof constants,
                       &constants);
    vkCmdBindVertexBuffers(work->commands, 0, 1, (VkBuffer[]){ buffer_of(draw->vertices) },
                           (VkDeviceSize[]){ draw->vertices.offset });
    if (draw->kind == LUM_2D_SPRITES) {
        vkCmdDraw(work->commands, 4, draw->count, 0, 0);
    } else if (draw->kind == LUM_2D_LINES) {
        vkCmdDraw(work->commands, draw->count, 1, 0, 0);
    } else {
        vkCmdBindIndexBuffer(work->commands, buffer_of(draw->indices), draw->indices.offset, VK_INDEX_TYPE_UINT16);
        vkCmdDrawIndexed(work->commands, draw->count, 1, 0, 0, 0);
    }
    return true;
}

static bool record_draws_2d(recording *work)
{
    const lum_gpu_frame *frame = work->frame;
    VkRenderingAttachmentInfo color = attachment_of(
        work->gpu->target, COLOR_TARGET, frame->view ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_CLEAR, true);
    color.clearValue.color =
        (VkClearColorValue){ { frame->background.x, frame->background.y, frame->background.z, 1 } };
    begin_pass(work, work->gpu->extent, &color, NULL);
    bool drawn = true;
    for (size_t i = 0; drawn && i < frame->draw_2d_count; i++)
        drawn = record_draw_2d(work, &frame->draws_2d[i]);
    vkCmdEndRendering(work->commands);
    return drawn;
}

/* A game of sprites never pays for these. */
static bool make_scene_images(lum_gpu *gpu)
{
    const VkExtent3D extent = { gpu->extent.width, gpu->extent.height, 1 };
    const VkImageUsageFlags brief = VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT,
                            deep = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    const struct {
        resource **image;
        VkImageCreateInfo info;
    } wanted[] = {
        { &gpu->samples,
          { .format = gpu->format,
            .extent = extent,
            .samples = SAMPLES,
            .usage = brief | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT } },
        { &gpu->depth, { .format = DEPTH_FORMAT, .extent = extent, .samples = SAMPLES, .usage = brief | deep } },
        { &gpu->shadow_map,
          { .format = DEPTH_FORMAT,
            .extent = { LUM_SHADOW_MAP_SIDE, LUM_SHADOW_MAP_SIDE, 1 },
            .usage = deep | VK_IMAGE_USAGE_SAMPLED_BIT } },
    };
    for (size_t i = 0; i < LUM_COUNT_OF(wanted); i++)
        if (!*wanted[i].image && !(*wanted[i].image = make_image(gpu, sizeof(resource), wanted[i].info)))
            return false;
    return gpu->instances || make_room(gpu, 1) == LUM_OK;
}

bool record_passes(lum_gpu *gpu, const lum_gpu_frame *frame)
{
    recording work = { .gpu = gpu, .frame = frame, .commands = gpu->slot->commands };
    const use drawn_or_copied = { COLOR_TARGET.stages | COPY_FROM.stages, COLOR_TARGET.access,
                                  VK_IMAGE_LAYOUT_UNDEFINED };
    color_barrier(gpu, gpu->target->image, drawn_or_copied, COLOR_TARGET);
    if (frame->view && !(make_scene_images(gpu) && make_scene_set(&work) && draw_shadows(&work) && draw_scene(&work)))
        return false;
    return (frame->view && !frame->draw_2d_count) || record_draws_2d(&work);
}
