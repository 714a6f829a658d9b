/* The engine's simulation as the game of a match. Its `game` is the lum_match. */
#pragma once

#include "match/game.h"

extern const lum_match_game lum_simulation_game;
