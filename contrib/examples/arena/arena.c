/* arena [--serve | --join ADDRESS] [--bot]: up to eight pilots shoot their way through a swarm of drones.
 *
 * This file reads the arguments, and puts together the halves that they ask for. server.h has the rules, and client.h
 * what a player does, sees and hears. A host is both. The two share state.h. */
#include "art.h"
#include "client.h"
#include "commands.h"
#include "server.h"

#include <string.h>

static struct {
    const char *server_address; /* NULL where this process is the server */
    bool is_dedicated, is_bot;
} role;

static bool read_arguments(lum_engine *engine)
{
    const char *word;
    for (size_t i = 0; (word = lum_engine_argument(engine, i)); i++) {
        if (strcmp(word, "--serve") == 0)
            role.is_dedicated = true;
        else if (strcmp(word, "--bot") == 0)
            role.is_bot = true;
        else if (strcmp(word, "--join") == 0 && i + 1 < lum_engine_argument_count(engine))
            role.server_address = lum_engine_argument(engine, ++i);
        else
            return false;
    }
    return !role.is_dedicated || (!role.is_bot && !role.server_address);
}

static lum_status declare_presentation(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    declare_looks(world);
    declare_sparks(world);
    declare_camera(world);
    declare_sound(engine);
    declare_hud(world);
    return declare_art(engine);
}

/* Within a stage, systems take effect in the order of these calls. A declaration that is refused fails the run by
 * itself, so few of them need a check. */
static lum_status declare(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    if (!read_arguments(engine)) {
        lum_engine_quit(engine, 2);
        return lum_fail(LUM_ERROR_INVALID, "usage: lumina-run [OPTION...] arena [--serve | [--join ADDRESS] [--bot]]");
    }
    declare_state(engine);
    declare_commands(engine, !role.server_address);
    lum_input_sampler *sample = role.is_dedicated ? NULL : role.is_bot ? declare_bot(world) : declare_controls(engine);
    if (declare_network(engine, role.server_address, sample) != LUM_OK)
        return lum_error_status();
    declare_ships(world);
    if (!role.server_address) {
        declare_referee(world);
        declare_swarm(world);
        declare_combat(world);
    }
    return role.is_dedicated ? LUM_OK : declare_presentation(engine);
}

static lum_status start(lum_engine *engine)
{
    lum_world *world = lum_engine_world(engine);
    if (!role.server_address && start_swarm(world))
        return lum_error_status();
    if (!role.is_dedicated && (start_scenery(world) || start_camera(world) || start_music(engine)))
        return lum_error_status();
    return LUM_OK;
}

LUM_MODULE(.name = "arena", .declare = declare, .start = start);
