/* The bindings, parameters and small passes that the parts of a frame share. */
#include "render/frame_plan.h"

#include <lumina/log.h>

enum {
    MAX_PARAMETER_WORDS = 1 << 25 /* which fill the largest buffer that every device can bind */
};

void lum_plan_begin(lum_frame_plan *plan)
{
    static const uint32_t zeroes[LUM_MAX_PARAMETER_WORDS];
    lum_pass_list_begin(plan->passes);
    lum_gpu_resources_begin_frame(plan->library);
    lum_custom_shaders_trim(plan->shaders, plan->library->frame);
    plan->pipelines->lacks_any = plan->pipelines->lacks_essential = false;
    plan->parameters.length = plan->view_bindings.length = 0;
    memset(plan->buffers, 0, sizeof plan->buffers);
    plan->no_material = lum_pass_list_add_bindings(plan->passes, &(lum_gpu_bindings){ 0 });
    lum_plan_add_parameters(plan, zeroes, LUM_COUNT_OF(zeroes));
}

void lum_plan_finish(lum_frame_plan *plan)
{
    lum_pass_list *passes = plan->passes;
    plan->buffers[LUM_BUFFER_PARAMETERS] =
        lum_pass_list_upload(passes, plan->parameters.bytes, plan->parameters.length);
    for (size_t i = 0; passes->failure.status == LUM_OK && i < LUM_ITEM_COUNT(&plan->view_bindings, uint32_t); i++)
        memcpy(LUM_ITEMS(&passes->bindings, lum_gpu_bindings)[LUM_ITEMS(&plan->view_bindings, uint32_t)[i]].buffers,
               plan->buffers, sizeof plan->buffers);
}

void lum_plan_free(lum_frame_plan *plan)
{
    lum_vector_free(&plan->parameters);
    lum_vector_free(&plan->view_bindings);
}

void lum_plan_warn(lum_frame_plan *plan, lum_plan_warning warning)
{
    static const char *const messages[] = {
        [LUM_TOO_MANY_VIEWS] = "there is room for 32 cameras at once, and the rest are not drawn",
        [LUM_TOO_MANY_SUNS] = "there is more than one sun, and only the first shines",
        [LUM_TOO_MANY_LAMPS] = "there is room for 65,536 lights in view, and the farthest do not shine",
        [LUM_TOO_MANY_SHADOWS] = "there is room for 256 shadow maps, of which a point light takes 6, and the farthest "
                                 "lights cast none",
        [LUM_TOO_MANY_BONES] = "there is room for 2,097,152 animated nodes and joints in view, and the rest of their "
                               "models are not drawn",
        [LUM_TOO_MANY_PARTICLES] =
            "there is room for 65,536 particles of an emitter and 1,048,576 in all, and the rest "
            "are not emitted",
        [LUM_TOO_MANY_PARAMETERS] =
            "there is room for 128 MiB of shaders' parameters in a frame, and the rest are zero",
        [LUM_TOO_MANY_EFFECTS] = "there is room for 32 post effects on a view, and the rest are not run",
        [LUM_OPAQUE_READS_SCENE] = "a model's shader reads the scene behind it, which needs LUM_ALPHA_BLEND",
        [LUM_DISPLAY_READS_DEPTH] = "a post effect calls lum_scene_depth, which needs the stage LUM_EFFECT_HDR",
        [LUM_HDR_EFFECT_IN_2D] =
            "a post effect has no 3D scene to run on; for sprites, use the stage LUM_EFFECT_DISPLAY",
    };
    if (!(plan->warnings & 1u << warning))
        LUM_LOG_WARNING("render", "%s", messages[warning]);
    plan->warnings |= 1u << warning;
}

void *lum_plan_push(lum_frame_plan *plan, lum_vector *vector, size_t size)
{
    void *room = lum_vector_push(vector, size, "the frame's draws");
    lum_pass_list_check(plan->passes, room);
    return room;
}

