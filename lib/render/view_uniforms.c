/* Computes the view and projection matrices, the lights and the shadow's frustum.
 *
 * Depth runs backward, from 1 at the near plane, so that floats are dense where perspective makes depths sparse. A
 * number in a component that makes no sense counts as its default. */
#include "render/view_uniforms.h"

#include "render/camera_picking.h"

static const lum_vec3 default_view = { -0.52f, -0.42f, -1 }, default_sunward = { -0.35f, 0.8f, 0.6f };
static const float default_angle = 35 * LUM_PI / 180;

typedef struct basis {
    lum_vec3 place, right, up, back;
} basis;

static basis basis_facing(lum_vec3 place, lum_vec3 back)
{
    back = lum_vec3_normalize(back);
    const lum_vec3 right = lum_vec3_normalize(
        lum_vec3_cross(fabsf(back.y) < 0.999f ? lum_vec3_make(0, 1, 0) : lum_vec3_make(0, 0, -1), back));
    return (basis){ place, right, lum_vec3_cross(back, right), back };
}

static basis basis_of(const lum_transform *pose)
{
    const lum_quat turn = lum_quat_normalize(pose->rotation);
    return (basis){ pose->position, lum_quat_rotate(turn, lum_vec3_make(1, 0, 0)),
                    lum_quat_rotate(turn, lum_vec3_make(0, 1, 0)), lum_quat_rotate(turn, lum_vec3_make(0, 0, 1)) };
}

/* The row that gives `scale` times the distance along an axis from `origin`, and then `bias` more. */
static lum_vec4 along(lum_vec3 axis, lum_vec3 origin, float scale, float bias)
{
    return lum_vec4_from(lum_vec3_scale(axis, scale), bias - lum_vec3_dot(axis, origin) * scale);
}

static lum_projection box_projection(const basis *eye, float half_width, float half_height, float nearest,
                                     float farthest)
{
    return (lum_projection){ { along(eye->right, eye->place, 1 / half_width, 0),
                               along(eye->up, eye->place, -1 / half_height, 0),
                               along(eye->back, eye->place, 1 / (farthest - nearest), farthest / (farthest - nearest)),
                               { 0, 0, 0, 1 } } };
}

static lum_projection perspective(const basis *eye, float across, float up, float nearest, float farthest)
{
    const float slope = nearest / (farthest - nearest);
    return (lum_projection){ { along(eye->right, eye->place, 1 / across, 0), along(eye->up, eye->place, -1 / up, 0),
                               along(eye->back, eye->place, slope, nearest * (1 + slope)),
                               along(eye->back, eye->place, -1, 0) } };
}

static float aspect_of(const lum_packet *packet)
{
    return (float)packet->target.width / (float)packet->target.height;
}

static basis frame_scene(lum_view *view, lum_sphere scene, float aspect, lum_camera *camera)
{
    lum_sphere *framed = &view->framed;
    const float reach = lum_vec3_distance(scene.center, framed->center) + scene.radius;
    if (scene.radius > 0 && (reach > framed->radius * 1.25f || scene.radius < framed->radius / 2))
        *framed = scene;
    const float radius = lum_positive_or(framed->radius, 1), narrower = tanf(default_angle / 2) * fminf(aspect, 1);
    const lum_vec3 back = lum_vec3_normalize(lum_vec3_scale(default_view, -1));
    const float distance = 1.1f * radius / sinf(atanf(narrower));
    *camera = (lum_camera){ .field_of_view = default_angle, .near_plane = distance / 100 };
    return basis_facing(lum_vec3_add_scaled(framed->center, back, distance), back);
}

/* Returns the part of the world that is to have shadows. */
static lum_sphere set_camera(lum_view *view, const lum_packet *packet, lum_sphere scene)
{
    const lum_view_settings *setting = &packet->setting;
    const float aspect = aspect_of(packet);
    lum_camera camera = setting->camera;
    const bool has_camera = setting->has_camera && isfinite(lum_vec3_length(setting->eye.position));
    const basis eye = has_camera ? basis_of(&setting->eye) : frame_scene(view, scene, aspect, &camera);
    const float half = lum_camera_half_height(&camera), nearest = lum_positive_or(camera.near_plane, 0.1f);
    const float farthest = camera.far_plane > nearest && isfinite(camera.far_plane) ? camera.far_plane
                           : half > 0                                               ? nearest + 1000
                                                                                    : INFINITY;
    const float up = lum_camera_slope(&camera);

    view->place = eye.place;
    view->forward = lum_vec3_scale(eye.back, -1);
    view->gpu.to_clip = half > 0 ? box_projection(&eye, half * aspect, half, nearest, farthest)
                                 : perspective(&eye, up * aspect, up, nearest, farthest);
    view->gpu.eye = half > 0 ? lum_vec4_from(eye.back, 0) : lum_vec4_from(eye.place, 1);
    view->gpu.right = lum_vec4_from(lum_vec3_scale(eye.right, up * aspect), 0);
    view->gpu.down = lum_vec4_from(lum_vec3_scale(eye.up, -up), 0);
    view->gpu.forward = along(eye.back, eye.place, -1, 0);
    view->frustum = lum_frustum_of(&view->gpu.to_clip);

    const float distance = lum_positive_or(setting->environment.shadow_distance, 40);
    const float ahead = half > 0 ? lum_row_apply(view->gpu.forward, scene.center) : distance * 0.4f;
    const lum_sphere near_by = { lum_vec3_add_scaled(eye.place, view->forward, ahead),
                                 half > 0 ? 2 * half * hypotf(aspect, 1) : distance * 0.65f };
    return has_camera && near_by.radius < scene.radius ? near_by : (lum_sphere){ scene.center, scene.radius * 1.1f };
}

