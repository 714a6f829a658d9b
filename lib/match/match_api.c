/* The calls of <lumina/match.h>. */
#include "asset/assets.h"
#include "base/sized_struct.h"
#include "match/match.h"
#include "replication/players.h"
#include "world/access_check.h"

#include <inttypes.h>
#include <stdio.h>

static lum_status read_declaration(lum_match_declaration *own, const lum_world *world, const lum_match_desc *desc)
{
    *own = (lum_match_declaration){ lum_world_type(world, desc->input), desc->sample, LUM_MAX(desc->min_players, 1),
                                    desc->max_players ? desc->max_players : LUM_MAX_PLAYERS, "" };
    if (lum_players_check_input(own->input) != LUM_OK)
        return lum_error_status();
    if (!own->sample)
        return lum_fail(LUM_ERROR_INVALID, "a match needs a .sample");
    if (own->max_players > LUM_MAX_PLAYERS || own->min_players > own->max_players)
        return lum_fail(LUM_ERROR_LIMIT, "a match has at most %d players, and no more .min_players than .max_players",
                        LUM_MAX_PLAYERS);
    if ((size_t)snprintf(own->version, sizeof own->version, "%s", desc->version ? desc->version : "") >=
        sizeof own->version)
        return lum_fail(LUM_ERROR_LIMIT, "a match's .version has at most %zu bytes", sizeof own->version - 1);
    return LUM_OK;
}

lum_status lum_match_declare(lum_engine *engine, const lum_match_desc *desc)
{
    lum_match_desc own;
    lum_match_declaration declared;
    lum_match *match = lum_subsystem_require(engine, &lum_match_subsystem, __func__);
    if (!match || lum_assets_require_declaring(lum_engine_assets(engine, __func__), __func__) != LUM_OK ||
        LUM_DESCRIPTOR_READ(&own, desc) != LUM_OK)
        return lum_error_status();
    if ((engine->is_match ? lum_fail(LUM_ERROR_INVALID, "a match has been declared already")
                          : read_declaration(&declared, engine->world, &own)) != LUM_OK)
        return lum_world_note_refusal(engine->world);
    match->declared = declared;
    engine->is_match = engine->has_players = true;
    return LUM_OK;
}

/* Returns NULL after lum_fail. */
static lum_match *require_match(const lum_engine *engine, const char *function)
{
    lum_match *match = lum_subsystem_require(engine, &lum_match_subsystem, function);
    if (!match || engine->is_match)
        return match;
    lum_fail(LUM_ERROR_WRONG_PLACE, "%s: the game has not called lum_match_declare", function);
    return NULL;
}

/* Returns NULL after lum_fail. */
static lum_match *require_this_machine(lum_engine *engine, const char *function)
{
    lum_match *match = require_match(engine, function);
    lum_caller caller;
    if (!match || !lum_caller_enter(&caller, engine->world, function))
        return NULL;
    if (!engine->world->in_tick)
        return lum_caller_require_main(engine->world, function) == LUM_OK ? match : NULL;
    lum_caller_refuse(&caller, "calls %s in a tick, which must be the same on every peer; call it in a frame",
                      function);
    return NULL;
}

static lum_status set_within(uint32_t *setting, uint32_t value, uint32_t most, const char *function)
{
    if (value > most)
        return lum_fail(LUM_ERROR_LIMIT, "%s: %" PRIu32 " is past the limit of %" PRIu32, function, value, most);
    *setting = value;
    return LUM_OK;
}

lum_status lum_match_set_local_players(lum_engine *engine, uint32_t count)
{
    lum_match *match = require_this_machine(engine, __func__);
    if (!match)
        return lum_error_status();
    if (match->session)
        return lum_fail(LUM_ERROR_WRONG_PLACE, "%s: the game hosts or has joined; call it before that", __func__);
    return set_within(&match->local_players, count, match->declared.max_players, __func__);
}

lum_status lum_match_set_input_delay(lum_engine *engine, uint32_t ticks)
{
    lum_match *match = require_this_machine(engine, __func__);
    return match ? set_within(&match->input_delay, ticks, LUM_MAX_INPUT_DELAY, __func__) : lum_error_status();
}

lum_status lum_match_set_rollback_window(lum_engine *engine, uint32_t ticks)
{
    lum_match *match = require_this_machine(engine, __func__);
    return match ? set_within(&match->window, ticks, LUM_MAX_ROLLBACK_WINDOW, __func__) : lum_error_status();
}

static void add_session(lum_match_info *info, const lum_match_session *session)
{
    info->state = lum_session_shown_state(session);
    info->local_players = info->state == LUM_MATCH_JOINING ? 0 : session->seats;
    info->confirmed_tick = session->has_world ? session->rollback.confirmed : info->confirmed_tick;
    info->rollbacks += session->rollback.rollbacks;
    info->repeated_ticks += session->rollback.repeated_ticks;
    info->stalls += session->stalls;
}

lum_status lum_match_get_info(lum_engine *engine, lum_match_info *info)
{
    lum_match *match = require_this_machine(engine, __func__);
    if (!match || lum_assets_refuse_simulation(lum_engine_assets(engine, __func__), __func__) != LUM_OK)
        return lum_error_status();
    lum_match_info own = match->totals;
    lum_match_choose_seats(match);
    own.size = sizeof own;
    own.ended_by = match->ended_by;
    own.local_players = match->seats;
    own.input_delay = match->input_delay;
    own.rollback_window = match->window;
    own.confirmed_tick = lum_world_tick(engine->world);
    if (match->session)
        add_session(&own, match->session);
    return LUM_DESCRIPTOR_WRITE(info, &own);
}
