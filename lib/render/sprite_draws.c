/* Binds a sprite's image and its material, and adds the draw. */
#include "render/sprite_draws.h"

static const lum_texture_use as_sprite = { .kind = LUM_USE_AS_SPRITE };

bool lum_sprite_image_find(const lum_frame_plan *plan, uint64_t id, lum_gpu_image **image)
{
    *image = id ? lum_gpu_resources_texture(plan->library, id, as_sprite) : NULL;
    return *image || !id;
}

bool lum_sprite_draw_prepare(lum_frame_plan *plan, const lum_sprite_draw *draw, lum_gpu_draw *prepared)
{
    const lum_shading *shading = draw->shading ? draw->shading : &(lum_shading){ .state = LUM_SHADER_READY };
    if (shading->state == LUM_SHADER_PENDING)
        return false;
    const bool chooses_levels = draw->technique == LUM_TECHNIQUE_SPRITES;
    const lum_gpu_sampling sampling = chooses_levels ? LUM_GPU_TRILINEAR : LUM_GPU_SHARPENED;
    lum_gpu_constants constants = draw->constants;
    lum_gpu_bindings bindings = { .textures[0] = lum_clamped(
                                      draw->image, sampling,
                                      constants.flags & LUM_DRAW_PIXELATED ? LUM_FILTER_NEAREST : LUM_FILTER_LINEAR) };
    if (shading->state == LUM_SHADER_BROKEN)
        bindings.textures[0] =
            lum_clamped(lum_gpu_resources_placeholder(plan->library, as_sprite), sampling, LUM_FILTER_NEAREST);
    lum_plan_bind_shader_maps(plan, shading, &bindings);
    constants.texture_size =
        draw->image ? (lum_vec2){ (float)draw->image->width, (float)draw->image->height } : (lum_vec2){ 1, 1 };

    const bool is_instanced = draw->technique == LUM_TECHNIQUE_SPRITES || draw->technique == LUM_TECHNIQUE_PARTICLES;
    const lum_pipeline_key key = { draw->technique, .alpha_mode = draw->interlocks ? LUM_ALPHA_MASK : LUM_ALPHA_OPAQUE,
                                   lum_pass_list_is_encoded(plan->passes) ? LUM_IS_ENCODED : 0 };
    *prepared = (lum_gpu_draw){ lum_pipelines_find(plan->pipelines, shading->program, key),
                                { draw->view, lum_pass_list_add_bindings(plan->passes, &bindings) },
                                lum_pass_list_add_state(plan->passes, draw->area,
                                                        draw->scissor.width ? draw->scissor : draw->area, constants),
                                is_instanced ? 4 : draw->count,
                                is_instanced ? draw->count : 1,
                                .has_short_indices = true,
                                .streams = { draw->vertices },
                                draw->indices };
    return true;
}

void lum_sprite_draw_instances(lum_frame_plan *plan, lum_gpu_draw *prepared, uint32_t first, uint32_t count)
{
    prepared->first_instance = first;
    prepared->instance_count = count;
    plan->statistics->draw_calls += lum_pass_list_add_draw(plan->passes, prepared);
}

void lum_sprite_draw_add(lum_frame_plan *plan, const lum_sprite_draw *draw)
{
    lum_gpu_draw prepared;
    if (draw->count && lum_sprite_draw_prepare(plan, draw, &prepared))
        plan->statistics->draw_calls += lum_pass_list_add_draw(plan->passes, &prepared);
}
