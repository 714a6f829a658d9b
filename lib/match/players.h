/* The players as the ticks see them: who is present, and what each has given in this tick and the last.
 *
 * A tick's record has a roster, and then an event of the game's input type for each player in it. So a recording
 * describes its inputs as it does any event, and replays with no match. */
#pragma once

#include "match/game.h"
#include "subsystem/engine_state.h"

lum_status lum_players_declare(lum_world *world);

/* Moves the latest record's inputs into the state, and tells the game of who has come or gone. */
lum_status lum_players_take_input(lum_engine *engine, const lum_type *type);

/* A bit for each. */
uint8_t lum_players_present(const lum_world *world);

/* NULL while that one is absent. */
const void *lum_players_input(const lum_world *world, uint32_t index, bool is_previous);

/* Each gives a tick its players: in a record of its own, or in the next that is taken. */
void lum_players_put(lum_writer *record, const lum_world *world, const lum_type *type, const lum_tick_input *input);
lum_status lum_players_post(lum_engine *engine, const lum_type *type, const lum_tick_input *input);

/* Makes the bytes that travel of a struct. */
void lum_player_input_pack(const lum_type *type, const char *value, char *packed);
