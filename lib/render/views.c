/* Chooses the cameras, puts them in order, and works out what their shaders need to know of them and of the
 * environment. A number in a component that makes no sense counts as its default. */
#include "render/views.h"

#include "render/camera_picking.h"
#include "scene/defaults.h"

#include <stdlib.h>

static const lum_vec3 default_direction = { -0.52f, -0.42f, -1 };
static const float default_angle = 35 * LUM_PI / 180;
static const double time_period = 3600; /* after which a shader's time starts again, so that a float can hold it */

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The window's id is 0, and comes last. */
static int by_target(const lum_placed_camera *a, const lum_placed_camera *b)
{
    const int targets = COMPARE(b->viewport.target.id, a->viewport.target.id);
    return targets ? targets : COMPARE(a->is_2d, b->is_2d);
}

static int by_priority(const void *first, const void *second)
{
    const lum_placed_camera *a = first, *b = second;
    if (by_target(a, b))
        return by_target(a, b);
    return a->priority != b->priority ? COMPARE(b->priority, a->priority) : COMPARE(a->rank, b->rank);
}

static bool is_overlay(const lum_view *view)
{
    return view->camera.flags & LUM_DRAW_OVERLAY;
}

/* Of equal orders, a smaller viewport goes over a larger, and an overlay over its base. */
static int by_order(const void *first, const void *second)
{
    const lum_view *a = first, *b = second;
    const int keys[] = { by_target(&a->camera, &b->camera), COMPARE(a->camera.viewport.order, b->camera.viewport.order),
                         COMPARE(b->area.width * b->area.height, a->area.width * a->area.height),
                         COMPARE(is_overlay(a), is_overlay(b)), COMPARE(a->camera.rank, b->camera.rank) };
    size_t i = 0;
    while (i + 1 < LUM_COUNT_OF(keys) && !keys[i])
        i++;
    return keys[i];
}

/* Viewports that meet share an edge, with no pixel between them or in both. */
static lum_gpu_rectangle area_of(const lum_viewport *viewport, uint32_t width, uint32_t height)
{
    const lum_vec4 edges = lum_viewport_edges(viewport);
    const uint32_t left = (uint32_t)lroundf(edges.x * (float)width), top = (uint32_t)lroundf(edges.y * (float)height);
    return (lum_gpu_rectangle){ left, top, (uint32_t)lroundf(edges.z * (float)width) - left,
                                (uint32_t)lroundf(edges.w * (float)height) - top };
}

static bool is_taken(const lum_views *views, const lum_view *wanted)
{
    for (const lum_view *view = views->all; view < views->all + views->count; view++)
        if (!by_target(&view->camera, &wanted->camera) && lum_areas_equal(view->area, wanted->area) &&
            view->camera.viewport.order == wanted->camera.viewport.order && is_overlay(view) == is_overlay(wanted))
            return true;
    return false;
}

typedef struct selection {
    lum_views *views;
    const lum_packet *packet;
    lum_target_finder targets;
    bool has_room;
} selection;

static void add_view(selection *work, const lum_placed_camera *camera, bool is_default)
{
    lum_views *views = work->views;
    const lum_viewport *viewport = &camera->viewport;
    lum_view view = { *camera, is_default, .layers = viewport->layers ? viewport->layers : UINT32_MAX };
    if (viewport->target.id && !(view.texture = work->targets.find(work->targets.data, viewport->target.id)))
        return;
    view.area = view.whole_area = view.texture ? area_of(viewport, view.texture->width, view.texture->height)
                                               : area_of(viewport, work->packet->width, work->packet->height);
    if (!view.area.width || !view.area.height || is_taken(views, &view))
        return;
    if (views->count < LUM_MAX_VIEWS || is_default)
        views->all[views->count++] = view;
    else
        work->has_room = false;
}

bool lum_setting_has_3d_camera(const lum_view_settings *setting)
{
    for (size_t i = 0; i < LUM_ITEM_COUNT(&setting->cameras, lum_placed_camera); i++)
        if (!LUM_ITEMS(&setting->cameras, lum_placed_camera)[i].is_2d)
            return true;
    return false;
}

lum_placed_camera lum_setting_main_camera_2d(const lum_view_settings *setting)
{
    const lum_placed_camera *cameras = LUM_ITEMS(&setting->cameras, lum_placed_camera), *best = NULL;
    for (size_t i = 0; i < LUM_ITEM_COUNT(&setting->cameras, lum_placed_camera); i++)
        if (cameras[i].is_2d && !cameras[i].viewport.target.id && (!best || by_priority(&cameras[i], best) < 0))
            best = &cameras[i];
    lum_placed_camera made_up = { true, .pose = LUM_TRANSFORM_IDENTITY, .rank = UINT32_MAX };
    lum_cameras_2d_resolve(&made_up.camera_2d, 1);
    return best ? *best : made_up;
}

