/* Steps the simulation of a running engine, live or from a replay. For the main thread. */
#pragma once

#include "subsystem/engine_state.h"

/* Runs one tick, with all that goes before and after it. Returns false if it could not, and the engine is to stop. */
bool lum_stepper_run_tick(lum_engine *engine, bool is_last);
