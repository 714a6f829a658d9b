/* --diff: reads a second recording in step with the one that is replayed, and says where they part. For the main
 * thread. */
#pragma once

#include "subsystem/engine_state.h"

/* These do nothing without that option. The first takes the record of the tick that is to run, or NULL at the end, and
 * returns false if that tick should not. The second follows lum_replay_end_tick. */
bool lum_diff_begin_tick(lum_engine *engine, const void *record, size_t size);
void lum_diff_end_tick(lum_engine *engine);

extern const lum_subsystem lum_diff_subsystem;
