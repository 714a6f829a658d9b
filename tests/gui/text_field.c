/* Typing, selecting and the clipboard. */
#include "gui/fixture.h"

static char text[32];
static size_t capacity = sizeof text;

static void chat(void)
{
    lum_gui_panel(engine, NULL);
    if (lum_gui_text_field(engine, LUM_WIDGET(.name = "chat", .flags = LUM_WIDGET_FOCUSED), text, capacity))
        tell("said %s; ", text);
    lum_gui_end(engine);
}

static void begin_with(const char *initial)
{
    memcpy(text, initial, strlen(initial) + 1);
    show(chat, "");
}

static const char *typed(const char *more)
{
    REQUIRE_OK(lum_gui_type(engine, more));
    frame();
    return text;
}

TEST(field_has_the_keys_until_enter_and_again_after_a_click)
{
    begin_with("a");
    tap(LUM_KEY_W);
    report((lum_control_event){ .kind = LUM_TEXT_TYPED, .text = "w" });
    tap(LUM_KEY_SPACE);
    report((lum_control_event){ .kind = LUM_TEXT_TYPED, .text = " " });
    tap(LUM_KEY_F5);
    tap(LUM_KEY_ENTER);
    tap(LUM_KEY_W);
    report((lum_control_event){ .kind = LUM_TEXT_TYPED, .text = "w" });
    REQUIRE_TEXT(heard(), "game 294; game 87; game \"w\"; said aw ; ");
    REQUIRE_FAILURE(lum_gui_type(engine, "x"), LUM_ERROR_INVALID, "no text field has the focus");
    click("chat");
    REQUIRE_TEXT(typed("é"), "aw é");
}

TEST(backspace_and_the_arrows_go_by_grapheme_cluster)
{
    begin_with("ae\u0301z\U0001F44D\U0001F3FD");
    tap(LUM_KEY_BACKSPACE);
    tap(LUM_KEY_LEFT);
    tap(LUM_KEY_LEFT);
    REQUIRE_TEXT(typed("-"), "a-e\u0301z");
    tap(LUM_KEY_DELETE);
    REQUIRE_TEXT(typed(""), "a-z");
}

TEST(selection_is_cut_copied_and_replaced)
{
    begin_with("one two three");
    tap(LUM_KEY_HOME);
    tap_with(LUM_KEY_LEFT_CONTROL, LUM_KEY_RIGHT);
    tap_with(LUM_KEY_RIGHT_SHIFT, LUM_KEY_END);
    tap_with(LUM_KEY_LEFT_CONTROL, LUM_KEY_X);
    REQUIRE_TEXT(typed(""), "one");
    REQUIRE_TEXT(lum_window_get_clipboard(engine), " two three");
    tap(LUM_KEY_HOME);
    tap_with(LUM_KEY_LEFT_CONTROL, LUM_KEY_V);
    tap_with(LUM_KEY_LEFT_CONTROL, LUM_KEY_BACKSPACE);
    REQUIRE_TEXT(typed(""), " two one");
    tap_with(LUM_KEY_LEFT_CONTROL, LUM_KEY_A);
    tap_with(LUM_KEY_LEFT_CONTROL, LUM_KEY_C);
    REQUIRE_TEXT(typed("new"), "new");
    REQUIRE_TEXT(lum_window_get_clipboard(engine), " two one");
    tap_with(LUM_KEY_LEFT_CONTROL, LUM_KEY_A);
    tap(LUM_KEY_LEFT);
    REQUIRE_TEXT(typed("a "), "a new");
}

static void point_before(size_t offset)
{
    lum_box caret;
    REQUIRE_OK(lum_text_get_caret(engine, LUM_TEXT(.font_size = 24), text, offset, &caret));
    point_at(box_of("chat").min.x + 12 + 6 + caret.min.x, box_of("chat").min.y + 20);
}

TEST(drag_selects)
{
    begin_with("one two three");
    point_before(6);
    REQUIRE_OK(lum_control_set(engine, LUM_MOUSE_LEFT, 1));
    point_before(2);
    REQUIRE_OK(lum_control_set(engine, LUM_MOUSE_LEFT, 0));
    REQUIRE_TEXT(typed("_"), "on_o three");
}

TEST(double_click_selects_a_word)
{
    begin_with("one two three");
    point_before(4);
    tap(LUM_MOUSE_LEFT);
    tap(LUM_MOUSE_LEFT);
    REQUIRE_TEXT(typed("2"), "one 2 three");
}

TEST(paste_becomes_one_line_of_whole_characters_that_fit)
{
    capacity = 10;
    begin_with("<>");
    tap(LUM_KEY_LEFT);
    REQUIRE_OK(lum_window_set_clipboard(engine, "a\r\nb\033%n€€\n"));
    tap_with(LUM_KEY_LEFT_SHIFT, LUM_KEY_INSERT);
    REQUIRE_TEXT(typed("\xff€"), "<a b%n>");
    REQUIRE_TEXT(typed("xyz"), "<a b%nxy>");
}

TEST(game_may_change_the_text_under_the_caret)
{
    begin_with("a long text");
    tap_with(LUM_KEY_LEFT_SHIFT, LUM_KEY_HOME);
    tap_with(LUM_KEY_LEFT_SHIFT, LUM_KEY_RIGHT);
    frame();
    memcpy(text, "€", sizeof "€");
    REQUIRE_TEXT(typed("x"), "x");
}
