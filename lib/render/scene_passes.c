/* Puts the passes of the 3D views in their order, and hands each the images of those before it. */
#include "render/scene_passes.h"

#include "render/light_clusters.h"
#include "render/post_processing.h"
#include "render/skin_palette.h"
#include "render/sun.h"

#include <lumina/trace.h>

/* A view and its overlays, while their passes are added. */
typedef struct stack {
    lum_scene_passes *scene;
    lum_frame_plan *plan;
    const lum_particle_scene *particles;
    lum_gpu_image *light, *depth; /* multisampled */
    lum_gpu_image *textures[LUM_VIEW_TEXTURES];
} stack;

static lum_model_draws draws_of(const lum_scene_passes *scene, lum_frame_plan *plan, uint32_t set, uint32_t bindings,
                                const lum_projection *to_clip, lum_gpu_rectangle area)
{
    return (lum_model_draws){
        plan,
        &scene->models,
        &scene->parts,
        lum_visibility_set(&scene->visibility, set),
        bindings,
        .state = lum_pass_list_add_state(plan->passes, area, area, (lum_gpu_constants){ .to_clip = *to_clip })
    };
}

/* The maps fill the atlas row by row. A game's shaders see `view` as the camera. */
static lum_gpu_image *draw_shadow_atlas(const lum_scene_passes *scene, lum_frame_plan *plan, const lum_view *view,
                                        const lum_shadow_map *maps, size_t count, lum_gpu_rectangle size, uint32_t side)
{
    lum_gpu_image *atlas = lum_pass_list_take_target(
        plan->passes, (lum_gpu_image){ size.width * side, size.height * side, .format = LUM_GPU_DEPTH });
    const uint32_t bindings = lum_plan_bind_view(plan, &view->gpu, NULL);
    lum_pass_list_add_pass(plan->passes,
                           (lum_gpu_pass){ LUM_PASS_SHADOWS, .depth = atlas, .depth_load = LUM_GPU_CLEAR });
    for (uint32_t i = 0; i < count; i++) {
        const lum_gpu_rectangle area = { i % size.width * side, i / size.width * side, side, side };
        const lum_model_draws draws = draws_of(scene, plan, maps[i].casters, bindings, &maps[i].to_clip, area);
        lum_draw_shadow_casters(&draws);
    }
    return atlas;
}

/* Returns the last 3D view, which is the window's if that has one; or NULL. */
static const lum_view *light_views(lum_scene_passes *scene, lum_frame_plan *plan, lum_views *views, lum_sphere bounds)
{
    LUM_ZONE("light views");
    const lum_view *last = NULL;
    lum_lamps_gather(&scene->lamps, plan, &scene->visibility, views);
    for (lum_view *view = views->all; view < views->all + views->count; view++) {
        if (view->camera.is_2d)
            continue;
        if (!last && !lum_sky_map_find(plan->library, plan->packet->setting.sky.image, &scene->sky))
            scene->sky = (lum_sky_map){ 0 };
        view->gpu.has_sky_map = scene->sky.background != NULL;
        view->features = scene->sky.background ? LUM_HAS_SKY_MAP : 0;
        view->visible = lum_visibility_add(&scene->visibility, plan, &view->to_clip, view->layers);
        lum_sun_light_view(plan, &scene->visibility, view, bounds);
        lum_light_clusters_build(&scene->lamps, plan, view, &scene->scratch);
        last = view;
    }
    plan->buffers[LUM_BUFFER_LAMPS] =
        lum_pass_list_upload(plan->passes, scene->lamps.buffer.bytes, scene->lamps.buffer.length);
    return last;
}

static bool has_failed(const lum_frame_plan *plan)
{
    return plan->passes->failure.status != LUM_OK;
}

void lum_scene_passes_prepare(lum_scene_passes *scene, lum_frame_plan *plan, lum_views *views, lum_sphere bounds)
{
    const lum_lamps *lamps = &scene->lamps;
    scene->visibility.count = 0;
    const lum_view *main_view = light_views(scene, plan, views, bounds);
    if (!main_view || has_failed(plan))
        return;
    lum_visibility_cull(&scene->visibility, plan, &scene->models);
    if (has_failed(plan))
        return;
    lum_palettes_fill(plan, &scene->models, &scene->visibility, &scene->scratch);
    lum_mesh_parts_build(&scene->parts, plan, &scene->models, &scene->visibility);

    scene->lamp_shadows = scene->no_shadows =
        draw_shadow_atlas(scene, plan, main_view, NULL, 0, (lum_gpu_rectangle){ 0, 0, 1, 1 }, 1);
    if (lamps->shadow_maps.length)
        scene->lamp_shadows = draw_shadow_atlas(scene, plan, main_view, LUM_ITEMS(&lamps->shadow_maps, lum_shadow_map),
                                                LUM_ITEM_COUNT(&lamps->shadow_maps, lum_shadow_map),
                                                (lum_gpu_rectangle){ 0, 0, lamps->columns, lamps->rows }, lamps->side);
}

