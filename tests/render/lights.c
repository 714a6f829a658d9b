/* Spot lights, clusters, shadows of every kind, and the light of a panorama. */
#include "render/fixture.h"

#include <stdio.h>
#include <stdlib.h>

#define V lum_vec3_make

static lum_material chalk(void)
{
    return lum_material_create(engine, LUM_MATERIAL(.name = "chalk"));
}

static void put_cube(float x, float y, float z, float size)
{
    put(LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE, .material = unlit("blue", LUM_RGB(0x0000ff), 0) }, x, y, z, size);
}

/* From 4 away, a cone with a slope of a half lights a disc with a radius of 2. */
static void shine_two_spots(void)
{
    stage_flat_on();
    put_wall(chalk(), 0, 0, 0, 20);
    put(LUM_LIGHT,
        &(lum_light){ LUM_LIGHT_SPOT, .intensity = 8, .range = 100, .outer_angle = atanf(0.5f),
                      .inner_angle = atanf(0.5f) },
        -4, 0, 4, 1);
    put(LUM_LIGHT, &(lum_light){ LUM_LIGHT_SPOT, .intensity = 8, .range = 100, .outer_angle = atanf(0.5f) }, 4, 0, 4,
        1);
}

TEST(spot_lights_its_cone_by_the_inverse_square_and_fades_from_its_inner_angle)
{
    prepare(1);
    LOOK(.start = shine_two_spots);
    const box disc = ink_within((box){ 0, 0, 80, HEIGHT }, 0);
    REQUIRE(disc.left == 20 && disc.right == 60 && disc.top == 40 && disc.bottom == 80);
    REQUIRE_PIXEL(40, 60, 0xb9b9b9, 3); /* 8 / 16 x 0.96, and a little shine */
    REQUIRE_PIXEL(120, 60, 0xb9b9b9, 3);
    REQUIRE_PIXEL(25, 45, 0, 0);
    REQUIRE(brightness(55, 60) > 160 && brightness(135, 60) > 50 && brightness(135, 60) < 100);
}

static bool is_crowded;

/* One lamp over each square unit. With the crowd, thousands of faint ones fill the view too, and coarsen the grid. */
static void light_a_grid(void)
{
    stage_flat_on();
    put(LUM_CAMERA, &(lum_camera){ .field_of_view = 2 * atanf(0.3f), .priority = is_crowded ? -1 : 1 }, 0, 0, 20, 1);
    put_wall(chalk(), 0, 0, 0, 20);
    for (int i = 0; i < 16 * 12; i++)
        put(LUM_LIGHT, &(lum_light){ LUM_LIGHT_POINT, LUM_RGB(0x00ff00), 0.02f, .range = 0.45f }, i % 16 - 7.5f,
            floorf(i / 16.0f) - 5.5f, 0.2f, 1);
    for (int i = 0; is_crowded && i < 1000; i++)
        put(LUM_LIGHT, &(lum_light){ LUM_LIGHT_POINT, LUM_RGB(0xff0000), 0.05f, .range = 1000 }, 0, 0, 10, 1);
}

TEST_EACH(every_lamp_shines_however_many_there_are, 2)
{
    prepare(1);
    is_crowded = _i;
    LOOK(.start = light_a_grid);
    for (int i = 0; i < 16 * 12; i++) {
        const int x = i % 16 * 10, y = i / 16 * 10;
        REQUIRE(abs(brightness(x + 5, y + 5) - brightness(x + 4, y + 4)) < 12 && brightness(x + 5, y + 5) > 120 &&
                brightness(x, y) < 5);
    }
    REQUIRE(abs((int)(pixel(80, 60) >> 16) - (is_crowded ? 0xb9 : 0)) <= 3);
}

static lum_light caster;

/* Half way to the wall, a cube's shadow is twice as far out and as large. */
static void shine_past_cubes(void)
{
    stage_flat_on();
    put_wall(chalk(), 0, 0, 0, 20);
    put(LUM_LIGHT, &caster, 0, 0, 4, 1);
    put_cube(1, 0, 2, 0.4f);
    put_cube(0, -1, 2, 0.4f);
    put_cube(-3, 0, 2, 0.4f); /* on another face of a cube map */
    put_cube(0, 2.5f, 2, 0.4f);
}

TEST_EACH(shadow_of_a_point_or_a_spot_falls_where_its_rays_do, 3)
{
    prepare(1);
    caster = (lum_light){ _i == 1 ? LUM_LIGHT_SPOT : LUM_LIGHT_POINT,
                          .intensity = 10,
                          .range = 30,
                          _i < 2 ? LUM_DRAW_SHADOW : 0,
                          .outer_angle = 1.04f,
                          .inner_angle = 1.04f };
    LOOK(.start = shine_past_cubes);
    const int shaded[][2] = { { 100, 60 }, { 80, 80 }, { 20, 60 }, { 80, 10 } };
    for (int i = 0; i < 4; i++)
        REQUIRE(_i < 2 ? pixel(shaded[i][0], shaded[i][1]) == 0 : brightness(shaded[i][0], shaded[i][1]) > 60);
    REQUIRE(brightness(60, 60) > 150 && brightness(110, 60) > 120 && brightness(100, 66) > 150 &&
            brightness(20, 70) > 60);
    for (int x = 53; x < 87; x++)
        REQUIRE(brightness(x, 45) > 120); /* the wall does not shade itself */
}

