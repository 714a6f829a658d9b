/* Records a frame's passes, with the barriers that their targets and textures need. */
#include "drivers/vulkan/device.h"

typedef struct recording {
    lum_gpu *gpu;
    const lum_gpu_frame *frame;
    VkCommandBuffer commands;
    VkDescriptorSet *sets;    /* for each of the frame's bindings, once a draw has needed it */
    const lum_gpu_draw *last; /* so that nothing is bound twice; NULL at first */
} recording;

static bool prepare_bindings(const recording *work, uint32_t set, uint32_t index)
{
    const lum_gpu_bindings *bindings = &work->frame->bindings[index];
    for (uint32_t i = 0; i < work->gpu->desc.sets[set].image_count; i++)
        if (bindings->textures[i].image)
            begin_use(work->gpu, bindings->textures[i].image, SHADER_READ, true);
    return work->sets[index] || (work->sets[index] = write_set(work->gpu, set, bindings));
}

static bool prepare_draws(const recording *work, const lum_gpu_pass *pass)
{
    for (size_t i = 0; i < pass->draw_count; i++) {
        const lum_gpu_draw *draw = &work->frame->draws[pass->first_draw + i];
        for (uint32_t set = 0; set < LUM_GPU_SETS; set++)
            if ((!i || draw->bindings[set] != draw[-1].bindings[set]) &&
                !prepare_bindings(work, set, draw->bindings[set]))
                return false;
    }
    return true;
}

static void set_state(const recording *work, const lum_gpu_draw_state *state)
{
    const lum_gpu_rectangle view = state->viewport, clip = state->scissor;
    vkCmdSetViewport(work->commands, 0, 1,
                     &(VkViewport){ (float)view.x, (float)view.y, (float)view.width, (float)view.height, 0, 1 });
    vkCmdSetScissor(work->commands, 0, 1,
                    &(VkRect2D){ { (int32_t)clip.x, (int32_t)clip.y }, { clip.width, clip.height } });
    vkCmdPushConstants(work->commands, work->gpu->layout, SHADER_STAGES, 0, sizeof state->constants, state->constants);
}

static void bind(recording *work, const lum_gpu_draw *draw)
{
    const lum_gpu_draw *last = work->last;
    VkCommandBuffer commands = work->commands;
    work->last = draw;
    if (!last || draw->pipeline != last->pipeline)
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, resource_of(draw->pipeline)->pipeline);
    for (uint32_t set = 0; set < LUM_GPU_SETS; set++)
        if (!last || draw->bindings[set] != last->bindings[set])
            vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, work->gpu->layout, set, 1,
                                    &work->sets[draw->bindings[set]], 0, NULL);
    if (!last || draw->state != last->state)
        set_state(work, &work->frame->states[draw->state]);
    if (!last || draw->culls_back_faces != last->culls_back_faces)
        vkCmdSetCullMode(commands, draw->culls_back_faces ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_NONE);
    if (!last || draw->is_clockwise != last->is_clockwise)
        vkCmdSetFrontFace(commands, draw->is_clockwise ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE);
}

