/* The 3D scene's pixels. */
#include "render/fixture.h"

static lum_entity put_shape(lum_mesh mesh, lum_material material, float x, float y, float z, float scale)
{
    return put(LUM_MODEL, &(lum_model){ .mesh = mesh, .material = material }, x, y, z, scale);
}

static void stack_shapes(void)
{
    stage_flat_on();
    const lum_material red = unlit("red", LUM_RGB(0xc83c14), 0), green = unlit("green", LUM_RGB(0x20a040), 0);
    const lum_material white = unlit("white", LUM_RGB(0xffffff), 0);
    put_shape(LUM_CUBE, red, -6, 4, 2, 2);
    put_shape(LUM_CUBE, green, -5, 4, -2, 2);
    put_shape(LUM_CUBE, red, -2, 4, -2, 2);
    put_shape(LUM_CUBE, green, -1, 4, 2, 2);

    /* Each pair is given in another order, and so is wrong for a renderer that does not sort. */
    const lum_material blue_glass = unlit("blue", (lum_color){ 0, 0, 1, 0.5f }, LUM_ALPHA_BLEND);
    const lum_model red_glass = { .mesh = LUM_CUBE, .material = white, .tint = { 1, 0, 0, 0.5f } };
    put_shape(LUM_CUBE, blue_glass, 3, 4, 2, 2);
    put(LUM_MODEL, &red_glass, 3, 4, -2, 2);
    put_shape(LUM_CUBE, blue_glass, 6, 4, -2, 2);
    put(LUM_MODEL, &red_glass, 6, 4, 2, 2);

    const lum_mesh shapes[] = { LUM_SPHERE, LUM_CYLINDER, LUM_CONE, LUM_CAPSULE };
    for (int i = 0; i < 4; i++)
        put_shape(shapes[i], white, 3.0f * i - 6, 0, 0, 2);
    transform_of(put_shape(LUM_CUBE, white, 6.05f, 0, 0, 2))->scale.x = -2;

    /* Only the first of these planes faces the camera, and the last is mirrored. */
    for (int i = 0; i < 3; i++) {
        lum_transform *plane = transform_of(put_shape(LUM_PLANE, green, 3.0f * i - 6, -4, 0, 2));
        plane->rotation = lum_quat_turn(LUM_QUAT_IDENTITY, lum_vec3_make(1, 0, 0), i == 1 ? -LUM_PI / 2 : LUM_PI / 2);
        plane->scale.x = i == 2 ? -2 : 2;
    }
    put(LUM_MODEL, &(lum_model){ .mesh = LUM_CUBE, .material = red, .flags = LUM_DRAW_HIDDEN }, 3, -4, 0, 2);
    put_shape(LUM_CUBE, red, NAN, -4, 0, 2);
    lum_draw_line(engine, lum_vec3_make(5, -4.05f, 0), lum_vec3_make(7, -4.05f, 0), LUM_RGB(0xffff00));
}

TEST(colours_are_exact_the_nearer_wins_and_glass_is_drawn_from_the_back)
{
    prepare(1);
    LOOK(.start = stack_shapes);
    REQUIRE_PIXEL(25, 20, 0xc83c14, 1);
    REQUIRE_PIXEL(35, 20, 0x20a040, 1);
    REQUIRE_PIXEL(55, 20, 0xc83c14, 1);
    REQUIRE_PIXEL(65, 20, 0x20a040, 1);
    REQUIRE_PIXEL(110, 20, 0x8900bc, 2); /* a quarter and a half of the light */
    REQUIRE_PIXEL(140, 20, 0xbc0089, 2);

    /* The top left corner, the bottom left, and above the middle. */
    const bool covered[4][3] = { { 0, 0, 0 }, { 1, 1, 0 }, { 0, 1, 0 }, { 1, 1, 1 } };
    for (int i = 0; i < 4; i++) {
        REQUIRE_PIXEL(20 + 30 * i, 60, 0xffffff, 0);
        REQUIRE_PIXEL(11 + 30 * i, 51, covered[i][0] * 0xffffff, 0);
        REQUIRE_PIXEL(11 + 30 * i, 69, covered[i][1] * 0xffffff, 0);
        REQUIRE_PIXEL(20 + 30 * i, 42, covered[i][2] * 0xffffff, 0);
    }
    REQUIRE_PIXEL(130, 60, 0xbcbcbc, 2); /* two of four samples */

    REQUIRE_PIXEL(20, 100, 0x20a040, 1);
    REQUIRE_PIXEL(50, 100, 0, 0);
    REQUIRE_PIXEL(80, 100, 0x20a040, 1);
    REQUIRE_PIXEL(110, 100, 0, 0);
    REQUIRE_PIXEL(140, 100, 0xffff00, 0);
}

