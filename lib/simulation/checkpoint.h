/* Checkpoints of the simulation. One costs what has changed since the one before, so a stepper may keep one for every
 * tick. For the main thread, between two ticks. */
#pragma once

#include "simulation/simulation.h"

typedef struct lum_checkpoint lum_checkpoint;

/* It has no effect on the run. Returns NULL after lum_fail. */
lum_checkpoint *lum_simulation_checkpoint(lum_simulation *simulation);

/* Puts the state back, and drops the effects that are held of later ticks. After a failure nothing has changed.
 * State from before a reload is migrated as a save is. */
lum_status lum_simulation_rewind(lum_simulation *simulation, const lum_checkpoint *checkpoint);

/* In any order, but before the game ends, since it holds assets. Accepts NULL. */
void lum_checkpoint_destroy(lum_checkpoint *checkpoint);
