/* A game's life: from a new world, or a saved one, to its last save. For the main thread. */
#pragma once

#include "subsystem/engine_state.h"

/* Makes the world, and fills it. It needs the module and the scheduler. Returns false after lum_engine_fail. */
bool lum_game_begin(lum_engine *engine);

/* Lets every job, command and coroutine finish. The game is saved and stopped only if it has `begun`. */
void lum_game_end(lum_engine *engine, bool begun);

/* Destroys the world. No job may be left. */
void lum_game_free(lum_engine *engine);