/* The sun comes from the right, at 45 degrees. */
static void cast_shadows(void)
{
    stage_flat_on();
    transform_of(put(LUM_LIGHT, &(lum_light){ .intensity = 0.5f }, 0, 0, 0, 1))->rotation =
        lum_quat_looking(lum_vec3_make(-1, 0, -1));
    put(LUM_LIGHT, &(lum_light){ .kind = LUM_LIGHT_POINT, .color = LUM_RGB(0xff0000), .intensity = 30, .range = 2 }, 5,
        -3, 1, 1);
    put_wall(lum_material_create(engine, LUM_MATERIAL(.name = "chalk")), 0, 0, 0, 20);
    put_shape(LUM_SPHERE, (lum_material){ 0 }, 0, 3, 4, 2);
    put(LUM_MODEL, &(lum_model){ .mesh = LUM_SPHERE, .flags = LUM_DRAW_NO_SHADOW }, 0, -3, 4, 2);
    put_shape(LUM_SPHERE, (lum_material){ 0 }, 12, 0, 8, 2); /* out of sight */
}

TEST(sun_lights_by_its_angle_and_casts_shadows_and_a_lamp_keeps_to_its_range)
{
    prepare(1);
    LOOK(.start = cast_shadows);
    const uint32_t lit = 0x9e9e9e; /* 0.5 x cos 45 x 0.96, and a little shine */
    REQUIRE_PIXEL(10, 60, lit, 3);
    REQUIRE_PIXEL(40, 30, 0, 0);
    REQUIRE_PIXEL(40, 90, lit, 3);
    REQUIRE_PIXEL(120, 60, 0, 0);
    REQUIRE(brightness(85, 30) > brightness(80, 30) + 5 && brightness(71, 30) == 0);

    /* Thirty times too bright, it is tone mapped toward white, and not clipped to red. */
    REQUIRE(pixel(130, 90) >> 16 >= 250 && brightness(130, 90) > 200);
    REQUIRE(pixel(145, 90) >> 16 > (uint32_t)brightness(145, 90) + 20);
    REQUIRE_PIXEL(152, 90, lit, 3);
}

static void paint_walls(void)
{
    stage_flat_on();
    transform_of(put(LUM_LIGHT, &(lum_light){ .intensity = 0.5f }, 0, 0, 0, 1))->rotation =
        lum_quat_looking(lum_vec3_make(-1, -1, -1));
    const lum_map quarters = { .texture = texture_of("quarters", 2, 2,
                                                     (uint32_t[]){ 0xff0000ff, 0xff00ff00, 0xffff0000, 0x00ffffff }) };
    put_wall(
        lum_material_create(engine, LUM_MATERIAL(.name = "cut", .color_map = quarters, .filter = LUM_FILTER_NEAREST,
                                                 .alpha_mode = LUM_ALPHA_MASK, .flags = LUM_MATERIAL_UNLIT)),
        -6, 4, 0, 2);
    put_wall(lum_material_create(engine, LUM_MATERIAL(.name = "glow", .color = LUM_RGB(0), .emissive_map = quarters,
                                                      .emissive = { 1, 1, 1, 0.2f }, .filter = LUM_FILTER_NEAREST)),
             -3, 4, 0, 2);
    const lum_map checks = { .texture = texture_of("checks", 2, 2,
                                                   (uint32_t[]){ 0xff000000, 0xffffffff, 0xffffffff, 0xff000000 }) };
    put_wall(lum_material_create(engine, LUM_MATERIAL(.name = "fine", .color_map = checks, .repeat = { 93, 93 },
                                                      .flags = LUM_MATERIAL_UNLIT)),
             0, 4, 0, 2);

    /* Leaning right and left above, and up and down below. */
    const lum_map bumps = { .texture = texture_of("bumps", 2, 2,
                                                  (uint32_t[]){ 0xffda80da, 0xffda8025, 0xffdada80, 0xffda2580 }) };
    put_wall(
        lum_material_create(engine, LUM_MATERIAL(.name = "bumpy", .normal_map = bumps, .filter = LUM_FILTER_NEAREST)),
        3, 4, 0, 2);
    put_wall(lum_material_create(engine, LUM_MATERIAL(.name = "lost", .color_map.texture = { 12345 },
                                                      .filter = LUM_FILTER_NEAREST, .flags = LUM_MATERIAL_UNLIT)),
             6, 4, 0, 2);
    put_shape(LUM_SPHERE,
              lum_material_create(
                  engine, LUM_MATERIAL(.name = "gold", .color = LUM_RGB(0xffc040), .metallic = 1, .roughness = 0.3f)),
              0, -2, 0, 6);
}

