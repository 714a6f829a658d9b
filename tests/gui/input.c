/* The mouse, the keyboard and the gamepad, and what of them the game still gets. */
#include "gui/fixture.h"

static void hud(void)
{
    lum_gui_panel(engine, LUM_WIDGET(.name = "solid"));
    lum_gui_label(engine, LUM_WIDGET(.label = "Tools"));
    button("Dig");
    lum_gui_end(engine);
    lum_gui_panel(engine, LUM_WIDGET(.anchor = { 1, 0 }, .flags = LUM_WIDGET_BARE));
    lum_gui_label(engine, LUM_WIDGET(.label = "Score"));
    button("Menu");
    lum_gui_end(engine);
}

TEST(click_on_a_widget_or_a_panel_does_not_reach_the_world)
{
    show(hud, "--size 800x600");
    click("Dig");
    click("Tools");
    click("Menu");
    REQUIRE_TEXT(heard(), "Dig; Menu; ");
    click("Score");
    point_at(400, 500);
    tap(LUM_MOUSE_RIGHT);
    REQUIRE_TEXT(heard(), "game 400; game 401; ");
    REQUIRE(lum_pointer_get(engine).position.y == 500 && lum_pointer_get(engine).window.x == 800);
}

TEST(hud_leaves_the_keys_to_the_game_even_after_a_click)
{
    show(hud, "");
    click("Dig");
    tap(LUM_KEY_SPACE);
    REQUIRE_TEXT(heard(), "game 32; Dig; ");
}

TEST(button_needs_both_the_press_and_the_release_and_the_game_gets_the_release_of_its_own_press)
{
    show(hud, "");
    point_into("Dig");
    REQUIRE_OK(lum_control_set(engine, LUM_MOUSE_LEFT, 1));
    point_at(600, 500);
    REQUIRE_OK(lum_control_set(engine, LUM_MOUSE_LEFT, 0));
    REQUIRE_TEXT(heard(), "");

    REQUIRE_OK(lum_control_set(engine, LUM_MOUSE_LEFT, 1));
    REQUIRE_TEXT(heard(), "game 400; ");
    point_into("Dig");
    REQUIRE_OK(lum_control_set(engine, LUM_MOUSE_LEFT, 0));
    REQUIRE_TEXT(heard(), "");
    REQUIRE(lum_control_released(engine, LUM_MOUSE_LEFT));
}

static bool is_open = true, is_in_options, is_on;
static float volume = 0.5f, step;
static lum_control key = LUM_KEY_J;

static void options(void)
{
    lum_gui_panel(engine, LUM_WIDGET(.name = "options", .flags = LUM_WIDGET_MODAL));
    if (lum_gui_toggle(engine, LUM_WIDGET(.label = "Subtitles"), &is_on))
        tell("%s; ", is_on ? "on" : "off");
    if (lum_gui_slider(engine, LUM_WIDGET("Volume", .step = step), &volume, 0, 1))
        tell("%.2f; ", volume);
    if (lum_gui_binding(engine, LUM_WIDGET(.label = "Jump"), &key))
        tell("bound %d; ", key);
    is_in_options = !lum_gui_cancelled(engine);
    lum_gui_end(engine);
}

static void pause_menu(void)
{
    hud();
    if (is_in_options)
        options();
    if (!is_open || is_in_options)
        return;
    lum_gui_panel(engine, LUM_WIDGET(.anchor = { 0.5f, 0.5f }, .flags = LUM_WIDGET_MODAL));
    is_open = !lum_gui_button(engine, LUM_WIDGET(.label = "Resume"));
    if (lum_gui_button(engine, LUM_WIDGET("Locked", .flags = LUM_WIDGET_DISABLED)))
        tell("Locked; ");
    for (int y = 0; y < 2; y++) {
        lum_gui_row(engine, NULL);
        for (int x = 0; x < 3; x++)
            button(lum_frame_format(engine, "%c%d", 'a' + y, x));
        lum_gui_end(engine);
    }
    is_in_options = lum_gui_button(engine, LUM_WIDGET(.label = "Options"));
    lum_gui_end(engine);
}