static void record_draw(recording *work, const lum_gpu_draw *draw)
{
    VkBuffer buffers[LUM_GPU_MAX_STREAMS];
    VkDeviceSize offsets[LUM_GPU_MAX_STREAMS];
    uint32_t count = 0;
    for (; count < LUM_GPU_MAX_STREAMS && draw->streams[count].buffer; count++) {
        buffers[count] = resource_of(draw->streams[count].buffer)->buffer;
        offsets[count] = draw->streams[count].offset;
    }
    bind(work, draw);
    if (count)
        vkCmdBindVertexBuffers(work->commands, 0, count, buffers, offsets);
    if (!draw->indices.buffer) {
        vkCmdDraw(work->commands, draw->count, draw->instance_count, 0, draw->first_instance);
        return;
    }
    vkCmdBindIndexBuffer(work->commands, resource_of(draw->indices.buffer)->buffer, draw->indices.offset,
                         draw->has_short_indices ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(work->commands, draw->count, draw->instance_count, 0, 0, draw->first_instance);
}

/* `image` may be NULL. */
static VkRenderingAttachmentInfo attach(const recording *work, lum_gpu_image *image, use how, lum_gpu_load load)
{
    static const VkAttachmentLoadOp loads[] = { [LUM_GPU_KEEP] = VK_ATTACHMENT_LOAD_OP_LOAD,
                                                [LUM_GPU_CLEAR] = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                                [LUM_GPU_OVERWRITE] = VK_ATTACHMENT_LOAD_OP_DONT_CARE };
    if (image)
        begin_use(work->gpu, image, how, load == LUM_GPU_KEEP);
    return (VkRenderingAttachmentInfo){ .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                        .imageView = image ? resource_of(image)->view : VK_NULL_HANDLE,
                                        .imageLayout = how.layout,
                                        .loadOp = loads[load],
                                        .storeOp = VK_ATTACHMENT_STORE_OP_STORE };
}

static void render(recording *work, const lum_gpu_pass *pass)
{
    const lum_gpu_image *either = pass->color ? pass->color : pass->depth;
    const lum_vec4 clear = pass->clear_color;
    const VkRenderingAttachmentInfo depth = attach(work, pass->depth, DEPTH_TARGET, pass->depth_load);
    VkRenderingAttachmentInfo color = attach(work, pass->color, COLOR_TARGET, pass->color_load);
    if (pass->is_encoded)
        color.imageView = resource_of(pass->color)->encoded_view;
    color.clearValue.color = (VkClearColorValue){ { clear.x, clear.y, clear.z, clear.w } };
    const VkRenderingInfo info = { .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                   .renderArea.extent = { either->width, either->height },
                                   .layerCount = 1,
                                   .colorAttachmentCount = pass->color != NULL,
                                   .pColorAttachments = &color,
                                   .pDepthAttachment = pass->depth ? &depth : NULL };
    vkCmdBeginRendering(work->commands, &info);
    for (size_t i = 0; i < pass->draw_count; i++)
        record_draw(work, &work->frame->draws[pass->first_draw + i]);
    vkCmdEndRendering(work->commands);
}

static bool record_pass(recording *work, const lum_gpu_pass *pass)
{
    if (!prepare_draws(work, pass))
        return false;
    if (pass->draw_count || pass->color_load == LUM_GPU_CLEAR || pass->depth_load == LUM_GPU_CLEAR)
        render(work, pass);
    if (pass->copy)
        copy_image(work->gpu, pass->color, pass->copy);
    if (pass->read_back)
        read_image(work->gpu, pass->color, pass->read_back);
    return true;
}

static void stamp(const recording *work, uint32_t query)
{
    vkCmdWriteTimestamp2(work->commands, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT, work->gpu->slot->timestamps, query);
}

/* Passes in a row that have one timer are timed together. */
bool record_passes(lum_gpu *gpu, const lum_gpu_frame *frame)
{
    slot *own = gpu->slot;
    recording work = { gpu, frame, own->commands,
                       .sets = host->allocate(frame->bindings_count, sizeof(VkDescriptorSet), "a frame") };
    bool is_whole = work.sets;
    if (own->timestamps && frame->pass_count) {
        vkCmdResetQueryPool(own->commands, own->timestamps, 0, MAX_TIMED_PASSES + 1);
        stamp(&work, 0);
    }
    for (size_t i = 0; is_whole && i < frame->pass_count; i++) {
        const lum_gpu_pass *pass = &frame->passes[i];
        is_whole = record_pass(&work, pass);
        if (own->timestamps && own->timed_count < MAX_TIMED_PASSES &&
            (i + 1 == frame->pass_count || pass[1].timer != pass->timer)) {
            own->timers[own->timed_count++] = (uint8_t)pass->timer;
            stamp(&work, own->timed_count);
        }
    }
    host->release(work.sets);
    return is_whole;
}
