/* Keeps the players in one hidden buffer, which a game without a match never makes. */
#include "match/players.h"

#include "input/input_record.h"
#include "net/pack.h"
#include "world/buffer.h"
#include "world/builtin.h"
#include "world/raw_access.h"
#include "world/saved_schema.h"

#include <stdalign.h>

#define ROSTER LUM_HANDLE_(lum_component, 71)
#define PLAYERS LUM_HANDLE_(lum_component, 72)

_Static_assert(sizeof(lum_player_event) == 16, "modules compile this size in");

typedef struct roster {
    uint8_t present;
} roster;

/* The inputs are the game's structs, with zeroes for padding. */
typedef struct player {
    alignas(16) uint8_t input[LUM_MAX_INPUT_SIZE];
    uint8_t previous[LUM_MAX_INPUT_SIZE];
    bool is_present;
    uint8_t reserved[15];
} player;

lum_status lum_players_declare(lum_world *world)
{
    const lum_builtin builtins[] = {
        { LUM_PLAYER_EVENT,
          LUM_BUILTIN(lum_player_event, LUM_KIND_EVENT, NULL, LUM_FIELD(lum_player_event, player),
                      LUM_FIELD_AS(lum_player_event, kind, LUM_TYPE_UINT32), LUM_FIELD(lum_player_event, reserved)),
          NULL },
        { ROSTER, LUM_BUILTIN_NAMED(roster, "lum_roster", LUM_KIND_EVENT, NULL, LUM_FIELD(roster, present)), NULL },
        { PLAYERS,
          LUM_BUILTIN_NAMED(player, "lum_players", LUM_KIND_BUFFER, NULL, LUM_FIELD(player, input),
                            LUM_FIELD(player, previous), LUM_FIELD(player, is_present), LUM_FIELD(player, reserved)),
          NULL },
    };
    return lum_world_declare_each(world, builtins, LUM_COUNT_OF(builtins));
}

/* A save can hold any number. */
static const player *find_player(const lum_world *world, uint32_t index)
{
    const lum_buffer_body *body = lum_buffer_sole(world, PLAYERS);
    const player *found =
        body && index < LUM_ITEM_COUNT(&body->values, player) ? &LUM_ITEMS(&body->values, player)[index] : NULL;
    return found && found->is_present ? found : NULL;
}

uint8_t lum_players_present(const lum_world *world)
{
    unsigned present = 0;
    for (uint32_t index = 0; index < LUM_MAX_PLAYERS; index++)
        present |= (unsigned)!!find_player(world, index) << index;
    return (uint8_t)present;
}

const void *lum_players_input(const lum_world *world, uint32_t index, bool is_previous)
{
    const player *found = find_player(world, index);
    return !found ? NULL : is_previous ? found->previous : found->input;
}

static lum_status announce(lum_world *world, uint8_t before, uint8_t present)
{
    for (uint32_t index = 0; index < LUM_MAX_PLAYERS; index++) {
        const lum_player_event event = { index, present >> index & 1 ? LUM_PLAYER_JOINED : LUM_PLAYER_LEFT, { 0 } };
        if ((before ^ present) >> index & 1 &&
            lum_event_emit_now(world, (lum_entity){ 0 }, lum_world_type(world, LUM_PLAYER_EVENT), &event) != LUM_OK)
            return lum_error_status();
    }
    return LUM_OK;
}

static void retract(lum_world *world, lum_component type, size_t count)
{
    lum_events_retract(world, lum_world_type(world, type), lum_world_event_count(world, type.id) - count);
}

lum_status lum_players_take_input(lum_engine *engine, const lum_type *type)
{
    lum_world *world = engine->world;
    size_t roster_count, count;
    const roster *rosters = lum_input_applied(engine->input, ROSTER, &roster_count);
    const char *inputs = lum_input_applied(engine->input, (lum_component){ type->id }, &count);
    const uint8_t before = lum_players_present(world), present = roster_count ? rosters->present : 0;
    const lum_buffer_body *body = lum_buffer_resize_sole(world, PLAYERS, LUM_MAX_PLAYERS, 0);
    if (!body)
        return lum_error_status();
    for (size_t index = 0, taken = 0; index < LUM_MAX_PLAYERS; index++) {
        player *own = &LUM_ITEMS(&body->values, player)[index], next = { .is_present = present >> index & 1 };
        if (next.is_present && before >> index & 1)
            memcpy(next.previous, own->input, sizeof next.previous);
        if (next.is_present && taken < count)
            lum_type_copy_state(type, next.input, inputs + taken++ * type->size, 1);
        *own = next;
    }
    retract(world, ROSTER, roster_count);
    retract(world, (lum_component){ type->id }, count);
    return announce(world, before, present);
}

/* Every peer has the same handles. */
static uint64_t as_it_is(void *unused, uint64_t entity)
{
    (void)unused;
    return entity;
}

static const lum_translator same_entities = { as_it_is, NULL };

void lum_player_input_pack(const lum_type *type, const char *value, char *packed)
{
    lum_value_pack(type, value, packed, &same_entities);
}

void lum_players_put(lum_writer *record, const lum_world *world, const lum_type *type, const lum_tick_input *input)
{
    lum_put_layout(record, lum_world_type(world, ROSTER));
    lum_put_value_count(record, lum_world_type(world, ROSTER), 1);
    lum_put(record, &input->present, sizeof(roster));
    lum_put_layout(record, type);
    lum_put_value_count(record, type, (size_t)__builtin_popcount(input->present));
    for (uint32_t index = 0; index < LUM_MAX_PLAYERS; index++) {
        alignas(max_align_t) char value[LUM_MAX_INPUT_SIZE];
        if (!(input->present >> index & 1))
            continue;
        lum_value_unpack(type, input->players[index], value, &same_entities);
        lum_put_values(record, type, value, 1);
    }
}

lum_status lum_players_post(lum_engine *engine, const lum_type *type, const lum_tick_input *input)
{
    lum_status status = lum_input_post_bytes(engine->input, ROSTER, &input->present, sizeof(roster));
    for (uint32_t index = 0; status == LUM_OK && index < LUM_MAX_PLAYERS; index++) {
        alignas(max_align_t) char value[LUM_MAX_INPUT_SIZE];
        if (!(input->present >> index & 1))
            continue;
        lum_value_unpack(type, input->players[index], value, &same_entities);
        status = lum_input_post_bytes(engine->input, (lum_component){ type->id }, value, type->size);
    }
    return status;
}