TEST_EACH(arrows_a_pad_and_a_stick_walk_a_grid_and_pass_over_what_is_disabled, 3)
{
    const lum_control down = (lum_control[]){ LUM_KEY_DOWN, LUM_PAD_DOWN, LUM_PAD(1, LUM_PAD_LEFT_STICK_DOWN) }[_i];
    const lum_control right = (lum_control[]){ LUM_KEY_RIGHT, LUM_PAD_RIGHT, LUM_PAD(1, LUM_PAD_LEFT_STICK_RIGHT) }[_i];
    const lum_control accept = (lum_control[]){ LUM_KEY_SPACE, LUM_PAD_A, LUM_PAD(1, LUM_PAD_A) }[_i];
    show(pause_menu, "");
    tap(down);
    for (int i = 0; i < 3; i++)
        tap(right);
    tap(accept);
    tap(down);
    tap(accept);
    REQUIRE_TEXT(heard(), "a2; b2; ");
}

TEST(tab_goes_in_order_and_wraps_around)
{
    show(pause_menu, "");
    tap(LUM_KEY_TAB);
    tap(LUM_KEY_ENTER);
    for (int i = 0; i < 3; i++)
        tap_with(LUM_KEY_LEFT_SHIFT, LUM_KEY_TAB);
    tap(LUM_KEY_ENTER);
    REQUIRE_TEXT(heard(), "game 340; game 340; game 340; a0; b2; ");
}

TEST(modal_panel_takes_every_click_and_leaves_other_keys_to_the_game)
{
    show(pause_menu, "");
    click("Dig");
    click("Locked");
    tap(LUM_KEY_ESCAPE);
    tap(LUM_KEY_I);
    REQUIRE_TEXT(heard(), "game 73; ");
}

TEST(press_that_closes_a_menu_never_reaches_the_game)
{
    show(pause_menu, "");
    for (int i = 0; i < 4; i++) {
        REQUIRE_OK(lum_control_set(engine, LUM_PAD_A, 1)); /* a gamepad is polled in each frame */
        REQUIRE_TEXT(heard(), "");
    }
    REQUIRE(!is_open);
    REQUIRE_OK(lum_control_set(engine, LUM_PAD_A, 0));
    tap(LUM_PAD_A);
    REQUIRE_TEXT(heard(), "game 512; ");
}

TEST(stick_that_wavers_steps_once)
{
    is_in_options = true;
    show(pause_menu, "");
    for (int i = 0; i < 6; i++)
        REQUIRE_OK(lum_control_set(engine, LUM_PAD_LEFT_STICK_DOWN, i % 2 ? 0.45f : 0.55f));
    tap(LUM_KEY_RIGHT);
    REQUIRE_TEXT(heard(), "0.55; ");
}

TEST(focus_comes_back_to_the_button_that_opened_a_submenu)
{
    show(pause_menu, "");
    REQUIRE_OK(lum_gui_press(engine, "Options"));
    frame();
    frame();
    tap(LUM_KEY_ENTER);
    REQUIRE_TEXT(heard(), "on; ");
    tap(LUM_PAD_B);
    frame();
    REQUIRE(!is_in_options);
    tap(LUM_KEY_ENTER);
    frame();
    REQUIRE(is_in_options);
}

TEST(slider_follows_a_drag_beyond_its_ends_and_keeps_to_its_steps)
{
    is_in_options = true;
    step = 0.25f;
    show(pause_menu, "");
    const lum_box box = box_of("Volume");
    const float y = (box.min.y + box.max.y) / 2;
    point_at(box.min.x + 15, y);
    tap(LUM_MOUSE_LEFT);
    REQUIRE_TEXT(heard(), "");
    point_at(box.max.x - 12 - 6 - 204 * 0.3f, y);
    REQUIRE_OK(lum_control_set(engine, LUM_MOUSE_LEFT, 1));
    REQUIRE_TEXT(heard(), "0.75; ");
    point_at(5000, 0);
    REQUIRE_TEXT(heard(), "1.00; ");
    REQUIRE_OK(lum_control_set(engine, LUM_MOUSE_LEFT, 0));
    point_at(0, y);
    tap(LUM_KEY_RIGHT);
    REQUIRE_TEXT(heard(), "");
    tap(LUM_KEY_LEFT);
    report((lum_control_event){ .control = LUM_KEY_LEFT, .value = 1 });
    report((lum_control_event){ .kind = LUM_CONTROL_REPEATED, .control = LUM_KEY_LEFT, .value = 1 });
    REQUIRE_TEXT(heard(), "0.25; ");
}

TEST(binding_takes_the_next_control_unless_that_is_escape)
{
    is_in_options = true;
    show(pause_menu, "");
    click("Jump");
    tap(LUM_KEY_ESCAPE);
    REQUIRE_TEXT(heard(), "");
    REQUIRE(is_in_options);
    tap(LUM_KEY_ENTER);
    frame();
    tap(LUM_KEY_DOWN);
    tap(LUM_KEY_K);
    REQUIRE_TEXT(heard(), "game 75; bound 264; ");
}

