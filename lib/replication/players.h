/* The players as the ticks see them, in a match or under replication: who is present, and what each has given in this
 * tick and the last.
 *
 * A tick's record has a seat for each player, by rising number, and an event of the game's input type for each. So a
 * recording describes its inputs as it does any event, and replays with no network. */
#pragma once

#include "subsystem/engine_state.h"

#include <lumina/player.h>

#include <stdalign.h>

enum {
    LUM_MAX_SEATS = 4096
};

typedef struct lum_seat {
    lum_peer peer; /* zero for a server's own player and in a match; LUM_SERVER for a client's own */
    uint32_t player;
    float lag;
} lum_seat;

/* The inputs are the game's structs, with zeroes for padding. */
typedef struct lum_player {
    alignas(16) uint8_t input[LUM_MAX_INPUT_SIZE];
    uint8_t previous[LUM_MAX_INPUT_SIZE];
    lum_peer peer;
    float lag;
    bool is_present;
} lum_player;

lum_status lum_players_declare(lum_world *world);

/* Whether a type, which may be NULL, can be a game's input. */
lum_status lum_players_check_input(const lum_type *type);

/* Moves the latest record's inputs into the state, and tells the game of who has come or gone. `type` may be NULL. */
lum_status lum_players_take_input(lum_engine *engine, const lum_type *type);

/* Each gives NULL while there is no such player. */
const lum_player *lum_players_find(const lum_world *world, uint32_t number);
lum_player *lum_players_edit(lum_world *world, uint32_t number);

/* The first player with that peer, or LUM_NO_PLAYER. */
uint32_t lum_players_number_of(const lum_world *world, lum_peer peer);

/* The first gives a tick its players in a record of its own, from inputs that go by the players' numbers. The second
 * adds one to the next record, and `type` may be NULL. */
void lum_players_put(lum_writer *record, const lum_world *world, const lum_type *type, const lum_seat *seats,
                     const char (*packed)[LUM_MAX_INPUT_SIZE], size_t count);
lum_status lum_players_post(lum_engine *engine, const lum_type *type, const lum_seat *seat, const char *packed);

/* Calls the game's sampler, and packs what it gives. */
lum_status lum_players_sample(lum_engine *engine, const lum_type *type, lum_input_sampler *sample, uint32_t local,
                              uint32_t player, char packed[LUM_MAX_INPUT_SIZE]);
