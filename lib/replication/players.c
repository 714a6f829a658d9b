/* Keeps the players in one hidden buffer, which a game without any never makes, and answers <lumina/player.h>. */
#include "replication/players.h"

#include "controls/controls.h"
#include "input/input_record.h"
#include "world/access_check.h"
#include "world/buffer.h"
#include "world/builtin.h"
#include "world/pack.h"
#include "world/raw_access.h"
#include "world/saved_schema.h"

#include <inttypes.h>

#define SEAT LUM_HANDLE_(lum_component, 71)
#define PLAYERS LUM_HANDLE_(lum_component, 72)

_Static_assert(sizeof(lum_player_event) == 16, "modules compile this size in");

lum_status lum_players_declare(lum_world *world)
{
    const lum_builtin builtins[] = {
        { LUM_PLAYER_EVENT,
          LUM_BUILTIN(lum_player_event, LUM_KIND_EVENT, NULL, LUM_FIELD(lum_player_event, player),
                      LUM_FIELD_AS(lum_player_event, kind, LUM_TYPE_UINT32), LUM_FIELD(lum_player_event, reserved)),
          NULL },
        { SEAT,
          LUM_BUILTIN(lum_seat, LUM_KIND_EVENT, NULL, LUM_FIELD(lum_seat, peer), LUM_FIELD(lum_seat, player),
                      LUM_FIELD(lum_seat, lag)),
          NULL },
        { PLAYERS,
          LUM_BUILTIN_NAMED(lum_player, "lum_players", LUM_KIND_BUFFER, NULL, LUM_FIELD(lum_player, input),
                            LUM_FIELD(lum_player, previous), LUM_FIELD(lum_player, peer), LUM_FIELD(lum_player, lag),
                            LUM_FIELD(lum_player, is_present)),
          NULL },
    };
    return lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins));
}

lum_status lum_players_check_input(const lum_type *type)
{
    if (!type || type->kind != LUM_KIND_EVENT || type->id < LUM_FIRST_USER_TYPE || !type->packed_size)
        return lum_fail(LUM_ERROR_INVALID, "players need an .input from LUM_EVENT_TYPE, with a field");
    if (type->size > LUM_MAX_INPUT_SIZE)
        return lum_fail(LUM_ERROR_LIMIT, "a player's input has at most %d bytes, and %s has %" PRIu32,
                        LUM_MAX_INPUT_SIZE, type->name, type->size);
    return LUM_OK;
}

static size_t player_count(const lum_world *world)
{
    const lum_buffer_body *body = lum_buffer_sole(world, PLAYERS);
    return body ? LUM_ITEM_COUNT(&body->values, lum_player) : 0;
}

const lum_player *lum_players_find(const lum_world *world, uint32_t number)
{
    const lum_player *found =
        number < player_count(world) ? &LUM_ITEMS(&lum_buffer_sole(world, PLAYERS)->values, lum_player)[number] : NULL;
    return found && found->is_present ? found : NULL;
}

lum_player *lum_players_edit(lum_world *world, uint32_t number)
{
    return lum_players_find(world, number)
               ? lum_buffer_edit_element(world, PLAYERS, lum_buffer_sole(world, PLAYERS), number)
               : NULL;
}

uint32_t lum_players_number_of(const lum_world *world, lum_peer peer)
{
    const size_t count = player_count(world);
    const lum_player *players = count ? LUM_ITEMS(&lum_buffer_sole(world, PLAYERS)->values, lum_player) : NULL;
    for (uint32_t number = 0; number < count; number++)
        if (players[number].is_present && players[number].peer.id == peer.id)
            return number;
    return LUM_NO_PLAYER;
}

static lum_status announce(lum_world *world, uint32_t number, lum_player_event_kind kind)
{
    return lum_event_emit_now(world, (lum_entity){ 0 }, lum_world_type(world, LUM_PLAYER_EVENT),
                              &(lum_player_event){ number, kind, { 0 } });
}

/* `seat` is NULL for one who is absent. A number that has passed to another peer is a leaving and a joining. */
static lum_status take_seat(lum_world *world, uint32_t number, lum_player *own, const lum_seat *seat)
{
    const bool was_present = own->is_present, stays = was_present && seat && seat->peer.id == own->peer.id;
    lum_player next = { .is_present = seat };
    if (stays)
        memcpy(next.previous, own->input, sizeof next.previous);
    if (seat) {
        next.peer = seat->peer;
        next.lag = seat->lag;
    }
    *own = next;
    if (was_present && !stays && announce(world, number, LUM_PLAYER_LEFT) != LUM_OK)
        return lum_error_status();
    return seat && !stays ? announce(world, number, LUM_PLAYER_JOINED) : LUM_OK;
}

static void retract(lum_world *world, const lum_type *type, size_t count)
{
    if (count)
        lum_events_retract(world, type, lum_world_event_count(world, type->id) - count);
}