/* The map's size changes in steps, and it moves by whole texels, so that the edges of shadows do not crawl. */
static void set_shadows(lum_view *view, lum_sphere shaded, lum_sphere scene)
{
    basis sun = basis_facing(scene.center, lum_row_axes(view->gpu.to_sun));
    const float half = exp2f(ceilf(4 * log2f(shaded.radius)) / 4), texel = 2 * half / LUM_SHADOW_MAP_SIDE;
    const float x = roundf(lum_vec3_dot(sun.right, shaded.center) / texel) * texel;
    const float y = roundf(lum_vec3_dot(sun.up, shaded.center) / texel) * texel;
    sun.place = lum_vec3_add_scaled(lum_vec3_add_scaled(lum_vec3_scale(sun.right, x), sun.up, y), sun.back,
                                    lum_vec3_dot(sun.back, scene.center));
    view->gpu.to_shadow = box_projection(&sun, half, half, -1.1f * scene.radius, 1.1f * scene.radius);
    view->gpu.shadow_texel = texel;
    view->sun_frustum = lum_frustum_of(&view->gpu.to_shadow);
}

/* An intensity or an exposure. A fade may overshoot zero, and still ends dark. */
static float brightness_of(float factor)
{
    return factor < INFINITY ? fmaxf(factor, 0) : 1;
}

static float range_of(const lum_light *light)
{
    return lum_positive_or(light->range, 10 * sqrtf(brightness_of(light->intensity)));
}

static lum_vec4 radiance_of(const lum_light *light)
{
    return lum_color_linear(light->color, brightness_of(light->intensity));
}

/* When there are too many, it takes the place of the farthest. One that is dark takes none. */
static void add_lamp(lum_view *view, const lum_placed_light *lamp, float *distances)
{
    const lum_vec3 place = lamp->pose.position;
    const float range = range_of(&lamp->light), distance = lum_vec3_distance(place, view->place) - range;
    if (brightness_of(lamp->light.intensity) == 0 || !isfinite(distance) ||
        lum_frustum_depth(&view->frustum, place) < -range)
        return;
    uint32_t index = view->gpu.light_count;
    if (index < LUM_MAX_POINT_LIGHTS) {
        view->gpu.light_count++;
    } else {
        for (uint32_t i = index = 0; i < LUM_MAX_POINT_LIGHTS; i++)
            index = distances[i] > distances[index] ? i : index;
        if (distances[index] <= distance)
            return;
    }
    distances[index] = distance;
    view->gpu.lights[index] = (struct lum_gpu_light){ place, range, radiance_of(&lamp->light) };
}

/* Returns whether the sun casts shadows. */
static bool set_lights(lum_view *view, const lum_vector *lights)
{
    float distances[LUM_MAX_POINT_LIGHTS] = { 0 };
    bool has_sun = false, shadows = !lights->length;
    view->gpu.to_sun = lum_vec4_from(lum_vec3_normalize(default_sunward), 0);
    view->gpu.sunlight = lum_color_linear(LUM_RGB(0xfff6e8), lights->length ? 0 : 0.85f);
    for (size_t i = 0; i < LUM_ITEM_COUNT(lights, lum_placed_light); i++) {
        const lum_placed_light *placed = &LUM_ITEMS(lights, lum_placed_light)[i];
        if (placed->light.flags & LUM_DRAW_HIDDEN)
            continue;
        if (placed->light.kind == LUM_LIGHT_POINT) {
            add_lamp(view, placed, distances);
        } else if (!has_sun) {
            has_sun = true;
            shadows = !(placed->light.flags & LUM_DRAW_NO_SHADOW);
            view->gpu.to_sun = lum_vec4_from(basis_of(&placed->pose).back, 0);
            view->gpu.sunlight = radiance_of(&placed->light);
        }
    }
    return shadows;
}

void lum_view_set(lum_view *view, const lum_packet *packet, lum_sphere scene)
{
    const lum_environment *environment = &packet->setting.environment;
    view->gpu = (lum_gpu_view){ .sky = lum_color_linear(environment->sky, 1),
                                .horizon = lum_color_linear(environment->horizon, 1),
                                .ground = lum_color_linear(environment->ground, 1),
                                .ambient = lum_color_linear(environment->ambient, 1),
                                .exposure = brightness_of(environment->exposure),
                                .fog_density = 1 / lum_positive_or(environment->fog_distance, INFINITY) };
    const lum_sphere shaded = set_camera(view, packet, scene);
    if (set_lights(view, &packet->setting.lights) && scene.radius > 0)
        set_shadows(view, shaded, scene);
}

static lum_projection flattened(lum_projection projection)
{
    projection.rows[2] = (lum_vec4){ 0, 0, 0, 0.5f };
    return projection;
}

lum_projection lum_projection_for_sprites(const lum_packet *packet)
{
    const lum_view_settings *setting = &packet->setting;
    const basis eye = basis_of(setting->has_camera_2d ? &setting->eye_2d : &LUM_TRANSFORM_IDENTITY);
    const float half = lum_camera_2d_half_height(&setting->camera_2d, (float)packet->target.height / packet->scale);
    return flattened(box_projection(&eye, half * aspect_of(packet), half, 0, 1));
}

lum_projection lum_projection_for_pixels(const lum_packet *packet)
{
    return flattened((lum_projection){ { { 2 / (float)packet->target.width, 0, 0, -1 },
                                         { 0, 2 / (float)packet->target.height, 0, -1 },
                                         [3] = { 0, 0, 0, 1 } } });
}
