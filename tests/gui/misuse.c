/* Calls that are wrong are refused by name, and what is right around them still works. */
#include "gui/fixture.h"

static void blunders(void)
{
    char unterminated[2] = { 'a', 'b' };
    REQUIRE_FAILURE(lum_gui_end(engine), LUM_ERROR_INVALID, "no container is open");
    REQUIRE_FAILURE(lum_gui_row(engine, NULL), LUM_ERROR_INVALID, "lum_gui_row needs a panel");
    REQUIRE_OK(lum_gui_end(engine));
    REQUIRE(!lum_gui_cancelled(engine));
    REQUIRE_FAILURE(lum_gui_set_style(engine, LUM_GUI_STYLE(.font_size = NAN)), LUM_ERROR_INVALID, "other sizes");
    REQUIRE_OK(lum_gui_panel(engine, NULL));
    REQUIRE_FAILURE(lum_gui_label(engine, LUM_WIDGET("x", .width = -1)), LUM_ERROR_INVALID, "a size is negative");
    REQUIRE_FAILURE(lum_gui_label(engine, LUM_WIDGET("x", .anchor.x = 100)), LUM_ERROR_INVALID, "from 0 to 1");
    REQUIRE_FAILURE(lum_gui_image(engine, NULL), LUM_ERROR_INVALID, "an argument is NULL");
    REQUIRE(!lum_gui_slider(engine, LUM_WIDGET(.label = "empty"), &(float){ 0 }, 1, 1));
    REQUIRE_CONTAINS(lum_error_message(), "needs a finite range");
    REQUIRE(!lum_gui_text_field(engine, LUM_WIDGET(.name = "field"), unterminated, sizeof unterminated));
    REQUIRE_CONTAINS(lum_error_message(), "no terminator within 2 bytes");
    for (int i = 1; i < 40; i++)
        REQUIRE_STATUS(lum_gui_column(engine, NULL), i < 32 ? LUM_OK : i == 32 ? LUM_ERROR_LIMIT : LUM_ERROR_INVALID);
    for (int i = 1; i < 40; i++)
        REQUIRE_OK(lum_gui_end(engine));
    button("Sound");
}

TEST(blunders_are_named_and_harm_nothing)
{
    show(blunders, "");
    REQUIRE_CONTAINS(captured(), "lum_gui_end: no container is open");
    click("field");
    click("empty");
    click("Sound");
    REQUIRE_TEXT(heard(), "Sound; ");
}

static void crowd(void)
{
    lum_gui_panel(engine, MODAL);
    lum_gui_list(engine, NULL);
    for (int i = 2; i < 65536; i++)
        REQUIRE_OK(lum_gui_label(engine, LUM_WIDGET(.label = "alike")));
    REQUIRE_FAILURE(lum_gui_label(engine, LUM_WIDGET(.label = "more")), LUM_ERROR_LIMIT, "at most 65536 widgets");
    lum_gui_end(engine);
    lum_gui_end(engine);
}

TEST(frame_has_widgets_up_to_its_limit)
{
    show(crowd, "");
    REQUIRE(width_of("alike") > 24);
}

EACH_TICK(ask_in_a_tick)
{
    lum_gui_button(batch->engine, LUM_WIDGET(.label = "Fire"));
    return LUM_OK;
}

TEST(tick_is_refused_since_it_would_not_replay)
{
    capture_start();
    start_module(MODULE(.declare = declare_ask_in_a_tick), "--workers 0");
    REQUIRE_STATUS(lum_engine_step(engine, 1), LUM_ERROR_FAILED);
    REQUIRE_CONTAINS(captured(), "\"ask_in_a_tick\" calls lum_gui_button, which belongs in a frame");
    lum_engine_destroy(engine);
}