TEST(test_presses_by_label_only_what_a_player_could)
{
    show(pause_menu, "");
    REQUIRE_FAILURE(lum_gui_press(engine, "Dig"), LUM_ERROR_INVALID, "\"Dig\" is behind a modal panel");
    REQUIRE_FAILURE(lum_gui_press(engine, "Locked"), LUM_ERROR_INVALID, "\"Locked\" is disabled");
    REQUIRE_FAILURE(lum_gui_press(engine, "No\033ne"), LUM_ERROR_NOT_FOUND, "\"No\\x1bne\" is no widget");
    REQUIRE_OK(lum_gui_press(engine, "b1"));
    REQUIRE_TEXT(heard(), "b1; ");
    REQUIRE_TEXT(heard(), "");
}

static int first_row;

static void rows_alike(void)
{
    lum_gui_panel(engine, MODAL);
    for (int i = first_row; i < 3; i++) {
        lum_gui_row(engine, LUM_WIDGET(.name = lum_frame_format(engine, "row %d", i)));
        for (int twin = 0; twin < 2; twin++)
            if (lum_gui_button(engine, LUM_WIDGET(.label = "Delete")))
                tell("%d.%d; ", i, twin);
        lum_gui_end(engine);
    }
    lum_gui_end(engine);
}

TEST(widgets_of_one_label_keep_their_identity_when_a_row_before_them_goes)
{
    show(rows_alike, "");
    REQUIRE_FAILURE(lum_gui_press(engine, "Delete"), LUM_ERROR_INVALID, "several widgets");
    tap(LUM_KEY_DOWN);
    tap(LUM_KEY_RIGHT);
    tap(LUM_KEY_ENTER);
    first_row = 1;
    REQUIRE_TEXT(heard(), "1.1; ");
    first_row = 2;
    frame();
    tap(LUM_KEY_ENTER);
    REQUIRE_TEXT(heard(), "2.0; ");
}

typedef struct purchase {
    int32_t coins;
} purchase;

static lum_component PURCHASE, SPENT;

static lum_status offer(lum_batch *batch)
{
    lum_gui_panel(engine, MODAL);
    if (lum_gui_button(engine, LUM_WIDGET(.label = "Buy")))
        lum_input_post(lum_engine_input(batch->engine), PURCHASE, &(purchase){ 5 });
    return lum_gui_end(engine);
}

static lum_status pay(lum_batch *batch)
{
    size_t count;
    const purchase *bought = lum_batch_events(batch, PURCHASE, &count);
    purchase *spent = lum_singleton_write(batch->world, SPENT);
    spent->coins += (count ? bought->coins : 0) + 100 * lum_control_pressed(batch->engine, LUM_KEY_SPACE);
    return LUM_OK;
}

static lum_status declare_shop(lum_engine *own)
{
    typedef purchase spent;
    lum_world *world = lum_engine_world(own);
    PURCHASE = LUM_EVENT_TYPE(world, purchase, LUM_FIELD(purchase, coins));
    SPENT = LUM_SINGLETON(world, spent, LUM_FIELD(spent, coins));
    lum_system_add(world, LUM_SYSTEM(.name = "pay", .run = pay, .reads = { PURCHASE }, .writes = { SPENT }));
    return lum_system_add(lum_world_local(world), LUM_SYSTEM(.name = "offer", .run = offer, .stage = LUM_STAGE_RENDER));
}

TEST(game_with_a_menu_replays_and_rolls_back)
{
    enter_scratch_directory();
    const lum_module *shop = MODULE(.declare = declare_shop);
    for (int run = 0; run < 2; run++) {
        start_module(shop, "%s shop.replay", run ? "--replay" : "--record");
        for (int i = 0; i < 3; i++) {
            REQUIRE_OK(lum_engine_step(engine, 2));
            if (!run)
                tap(LUM_KEY_SPACE);
        }
        REQUIRE_OK(lum_engine_step(engine, 3));
        REQUIRE_EQUAL(((const purchase *)lum_singleton_read(lum_engine_world(engine), SPENT))->coins, 15);
        REQUIRE_EQUAL(lum_engine_stop(engine), 0);
        lum_engine_destroy(engine);
    }
    REQUIRE_EQUAL(run_module(shop, "--replay shop.replay --check-rollback"), 0);
}
