/* The debug UI. window.sh clicks on it. */
#include "render/fixture.h"
#include "ui/overlay.h"

static void misuse_panels(void)
{
    for (int frame = 0; frame < 3; frame++) {
        REQUIRE_OK(lum_coroutine_wait_frame(engine));
        lum_ui_end(engine);
        REQUIRE(!lum_ui_button(engine, "outside") && !lum_ui_begin(engine, "") && !lum_ui_begin(engine, NULL));
        REQUIRE(lum_ui_begin(engine, "never ended"));
        REQUIRE(!lum_ui_button(engine, "") && !lum_ui_slider(engine, "wild", &(float){ 0 }, -INFINITY, NAN));
        lum_ui_text(engine, "%s", "100%s %n \xff");
        lum_ui_plot(engine, "empty", &(float){ 0 }, 0);
    }
}

TEST(panel_is_drawn_however_it_is_misused)
{
    needs_drivers("imgui");
    prepare(1);
    LOOK(.story = misuse_panels, .options = "--fast");
    const box panel = ink_within((box){ 0, 0, WIDTH, HEIGHT }, pixel(0, 0));
    REQUIRE(panel.left >= 55 && panel.left <= 60 && panel.right == WIDTH && panel.bottom == HEIGHT);
}

static void open_overlay(void)
{
    REQUIRE_OK(lum_coroutine_wait_frame(engine));
    REQUIRE(!lum_ui_overlay_shown(engine));
    REQUIRE_OK(lum_ui_set_overlay(engine, true));
    WAIT_TICKS(3);
    REQUIRE(lum_ui_overlay_shown(engine));
}

TEST(module_can_open_the_overlay)
{
    needs_drivers("imgui");
    prepare(1);
    LOOK(.start = stage_flat_on, .story = open_overlay, .options = "--offscreen --fast");
    const box panels = ink_within((box){ 0, 0, WIDTH, HEIGHT }, 0);
    REQUIRE(panels.left < 5 && panels.right > WIDTH - 5 && panels.bottom > HEIGHT - 5);
}

typedef struct sample {
    int8_t small[2];
    bool flag;
    char word[5];
    lum_vec2 place;
    lum_asset image;
    uint16_t many[20];
} sample;

static void describe_a_sample(void)
{
    const lum_component type =
        LUM_COMPONENT(the_world(), sample, LUM_FIELD(sample, small), LUM_FIELD(sample, flag), LUM_FIELD(sample, word),
                      LUM_FIELD(sample, place), LUM_FIELD(sample, image), LUM_FIELD(sample, many));
    const sample value = {
        { -3, 4 }, true, { 'a', '\n', 'b', 'c', 'd' }, { 0.5f, -2 }, lum_asset_load(engine, "hero.png"), { 65535 }
    };
    const lum_vector *leaves = &lum_world_type(the_world(), type)->leaves;
    for (size_t i = 0; i < LUM_ITEM_COUNT(leaves, lum_leaf); i++) {
        char line[256];
        lum_text text = LUM_TEXT_IN(line);
        lum_describe_leaf(&text, the_world(), &LUM_ITEMS(leaves, lum_leaf)[i], (const char *)&value);
        tell("%s; ", lum_text_string(&text));
    }
}

TEST(inspector_shows_a_component_from_its_description)
{
    prepare(1);
    PLAY(.declare = describe_a_sample, .options = "--ticks 0");
    REQUIRE_TEXT(story, "small: -3 4; flag: true; word: a\\nbcd; place: 0.5 -2; image: hero.png; "
                        "many: 65535 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 ...; ");
}

static void show_a_list(void)
{
    static const uint32_t o = 0xff0000ff, i = 0xff00ff00, frame[] = { o, o, o, o, i, o, o, o, o };
    const lum_skin panel = { .texture = texture_of("frame", 3, 3, frame),
                             .border = { 1, 1, 1, 1 },
                             .flags = LUM_DRAW_PIXELATED };
    REQUIRE_OK(lum_gui_set_style(engine, LUM_GUI_STYLE(.design_size = { WIDTH / 2.0f, HEIGHT / 2.0f }, .font_size = 8,
                                                       .padding = 6, .accent = LUM_RGB(0xffff00), .panel = panel,
                                                       .widget.color = LUM_RGB(0x0000ff), .border_scale = 2)));
    while (lum_coroutine_wait_frame(engine) == LUM_OK) {
        lum_gui_panel(engine, LUM_WIDGET(.width = 60, .position = { 5, 5 }, .flags = LUM_WIDGET_MODAL));
        lum_gui_list(engine, LUM_WIDGET(.height = 30));
        for (int row = 0; row < 4; row++)
            lum_gui_button(engine, LUM_WIDGET(.height = 20));
        lum_gui_end(engine);
        lum_gui_end(engine);
    }
}

TEST(game_ui_has_its_skins_and_its_focus_and_a_list_clips_its_rows)
{
    needs_drivers("pango");
    prepare(1);
    LOOK(.start = stage_flat_on, .story = show_a_list, .options = "--fast --ticks 3");
    const box panel = ink_within((box){ 0, 0, WIDTH, HEIGHT }, 0);
    REQUIRE(panel.left == 10 && panel.top == 10 && panel.right == 130 && panel.bottom == 94);
    REQUIRE_PIXEL(13, 50, 0xff0000, 0);
    REQUIRE_PIXEL(14, 50, 0x00ff00, 0);
    REQUIRE_PIXEL(50, 22, 0xffff00, 0);
    REQUIRE_PIXEL(50, 81, 0x0000ff, 0);
    REQUIRE_PIXEL(50, 82, 0x00ff00, 0);
}
