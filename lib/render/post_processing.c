/* Adds the passes between a view's light and its colours on the display.
 *
 * Bloom halves the light beyond white again and again, and then adds each level to the one above, so that it has a
 * tight core and a wide halo. With no bloom and no effect, one pass both resolves and tone maps. */
#include "render/post_processing.h"

enum {
    MAX_BLOOM_LEVELS = 8,
    SMALLEST_BLOOM_SIDE = 8,
};

/* Of equal orders, the one that was copied first runs first. */
static void insert(lum_effect_chain *chain, struct lum_ready_effect effect)
{
    size_t place = chain->count++;
    for (; place && chain->effects[place - 1].placed->effect.order > effect.placed->effect.order; place--)
        chain->effects[place] = chain->effects[place - 1];
    chain->effects[place] = effect;
    chain->reads_scene_depth |= effect.shading.traits.reads_scene_depth;
}

void lum_effect_chain_find(lum_effect_chain *chain, lum_frame_plan *plan, lum_effect_stage stage, uint32_t layers)
{
    const lum_vector *all = &plan->packet->setting.effects;
    const lum_technique technique = stage == LUM_EFFECT_HDR ? LUM_TECHNIQUE_HDR_EFFECT : LUM_TECHNIQUE_DISPLAY_EFFECT;
    chain->count = 0;
    chain->reads_scene_depth = false;
    for (size_t i = 0; i < LUM_ITEM_COUNT(all, lum_placed_effect); i++) {
        const lum_placed_effect *placed = &LUM_ITEMS(all, lum_placed_effect)[i];
        if (placed->effect.stage != stage || !(placed->traits.layers & layers))
            continue;
        const lum_shading shading = lum_plan_find_shading(plan, placed->effect.material.id, LUM_SHADER_FOR_EFFECTS);
        const lum_gpu_pipeline *pipeline = shading.program ? lum_plan_pipeline(plan, shading.program, technique) : NULL;
        if (pipeline && chain->count == LUM_MAX_EFFECTS)
            lum_plan_warn(plan, LUM_TOO_MANY_EFFECTS);
        else if (pipeline)
            insert(chain, (struct lum_ready_effect){ placed, shading, pipeline });
    }
}

static lum_gpu_image *begin_new_target(lum_frame_plan *plan, uint32_t width, uint32_t height, lum_gpu_format format,
                                       lum_render_pass timer)
{
    lum_gpu_image *image = lum_pass_list_take_target(plan->passes, (lum_gpu_image){ width, height, .format = format });
    lum_pass_list_add_pass(plan->passes, (lum_gpu_pass){ timer, image, .color_load = LUM_GPU_OVERWRITE });
    return image;
}

lum_gpu_image *lum_effect_chain_run(const lum_effect_chain *chain, lum_frame_plan *plan, const lum_gpu_view *view,
                                    lum_gpu_image *image, lum_gpu_image *depth)
{
    const lum_vector *sections = &plan->packet->setting.parameter_sections;
    for (const struct lum_ready_effect *effect = chain->effects; effect < chain->effects + chain->count; effect++) {
        const lum_entity_traits *traits = &effect->placed->traits;
        const char *own = traits->sections_size ? sections->bytes + traits->first_section : NULL;
        lum_gpu_image *const inputs[LUM_VIEW_TEXTURES] = {
            [LUM_TEXTURE_SCENE_COLOR] = image, [LUM_TEXTURE_SCENE_DEPTH] = depth
        };
        lum_gpu_image *result = begin_new_target(plan, image->width, image->height, image->format, LUM_PASS_EFFECTS);
        lum_gpu_bindings maps = { 0 };
        lum_plan_bind_shader_maps(plan, &effect->shading, &maps);
        lum_plan_fill(plan, effect->pipeline, lum_whole_of(result), lum_plan_bind_view(plan, view, inputs),
                      lum_pass_list_add_bindings(plan->passes, &maps),
                      lum_plan_choose_parameters(plan, &effect->shading, own, traits->sections_size));
        lum_pass_list_give_back(plan->passes, image);
        image = result;
    }
    return image;
}

