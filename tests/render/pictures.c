/* The pixels of pictures that are clipped, or cut into nine slices. */
#include "render/fixture.h"

#include <math.h>

static const uint32_t slices[3][3] = {
    { 0xff0000, 0x00ff00, 0x0000ff },
    { 0xffff00, 0x808080, 0xff00ff },
    { 0x00ffff, 0xffffff, 0x804000 },
};

/* The slices are a region of it, with a border of 2 on the left and 1 elsewhere. */
static lum_texture make_sheet(void)
{
    static uint32_t texels[5][6];
    for (int y = 0; y < 3; y++)
        for (int x = 0; x < 4; x++)
            texels[y + 1][x + 1] = __builtin_bswap32(slices[y][x ? x - 1 : 0] << 8 | 0xff);
    return texture_of("sheet", 6, 5, texels[0]);
}

static void draw_panels(lum_batch *batch)
{
    (void)batch;
    put(LUM_CAMERA_2D, &(lum_camera_2d){ .background = LUM_RGB(0) }, 0, 0, 0, 1);
    lum_picture_desc panel =
        *LUM_PICTURE(.sprite = { .texture = make_sheet(), .region = { 1, 1, 4, 3 }, .size = { 50, 30 } },
                     .position = { 10.3f, 9.8f, 0 }, .border = { 2, 1, 1, 1 }, .border_scale = 4);
    REQUIRE_OK(lum_draw_picture(engine, &panel));

    panel.position = (lum_vec3){ 0, 10, 0 };
    panel.anchor.x = 1;
    panel.sprite.flags = LUM_DRAW_FLIP_X;
    REQUIRE_OK(lum_draw_picture(engine, &panel));

    panel.position.y = 60;
    panel.sprite.flags = 0;
    panel.sprite.size.x = 6;
    REQUIRE_OK(lum_draw_picture(engine, &panel));

    panel.border.top = -1;
    REQUIRE_FAILURE(lum_draw_picture(engine, &panel), LUM_ERROR_INVALID, ".border");
}

static void require_slices(const int columns[4], int top, bool is_flipped)
{
    for (int y = top - 1; y <= top + 30; y++) {
        for (int x = columns[0] - 1; x < LUM_MIN(columns[3] + 1, WIDTH); x++) {
            const int column = (x >= columns[1]) + (x >= columns[2]), row = (y >= top + 4) + (y >= top + 26);
            const bool is_inside = x >= columns[0] && x < columns[3] && y >= top && y < top + 30;
            REQUIRE_PIXEL(x, y, is_inside ? slices[row][is_flipped ? 2 - column : column] : 0, 1);
        }
    }
}

TEST(nine_slices_keep_their_border_and_meet_without_seams)
{
    prepare(1);
    LOOK(.tick = draw_panels);
    require_slices((int[]){ 10, 18, 56, 60 }, 10, false);
    require_slices((int[]){ 110, 114, 152, 160 }, 10, true);
    require_slices((int[]){ 154, 158, 158, 160 }, 60, false);
}

static void draw_under_and_over_text(lum_batch *batch)
{
    (void)batch;
    put(LUM_CAMERA_2D, &(lum_camera_2d){ .background = LUM_RGB(0) }, 0, 0, 0, 1);
    lum_draw_picture(engine, LUM_PICTURE(.sprite = { .tint = LUM_RGB(0xff0000), .size = { 100, 100 } },
                                         .clip = { { -5, -INFINITY }, { 70, 80 } }));
    lum_draw_text(engine, LUM_TEXT(.font_size = 50, .clip = { { 10, 20 }, { 25, 50 } }), "█");
    lum_draw_picture(engine, LUM_PICTURE(.sprite = { .tint = LUM_RGB(0x0000ff), .size = { 100, 100 } },
                                         .clip = { { 20, 40 }, { 30, 60 } }));
    REQUIRE_FAILURE(lum_draw_picture(engine, LUM_PICTURE(.clip = { .max.y = NAN })), LUM_ERROR_INVALID, ".clip");
}

TEST(clipped_pictures_and_texts_keep_the_order_of_their_calls)
{
    prepare(1);
    LOOK(.tick = draw_under_and_over_text);
    const box ink = ink_within((box){ 0, 0, WIDTH, HEIGHT }, 0);
    REQUIRE(ink.left == 0 && ink.top == 0 && ink.right == 70 && ink.bottom == 80);
    REQUIRE_PIXEL(19, 45, 0xffffff, 0);
    REQUIRE_PIXEL(20, 45, 0x0000ff, 0);
    REQUIRE_PIXEL(30, 45, 0xff0000, 0);
}
