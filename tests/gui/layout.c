/* Rows, columns and lists that size themselves. */
#include "gui/fixture.h"

static void square(const char *name, float width, float height, float grow)
{
    lum_gui_label(engine, LUM_WIDGET(.name = name, .grow = grow, .picture.size = { width, height }));
}

static void rows_and_columns(void)
{
    lum_gui_set_style(engine, LUM_GUI_STYLE(.padding = 10, .gap = 4));
    lum_gui_panel(engine, LUM_WIDGET(.name = "panel", .anchor = { 1, 1 }, .position = { -20, -30 }));
    square("top", 304, 50, 0);
    lum_gui_row(engine, NULL);
    square("fixed", 40, 20, 0);
    square("one", 10, 60, 1);
    square("two", 6, 20, 2);
    lum_gui_end(engine);
    lum_gui_end(engine);
}

TEST_EACH(panel_fits_its_contents_and_spare_room_goes_by_grow_at_any_size_of_window, 3)
{
    static const char *const sizes[] = { "--size 1280x720", "--size 640x360", "--size 3000x1440" };
    const float scale = (float[]){ 1, 0.5f, 2 }[_i], right = (float[]){ 1280, 640, 3000 }[_i];
    show(rows_and_columns, sizes[_i]);
    const lum_box panel = box_of("panel");
    REQUIRE_NEAR(panel.max.x, right - 20 * scale);
    REQUIRE_NEAR(panel.max.y, 690 * scale);
    REQUIRE_NEAR(width_of("panel"), 324 * scale);
    REQUIRE_NEAR(panel.max.y - panel.min.y, 134 * scale);
    REQUIRE_NEAR(width_of("fixed"), 40 * scale);
    REQUIRE_NEAR(width_of("one"), 90 * scale);
    REQUIRE_NEAR(width_of("two"), 166 * scale);
    REQUIRE_NEAR(box_of("two").max.x, panel.max.x - 10 * scale);
    REQUIRE_NEAR(box_of("one").min.y, panel.min.y + 64 * scale);
}

static const char sentence[] = "A sentence that is a good deal wider than the panel in which it stands";

static void narrow_panel(void)
{
    lum_gui_panel(engine, LUM_WIDGET(.name = "panel", .width = 236));
    lum_gui_label(engine, LUM_WIDGET(.label = sentence));
    button("Below");
    lum_gui_end(engine);
}

TEST(label_wraps_in_its_panel_and_moves_down_what_follows)
{
    show(narrow_panel, "");
    lum_vec2 line, wrapped;
    REQUIRE_OK(lum_text_measure(engine, LUM_TEXT(.font_size = 24), sentence, &line));
    REQUIRE_OK(lum_text_measure(engine, LUM_TEXT(.font_size = 24, .wrap_width = 200), sentence, &wrapped));
    REQUIRE(wrapped.y >= 3 * line.y);
    REQUIRE_NEAR(width_of(sentence), 200);
    REQUIRE_NEAR(box_of("Below").min.y, 18 + wrapped.y + 8);
}

static int row_count = 100;

static void long_list(void)
{
    lum_gui_panel(engine, LUM_WIDGET(.name = "panel", .flags = LUM_WIDGET_MODAL));
    lum_gui_list(engine, LUM_WIDGET(.name = "list"));
    for (int i = 0; i < row_count; i++)
        button(lum_frame_format(engine, "%d", i));
    lum_gui_end(engine);
    button("Close");
    lum_gui_end(engine);
}

static bool is_in_view(const char *label)
{
    return box_of(label).min.y > box_of("list").min.y - 0.1f && box_of(label).max.y < box_of("list").max.y + 0.1f;
}

TEST(list_shrinks_to_the_window_and_scrolls_by_the_wheel_and_its_bar)
{
    show(long_list, "");
    REQUIRE_NEAR(box_of("panel").max.y, 720);
    REQUIRE(is_in_view("0") && !is_in_view("20"));
    point_into("3");
    report((lum_control_event){ .kind = LUM_WHEEL_TURNED, .motion = { 0, -2 } });
    REQUIRE_TEXT(heard(), "");
    REQUIRE_NEAR(box_of("0").min.y, box_of("list").min.y - 144);

    point_at(box_of("list").max.x - 2, 200);
    REQUIRE_OK(lum_control_set(engine, LUM_MOUSE_LEFT, 1));
    point_at(0, 5000);
    REQUIRE_OK(lum_control_set(engine, LUM_MOUSE_LEFT, 0));
    REQUIRE_TEXT(heard(), "");
    REQUIRE_NEAR(box_of("99").max.y, box_of("list").max.y);

    row_count = 5;
    frame();
    REQUIRE(is_in_view("0") && is_in_view("4"));
}

TEST(row_that_is_scrolled_out_of_view_takes_no_click)
{
    show(long_list, "");
    click("Close");
    REQUIRE_TEXT(heard(), "Close; ");
}

TEST(focus_walks_a_list_to_its_end_and_stays_in_view)
{
    show(long_list, "");
    for (int i = 0; i < 40; i++)
        tap(LUM_PAD_DOWN);
    tap(LUM_PAD_A);
    REQUIRE_TEXT(heard(), "40; ");
    REQUIRE(is_in_view("40") && !is_in_view("41"));
    for (int i = 0; i < 10; i++)
        tap(LUM_KEY_PAGE_DOWN);
    tap(LUM_KEY_ENTER);
    tap(LUM_KEY_DOWN);
    tap(LUM_KEY_ENTER);
    REQUIRE_TEXT(heard(), "99; Close; ");
    tap(LUM_KEY_DOWN);
    REQUIRE(is_in_view("0"));
}

static void credits(void)
{
    lum_gui_panel(engine, MODAL);
    lum_gui_list(engine, LUM_WIDGET(.name = "list", .height = 100));
    square("names", 100, 190, 0);
    lum_gui_end(engine);
    button("Close");
    lum_gui_end(engine);
}

TEST(list_with_nothing_to_press_scrolls_by_keys_and_then_lets_the_focus_go)
{
    show(credits, "");
    tap(LUM_KEY_DOWN);
    tap(LUM_KEY_DOWN);
    tap(LUM_KEY_ENTER);
    REQUIRE_TEXT(heard(), "");
    REQUIRE_NEAR(box_of("names").max.y, box_of("list").max.y);
    tap(LUM_KEY_DOWN);
    tap(LUM_KEY_ENTER);
    REQUIRE_TEXT(heard(), "Close; ");
}
