/* The text over the picture: the score and the clock, and a card for each phase but play. */
#include "islands.h"

#define DESIGN_SIZE ((lum_vec2){ 1280, 720 })
#define HUD_TEXT(...) LUM_TEXT(__VA_ARGS__, .design_size = DESIGN_SIZE)

typedef struct card {
    const char *title, *line, *keys;
} card;

static const card cards[] = {
    [AT_TITLE] = { "ISLANDS", "Reach the beacon before the time is up",
                   "Enter: play     C: continue     WASD: run     Space: jump     Q, E: look     Esc: pause" },
    [PAUSED] = { "Paused", "A crate on the red plate starts the lift", "Esc: go on     C: back to the last flag" },
    [WON] = { "You made it!", "The beacon is lit", "Enter: play again" },
    [LOST] = { "Game over", "The beacon stays dark", "Enter: play again     C: back to the last flag" },
};

static void draw_panel(lum_engine *engine, lum_vec2 anchor, float y, lum_vec2 size)
{
    lum_draw_picture(engine, LUM_PICTURE(.sprite = { .tint = { 0.04f, 0.09f, 0.2f, 0.8f }, .size = size },
                                         .position = { 0, y, 0 }, .anchor = anchor, .design_size = DESIGN_SIZE));
}

static void draw_centred(lum_engine *engine, float y, float font_size, lum_color color, const char *text)
{
    lum_draw_text(engine,
                  HUD_TEXT(.position = { 0, y, 0 }, .anchor = { 0.5f, 0.5f }, .font_size = font_size, .color = color),
                  "%s", text);
}

static void draw_card(lum_engine *engine, const card *shown)
{
    draw_panel(engine, (lum_vec2){ 0.5f, 0.5f }, -130, (lum_vec2){ 8192, 170 });
    draw_centred(engine, -170, 64, LUM_RGB(0xffcf3f), shown->title);
    draw_centred(engine, -112, 22, LUM_RGB(0xffffff), shown->line);
    draw_centred(engine, -72, 16, LUM_RGB(0xcfeaff), shown->keys);
}

static void draw_status(lum_engine *engine, const progress *game)
{
    static const char hearts[] = "♥♥♥♥♥♥♥♥♥";
    const int seconds = (int)ceilf(game->seconds_left);
    draw_panel(engine, (lum_vec2){ 0.5f, 0 }, 0, (lum_vec2){ 8192, 44 });
    lum_draw_text(engine, HUD_TEXT(.position = { 16, 4, 0 }, .font_size = 30, .color = LUM_RGB(0xff5a5f)), "%.*s",
                  game->hearts * (int)(sizeof "♥" - 1), hearts);
    lum_draw_text(engine, HUD_TEXT(.position = { 0, 8, 0 }, .anchor = { 0.5f, 0 }, .font_size = 24), "%d:%02d",
                  seconds / 60, seconds % 60);
    lum_draw_text(engine,
                  HUD_TEXT(.position = { -16, 8, 0 }, .anchor = { 1, 0 }, .font_size = 24, .color = LUM_RGB(0xffcf3f)),
                  "Coins %d     Score %d", game->coins, game->score);
}

static lum_status draw_hud(lum_batch *batch)
{
    const progress *game = lum_singleton_read(batch->world, PROGRESS);
    if (game->phase != AT_TITLE)
        draw_status(batch->engine, game);
    if (game->phase != PLAYING)
        draw_card(batch->engine, &cards[game->phase]);
    if (game->notice_ticks) {
        draw_panel(batch->engine, (lum_vec2){ 0.5f, 1 }, -32, (lum_vec2){ 420, 44 });
        lum_draw_text(batch->engine, HUD_TEXT(.position = { 0, -40, 0 }, .anchor = { 0.5f, 1 }, .font_size = 24), "%s",
                      game->notice);
    }
    return LUM_OK;
}

void declare_hud(lum_engine *engine)
{
    lum_system_add(lum_engine_world(engine),
                   LUM_SYSTEM(.name = "draw hud", .run = draw_hud, .stage = LUM_STAGE_RENDER, .reads = { PROGRESS }));
}