/* It comes after what is opaque, so that it is shaded only where it shows. */
static void draw_sky(const stack *work, const lum_view *view, uint32_t bindings)
{
    lum_frame_plan *plan = work->plan;
    const lum_gpu_bindings panorama = { .textures[0] = { work->scene->sky.background, LUM_GPU_TRILINEAR,
                                                         LUM_FILTER_LINEAR, LUM_WRAP_REPEAT, LUM_WRAP_CLAMP } };
    const lum_pipeline_key key = { LUM_TECHNIQUE_SKY, .features = view->features };
    lum_plan_fill(plan, lum_pipelines_find(plan->pipelines, NULL, key), lum_whole_of(work->light), bindings,
                  lum_pass_list_add_bindings(plan->passes, &panorama), 0);
}

/* Returns the depths of what is opaque, which are the caller's, if it `keeps_depth`; otherwise NULL. */
static lum_gpu_image *draw_view(const stack *work, const lum_view *view, bool keeps_depth)
{
    lum_frame_plan *plan = work->plan;
    lum_vector *order = &work->scene->scratch;
    lum_model_draws draws =
        draws_of(work->scene, plan, view->visible, lum_plan_bind_view(plan, &view->gpu, work->textures), &view->to_clip,
                 lum_whole_of(work->light));
    draws.features = view->features;
    lum_pass_list_add_pass(plan->passes, (lum_gpu_pass){ LUM_PASS_OPAQUE, work->light, work->depth,
                                                         view->base ? LUM_GPU_KEEP : LUM_GPU_OVERWRITE,
                                                         .depth_load = LUM_GPU_CLEAR });
    lum_draw_opaque_models(&draws);
    if (!view->base)
        draw_sky(work, view, draws.bindings);

    const lum_shader_traits traits = lum_sort_transparent(&draws, view, work->particles, order);
    lum_gpu_image *textures[LUM_VIEW_TEXTURES];
    memcpy(textures, work->textures, sizeof textures);
    if (traits.reads_scene_color)
        textures[LUM_TEXTURE_SCENE_COLOR] = lum_resolve(plan, view, work->light, LUM_PASS_TRANSPARENT);
    if (traits.reads_scene_depth || keeps_depth)
        textures[LUM_TEXTURE_SCENE_DEPTH] = lum_resolve(plan, view, work->depth, LUM_PASS_TRANSPARENT);
    if (order->length) {
        draws.bindings = lum_plan_bind_view(plan, &view->gpu, textures);
        lum_pass_list_add_pass(plan->passes, (lum_gpu_pass){ LUM_PASS_TRANSPARENT, work->light, .depth = work->depth });
        lum_draw_transparent(&draws, view, order);
    }
    lum_pass_list_give_back(plan->passes, textures[LUM_TEXTURE_SCENE_COLOR]);
    lum_pass_list_give_back(plan->passes, keeps_depth ? NULL : textures[LUM_TEXTURE_SCENE_DEPTH]);
    return keeps_depth ? textures[LUM_TEXTURE_SCENE_DEPTH] : NULL;
}

void lum_scene_passes_add(lum_scene_passes *scene, lum_frame_plan *plan, const lum_views *views, const lum_view *view,
                          const lum_particle_scene *particles, lum_frame_target *target)
{
    if (has_failed(plan))
        return;
    lum_pass_list *passes = plan->passes;
    const uint32_t count = view->gpu.cascade_count, columns = count > 1 ? 2 : 1;
    lum_gpu_image *cascades = count
                                  ? draw_shadow_atlas(scene, plan, view, view->cascades, count,
                                                      (lum_gpu_rectangle){ 0, 0, columns, columns }, view->cascade_side)
                                  : NULL;
    const uint32_t width = view->area.width, height = view->area.height;
    const stack work = { scene,
                         plan,
                         particles,
                         lum_pass_list_take_target(
                             passes, (lum_gpu_image){ width, height, .format = LUM_GPU_HDR, .is_multisampled = true }),
                         lum_pass_list_take_target(passes, (lum_gpu_image){ width, height, .format = LUM_GPU_DEPTH,
                                                                            .is_multisampled = true }),
                         { cascades ? cascades : scene->no_shadows, scene->lamp_shadows, scene->sky.reflections,
                           scene->sky.irradiance } };
    lum_effect_chain effects;
    lum_effect_chain_find(&effects, plan, LUM_EFFECT_HDR, view->layers);
    lum_gpu_image *depth = draw_view(&work, view, effects.reads_scene_depth);
    for (const lum_view *overlay = view; overlay < views->all + views->count; overlay++)
        if (overlay->base == view)
            draw_view(&work, overlay, false);
    lum_post_process(plan, view, &effects, work.light, depth, target);

    const lum_gpu_image *const used[] = { cascades, work.light, work.depth, depth };
    for (size_t i = 0; i < LUM_COUNT_OF(used); i++)
        lum_pass_list_give_back(passes, used[i]);
}

void lum_scene_passes_free(lum_scene_passes *scene, const lum_gpu_resources *library, lum_block_pool *pool)
{
    lum_model_scene_free(&scene->models, library, pool);
    lum_visibility_free(&scene->visibility);
    lum_mesh_parts_free(&scene->parts);
    lum_lamps_free(&scene->lamps);
    lum_vector_free(&scene->scratch);
}
