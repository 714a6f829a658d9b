/* Converts between the screen and the world, for picking. */
#include "render/camera_picking.h"

/* Along the camera's own axes, in a view that reaches `half_height` up from its middle. */
static lum_vec3 offset_of(lum_pointer pointer, float half_height)
{
    const float scale = pointer.window.y > 0 ? 2 * half_height / pointer.window.y : 0;
    return lum_vec3_make((pointer.position.x - pointer.window.x / 2) * scale,
                         (pointer.window.y / 2 - pointer.position.y) * scale, 0);
}

static lum_vec3 turned(const lum_transform *eye, lum_vec3 v)
{
    return lum_quat_rotate(lum_quat_normalize(eye->rotation), v);
}

lum_ray lum_camera_ray(const lum_camera *camera, const lum_transform *eye, lum_pointer pointer)
{
    camera = camera ? camera : &(lum_camera){ 0 };
    eye = eye ? eye : &LUM_TRANSFORM_IDENTITY;
    const float half_height = lum_camera_half_height(camera);
    lum_vec3 ahead = offset_of(pointer, half_height > 0 ? 0 : lum_camera_slope(camera));
    ahead.z = -1;
    return (lum_ray){ lum_vec3_add(eye->position, turned(eye, offset_of(pointer, half_height))),
                      turned(eye, lum_vec3_normalize(ahead)) };
}

/* A window's size in points has been rounded, so one that is a hair too small for a whole zoom still gets it. */
float lum_camera_2d_zoom(const lum_camera_2d *camera, lum_vec2 points)
{
    const float width = lum_positive_or(camera->width, 0), height = lum_positive_or(camera->height, 0);
    const float fitting = lum_min(width > 0 ? points.x / width : INFINITY, height > 0 ? points.y / height : INFINITY);
    const float zoom = lum_positive_or(fitting, lum_positive_or(camera->zoom, 1));
    const float pixels = lum_positive_or(camera->pixels_per_unit, INFINITY), whole = floorf(zoom / pixels + 1e-4f);
    return whole >= 1 ? whole * pixels : zoom;
}

lum_vec3 lum_camera_2d_point(const lum_camera_2d *camera, const lum_transform *eye, lum_pointer pointer)
{
    camera = camera ? camera : &(lum_camera_2d){ 0 };
    eye = eye ? eye : &LUM_TRANSFORM_IDENTITY;
    const float half_height = pointer.window.y / lum_camera_2d_zoom(camera, pointer.window) / 2;
    const lum_vec3 offset = turned(eye, offset_of(pointer, half_height));
    return lum_vec3_make(eye->position.x + offset.x, eye->position.y + offset.y, 0);
}

lum_pointer lum_viewport_pointer(const lum_viewport *viewport, lum_pointer pointer)
{
    const lum_vec4 edges = lum_viewport_edges(viewport ? viewport : &(lum_viewport){ 0 });
    const lum_vec2 window = pointer.window;
    pointer.position = (lum_vec2){ pointer.position.x - edges.x * window.x, pointer.position.y - edges.y * window.y };
    pointer.window = (lum_vec2){ (edges.z - edges.x) * window.x, (edges.w - edges.y) * window.y };
    return pointer;
}
