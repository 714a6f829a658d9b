/* A module's life: from a new world, or a saved one, to its save. */
#pragma once

#include "engine/engine.h"

/* Makes the world, and fills it. It needs the module and the scheduler. Returns false after lum_engine_fail. */
bool lum_game_begin(lum_engine *engine);

/* Lets every job, command and coroutine finish. The game is saved and stopped only if it has `begun`. */
void lum_game_end(lum_engine *engine, bool begun);

/* Destroys the world. No job may be left. */
void lum_game_free(lum_engine *engine);

/* Calls the module's `declare`, and fails if any of its declarations has. */
lum_status lum_game_declare(lum_engine *engine);