/* The buffer ends with the last player, so its length does not depend on who has been there before. */
lum_status lum_players_take_input(lum_engine *engine, const lum_type *type)
{
    lum_world *world = engine->world;
    size_t seat_count, input_count = 0, taken = 0;
    const lum_seat *seats = lum_input_applied(engine->input, SEAT, &seat_count);
    const char *inputs = type ? lum_input_applied(engine->input, (lum_component){ type->id }, &input_count) : NULL;
    const size_t before = player_count(world),
                 count = seat_count ? LUM_MIN((size_t)seats[seat_count - 1].player + 1, LUM_MAX_SEATS) : 0;
    const lum_buffer_body *body = lum_buffer_resize_sole(world, PLAYERS, LUM_MAX(before, count), 0);
    if (!body)
        return lum_error_status();
    for (uint32_t number = 0; number < LUM_MAX(before, count); number++) {
        lum_player *own = &LUM_ITEMS(&body->values, lum_player)[number];
        const bool is_present = taken < seat_count && seats[taken].player == number;
        own->is_present = number < before && own->is_present;
        if (take_seat(world, number, own, is_present ? &seats[taken] : NULL) != LUM_OK)
            return lum_error_status();
        if (is_present && taken < input_count)
            lum_type_copy_state(type, own->input, inputs + taken * type->size, 1);
        taken += is_present;
    }
    retract(world, lum_world_type(world, SEAT), seat_count);
    retract(world, type, input_count);
    return lum_buffer_resize_sole(world, PLAYERS, count, count) ? LUM_OK : lum_error_status();
}

void lum_players_put(lum_writer *record, const lum_world *world, const lum_type *type, const lum_seat *seats,
                     const char (*packed)[LUM_MAX_INPUT_SIZE], size_t count)
{
    lum_put_layout(record, lum_world_type(world, SEAT));
    lum_put_value_count(record, lum_world_type(world, SEAT), count);
    lum_put_values(record, lum_world_type(world, SEAT), seats, count);
    lum_put_layout(record, type);
    lum_put_value_count(record, type, count);
    for (size_t i = 0; i < count; i++) {
        alignas(max_align_t) char value[LUM_MAX_INPUT_SIZE];
        lum_value_unpack(type, packed[seats[i].player], value, &lum_same_entities);
        lum_put_values(record, type, value, 1);
    }
}

lum_status lum_players_post(lum_engine *engine, const lum_type *type, const lum_seat *seat, const char *packed)
{
    alignas(max_align_t) char value[LUM_MAX_INPUT_SIZE];
    const lum_status status = lum_input_post_bytes(engine->input, SEAT, seat, sizeof *seat);
    if (status != LUM_OK || !type)
        return status;
    lum_value_unpack(type, packed, value, &lum_same_entities);
    return lum_input_post_bytes(engine->input, (lum_component){ type->id }, value, type->size);
}

lum_status lum_players_sample(lum_engine *engine, const lum_type *type, lum_input_sampler *sample, uint32_t local,
                              uint32_t player, char packed[LUM_MAX_INPUT_SIZE])
{
    lum_controls *controls = lum_subsystem_state(engine, &lum_controls_subsystem);
    alignas(max_align_t) char input[LUM_MAX_INPUT_SIZE] = { 0 };
    if (!local)
        lum_controls_take_sample(controls);
    const uint32_t serial = lum_error_serial();
    controls->is_sampling = true;
    const lum_status status = sample ? sample(engine, local, player, input) : LUM_OK;
    controls->is_sampling = false;
    const char *flaw = lum_value_invalid_field(type, input, false);
    if (status != LUM_OK)
        return lum_fail(status, "%s: the sampler failed: %s", engine->name, lum_error_since(serial, status));
    if (flaw)
        return lum_fail(LUM_ERROR_INVALID, "%s: the sampler has given a %s.%s that is not finite", engine->name,
                        type->name, flaw);
    lum_value_pack(type, input, packed, &lum_same_entities);
    return LUM_OK;
}

/* No system declares the players, since nothing changes them while any runs. Returns false after lum_fail. */
static bool admit(const lum_engine *engine, bool allows_match, const char *function)
{
    if (!engine || !engine->world)
        lum_fail(LUM_ERROR_INVALID, "%s: there is no game", function);
    else if (!engine->has_players)
        lum_fail(LUM_ERROR_WRONG_PLACE, "%s: the game has not called lum_match_declare or lum_replication_declare",
                 function);
    else if (engine->is_match && !allows_match)
        lum_fail(LUM_ERROR_WRONG_PLACE, "%s is for replication; in a match, a frame has lum_match_get_info", function);
    else
        return lum_caller_enter(&(lum_caller){ 0 }, engine->world, function);
    return false;
}

const void *lum_player_input(lum_engine *engine, uint32_t player)
{
    const lum_player *found = admit(engine, true, __func__) ? lum_players_find(engine->world, player) : NULL;
    return found ? found->input : NULL;
}

const void *lum_player_previous_input(lum_engine *engine, uint32_t player)
{
    const lum_player *found = admit(engine, true, __func__) ? lum_players_find(engine->world, player) : NULL;
    return found ? found->previous : NULL;
}

float lum_player_lag(lum_engine *engine, uint32_t player)
{
    const lum_player *found = admit(engine, true, __func__) ? lum_players_find(engine->world, player) : NULL;
    return found ? found->lag : 0;
}

uint32_t lum_player_local(lum_engine *engine)
{
    if (!admit(engine, false, __func__))
        return LUM_NO_PLAYER;
    const uint32_t of_server = lum_players_number_of(engine->world, (lum_peer){ 0 });
    return of_server != LUM_NO_PLAYER ? of_server : lum_players_number_of(engine->world, LUM_SERVER);
}

lum_peer lum_player_peer(lum_engine *engine, uint32_t player)
{
    const lum_player *found = admit(engine, false, __func__) ? lum_players_find(engine->world, player) : NULL;
    return found && found->peer.id != LUM_SERVER.id ? found->peer : (lum_peer){ 0 };
}

uint32_t lum_peer_player(lum_engine *engine, lum_peer peer)
{
    return admit(engine, false, __func__) && peer.id != LUM_SERVER.id ? lum_players_number_of(engine->world, peer)
                                                                      : LUM_NO_PLAYER;
}
