/* What is put where the pointer points is drawn under it. */
#include "render/fixture.h"

static const lum_pointer pointer = { .position = { 130.5f, 20.5f }, .window = { WIDTH, HEIGHT } };
static int variant;

static void put_under_pointer(lum_batch *batch)
{
    (void)batch;
    const lum_camera camera = { .field_of_view = 0.8f, .height = variant == 1 ? 9 : 0 };
    const lum_camera_2d camera_2d = { .zoom = 12, .height = variant == 3 ? 9 : 0 };
    const bool is_flat = variant > 1;
    lum_transform *eye =
        transform_of(is_flat ? put(LUM_CAMERA_2D, &camera_2d, 3, 4, 0, 1) : put(LUM_CAMERA, &camera, 3, 4, 5, 1));
    eye->rotation = lum_quat_turn(LUM_QUAT_IDENTITY, lum_vec3_make(!is_flat, !is_flat, 1), 0.7f);
    const lum_ray ray = lum_camera_ray(&camera, eye, pointer);
    const lum_vec3 at =
        is_flat ? lum_camera_2d_point(&camera_2d, eye, pointer) : lum_vec3_add_scaled(ray.origin, ray.direction, 10);
    if (is_flat)
        put(LUM_SPRITE, &(lum_sprite){ .tint = LUM_RGB(0xff0000), .size = { 1, 1 } }, at.x, at.y, 0, 0.4f);
    else
        put(LUM_MODEL, &(lum_model){ .mesh = LUM_SPHERE, .material = unlit("red", LUM_RGB(0xff0000), 0) }, at.x, at.y,
            at.z, 0.4f);
}

TEST_EACH(what_is_put_where_the_pointer_points_is_drawn_under_it, 4)
{
    variant = _i;
    prepare(1);
    LOOK(.tick = put_under_pointer, .options = "--fast --ticks 1");
    REQUIRE_PIXEL(130, 20, 0xff0000, 0);
    REQUIRE(pixel(135, 20) != 0xff0000 && pixel(130, 25) != 0xff0000);
}

TEST(without_a_window_the_pointer_is_in_the_middle)
{
    const lum_transform eye = lum_transform_at(lum_vec3_make(1, 2, 3));
    const lum_pointer none = { .position = { 50, 50 } };
    REQUIRE(lum_vec3_distance(lum_camera_2d_point(NULL, &eye, none), lum_vec3_make(1, 2, 0)) == 0);
    REQUIRE(lum_vec3_distance(lum_camera_ray(NULL, NULL, none).direction, lum_vec3_make(0, 0, -1)) == 0);
}
