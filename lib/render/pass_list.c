/* Collects a frame's passes and draws, and pools the images that they draw into. */
#include "render/pass_list.h"

enum {
    FRAMES_TO_KEEP_TARGET = 4
};

_Static_assert(sizeof(lum_gpu_constants) == LUM_GPU_CONSTANTS_SIZE, "they fill their room");

static const char what[] = "the frame's passes";

typedef struct pooled_target {
    lum_gpu_image *image;
    uint32_t idle_frames;
    bool is_taken;
} pooled_target;

void lum_pass_list_begin(lum_pass_list *list)
{
    pooled_target *targets = LUM_ITEMS(&list->targets, pooled_target);
    size_t kept = 0;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&list->targets, pooled_target); i++) {
        if (targets[i].idle_frames < FRAMES_TO_KEEP_TARGET)
            targets[kept++] = (pooled_target){ targets[i].image, targets[i].idle_frames + 1, false };
        else
            list->driver->destroy_image(list->gpu, targets[i].image);
    }
    list->targets.length = kept * sizeof *targets;
    list->passes.length = list->draws.length = list->states.length = list->bindings.length = 0;
}

void lum_pass_list_free(lum_pass_list *list)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&list->targets, pooled_target); i++)
        list->driver->destroy_image(list->gpu, LUM_ITEMS(&list->targets, pooled_target)[i].image);
    lum_vector *const vectors[] = { &list->passes, &list->draws, &list->states, &list->bindings, &list->targets };
    for (size_t i = 0; i < LUM_COUNT_OF(vectors); i++)
        lum_vector_free(vectors[i]);
}

bool lum_pass_list_check(lum_pass_list *list, bool has_succeeded)
{
    if (!has_succeeded && list->failure.status == LUM_OK)
        lum_error_keep(&list->failure, lum_error_status());
    return has_succeeded;
}

static bool suits(const lum_gpu_image *image, const lum_gpu_image *desc)
{
    return image->width == desc->width && image->height == desc->height && image->format == desc->format &&
           image->is_multisampled == desc->is_multisampled;
}

lum_gpu_image *lum_pass_list_take_target(lum_pass_list *list, lum_gpu_image desc)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&list->targets, pooled_target); i++) {
        pooled_target *target = &LUM_ITEMS(&list->targets, pooled_target)[i];
        if (!target->is_taken && suits(target->image, &desc)) {
            *target = (pooled_target){ target->image, 0, true };
            return target->image;
        }
    }
    desc.levels = 1;
    desc.is_target = true;
    const pooled_target made = { list->driver->make_image(list->gpu, &desc), 0, true };
    if (lum_pass_list_check(list, made.image && lum_vector_append(&list->targets, &made, sizeof made, what)))
        return made.image;
    list->driver->destroy_image(list->gpu, made.image);
    list->no_target = desc;
    return &list->no_target;
}

void lum_pass_list_give_back(lum_pass_list *list, const lum_gpu_image *target)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&list->targets, pooled_target); i++)
        if (LUM_ITEMS(&list->targets, pooled_target)[i].image == target)
            LUM_ITEMS(&list->targets, pooled_target)[i].is_taken = false;
}

lum_gpu_span lum_pass_list_reserve(lum_pass_list *list, size_t size)
{
    const lum_gpu_span span = list->driver->reserve(list->gpu, size);
    lum_pass_list_check(list, span.buffer);
    return span;
}

lum_gpu_span lum_pass_list_upload(lum_pass_list *list, const void *bytes, size_t size)
{
    /* A block of uniforms counts up to a whole vector. */
    const lum_gpu_span span = lum_pass_list_reserve(list, lum_align_up(size, sizeof(lum_vec4)));
    if (span.buffer && size)
        memcpy(lum_gpu_span_memory(span), bytes, size);
    return span;
}

static uint32_t add(lum_pass_list *list, lum_vector *items, const void *item, size_t size)
{
    const size_t index = items->length / size;
    lum_pass_list_check(list, lum_vector_append(items, item, size, what));
    return (uint32_t)index;
}

uint32_t lum_pass_list_add_bindings(lum_pass_list *list, const lum_gpu_bindings *bindings)
{
    return add(list, &list->bindings, bindings, sizeof *bindings);
}

uint32_t lum_pass_list_add_state(lum_pass_list *list, lum_gpu_rectangle viewport, lum_gpu_rectangle scissor,
                                 lum_gpu_constants constants)
{
    lum_gpu_draw_state state = { viewport, .scissor = scissor };
    constants.target_size = (lum_vec2){ (float)viewport.width, (float)viewport.height };
    constants.origin[0] = (uint16_t)viewport.x;
    constants.origin[1] = (uint16_t)viewport.y;
    memcpy(state.constants, &constants, sizeof constants);
    return add(list, &list->states, &state, sizeof state);
}

void lum_pass_list_add_pass(lum_pass_list *list, lum_gpu_pass pass)
{
    pass.first_draw = LUM_ITEM_COUNT(&list->draws, lum_gpu_draw);
    add(list, &list->passes, &pass, sizeof pass);
}

bool lum_pass_list_add_draw(lum_pass_list *list, const lum_gpu_draw *draw)
{
    if (!draw->pipeline || !draw->count || !draw->instance_count || list->failure.status != LUM_OK)
        return false;
    add(list, &list->draws, draw, sizeof *draw);
    LUM_ITEMS(&list->passes, lum_gpu_pass)[LUM_ITEM_COUNT(&list->passes, lum_gpu_pass) - 1].draw_count++;
    return true;
}

bool lum_pass_list_is_encoded(const lum_pass_list *list)
{
    const size_t count = LUM_ITEM_COUNT(&list->passes, lum_gpu_pass);
    return count && LUM_ITEMS(&list->passes, lum_gpu_pass)[count - 1].is_encoded;
}

lum_gpu_frame lum_pass_list_frame(const lum_pass_list *list)
{
    return (lum_gpu_frame){ LUM_ITEMS(&list->passes, lum_gpu_pass),
                            LUM_ITEMS(&list->draws, lum_gpu_draw),
                            LUM_ITEMS(&list->states, lum_gpu_draw_state),
                            LUM_ITEMS(&list->bindings, lum_gpu_bindings),
                            LUM_ITEM_COUNT(&list->passes, lum_gpu_pass),
                            .bindings_count = LUM_ITEM_COUNT(&list->bindings, lum_gpu_bindings) };
}
