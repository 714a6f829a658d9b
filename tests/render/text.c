/* The pixels of shaped, coloured, outlined and clipped text. */
#include "render/fixture.h"

#include <stdlib.h>

#define BLOCK "█"

static lum_asset sans, monospace;

static void load_fonts(void)
{
    sans = loaded("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf");
    monospace = loaded("/usr/share/fonts/truetype/dejavu/DejaVuSansMono.ttf");
}

static void stage(uint32_t background)
{
    put(LUM_CAMERA_2D, &(lum_camera_2d){ .background = LUM_RGB(background) }, 0, 0, 0, 1);
}

static bool is_ink_near(int x, int y)
{
    return ink_within((box){ LUM_MAX(x - 1, 0), y - 1, LUM_MIN(x + 2, WIDTH), y + 2 }, 0).right;
}

/* Below the word go Unicode's joined forms of its letters, each on its own, from the last to the first. */
static lum_status draw_greeting(lum_batch *batch)
{
    (void)batch;
    const char *forms[] = { "\ufe8e", "\ufe92", "\ufea3", "\ufeae", "\ufee3" };
    lum_text_desc desc = *LUM_TEXT(.position = { 10, 1, 0 }, .font_size = 48, .font = sans);
    REQUIRE_OK(lum_draw_text(engine, &desc, "مرحبا"));
    desc.position.y += HEIGHT / 2.0f;
    for (size_t i = 0; i < LUM_COUNT_OF(forms); i++) {
        lum_vec2 size;
        REQUIRE_OK(lum_text_measure(engine, &desc, forms[i], &size));
        REQUIRE_OK(lum_draw_text(engine, &desc, "%s", forms[i]));
        desc.position.x += size.x;
    }
    return LUM_OK;
}

static void stage_on_black(void)
{
    stage(0);
}

static void declare_greeting(void)
{
    load_fonts();
    REQUIRE_OK(
        lum_system_add(the_world(), LUM_SYSTEM(.name = "greet", .run = draw_greeting, .stage = LUM_STAGE_RENDER)));
}

TEST(arabic_is_joined_and_runs_from_right_to_left)
{
    prepare(1);
    LOOK(.declare = declare_greeting, .start = stage_on_black, .options = "--offscreen --fast --ticks 1");
    int inked = 0;
    for (int y = 1; y < HEIGHT - 1; y++) {
        for (int x = 0; x < WIDTH; x++) {
            if (y != HEIGHT / 2 && y != HEIGHT / 2 - 1 && brightness(x, y) > 200) {
                REQUIRE(is_ink_near(x, (y + HEIGHT / 2) % HEIGHT));
                inked++;
            }
        }
    }
    REQUIRE(inked > 1000);
}

/* At this size a block is 12 wide and 24 high. */
#define BLOCKS(x, y, ...) LUM_TEXT(.position = { x, y, 0 }, .font = monospace, .font_size = 19.93f, __VA_ARGS__)

static void draw_styles(lum_batch *batch)
{
    (void)batch;
    stage(0x808080);
    lum_text_span spans[] = { { 3, 99, LUM_RGB(0xff0000) }, { 7, 10, LUM_RGB(0x0000ff) } };
    lum_draw_text(engine, BLOCKS(0, 0, .color = LUM_RGB(0x00ff00), .spans = spans, .span_count = 2),
                  BLOCK BLOCK "\xff" BLOCK BLOCK);
    spans[0] = (lum_text_span){ 0, 5, LUM_RGB(0xffff00) };
    lum_draw_text(engine, BLOCKS(70, 0, .spans = spans, .span_count = 1), "س" BLOCK BLOCK);
    lum_draw_text(engine, BLOCKS(10, 40, .outline_width = 4), BLOCK BLOCK);
    lum_draw_text(engine, BLOCKS(60, 40, .outline_width = 99, .outline_color = LUM_RGB(0xff0000)), "8");
    lum_draw_text(engine, BLOCKS(100, 40, .outline_width = 4, .color = { 1, 1, 1, 0 }), BLOCK);
    lum_draw_text(engine, BLOCKS(0, 90, .clip = { { 5, 95 }, { 17, 105 } }), BLOCK BLOCK);
    lum_draw_text(engine, BLOCKS(40, 90, .clip = { { 50, 100 }, { 45, 110 } }), BLOCK BLOCK);
    lum_draw_text(engine, BLOCKS(200, 180, .design_size = { 320, 0 }, .clip = { { 204, 184 }, { 210, 1e9f } }), BLOCK);
}

