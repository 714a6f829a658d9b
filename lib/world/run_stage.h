/* Running a stage. */
#pragma once

#include "world/world.h"

/* Runs every system of the stage, and applies what they have deferred. The owner, at rest. */
void lum_stage_run(lum_world *world, lum_stage stage, float dt);

/* Appends where the world is, as in `tick 30, stage UPDATE, system "steer"`. Any thread; safe in a signal handler. */
void lum_stage_locate(const lum_world *world, lum_text *text);

/* Of the systems that are running, the earliest in the schedule; or NULL. Any thread; safe in a signal handler. */
const lum_system *lum_stage_first_running(const lum_world *world);