/* `second` may be NULL. */
static void filter(lum_frame_plan *plan, lum_technique technique, lum_gpu_rectangle area, uint32_t view,
                   lum_gpu_image *first, lum_gpu_image *second)
{
    const lum_filter how = first->is_multisampled ? LUM_FILTER_NEAREST : LUM_FILTER_LINEAR;
    const lum_gpu_bindings inputs = { .textures = { lum_clamped(first, LUM_GPU_TRILINEAR, how),
                                                    lum_clamped(second, LUM_GPU_TRILINEAR, how) } };
    lum_plan_fill(plan, lum_plan_pipeline(plan, NULL, technique), area, view,
                  lum_pass_list_add_bindings(plan->passes, &inputs), 0);
}

lum_gpu_image *lum_resolve(lum_frame_plan *plan, const lum_view *view, lum_gpu_image *samples, lum_render_pass timer)
{
    const bool is_depth = samples->format == LUM_GPU_DEPTH;
    lum_gpu_image *image =
        begin_new_target(plan, samples->width, samples->height, is_depth ? LUM_GPU_FLOAT : LUM_GPU_HDR, timer);
    filter(plan, is_depth ? LUM_TECHNIQUE_DEPTH : LUM_TECHNIQUE_RESOLVE, lum_whole_of(image),
           lum_plan_bind_view(plan, &view->gpu, NULL), samples, NULL);
    return image;
}

/* Returns the sum of its levels, which is the caller's. */
static lum_gpu_image *make_bloom(lum_frame_plan *plan, uint32_t view, lum_gpu_image *light, uint32_t *level_count)
{
    lum_gpu_image *levels[MAX_BLOOM_LEVELS], *larger = light;
    uint32_t count = 0;
    do {
        lum_gpu_image *level =
            begin_new_target(plan, (larger->width + 1) / 2, (larger->height + 1) / 2, LUM_GPU_HDR, LUM_PASS_BLOOM);
        filter(plan, count ? LUM_TECHNIQUE_BLOOM_DOWN : LUM_TECHNIQUE_BLOOM_THRESHOLD, lum_whole_of(level), view,
               larger, NULL);
        larger = levels[count++] = level;
    } while (count < MAX_BLOOM_LEVELS && LUM_MIN(larger->width, larger->height) >= 2 * SMALLEST_BLOOM_SIDE);
    *level_count = count;
    while (--count) {
        lum_pass_list_add_pass(plan->passes,
                               (lum_gpu_pass){ LUM_PASS_BLOOM, levels[count - 1], .color_load = LUM_GPU_KEEP });
        filter(plan, LUM_TECHNIQUE_BLOOM_UP, lum_whole_of(levels[count - 1]), view, levels[count], NULL);
        lum_pass_list_give_back(plan->passes, levels[count]);
    }
    return levels[0];
}

void lum_post_process(lum_frame_plan *plan, const lum_view *view, const lum_effect_chain *effects,
                      lum_gpu_image *samples, lum_gpu_image *depth, lum_frame_target *target)
{
    const float strength = lum_positive_or(plan->packet->setting.environment.bloom, 0);
    lum_gpu_view uniforms = view->gpu;
    const uint32_t bindings = lum_plan_bind_view(plan, &uniforms, NULL);
    if (!effects->count && strength == 0) {
        lum_plan_draw_into(plan, target, LUM_PASS_TONE_MAPPING, view->area);
        filter(plan, LUM_TECHNIQUE_RESOLVE_AND_TONE_MAP, view->area, bindings, samples, NULL);
        return;
    }
    uint32_t level_count = 1;
    lum_gpu_image *light =
        lum_effect_chain_run(effects, plan, &uniforms, lum_resolve(plan, view, samples, LUM_PASS_TONE_MAPPING), depth);
    lum_gpu_image *bloom = strength > 0 ? make_bloom(plan, bindings, light, &level_count) : NULL;
    uniforms.bloom = strength / (float)level_count;
    lum_plan_draw_into(plan, target, LUM_PASS_TONE_MAPPING, view->area);
    filter(plan, LUM_TECHNIQUE_TONE_MAP, view->area, lum_plan_bind_view(plan, &uniforms, NULL), light, bloom);
    lum_pass_list_give_back(plan->passes, light);
    lum_pass_list_give_back(plan->passes, bloom);
}
