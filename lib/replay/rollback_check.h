/* --check-rollback: rewinds after every tick, runs the last ticks again, and compares. State that a checkpoint misses,
 * such as a static variable, makes the second run differ. For the main thread. */
#pragma once

#include "subsystem/engine_state.h"

/* These do nothing without that option. They go before a tick's input is applied, and after the tick has ended. */
lum_status lum_rollback_check_begin_tick(lum_engine *engine, const void *record, size_t size);
lum_status lum_rollback_check_end_tick(lum_engine *engine);

extern const lum_subsystem lum_rollback_check_subsystem;
