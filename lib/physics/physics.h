/* An engine's physics, as the layers above see it. proxies.h tells how it works. All of this is for the main thread.
 *
 *     kick    starts the step, unless one that still holds is in flight. It changes nothing in the world
 *     join    waits for the step, and gives the world its results and events. A tick begins with it
 *     flush   gives the simulation what has changed in the world. A tick ends with it
 *
 * A snapshot, a restore or a rewind invalidates the step in flight: the next kick builds the simulation again from the
 * components, and takes the step again. That is what makes a saved game and a restored one go on alike. */
#pragma once

#include "asset/assets.h"

typedef struct lum_physics lum_physics;

/* The recorder calls this for each snapshot that counts. A restore or a rewind is noticed without it. */
void lum_physics_invalidate(lum_physics *physics);

/* Draws every collider as wire, where the last tick left it. A step may be in flight. */
typedef void lum_physics_draw_line(void *data, lum_vec3 from, lum_vec3 to, lum_color color);
void lum_physics_outline(const lum_physics *physics, lum_physics_draw_line *draw_line, void *data);

extern const lum_subsystem lum_physics_subsystem;

/* For the public calls. Returns NULL after lum_fail. */
static inline lum_physics *lum_engine_physics(const lum_engine *engine, const char *function)
{
    return lum_subsystem_require(engine, &lum_physics_subsystem, function);
}
