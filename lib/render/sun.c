/* Finds the sun, and fits cascaded shadow maps to a view.
 *
 * Each cascade is a square around a sphere ahead of the camera, so its size does not change as the camera turns. Sizes
 * change in steps, and a square moves by whole texels, so that the edges of shadows do not crawl. */
#include "render/sun.h"

#include "render/camera_picking.h"

enum {
    FULL_SIDE = 2048
};

static const lum_vec3 default_sunward = { -0.35f, 0.8f, 0.6f };
static const float cascade_reaches[LUM_MAX_CASCADES] = { 0.1f, 0.24f, 0.52f, 1 }; /* of the shadows' distance */

/* Returns whether it casts shadows. */
static bool find_sun(const lum_view_settings *setting, lum_gpu_view *gpu)
{
    const bool has_default = !setting->lights.length && !setting->sky.image.id;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&setting->lights, lum_placed_light); i++) {
        const lum_placed_light *placed = &LUM_ITEMS(&setting->lights, lum_placed_light)[i];
        const lum_light *light = &placed->light;
        if (light->flags & LUM_DRAW_HIDDEN || light->kind == LUM_LIGHT_POINT || light->kind == LUM_LIGHT_SPOT)
            continue;
        gpu->to_sun = lum_vec4_from(lum_basis_of(&placed->pose).back, 0);
        gpu->sunlight = lum_color_linear(light->color, lum_brightness_of(light->intensity));
        return !(light->flags & LUM_DRAW_NO_SHADOW) && lum_brightness_of(light->intensity) > 0;
    }
    gpu->to_sun = lum_vec4_from(lum_vec3_normalize(default_sunward), 0);
    gpu->sunlight = lum_color_linear(LUM_RGB(0xfff6e8), has_default ? 0.85f : 0);
    return has_default;
}

/* Returns how many there are. One that would hold the whole scene is the last. */
static uint32_t choose_spheres(const lum_view *view, float distance, lum_sphere scene, lum_sphere *spheres)
{
    const lum_vec3 place = lum_row_axes(view->gpu.position), forward = lum_row_axes(view->gpu.forward);
    const lum_sphere all = { scene.center, 1.1f * scene.radius };
    const float half = lum_camera_half_height(&view->camera.camera);
    if (half > 0) {
        const float radius = 2 * half * hypotf(view->gpu.size.x / view->gpu.size.y, 1);
        const lum_vec3 middle = lum_vec3_add_scaled(place, forward, lum_row_apply(view->gpu.forward, scene.center));
        spheres[0] = radius < scene.radius ? (lum_sphere){ middle, radius } : all;
        return 1;
    }
    if (view->is_default || scene.radius < distance / 5) {
        spheres[0] = all;
        return 1;
    }
    for (uint32_t i = 0; i < LUM_MAX_CASCADES; i++) {
        const float reach = distance * cascade_reaches[i];
        spheres[i] = (lum_sphere){ lum_vec3_add_scaled(place, forward, 0.45f * reach), 0.65f * reach };
        if (spheres[i].radius >= scene.radius) {
            spheres[i] = all;
            return i + 1;
        }
    }
    return LUM_MAX_CASCADES;
}

static lum_vec4 fit_cascade(const lum_affine *to_sun_space, lum_sphere sphere, uint32_t side)
{
    const float half = exp2f(ceilf(4 * log2f(sphere.radius)) / 4), texel = 2 * half / (float)side;
    const lum_vec3 middle = lum_affine_point(to_sun_space, sphere.center);
    return (lum_vec4){ roundf(middle.x / texel) * texel, roundf(middle.y / texel) * texel, 1 / half, texel };
}

static lum_projection projection_of(const lum_affine *to_sun_space, lum_vec4 cascade)
{
    const lum_vec3 origin = { 0, 0, 0 };
    return (lum_projection){
        { lum_row_along(lum_row_axes(to_sun_space->rows[0]), origin, cascade.z, -cascade.x * cascade.z),
          lum_row_along(lum_row_axes(to_sun_space->rows[1]), origin, cascade.z, -cascade.y * cascade.z),
          to_sun_space->rows[2],
          { 0, 0, 0, 1 } }
    };
}

/* A software rasterizer takes too long to clear four full maps. */
static void fit_cascades(lum_frame_plan *plan, lum_visibility *visibility, lum_view *view, lum_sphere scene)
{
    lum_gpu_view *gpu = &view->gpu;
    const lum_basis sun = lum_basis_facing(scene.center, lum_row_axes(gpu->to_sun));
    const float distance = lum_positive_or(plan->packet->setting.environment.shadow_distance, 40);
    lum_sphere spheres[LUM_MAX_CASCADES];
    gpu->cascade_count = choose_spheres(view, distance, scene, spheres);
    gpu->to_sun_space = (lum_affine){ { lum_vec4_from(sun.right, 0), lum_vec4_from(lum_vec3_scale(sun.up, -1), 0),
                                        lum_row_along(sun.back, scene.center, 1 / (2.2f * scene.radius), 0.5f) } };
    view->cascade_side = gpu->cascade_count > 1 && plan->pipelines->specializes ? FULL_SIDE / 2 : FULL_SIDE;
    for (uint32_t i = 0; i < LUM_MAX_CASCADES; i++)
        gpu->cascades[i] =
            fit_cascade(&gpu->to_sun_space, spheres[LUM_MIN(i, gpu->cascade_count - 1)], view->cascade_side);
    for (uint32_t i = 0; i < gpu->cascade_count; i++) {
        const lum_projection to_clip = projection_of(&gpu->to_sun_space, gpu->cascades[i]);
        view->cascades[i] = (lum_shadow_map){ to_clip, lum_visibility_add(visibility, plan, &to_clip, 0) };
    }
}

void lum_sun_light_view(lum_frame_plan *plan, lum_visibility *visibility, lum_view *view, lum_sphere scene)
{
    const lum_view_settings *setting = &plan->packet->setting;
    if (setting->has_spare_sun)
        lum_plan_warn(plan, LUM_TOO_MANY_SUNS);
    if (!find_sun(setting, &view->gpu) || !(scene.radius > 0))
        return;
    view->features |= LUM_HAS_SUN_SHADOWS;
    if (!view->base) {
        fit_cascades(plan, visibility, view, scene);
        return;
    }
    view->gpu.to_sun_space = view->base->gpu.to_sun_space;
    view->gpu.cascade_count = view->base->gpu.cascade_count;
    memcpy(view->gpu.cascades, view->base->gpu.cascades, sizeof view->gpu.cascades);
}