static void add_views(selection *work, bool has_models)
{
    lum_views *views = work->views;
    const lum_view_settings *setting = &work->packet->setting;
    lum_placed_camera *cameras = LUM_ITEMS(&setting->cameras, lum_placed_camera);
    const size_t count = LUM_ITEM_COUNT(&setting->cameras, lum_placed_camera);
    if (count)
        qsort(cameras, count, sizeof *cameras, by_priority);
    views->count = 0;
    for (size_t i = 0, best = 0; i < count; i++) {
        best = by_target(&cameras[i], &cameras[best]) ? i : best;
        if (cameras[i].priority == cameras[best].priority)
            add_view(work, &cameras[i], false);
    }
    if (has_models && !lum_setting_has_3d_camera(setting))
        add_view(work, &(lum_placed_camera){ .is_2d = false }, true);
    const lum_placed_camera flat = lum_setting_main_camera_2d(setting);
    if (flat.rank == UINT32_MAX)
        add_view(work, &flat, true);
    qsort(views->all, views->count, sizeof *views->all, by_order);
}

static float aspect_of(const lum_view *view)
{
    return (float)view->area.width / (float)view->area.height;
}

static lum_basis frame_scene(lum_sphere *framed, lum_sphere scene, lum_view *view)
{
    const float reach = lum_vec3_distance(scene.center, framed->center) + scene.radius;
    if (scene.radius > 0 && (reach > framed->radius * 1.25f || scene.radius < framed->radius / 2))
        *framed = scene;
    const float narrower = tanf(default_angle / 2) * fminf(aspect_of(view), 1);
    const float distance = 1.1f * lum_positive_or(framed->radius, 1) / sinf(atanf(narrower));
    const lum_vec3 back = lum_vec3_normalize(lum_vec3_scale(default_direction, -1));
    view->camera.camera = (lum_camera){ .field_of_view = default_angle, .near_plane = distance / 100 };
    return lum_basis_facing(lum_vec3_add_scaled(framed->center, back, distance), back);
}

static void project_3d(lum_view *view, const lum_basis *eye)
{
    const lum_camera *camera = &view->camera.camera;
    const float half = lum_camera_half_height(camera), nearest = lum_positive_or(camera->near_plane, 0.1f);
    const float farthest = camera->far_plane > nearest && isfinite(camera->far_plane) ? camera->far_plane
                           : half > 0                                                 ? nearest + 1000
                                                                                      : INFINITY;
    const float aspect = aspect_of(view), up = lum_camera_slope(camera), slope = nearest / (farthest - nearest);
    view->to_clip = half > 0 ? lum_orthographic(eye, half * aspect, half, nearest, farthest)
                             : lum_perspective(eye, up * aspect, up, nearest, farthest);
    view->frustum = lum_frustum_of(&view->to_clip);
    view->gpu.eye = half > 0 ? lum_vec4_from(eye->back, 0) : lum_vec4_from(eye->place, 1);
    view->gpu.position = lum_vec4_from(eye->place, 1);
    view->gpu.right = lum_vec4_from(lum_vec3_scale(eye->right, up * aspect), 0);
    view->gpu.down = lum_vec4_from(lum_vec3_scale(eye->up, -up), 0);
    view->gpu.forward = lum_row_along(eye->back, eye->place, -1, 0);
    view->gpu.depth_terms =
        half > 0 ? (lum_vec4){ farthest, nearest - farthest, 1, 0 } : (lum_vec4){ nearest * (1 + slope), 0, slope, 1 };
}

/* Keeps the middle of a side, with at most `pixels` of it. */
static void narrow(uint32_t *start, uint32_t *length, float pixels)
{
    const uint32_t kept = (uint32_t)lroundf(fminf(fmaxf(pixels, 1), (float)*length));
    *start += (*length - kept) / 2;
    *length = kept;
}

/* A point of a texture is a pixel. The zoom goes by the viewport before it is rounded to pixels, as the pointer's does.
 */