static void require_ink(box part, box expected)
{
    const box ink = ink_within(part, 0x808080);
    if (memcmp(&ink, &expected, sizeof ink) != 0)
        ck_abort_msg("the ink is from (%d, %d) to (%d, %d)", ink.left, ink.top, ink.right, ink.bottom);
}

TEST(text_is_coloured_in_spans_outlined_and_clipped)
{
    prepare(1);
    LOOK(.declare = load_fonts, .tick = draw_styles);
    const uint32_t colors[] = { 0x00ff00, 0xff0000, 0, 0x0000ff, 0xff0000 };
    for (int i = 0; i < 5; i++)
        if (colors[i])
            REQUIRE_PIXEL(12 * i + 6, 12, colors[i], 0);
    REQUIRE_PIXEL(76, 12, 0xffffff, 0);
    REQUIRE_PIXEL(88, 12, 0xffff00, 0);

    /* The second block's outline lies under the first block. */
    for (int x = 11; x < 33; x++)
        REQUIRE(brightness(x, 52) > 200);
    REQUIRE_PIXEL(6, 52, 0, 0);
    REQUIRE_PIXEL(37, 52, 0, 0);
    REQUIRE_PIXEL(4, 52, 0x808080, 0);
    for (int i = 0; i < 20 * 20; i++)
        REQUIRE_EQUAL(pixel(56 + i % 20, 42 + i / 20) >> 16, 0xff);
    REQUIRE_PIXEL(48, 52, 0x808080, 0);
    REQUIRE(!ink_within((box){ 90, 30, 130, 80 }, 0x808080).right);

    require_ink((box){ 0, 80, 90, 120 }, (box){ 5, 95, 17, 105 });
    const box halved = ink_within((box){ 90, 80, 160, 120 }, 0x808080);
    REQUIRE(halved.left == 102 && halved.top == 92 && halved.right == 105 && abs(halved.bottom - 102) <= 1);
}

/* All but the last glyph are clear. One frame's are more than the atlas holds, and the next frame's are others. */
static void crowd_atlas(lum_batch *batch)
{
    if (batch->tick == 1)
        stage(0);
    for (int i = 0; i < 12; i++)
        for (const char *letter = "ABCDGHKMNOQRSUWXZ@%&"; *letter; letter++)
            lum_draw_text(engine,
                          LUM_TEXT(.font_size = 160 + 2 * i + batch->tick, .font = sans, .color = { 1, 1, 1, 0 }), "%c",
                          *letter);
    lum_draw_text(engine, LUM_TEXT(.font_size = 400 + batch->tick, .font = sans, .position = { -40, -200, 0 }), BLOCK);
}

TEST(glyphs_that_overflow_the_atlas_are_stretched_and_none_is_missing)
{
    prepare(1);
    LOOK(.declare = load_fonts, .tick = crowd_atlas, .options = "--offscreen --fast --ticks 2");
    REQUIRE_PIXEL(0, 0, 0xffffff, 0);
    REQUIRE_PIXEL(159, 119, 0xffffff, 0);
}

static void draw_too_much(lum_batch *batch)
{
    (void)batch;
    stage(0x808080);
    static char unseen[65533];
    memset(unseen, '\r', sizeof unseen - 1);
    REQUIRE_OK(lum_draw_text(engine, BLOCKS(0, 0, .anchor = { 1, 0 }), "%s" BLOCK BLOCK, unseen));
}

TEST(overlong_text_is_cut_between_characters_with_a_warning)
{
    prepare(1);
    look_at((script){ .declare = load_fonts, .tick = draw_too_much }, "a text has 65538 bytes");
    REQUIRE_PIXEL(WIDTH - 6, 12, 0xffffff, 0);
    REQUIRE_PIXEL(WIDTH - 18, 12, 0x808080, 0);
}
