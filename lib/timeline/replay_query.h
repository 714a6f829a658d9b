/* Answers --seek, --until and --history, as a seek through the replay. For the main thread. */
#pragma once

#include "subsystem/engine_state.h"

/* For a stepper, around a tick that has not been run before: before it reads the record, and after the tick or the
 * lack of one. */
void lum_replay_query_begin_tick(lum_engine *engine);
void lum_replay_query_end_tick(lum_engine *engine, bool has_run);

/* Whether it is on its way to the tick of --seek, from which --ticks counts. */
bool lum_replay_query_is_skipping(const lum_engine *engine);

extern const lum_subsystem lum_replay_query_subsystem;