static void project_2d(lum_view *view, const lum_packet *packet)
{
    const lum_camera_2d *camera = &view->camera.camera_2d;
    const float scale = view->texture ? 1 : packet->scale;
    const lum_pointer whole = { .window = { (float)(view->texture ? view->texture->width : packet->width) / scale,
                                            (float)(view->texture ? view->texture->height : packet->height) / scale } };
    const float pixels = scale * lum_camera_2d_zoom(camera, lum_viewport_pointer(&view->camera.viewport, whole).window);
    lum_gpu_rectangle *area = &view->area;
    if (lum_positive_or(camera->width, 0) > 0 && lum_positive_or(camera->height, 0) > 0) {
        narrow(&area->x, &area->width, camera->width * pixels);
        narrow(&area->y, &area->height, camera->height * pixels);
    }
    const lum_basis eye = lum_basis_of(&view->camera.pose);
    view->to_clip = lum_orthographic(&eye, (float)area->width / pixels / 2, (float)area->height / pixels / 2, 0, 1);
    view->to_clip.rows[2] = (lum_vec4){ 0, 0, 0, 0.5f };
}

/* The inverse of `compress` in tone_mapping.glsl, as far as it can be told. */
static lum_vec4 light_shown_as(lum_vec4 color, lum_tone_mapping tone_mapping)
{
    const float knee = 0.7f, peak = fmaxf(fmaxf(color.x, color.y), color.z), over = fminf(peak, 0.97f) - knee;
    if (tone_mapping != LUM_TONE_MAPPING_NEUTRAL || over <= 0)
        return color;
    return lum_vec4_from(lum_vec3_scale(lum_row_axes(color), (knee + (1 - knee) * over / (1 - knee - over)) / peak), 1);
}

static lum_gpu_view describe_environment(const lum_packet *packet)
{
    const lum_environment *environment = &packet->setting.environment;
    const lum_sky *sky = &packet->setting.sky;
    const float turn = isfinite(sky->rotation) ? sky->rotation : 0;
    const lum_tone_mapping tone_mapping = (unsigned)environment->tone_mapping <= LUM_TONE_MAPPING_NONE
                                              ? environment->tone_mapping
                                              : LUM_TONE_MAPPING_NEUTRAL;
    return (lum_gpu_view){ .sky = lum_color_linear(environment->sky, 1),
                           .horizon = lum_color_linear(environment->horizon, 1),
                           .ground = lum_color_linear(environment->ground, 1),
                           .ambient = lum_color_linear(environment->ambient, 1),
                           .blended_fog = light_shown_as(lum_color_linear(environment->horizon, 1), tone_mapping),
                           .sky_turn = { cosf(turn), sinf(turn) },
                           .sky_intensity = lum_brightness_of(sky->intensity),
                           .time = (float)fmod(packet->time, time_period),
                           .exposure = lum_brightness_of(environment->exposure),
                           .fog_density = 1 / lum_positive_or(environment->fog_distance, INFINITY),
                           .tone_mapping = tone_mapping };
}

static const lum_view *find_base(const lum_views *views, const lum_view *overlay)
{
    for (size_t i = (size_t)(overlay - views->all); is_overlay(overlay) && i--;) {
        const lum_view *view = &views->all[i];
        if (!view->base && view->texture == overlay->texture && lum_areas_equal(view->area, overlay->area))
            return view;
    }
    return NULL;
}

bool lum_views_select(lum_views *views, const lum_packet *packet, bool has_models, lum_target_finder targets)
{
    selection work = { views, packet, targets, .has_room = true };
    add_views(&work, has_models);
    for (lum_view *view = views->all; view < views->all + views->count; view++)
        if (view->camera.is_2d)
            project_2d(view, packet);
    return work.has_room;
}

static lum_gpu_image *find_render_texture(void *library, uint64_t id)
{
    return lum_gpu_resources_render_texture(library, id);
}

void lum_views_choose(lum_views *views, lum_frame_plan *plan, bool has_models, lum_sphere scene)
{
    const lum_gpu_view environment = describe_environment(plan->packet);
    if (!lum_views_select(views, plan->packet, has_models, (lum_target_finder){ find_render_texture, plan->library }))
        lum_plan_warn(plan, LUM_TOO_MANY_VIEWS);
    for (lum_view *view = views->all; view < views->all + views->count; view++) {
        view->gpu = environment;
        view->gpu.size = (lum_vec2){ (float)view->area.width, (float)view->area.height };
        if (view->camera.is_2d) {
            view->gpu.position = lum_vec4_from(view->camera.pose.position, 1);
            continue;
        }
        view->is_default |= !isfinite(lum_vec3_length(view->camera.pose.position));
        const lum_basis eye =
            view->is_default ? frame_scene(&views->framed, scene, view) : lum_basis_of(&view->camera.pose);
        project_3d(view, &eye);
        view->base = find_base(views, view);
    }
}
