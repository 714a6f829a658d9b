/* The order of a frame:
 *
 *     the lamps' shadow maps
 *     for each render texture, and last for the window
 *         each 3D view, with its post-processing
 *         each 2D view
 *     the window's display effects
 *     the HUD
 *
 * A render texture is drawn elsewhere and then copied, so a camera may see the texture that it draws. */
#include "render/frame_passes.h"

#include "render/post_processing.h"

#include <lumina/trace.h>

static const lum_gpu_rectangle nothing_opaque = { 0 };

/* A 2D view fills its area unless it is an overlay, lies over a 3D view, or has had the target cleared for it. */
static bool has_background(const lum_view *first, const lum_view *view, const lum_frame_target *target)
{
    const bool is_whole = lum_areas_equal(view->whole_area, lum_whole_of(target->image));
    for (const lum_view *under = first; under < view; under++)
        if (!under->camera.is_2d && (is_whole || lum_areas_equal(under->area, view->whole_area)))
            return false;
    return (view > first || lum_view_is_letterboxed(view)) && !(view->camera.flags & LUM_DRAW_OVERLAY);
}

/* The views from `first` to `end` share the target. Its background is that of the first 2D one. */
static lum_frame_target draw_views(lum_render_scene *scene, lum_frame_plan *plan, const lum_view *first,
                                   const lum_view *end, uint32_t width, uint32_t height)
{
    const lum_gpu_image desc = { width, height, .format = LUM_GPU_DISPLAY };
    lum_frame_target target = { lum_pass_list_take_target(plan->passes, desc), .background = { 0, 0, 0, 1 } };
    const lum_view *view = first;
    while (view < end && !view->camera.is_2d)
        view++;
    if (view < end)
        target.background = lum_vec4_from(lum_row_axes(lum_color_linear(view->camera.camera_2d.background, 1)), 1);

    for (view = first; view < end && !view->camera.is_2d; view++)
        if (!view->base)
            lum_scene_passes_add(&scene->in_3d, plan, &scene->views, view, &scene->particles, &target);
    lum_plan_draw_into(plan, &target, LUM_PASS_SPRITES, nothing_opaque);
    for (; view < end; view++) {
        const bool is_encoded = view->camera.flags & LUM_DRAW_BLEND_SRGB;
        if (is_encoded != lum_pass_list_is_encoded(plan->passes))
            lum_pass_list_add_pass(
                plan->passes,
                (lum_gpu_pass){ LUM_PASS_SPRITES, target.image, .color_load = LUM_GPU_KEEP, .is_encoded = is_encoded });
        lum_sprite_scene_draw(&scene->sprites, plan, view, has_background(first, view, &target));
    }
    return target;
}

/* Returns the window's first view. */
static const lum_view *draw_textures(lum_render_scene *scene, lum_frame_plan *plan)
{
    const lum_view *first = scene->views.all, *last = first + scene->views.count;
    for (const lum_view *end = first; first < last && first->texture; first = end) {
        while (end < last && end->texture == first->texture)
            end++;
        lum_gpu_image *drawn = draw_views(scene, plan, first, end, first->texture->width, first->texture->height).image;
        lum_pass_list_add_pass(plan->passes, (lum_gpu_pass){ LUM_PASS_SPRITES, drawn, .copy = first->texture });
        lum_pass_list_give_back(plan->passes, drawn);
    }
    return first;
}

static bool has_idle_effect(const lum_render_scene *scene, const lum_view_settings *setting)
{
    bool has_any = false;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&setting->effects, lum_placed_effect); i++)
        has_any |= LUM_ITEMS(&setting->effects, lum_placed_effect)[i].effect.stage == LUM_EFFECT_HDR;
    for (size_t i = 0; i < scene->views.count; i++)
        has_any &= scene->views.all[i].camera.is_2d;
    return has_any && (scene->sprites.proxies.count || setting->tile_maps.length);
}

static void prepare(lum_render_scene *scene, lum_frame_plan *plan)
{
    LUM_ZONE("prepare scene");
    const lum_sphere bounds = lum_model_scene_update(&scene->in_3d.models, plan);
    lum_particle_scene_update(&scene->particles, plan);
    lum_views_choose(&scene->views, plan, scene->in_3d.models.proxies.count, bounds);
    lum_scene_passes_prepare(&scene->in_3d, plan, &scene->views, bounds);
    lum_sprite_scene_prepare(&scene->sprites, plan, &scene->particles);
    if (has_idle_effect(scene, &plan->packet->setting))
        lum_plan_warn(plan, LUM_HDR_EFFECT_IN_2D);
}

lum_gpu_image *lum_frame_passes_add(lum_render_scene *scene, lum_frame_plan *plan)
{
    const lum_packet *packet = plan->packet;
    lum_plan_begin(plan);
    prepare(scene, plan);
    const lum_view *first = draw_textures(scene, plan), *end = scene->views.all + scene->views.count;
    lum_frame_target window = draw_views(scene, plan, first, end, packet->width, packet->height);

    lum_effect_chain effects;
    lum_gpu_view whole = first < end ? first->gpu : (lum_gpu_view){ 0 };
    whole.size = (lum_vec2){ (float)packet->width, (float)packet->height };
    lum_effect_chain_find(&effects, plan, LUM_EFFECT_DISPLAY, UINT32_MAX);
    if (effects.reads_scene_depth)
        lum_plan_warn(plan, LUM_DISPLAY_READS_DEPTH);
    window.image = lum_effect_chain_run(&effects, plan, &whole, window.image, NULL);

    lum_screenshots_plan(&scene->screenshots, plan, window.image, false);
    lum_plan_draw_into(plan, &window, LUM_PASS_HUD, nothing_opaque);
    lum_hud_draw(&scene->hud, plan, &scene->views);
    lum_screenshots_plan(&scene->screenshots, plan, window.image, true);
    lum_plan_finish(plan);
    return window.image;
}
