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
