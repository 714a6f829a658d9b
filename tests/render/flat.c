/* The pixels of sprites, text and the debug UI. */
#include "render/fixture.h"

#include <stdlib.h>

enum {
    BACKGROUND = 0x203040
};

static uint32_t speckles[7][9];

static uint32_t rgb_of(uint32_t abgr)
{
    return __builtin_bswap32(abgr) >> 8;
}

static lum_texture make_speckles(void)
{
    for (uint32_t i = 0; i < 7 * 9; i++)
        speckles[i / 9][i % 9] = 0xff000000 | (i + 1) * 0x9e3779b1 >> 8;
    return texture_of("speckles", 9, 7, speckles[0]);
}

static void place_sprites(void)
{
    const lum_texture texture = make_speckles();
    put(LUM_CAMERA_2D, &(lum_camera_2d){ .background = LUM_RGB(BACKGROUND) }, 80, -60, 0,
        1); /* so that y is minus the row */
    put(LUM_SPRITE, &(lum_sprite){ .texture = texture }, 14.3f, -13.7f, 0, 1);
    put(LUM_SPRITE, &(lum_sprite){ .texture = texture, .flags = LUM_DRAW_FLIP_X }, 34.5f, -13.5f, 0, 1);
    put(LUM_SPRITE,
        &(lum_sprite){
            .texture = texture, .region = { 2, 3, 4, 2 }, .pivot = { -0.5f, 0.5f }, .flags = LUM_DRAW_PIXELATED },
        50, -10, 0, 3);
    put(LUM_SPRITE, &(lum_sprite){ .texture = texture, .region = { 5, 5, 1, 1 }, .size = { 10, 10 } }, 80, -15, 0, 1);
    transform_of(put(LUM_SPRITE, &(lum_sprite){ .texture = texture }, 103.5f, -14.5f, 0, 1))->rotation =
        lum_quat_turn(LUM_QUAT_IDENTITY, lum_vec3_make(0, 0, 1), LUM_PI / 2);

    put(LUM_SPRITE, &(lum_sprite){ .tint = LUM_RGB(0xff0000), .layer = 5 }, 20, -50, 0, 20);
    put(LUM_SPRITE, &(lum_sprite){ .tint = LUM_RGB(0x00ff00), .layer = -5 }, 30, -50, 0, 20);
    put(LUM_SPRITE, &(lum_sprite){ .tint = { 0, 0, 1, 0.5f }, .layer = 6 }, 10, -50, 0, 10);
    put(LUM_SPRITE, &(lum_sprite){ .tint = LUM_RGB(0x0000ff), .layer = 6, .flags = LUM_DRAW_ADDITIVE }, 36, -56, 0, 4);

    /* What is clear lends no colour to its neighbour. */
    put(LUM_SPRITE, &(lum_sprite){ .texture = texture_of("edge", 2, 1, (uint32_t[]){ 0xff0000ff, 0x0000ff00 }) }, 80,
        -50, 0, 20);
    const lum_entity parent = put(LUM_PERSISTENT, NULL, 100, -100, 0, 2);
    REQUIRE_OK(lum_entity_set_parent(the_world(), put(LUM_SPRITE, NULL, 10, 0, 0, 5), parent));
    lum_draw_line(engine, lum_vec3_make(10, -100.5f, 0), lum_vec3_make(30, -100.5f, 0), LUM_RGB(0x00ffff));
    lum_draw_picture(engine,
                     LUM_PICTURE(.sprite = { .texture = texture }, .position = { -1, -2, 0 }, .anchor = { 1, 1 }));
}

TEST(sprites_are_exact_to_the_pixel_and_keep_to_their_regions_and_layers)
{
    prepare(1);
    LOOK(.start = place_sprites, .options = "--ticks 0");
    for (int y = 0; y < 7; y++) {
        for (int x = 0; x < 9; x++) {
            REQUIRE_PIXEL(10 + x, 10 + y, rgb_of(speckles[y][x]), 0);
            REQUIRE_PIXEL(38 - x, 10 + y, rgb_of(speckles[y][x]), 0);
            REQUIRE_PIXEL(100 + y, 18 - x, rgb_of(speckles[y][x]), 3);
            REQUIRE_PIXEL(150 + x, 111 + y, rgb_of(speckles[y][x]), 0);
            REQUIRE_PIXEL(50 + x, 10 + y % 6, rgb_of(speckles[3 + y % 6 / 3][2 + x / 3]), 0);
            REQUIRE_PIXEL(75 + x, 10 + y, rgb_of(speckles[5][5]), 0);
        }
    }
    const box first = ink_within((box){ 0, 0, 25, 30 }, BACKGROUND);
    REQUIRE(first.left == 10 && first.top == 10 && first.right == 19 && first.bottom == 17);
    REQUIRE_PIXEL(25, 50, 0xff0000, 0);
    REQUIRE_PIXEL(35, 50, 0x00ff00, 0);
    REQUIRE_PIXEL(12, 50, 0xbb00bc, 2);
    REQUIRE_PIXEL(36, 56, 0x00ffff, 0);
    REQUIRE(pixel(80, 50) >> 16 > 170 && brightness(80, 50) < 0x30);
    REQUIRE_PIXEL(120, 100, 0xffffff, 0);
    REQUIRE_PIXEL(20, 100, 0x00ffff, 0);
}

static void draw_in_layers(lum_batch *batch)
{
    (void)batch;
    const uint32_t colors[] = { 0xff0000, 0x00ff00, 0x0000ff };
    for (int i = 0; i < 3; i++)
        lum_draw_picture(engine,
                         LUM_PICTURE(.position = { 10.0f * i, 0, 0 },
                                     .sprite = { .tint = LUM_RGB(colors[i]), .size = { 20, 20 }, .layer = i == 0 }));
}

