/* The title screen, the pause menu and the settings. They run in frames, and reach the game only by an event. */
#include "islands.h"

typedef enum page {
    FRONT_PAGE,
    SETTINGS_PAGE,
    SAVES_PAGE,
} page;

typedef struct menu {
    page page;
} menu;

static lum_component MENU;

static const char *const headings[] = {
    [AT_TITLE] = "ISLANDS", [PAUSED] = "Paused", [WON] = "You made it!", [LOST] = "Game over"
};

static void show_front_page(lum_engine *engine, menu *shown, phase now)
{
    const char *play = now == AT_TITLE ? "Play" : now == PAUSED ? "Resume" : "Play again";
    lum_gui_label(engine, LUM_WIDGET(headings[now], .font_size = 64, .color = GOLD));
    lum_gui_label(engine, LUM_WIDGET(.label = "Reach the beacon before the time is up"));
    if (lum_gui_button(engine, LUM_WIDGET(.label = play)) || (now == PAUSED && lum_gui_cancelled(engine)))
        lum_input_post(lum_engine_input(engine), CONFIRMATION, &(confirmation){ now });
    if (lum_gui_button(engine, LUM_WIDGET(.label = "Saved games")))
        shown->page = SAVES_PAGE;
    if (lum_gui_button(engine, LUM_WIDGET(.label = "Settings")))
        shown->page = SETTINGS_PAGE;
    if (lum_gui_button(engine, LUM_WIDGET(.label = "Quit")))
        lum_engine_quit(engine, 0);
}

static void show_settings(lum_engine *engine)
{
    lum_gui_toggle(engine, LUM_WIDGET(.label = "Full screen"), &lum_preferences_window(engine)->fullscreen);
    lum_gui_slider(engine, LUM_WIDGET(.label = "Music"), lum_preferences_volume(engine, LUM_BUS_MUSIC), 0, 1);
    lum_gui_slider(engine, LUM_WIDGET(.label = "Effects"), lum_preferences_volume(engine, LUM_BUS_EFFECTS), 0, 1);
    show_bindings(engine);
}

static lum_status show_menus(lum_batch *batch)
{
    lum_engine *engine = batch->engine;
    const progress *game = lum_singleton_read(lum_engine_world(engine), PROGRESS);
    menu *shown = lum_singleton_write(batch->world, MENU);
    const page open = shown->page = game->phase == PLAYING ? FRONT_PAGE : shown->page;
    if (game->phase == PLAYING)
        return LUM_OK;
    lum_gui_panel(engine, LUM_WIDGET(.name = lum_frame_format(engine, "page %d", open), .width = open ? 760 : 520,
                                     .align = LUM_ALIGN_CENTER, .anchor = { 0.5f, 0.5f }, .flags = LUM_WIDGET_MODAL));
    if (open == FRONT_PAGE)
        show_front_page(engine, shown, game->phase);
    else if (open == SETTINGS_PAGE)
        show_settings(engine);
    else
        show_saves(engine, game->phase == PAUSED);
    if (open != FRONT_PAGE && (lum_gui_button(engine, LUM_WIDGET(.label = "Back")) || lum_gui_cancelled(engine)))
        shown->page = FRONT_PAGE;
    return lum_gui_end(engine);
}

void declare_menus(lum_engine *engine)
{
    lum_world *local = lum_world_local(lum_engine_world(engine));
    MENU = LUM_SINGLETON(local, menu, LUM_FIELD(menu, page));
    lum_system_add(local,
                   LUM_SYSTEM(.name = "show menus", .run = show_menus, .stage = LUM_STAGE_RENDER, .writes = { MENU }));
}