/* The camera looks along a wall that the sun shines straight at, past posts that are ever further and larger. */
static void line_a_wall_with_posts(void)
{
    stage_flat_on();
    put(LUM_CAMERA, &(lum_camera){ .field_of_view = LUM_PI / 2, .priority = 1 }, 0, 0, 0, 1);
    transform_of(put(LUM_LIGHT, &(lum_light){ .intensity = 0.5f }, 0, 0, 0, 1))->rotation =
        lum_quat_looking(V(-1, 0, -1));
    for (int i = 0; i < 4; i++) {
        const float distance = (float[]){ 1.5f, 6, 14, 30 }[i], y = (0.6f - 0.4f * i) * distance;
        transform_of(put_wall(chalk(), 0, y, -distance, 1))->scale = V(distance, 1, 0.35f * distance);
        put_cube(0.15f * distance, y, -0.85f * distance, 0.06f * distance);
    }
    put_cube(0, 0, 200, 1);
}

TEST(each_cascade_puts_the_suns_shadow_in_its_place)
{
    prepare(1);
    LOOK(.start = line_a_wall_with_posts);
    for (int i = 0; i < 4; i++) {
        REQUIRE_PIXEL(80, 24 + 24 * i, 0, 0);
        REQUIRE_PIXEL(74, 24 + 24 * i, 0x9e9e9e, 4);
        REQUIRE_PIXEL(80, 24 + 24 * i + 4, 0x9e9e9e, 4);
    }
}

static void put_sphere(int index, lum_color color, float metallic, float roughness)
{
    char name[16];
    snprintf(name, sizeof name, "ball %d", index);
    const lum_material material = lum_material_create(
        engine, LUM_MATERIAL(.name = name, .color = color, .metallic = metallic, .roughness = roughness));
    put(LUM_MODEL, &(lum_model){ .mesh = LUM_SPHERE, .material = material }, index % 4 * 4 - 6, index < 4 ? 3 : -3, 0,
        3.6f);
}

/* Every pixel is 2, and the sky's intensity a quarter. */
static void fill_a_furnace(void)
{
    write_file("root/white.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\x80\x80\x82\x80\x80\x80\x82");
    stage_flat_on();
    put(LUM_SKY, &(lum_sky){ lum_asset_load(engine, "white.hdr"), .intensity = 0.25f }, 0, 0, 0, 1);
    for (int i = 0; i < 8; i++)
        put_sphere(i, LUM_RGB(0xffffff), i < 4, 0.01f + 0.33f * (i % 4));
    put_cube(0, 0, 0, 0.4f);
}

TEST(white_surface_of_any_kind_vanishes_in_a_white_furnace)
{
    prepare(1);
    LOOK(.start = fill_a_furnace);
    const box ink = ink_within((box){ 0, 0, WIDTH, HEIGHT }, 0xbcbcbc);
    REQUIRE(ink.left == 78 && ink.right == 82 && ink.top == 58 && ink.bottom == 62);
}

static float turn;

/* Green is 0.5 above the horizon, and red is 0.5 on the right half of the image, which is toward +X. */
static void light_by_halves(void)
{
    write_file("root/halves.hdr", "#?RADIANCE\n\n-Y 2 +X 2\n\1\x80\2\x80\x80\x80\2\x80\2\1\2\x80\x80\1\2\x80");
    stage_flat_on();
    put(LUM_SKY, &(lum_sky){ lum_asset_load(engine, "halves.hdr"), .rotation = turn }, 0, 0, 0, 1);
    put_sphere(1, LUM_RGB(0xffffff), 1, 0.01f);
    put_sphere(2, LUM_RGB(0xffffff), 0, 1);
}

TEST_EACH(panorama_is_mirrored_and_gives_the_irradiance_from_its_own_side, 2)
{
    prepare(1);
    turn = _i * LUM_PI / 2; /* which takes +X to -Z */
    LOOK(.start = light_by_halves);
    REQUIRE_PIXEL(55, 25, 0x0dbc16, 10);
    REQUIRE_PIXEL(65, 35, _i ? 0x0d0d16 : 0xbc0d16, 10);
    REQUIRE(abs(brightness(100, 30) - 0x88) <= 4 && brightness(100, 14) > 0xb0 && brightness(100, 46) < 0x38);
    REQUIRE(_i ? pixel(100, 30) >> 16 < 0x28 : pixel(116, 30) >> 16 > 0xb0 && pixel(84, 30) >> 16 < 0x40);
}

static void raise_two_suns(void)
{
    stage_flat_on();
    put(LUM_LIGHT, NULL, 0, 0, 0, 1);
    put(LUM_LIGHT, NULL, 0, 0, 0, 1);
    for (int i = 0; i < 43; i++)
        put(LUM_LIGHT, &(lum_light){ LUM_LIGHT_POINT, .flags = LUM_DRAW_SHADOW }, 0, 0, 0, 1);
}

TEST(light_or_a_shadow_that_is_left_out_is_named_once)
{
    prepare(1);
    const char *log = look_at((script){ .start = raise_two_suns, .options = "--offscreen --fast --ticks 3" },
                              "there is more than one sun");
    REQUIRE_EQUAL(count_of(log, "more than one sun"), 1);
    REQUIRE_EQUAL(count_of(log, "there is room for 256 shadow maps"), 1);
}
