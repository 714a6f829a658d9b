/* Runs the stages of one tick. */
#pragma once

#include "world/world.h"

/* lum_world_step without its checks, for the engine. Failures are logged, and counted in the world. */
void lum_tick_run(lum_world *world);
