/* The hearts, the clock and the score, and a notice now and then. */
#include "islands.h"

static lum_status show_hud(lum_batch *batch)
{
    lum_engine *engine = batch->engine;
    const progress *game = lum_singleton_read(batch->world, PROGRESS);
    const int seconds = (int)ceilf(game->seconds_left);
    if (game->phase != AT_TITLE) {
        const char *hearts = lum_frame_format(engine, "%.*s", game->hearts * (int)(sizeof "♥" - 1), "♥♥♥♥♥♥♥♥♥");
        const char *clock = lum_frame_format(engine, "%d:%02d", seconds / 60, seconds % 60);
        const char *score = lum_frame_format(engine, "Coins %d     Score %d", game->coins, game->score);
        lum_gui_panel(engine, LUM_WIDGET(.grow = 1));
        lum_gui_row(engine, NULL);
        lum_gui_label(engine, LUM_WIDGET(hearts, .width = 400, .color = LUM_RGB(0xff5a5f)));
        lum_gui_label(engine, LUM_WIDGET(clock, .grow = 1, .align = LUM_ALIGN_CENTER));
        lum_gui_label(engine, LUM_WIDGET(score, .width = 400, .align = LUM_ALIGN_RIGHT, .color = GOLD));
        lum_gui_end(engine);
        lum_gui_end(engine);
    }
    if (game->notice_ticks) {
        lum_gui_panel(engine, LUM_WIDGET(.anchor = { 0.5f, 1 }, .position = { 0, -24 }));
        lum_gui_label(engine, LUM_WIDGET(.label = game->notice));
        lum_gui_end(engine);
    }
    return LUM_OK;
}

void declare_hud(lum_engine *engine)
{
    lum_gui_set_style(engine, LUM_GUI_STYLE(.padding = 14, .accent = GOLD, .panel.color = { 0.04f, 0.09f, 0.2f, 0.96f },
                                            .widget.color = LUM_RGB(0x24406e)));
    lum_system_add(lum_engine_world(engine), LUM_SYSTEM(.name = "show hud", .run = show_hud, .stage = LUM_STAGE_RENDER,
                                                        .flags = LUM_SYSTEM_MAIN_THREAD, .reads = { PROGRESS }));
}