uint32_t lum_plan_bind_view(lum_frame_plan *plan, const lum_gpu_view *view, lum_gpu_image *const *images)
{
    lum_gpu_bindings bindings = { .uniforms = lum_pass_list_upload(plan->passes, view, sizeof *view) };
    for (int i = 0; images && i < LUM_VIEW_TEXTURES; i++) {
        const bool is_depth = images[i] && images[i]->format == LUM_GPU_DEPTH;
        bindings.textures[i] = lum_clamped(images[i], is_depth ? LUM_GPU_COMPARING : LUM_GPU_TRILINEAR,
                                           i == LUM_TEXTURE_SCENE_DEPTH ? LUM_FILTER_NEAREST : LUM_FILTER_LINEAR);
    }
    bindings.textures[LUM_TEXTURE_REFLECTIONS].wrap_u = bindings.textures[LUM_TEXTURE_IRRADIANCE].wrap_u =
        LUM_WRAP_REPEAT;
    const uint32_t index = lum_pass_list_add_bindings(plan->passes, &bindings);
    uint32_t *noted = lum_plan_push(plan, &plan->view_bindings, sizeof index);
    if (noted)
        *noted = index;
    return index;
}

uint32_t lum_plan_add_parameters(lum_frame_plan *plan, const uint32_t *words, size_t count)
{
    const size_t first = LUM_ITEM_COUNT(&plan->parameters, uint32_t);
    if (first + count > MAX_PARAMETER_WORDS) {
        lum_plan_warn(plan, LUM_TOO_MANY_PARAMETERS);
        return 0;
    }
    uint32_t *room = count ? lum_plan_push(plan, &plan->parameters, count * sizeof *room) : NULL;
    if (room && words)
        memcpy(room, words, count * sizeof *room);
    return room ? (uint32_t)first : 0;
}

lum_shading lum_plan_find_shading(lum_frame_plan *plan, uint64_t material, lum_shader_kind kind)
{
    const lum_made_material *made = lum_gpu_resources_find(plan->library, material)->material;
    if (!made || !made->shader)
        return (lum_shading){ made, .state = LUM_SHADER_READY };
    const lum_custom_shader *shader = lum_custom_shaders_find(plan->shaders, plan->library, made, kind);
    return (lum_shading){ made, shader->state, shader->program, shader->traits };
}

void lum_plan_bind_shader_maps(lum_frame_plan *plan, const lum_shading *shading, lum_gpu_bindings *bindings)
{
    for (size_t i = 0; shading->program && i < LUM_MAX_SHADER_MAPS; i++) {
        const lum_shader_map *map = &shading->material->shader_maps[i];
        const uint64_t id = map->image.id ? map->image.id : map->texture.id;
        const lum_texture_use use = { .kind = map->is_data ? LUM_USE_AS_NUMBERS : LUM_USE_AS_TRANSLUCENT };
        const uint8_t wrap = map->is_clamped ? LUM_WRAP_CLAMP : LUM_WRAP_REPEAT;
        if (id)
            bindings->textures[LUM_MAP_COUNT + i] =
                (lum_gpu_texture){ lum_gpu_resources_texture(plan->library, id, use), LUM_GPU_ANISOTROPIC,
                                   (uint8_t)shading->material->data.base_color_map.filter, wrap, wrap };
    }
}

uint32_t lum_plan_choose_parameters(lum_frame_plan *plan, const lum_shading *shading, const char *sections, size_t size)
{
    if (!shading->program)
        return 0;
    const lum_made_material *material = shading->material;
    const uint32_t *own = lum_parameters_find(sections, size, material->layout);
    return lum_plan_add_parameters(plan, own ? own : material->values, material->layout.word_count);
}

void lum_plan_draw_into(lum_frame_plan *plan, lum_frame_target *target, lum_render_pass timer,
                        lum_gpu_rectangle opaque_area)
{
    const bool covers_all = opaque_area.width == target->image->width && opaque_area.height == target->image->height;
    const lum_gpu_load load = covers_all ? LUM_GPU_OVERWRITE : target->has_begun ? LUM_GPU_KEEP : LUM_GPU_CLEAR;
    lum_pass_list_add_pass(
        plan->passes, (lum_gpu_pass){ timer, target->image, .color_load = load, .clear_color = target->background });
    target->has_begun = true;
}

void lum_plan_fill(lum_frame_plan *plan, const lum_gpu_pipeline *pipeline, lum_gpu_rectangle area, uint32_t view,
                   uint32_t material, uint32_t parameters)
{
    const uint32_t state =
        lum_pass_list_add_state(plan->passes, area, area, (lum_gpu_constants){ .parameters = parameters });
    lum_pass_list_add_draw(plan->passes,
                           &(lum_gpu_draw){ pipeline, { view, material }, state, .count = 3, .instance_count = 1 });
}