TEST(pictures_are_drawn_by_layer_and_then_in_the_order_of_the_calls)
{
    prepare(1);
    LOOK(.tick = draw_in_layers, .options = "--fast --ticks 1");
    REQUIRE_PIXEL(15, 10, 0xff0000, 0);
    REQUIRE_PIXEL(25, 10, 0x0000ff, 0);
}

static void write_text(lum_batch *batch)
{
    const char *const path = "/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf";
    const lum_asset font = lum_asset_load(engine, path);
    if (batch->tick == 1) {
        put(LUM_CAMERA_2D, &(lum_camera_2d){ .background = LUM_RGB(BACKGROUND) }, 0, 0, 0, 1);
        REQUIRE_OK(lum_draw_text(engine, LUM_TEXT(.position = { 0, 100, 0 }), "gone with its tick"));
        return;
    }
    lum_draw_text(engine, LUM_TEXT(.font_size = 20, .color = LUM_RGB(0xff8000), .font = font), "\xe2\x96\x88");
    lum_draw_text(engine, LUM_TEXT(.position = { 30, 0, 0 }), "E");
    lum_draw_text(engine, LUM_TEXT(.position = { 50, 0, 0 }), "\xc3\x89");
    lum_draw_text(engine, LUM_TEXT(.position = { 70, 0, 0 }), "\xff");
    lum_draw_text(engine, LUM_TEXT(.position = { 100, 0, 0 }), "\xef\xbf\xbd\r\n");
    lum_draw_text(engine, LUM_TEXT(.anchor = { 0.5f, 0.5f }, .position = { 40, 0, 0 }, .space = LUM_IN_2D), "HH");
    lum_draw_text(engine, LUM_TEXT(.position = { 0, 30, 0 }, .font_size = 10, .wrap_width = 32, .font = font),
                  "HH HH HHHHHHH");
    lum_draw_text(engine, LUM_TEXT(.anchor = { 1, 1 }), "H\nHH");
}

static void draw_for_other_windows(lum_batch *batch)
{
    (void)batch;
    const lum_sprite red = { .tint = LUM_RGB(0xff0000), .size = { 5, 5 } };
    put(LUM_CAMERA_2D, &(lum_camera_2d){ .background = LUM_RGB(BACKGROUND) }, 0, 0, 0, 1);
    lum_draw_picture(engine, LUM_PICTURE(.sprite = red, .position = { 2, 1, 0 }, .design_size = { 16, 60 }));
    lum_draw_text(engine, LUM_TEXT(.position = { 100, 0, 0 }, .font_size = 32, .design_size = { 320, 0 }), "H");
    lum_draw_text(engine, LUM_TEXT(.position = { 100, 0, 0 }), "H");
    REQUIRE(lum_draw_picture(engine, LUM_PICTURE(.design_size = { 1, 720 })) == LUM_ERROR_INVALID);
    REQUIRE(strstr(lum_error_message(), ".design_size"));
}

TEST(design_size_scales_places_pictures_and_text_to_fit_the_window)
{
    prepare(1);
    LOOK(.tick = draw_for_other_windows, .options = "--fast --ticks 1");
    const box picture = ink_within((box){ 0, 0, 40, 40 }, BACKGROUND);
    REQUIRE(picture.left == 4 && picture.top == 2 && picture.right == 14 && picture.bottom == 12);
    const box halved = ink_within((box){ 40, 0, 90, 40 }, BACKGROUND);
    const box plain = ink_within((box){ 90, 0, 140, 40 }, BACKGROUND);
    REQUIRE(halved.left + 50 == plain.left && halved.right + 50 == plain.right && halved.bottom == plain.bottom);
}

TEST(text_is_utf8_in_any_font_and_is_anchored_and_wrapped)
{
    prepare(1);
    LOOK(.tick = write_text, .options = "--fast --ticks 2");
    REQUIRE_PIXEL(5, 12, 0xff8000, 0);
    const box block = ink_within((box){ 0, 0, 28, 28 }, BACKGROUND);
    REQUIRE(block.right >= 12 && block.right <= 13 && block.bottom >= 23 && block.bottom <= 25);

    const box plain = ink_within((box){ 28, 0, 48, 28 }, BACKGROUND),
              accented = ink_within((box){ 48, 0, 68, 28 }, BACKGROUND);
    REQUIRE(plain.bottom == accented.bottom && plain.bottom - plain.top >= 10 && accented.top < plain.top - 1);
    REQUIRE(ink_within((box){ 70, 0, 95, 28 }, BACKGROUND).right > 75);
    for (int i = 0; i < 25 * 40; i++)
        REQUIRE_PIXEL(70 + i % 25, i / 25, pixel(100 + i % 25, i / 25), 0);

    const box centred = ink_within((box){ 90, 45, 160, 75 }, BACKGROUND);
    REQUIRE(abs(centred.left + centred.right - 240) <= 2 && abs(centred.top + centred.bottom - 120) <= 3);

    /* Five characters fit in a line, so the last word takes two. */
    const box wrapped = ink_within((box){ 0, 30, 90, 120 }, BACKGROUND);
    REQUIRE(wrapped.right >= 28 && wrapped.right <= 32 && wrapped.bottom > 30 + 24 + 6 && wrapped.bottom <= 30 + 36);
    const box corner = ink_within((box){ 100, 78, 160, 120 }, BACKGROUND);
    REQUIRE(corner.right >= 157 && corner.bottom >= 113 && corner.top < 95 && corner.left < 142);
}
