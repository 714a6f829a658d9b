/* The simulation: the world, and the subsystems that take part in a tick. It steps with an input record, and
 * can be rewound (checkpoint.h). It uses no clock, file, window, device or socket, so the same records give the same
 * states.
 *
 * Whoever drives it is a stepper, which chooses the records, when to rewind, and when a tick is confirmed. All of this
 * is for the main thread, between two ticks. */
#pragma once

#include "subsystem/engine_state.h"

#include <lumina/input.h>

typedef struct lum_simulation {
    lum_engine *engine;
    uint64_t tick; /* how many it has run: a rewind sets this back, but unlike the world's, a loaded save does not */
    uint64_t failures; /* those of the world's that were in ticks */
    uint64_t failures_before_tick;
} lum_simulation;

/* Gives the engine its simulation, world and input, and creates the subsystems. The second must follow even a failure,
 * once no job is left. */
lum_status lum_simulation_create(lum_engine *engine, const lum_world_desc *desc);
void lum_simulation_destroy(lum_engine *engine);

/* Runs one tick. After a failure the game cannot go on. A system's failure is none: the world counts those. */
lum_status lum_simulation_step(lum_simulation *simulation, const void *record, size_t size);

/* The same in two halves, for a stepper that records. None of the module's code runs in the first. */
lum_status lum_simulation_take_input(lum_simulation *simulation, const void *record, size_t size);
lum_status lum_simulation_run_tick(lum_simulation *simulation);

/* Starts the part of the next tick that needs no input, so that it overlaps the frame. It changes no result. */
lum_status lum_simulation_prepare(lum_simulation *simulation);

/* Makes the ticks up to that one final, and lets their effects out. It may be one that is yet to run. Confirm all that
 * have run before the module is reloaded, since an effect may point into its code. */
void lum_simulation_confirm(lum_simulation *simulation, uint64_t tick);
