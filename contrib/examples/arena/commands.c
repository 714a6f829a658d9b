/* Lets an operator see the match, and ask of it what a pilot can. */
#include "commands.h"
#include "server.h"

#include <inttypes.h>
#include <string.h>

static lum_status show_scoreboard(lum_console_call *call)
{
    lum_world *world = lum_engine_world(call->engine);
    const match *game = lum_singleton_read(world, MATCH);
    lum_console_print(call, "phase: %s", match_phase_name(game));
    lum_console_print(call, "clock: %.3f", game->clock);
    lum_console_print(call, "kills: %u", game->kills);
    lum_console_print(call, "lives: %u", game->lives);
    lum_console_print(call, "score: %u", game->score);
    for (uint32_t seat = 0; seat < SEAT_COUNT; seat++) {
        const ship *pilot = lum_entity_read(world, game->ships[seat], SHIP);
        const lum_transform *place = lum_entity_read(world, game->ships[seat], LUM_TRANSFORM);
        if (pilot && place)
            lum_console_print(call, "pilot %u: %u points at %ld %ld", seat + 1, pilot->score,
                              lroundf(place->position.x), lroundf(place->position.y));
    }

    lum_render_statistics drawn = { .size = sizeof drawn };
    const lum_status status = lum_render_get_statistics(call->engine, &drawn);
    lum_console_print(call, "sprites: %" PRIu64, drawn.sprites);
    return status;
}

static lum_status ask(lum_console_call *call)
{
    if (strcmp(call->words[0], "start") == 0)
        return take_request(lum_engine_world(call->engine), REQUEST_START);
    if (strcmp(call->words[0], "pause") == 0)
        return take_request(lum_engine_world(call->engine), REQUEST_PAUSE);
    if (strcmp(call->words[0], "resume") == 0)
        return take_request(lum_engine_world(call->engine), REQUEST_RESUME);
    return lum_fail(LUM_ERROR_INVALID, "a match can start, pause or resume, but not \"%s\"", call->words[0]);
}

void declare_commands(lum_engine *engine, bool serves)
{
    lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "scoreboard", .help = "show the match and its pilots",
                                                .run = show_scoreboard, .flags = LUM_CONSOLE_READ_ONLY));
    if (serves)
        lum_console_add(engine, LUM_CONSOLE_COMMAND(.name = "match", .usage = "start|pause|resume",
                                                    .help = "do what a pilot's keys do", .run = ask));
}
