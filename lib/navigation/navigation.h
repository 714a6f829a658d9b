/* An engine's navigation, as the layers above see it. navigation_state.h tells how it works. */
#pragma once

#include "physics/physics.h"

extern const lum_subsystem lum_navigation_subsystem;

/* Draws the meshes, and the agents with their paths. The main thread. */
lum_status lum_navigation_outline(lum_engine *engine, const char *function, lum_physics_draw_line *draw_line,
                                  void *data);

/* A hash of what the driver makes of a sample tile, since its library has no version to ask for; or 0 without it. */
uint64_t lum_navigation_fingerprint(void);