TEST(each_map_of_a_material_does_its_part)
{
    prepare(1);
    LOOK(.start = paint_walls);
    REQUIRE_PIXEL(15, 15, 0xff0000, 0);
    REQUIRE_PIXEL(25, 15, 0x00ff00, 0);
    REQUIRE_PIXEL(15, 25, 0x0000ff, 0);
    REQUIRE_PIXEL(25, 25, 0, 0);
    REQUIRE_PIXEL(55, 15, 0x107d10, 12);
    for (int x = 72; x < 88; x++)
        REQUIRE_PIXEL(x, 20, 0xbcbcbc, 2); /* mipmaps, averaged as light */
    REQUIRE(brightness(105, 15) > 150 && brightness(115, 15) < 30 && brightness(105, 25) > 150 &&
            brightness(115, 25) < 30);
    REQUIRE_PIXEL(135, 15, 0xff00ff, 0);

    /* A metal has a highlight of its own colour, and nothing else. */
    REQUIRE(pixel(90, 70) >> 16 > 240 && (pixel(90, 70) & 255) < 230 && brightness(75, 85) < 50);
}

static void paint_three_walls(void)
{
    stage_flat_on();
    const lum_map red = { .texture = texture_of("red", 1, 1, &(uint32_t){ 0xff0000ff }) };
    const lum_map blue = { .texture = texture_of("blue", 1, 1, &(uint32_t){ 0xffff0000 }) };
    for (int i = 0; i < 3; i++)
        put_wall(lum_material_create(engine, LUM_MATERIAL(.name = (const char *[]){ "a", "b", "c" }[i],
                                                          .color_map = i ? blue : red, .filter = LUM_FILTER_NEAREST,
                                                          .flags = LUM_MATERIAL_UNLIT)),
                 4.0f * i - 4, 0, 0, 2);
}

/* A name gives the same handle every time. */
static void destroy_paints(void)
{
    WAIT_TICKS(2);
    REQUIRE_OK(lum_texture_destroy(engine, texture_of("red", 1, 1, &(uint32_t){ 0xff0000ff })));
    REQUIRE_OK(lum_material_destroy(engine, unlit("c", LUM_RGB(0x0000ff), 0)));
    WAIT_TICKS(2);
}

TEST(destroyed_texture_shows_as_checks_and_a_destroyed_material_as_the_default)
{
    prepare(1);
    LOOK(.start = paint_three_walls, .story = destroy_paints, .options = "--offscreen --fast");
    REQUIRE_PIXEL(35, 55, 0xff00ff, 0);
    REQUIRE_PIXEL(80, 60, 0x0000ff, 0);
    REQUIRE(brightness(120, 60) > 50 && pixel(120, 60) >> 16 > 50);
}

static void look_down_a_road(void)
{
    put(LUM_CAMERA, &(lum_camera){ .height = 1, .priority = -1 }, 0, 0, 0, 1);
    put(LUM_CAMERA, &(lum_camera){ .field_of_view = LUM_PI / 2, .far_plane = 100 }, 0, 0, 0, 1);
    put(LUM_ENVIRONMENT,
        &(lum_environment){ LUM_RGB(0x0000ff), LUM_RGB(0xffffff), LUM_RGB(0x00ff00), .fog_distance = 20 }, 0, 0, 0, 1);
    const lum_material black = unlit("black", LUM_RGB(0), 0);
    put_shape(LUM_CUBE, black, 0, 0, -22, 4);
    put_shape(LUM_CUBE, black, -0.9f, 0, -1.1f, 0.2f);
    put_shape(LUM_CUBE, black, 110, 0, -130, 20);
}

TEST(perspective_shrinks_fog_hides_and_the_sky_has_its_three_colours)
{
    prepare(1);
    LOOK(.start = look_down_a_road);
    REQUIRE_PIXEL(80, 0, 0x0000ff, 1);
    REQUIRE_PIXEL(80, 119, 0x00ff00, 1);
    REQUIRE_PIXEL(130, 60, 0xffffff, 1);
    REQUIRE_PIXEL(85, 60, 0xbcbcbc, 2);
    REQUIRE_PIXEL(86, 60, 0xffffff, 1);
    REQUIRE(brightness(26, 60) < 70);
}

static void load_a_file(void)
{
    write_file("root/thing.obj", "mtllib thing.mtl\nusemtl red\nv 900 0 0\nv 1100 0 0\nv 1000 200 0\nf 1 2 3\n");
    write_file("root/thing.mtl", "newmtl red\nKd 1 0 0\n");
    write_file("root/a.note", "text");
    put(LUM_MODEL, &(lum_model){ .asset = lum_asset_load(engine, "thing.obj") }, 0, 0, 0, 1);
    put(LUM_MODEL, &(lum_model){ .asset = lum_asset_load(engine, "a.note") }, 0, 0, 0, 1);
}

TEST(screenshot_waits_for_a_file_which_the_default_camera_and_sun_then_show)
{
    needs_drivers("model");
    prepare(0);
    look_at((script){ .start = load_a_file, .options = "--ticks 0" }, "cannot draw \"a.note\": it is not a model");
    REQUIRE(pixel(80, 65) >> 16 > 180 && brightness(80, 65) < 80);
    REQUIRE((pixel(10, 10) & 255) > 200 && (pixel(150, 110) & 255) > 150);
}
