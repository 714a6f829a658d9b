/* The figures round the edge of the window, and the title, the pause and the result in its middle. */
#include "art.h"
#include "client.h"

#define INK LUM_RGB(0xf2f5ff)
#define DIM LUM_RGB(0x9aa5d6)
#define CYAN LUM_RGB(0x2fd5ff)
#define GOLD LUM_RGB(0xffb627)
#define RED LUM_RGB(0xff3b6b)
#define SHADE lum_color_with_alpha(LUM_RGB(0x04040d), 0.93f)
#define PLAIN ((lum_texture){ 0 })
#define DESIGN_SIZE ((lum_vec2){ 1280, 720 })

/* A part of the window to draw from. */
typedef struct corner {
    lum_engine *engine;
    lum_vec2 anchor;
} corner;

#define PRINT(from, x, y, points, ink, ...)                                                                         \
    lum_draw_text((from).engine,                                                                                    \
                  LUM_TEXT(.anchor = (from).anchor, .position = { x, y, 0 }, .font_size = (points), .color = (ink), \
                           .design_size = DESIGN_SIZE),                                                             \
                  __VA_ARGS__)

static void show(corner from, float x, float y, lum_vec2 size, lum_color tint, lum_texture texture)
{
    lum_draw_picture(from.engine,
                     LUM_PICTURE(.sprite = { .texture = texture, .tint = tint, .size = size }, .anchor = from.anchor,
                                 .position = { x, y, 0 }, .design_size = DESIGN_SIZE));
}

/* It is centred on its corner. */
static void show_bar(corner from, float y, float width, float share, lum_color color)
{
    const float filled = width * lum_clamp(share, 0, 1);
    show(from, 0, y, (lum_vec2){ width, 8 }, lum_color_with_alpha(color, 0.2f), PLAIN);
    if (filled > 0)
        show(from, (filled - width) / 2, y, (lum_vec2){ filled, 8 }, color, PLAIN);
}

static void draw_scores(lum_engine *engine, const match *game)
{
    const corner left = { engine, { 0, 0 } };
    PRINT(left, 24, 11, 28, GOLD, "×%u", match_multiplier(game));
    PRINT(left, 90, 11, 28, INK, "%u", game->score);
    float y = 44;
    for (uint32_t seat = 0; seat < SEAT_COUNT; seat++) {
        const ship *pilot = lum_entity_read(lum_engine_world(engine), game->ships[seat], SHIP);
        if (pilot && pilot->score != game->score)
            PRINT(left, 24, y += 22, 16, seat_color(seat), "Pilot %u   %u", seat + 1, pilot->score);
    }
}

static void draw_figures(lum_engine *engine, const match *game, const ship *own)
{
    const corner top = { engine, { 0.5f, 0 } }, right = { engine, { 1, 0 } }, bottom = { engine, { 0.5f, 1 } };
    show(top, 0, 0, (lum_vec2){ 8000, 56 }, SHADE, PLAIN);
    draw_scores(engine, game);
    show_bar(top, 14, 420, match_progress(game), CYAN);
    PRINT(top, 0, 28, 16, INK, "%u / %u drones", game->kills, game->goal);
    show(right, -64, 6, (lum_vec2){ 44, 44 }, RED, art.ship);
    PRINT(right, -24, 11, 28, INK, "%u", game->lives);

    const bool is_ready = own->charge >= 1;
    show(bottom, 0, -12, (lum_vec2){ 250, 52 }, SHADE, PLAIN);
    show_bar(bottom, -24, 220, own->charge, is_ready ? GOLD : DIM);
    PRINT(bottom, 0, -38, 16, is_ready ? GOLD : DIM, is_ready ? "NOVA: press Space" : "NOVA");
}

static void draw_banner(corner middle, lum_color color, const char *heading)
{
    show(middle, 0, 0, (lum_vec2){ 8000, 330 }, SHADE, PLAIN);
    show(middle, 0, -165, (lum_vec2){ 8000, 2 }, lum_color_with_alpha(color, 0.5f), PLAIN);
    show(middle, 0, 165, (lum_vec2){ 8000, 2 }, lum_color_with_alpha(color, 0.5f), PLAIN);
    show(middle, 0, -90, (lum_vec2){ 900, 170 }, lum_color_with_alpha(color, 0.12f), art.glow);
    PRINT(middle, 0, -90, 88, color, "%s", heading);
}

static void draw_invitation(corner middle, const match *game)
{
    if (game->missing_pilots > 0)
        PRINT(middle, 0, 70, 24, GOLD, "Waiting for %u more to join", game->missing_pilots);
    else
        PRINT(middle, 0, 70, 24, lum_color_with_alpha(GOLD, 0.75f + 0.25f * (float)lum_sin_double(4 * game->clock)),
              "Enter to play, Q to quit");
}

static void draw_title(corner middle, const match *game)
{
    draw_banner(middle, CYAN, "A R E N A");
    PRINT(middle, 0, -16, 22, INK, "Destroy the swarm before it destroys you.");
    PRINT(middle, 0, 16, 17, DIM, "Red drones hunt. Gold ones blow up their shoal.");
    draw_invitation(middle, game);
    PRINT(middle, 0, 124, 17, DIM, "WASD  fly      Mouse or arrows  shoot      Space  nova      P  pause");
}

static void draw_result(corner middle, const match *game)
{
    draw_banner(middle, game->phase == PHASE_WON ? CYAN : RED, game->phase == PHASE_WON ? "VICTORY" : "OVERRUN");
    PRINT(middle, 0, 0, 28, INK, "%u points", game->score);
    draw_invitation(middle, game);
}

static void draw_pause(corner middle)
{
    draw_banner(middle, GOLD, "PAUSED");
    PRINT(middle, 0, 40, 24, INK, "P to go on, Q to quit");
}

static void draw_connection(corner middle, lum_peer_event_kind state)
{
    draw_banner(middle, DIM, "A R E N A");
    if (state == LUM_PEER_CONNECTED)
        PRINT(middle, 0, 40, 24, INK, "Joining…");
    else
        PRINT(middle, 0, 40, 24, INK, "No game: %s. Q to quit", lum_peer_event_text(state));
}

static lum_status draw_hud(lum_batch *batch)
{
    const match *game = lum_singleton_read(batch->world, MATCH);
    const ship *own = lum_entity_read(batch->world, player_ship(batch->engine), SHIP);
    const corner middle = { batch->engine, { 0.5f, 0.5f } };
    if (!own)
        draw_connection(middle, connection_state(batch->world));
    else if (game->phase == PHASE_TITLE)
        draw_title(middle, game);
    else if (game->phase != PHASE_PLAYING)
        draw_result(middle, game);
    else if (game->is_paused)
        draw_pause(middle);
    if (own && game->phase != PHASE_TITLE)
        draw_figures(batch->engine, game, own);
    return LUM_OK;
}

void declare_hud(lum_world *world)
{
    lum_system_add(world, LUM_SYSTEM(.name = "draw hud", .run = draw_hud, .stage = LUM_STAGE_RENDER,
                                     .flags = LUM_SYSTEM_MAIN_THREAD));
}
